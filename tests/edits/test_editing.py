"""Editors alter proposals, note them and make their own."""

import shutil

import pytest
import rdflib

from eurovoc_kg import InputError, KnowledgeGraph
from eurovoc_kg.edits import decisions
from eurovoc_kg.edits.amending import own_change
from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps import pipeline
from eurovoc_kg.web.snapshot import Snapshot
from tests.proposals import TERM, WORDING, links_in, propose
from tests.support import EX, cli, column, rows

MERGE, MOVE = "merge_fish_seafood", "move_ship_trade"


@pytest.fixture
def folder(fisheries, tmp_path):
    return shutil.copytree(fisheries, tmp_path / "kg")


@pytest.fixture
def graph(folder):
    """It writes only the journal, which is quick."""
    return Snapshot(folder)


def published(folder):
    with Workspace(folder).write() as draft:
        pipeline.update(draft, ())
    return KnowledgeGraph(folder)


def test_edits_are_what_gets_accepted(graph, tmp_path):
    assert graph.edit(MERGE, reverse=True) == "merge “seafood” into “fish”"
    assert graph.edit(MOVE, parent="Zoll") == "move “ship” under “tariff”"
    graph.edit(TERM, labels=" North\u00ad Sea \n herring ", parent="food", variants=["NSH"])
    graph.edit("split_catch", labels=["landing", "haul"])
    graph.edit("split_catch", reverse=True)
    graph.accept(MERGE, MOVE, TERM, "split_catch", "synonym_cod")
    table = graph.export_revised(tmp_path / "revised.ttl").read_text()
    links = links_in(tmp_path / "revised.ttl")
    assert {("ship", "tariff"), (f"{TERM}-1", "food")} <= links.broader
    assert ("seafood", "fish") in links.replaced
    assert {("split_catch-1", "haul"), (f"{TERM}-1", "North Sea herring")} <= links.labels
    assert (
        "work-one,http://example.org/t/catch,https://example.org/kg/concept/split_catch-2" in table
    )
    assert (
        rdflib.Graph()
        .parse(tmp_path / "revised.ttl")
        .query(
            f"""ASK {{
            ?new skos:altLabel "NSH"@en ; skos:prefLabel "hareng"@fr ;
                skos:definition "A fish that Ottokar sells."@en .
            <{EX}cod> skos:altLabel "Brunhilde 0 cod"@en
            FILTER NOT EXISTS {{ ?new skos:altLabel "BH"@en }}
        }}"""
        )
    )


def test_proposals_of_the_terms_layer_count_too(folder):
    with Workspace(folder).write() as draft:
        layer = draft.layers.pop("audit")
        draft.put("terms", layer.recipe, layer.segments)
    graph = Snapshot(folder)
    graph.accept(TERM)
    assert graph.decisions()[TERM].change.equivalents == {"fr": "hareng"}


def test_a_term_changes_between_new_concept_and_synonym(graph):
    assert graph.edit(TERM, synonym_of="cod") == "add “Brunhilde 0 fish” as a synonym of “cod”"
    assert graph.edit("synonym_cod", parent="cod") == "add “Brunhilde 0 cod” under “cod”"
    assert graph.edit("synonym_cod", parent="") == "add “Brunhilde 0 cod”"


def test_the_queries_show_edits_own_proposals_and_notes(graph, folder):
    graph.edit(MERGE, reverse=True, note="The shorter name.", who="Eva")
    graph.edit(MERGE, note="I agree.", who="Jan")
    graph.edit(MERGE, note="The older name.", who="eva")
    graph.edit(TERM, labels="herring", who="Eva")
    own = graph.propose("synonym", "Kahn", "Schiff", language="de", who="Jan")
    graph.reject(MOVE, "split_catch")
    graph = published(folder)
    assert rows(graph.query("proposals"), "kind", "concept", "other", "label") == [
        ("merge", "seafood", "fish", None),
        ("new-concept", None, "fish", "herring"),
        ("synonym", "cod", None, "Brunhilde 0 cod"),
        ("synonym", "ship", None, "Kahn"),
    ]
    queue = graph.query("proposal-queue", only="synonym", labelLanguage="de")
    assert rows(queue, "code", "conceptLabel", "otherLabel", "decision") == [
        ("synonym_cod", "Kabeljau", None, "open"),
        (own, "Schiff", None, "open"),
    ]
    assert set(rows(graph.query("proposal-edits"), "code", "who", "own", "text", "language")) == {
        (MERGE, "Eva", False, None, None),
        (TERM, "Eva", False, "herring", "en"),
        (own, "Jan", True, "Kahn", "de"),
    }
    assert set(column(graph.query("proposal-notes"), "note")) == {"The older name.", "I agree."}


def test_an_edit_outlives_the_audit_and_keeps_only_what_was_typed(graph, folder):
    graph.edit(TERM, parent="food", variants=["herring"])
    graph.edit(MERGE, reverse=True)
    kept = (folder / "journal.sqlite").read_bytes()
    assert [x for x in ("Ottokar", "Brunhilde", "hareng", "work-one") if x.encode() in kept] == []
    later = {MERGE: "merge_seafood_fish", TERM: "new-concept__cod"}
    propose(folder, [], WORDING.replace("Ottokar", "Ada"), **later)
    graph = Snapshot(folder)
    assert graph.accept(MERGE, TERM) == [
        "merge “seafood” into “fish”",
        "add “Brunhilde 0 cod” under “food”",
    ]
    change = graph.decisions()[TERM].change
    assert (change.definition, change.variants) == ("A fish that Ada sells.", ["herring"])


def test_a_removal_leaves_no_wording_of_a_withdrawn_decision(graph, folder):
    graph.edit("split_catch", labels=["landing", "haul"])
    graph.accept(TERM)
    graph.withdraw(TERM)
    with Workspace(folder).write() as draft:
        decisions.forget_works(draft, {"work-one"})
    kept = (folder / "journal.sqlite").read_bytes()
    words = ("Ottokar", "Brunhilde", "hareng", "work-one", "work-two", "haul")
    assert [x for x in words if x.encode() in kept] == ["work-two", "haul"]


def test_editing_an_accepted_proposal_changes_the_decision_unless_it_conflicts(graph):
    graph.accept(MOVE, MERGE, who="Eva")
    graph.edit(MOVE, note="Later.", who="Jan")
    assert graph.decisions()[MOVE].who == "Eva"
    with pytest.raises(InputError, match="deprecates “fish”"):
        graph.edit(MOVE, parent="fish")
    graph.edit(MOVE, parent="food", who="Jan")
    made = graph.decisions()[MOVE]
    assert (made.who, made.accepted, made.change.other) == ("Jan", True, f"{EX}food")


def test_discarding(graph):
    own = graph.propose("related", "ship", "cod", note="Mine.")
    graph.edit(MOVE, parent="food")
    assert graph.edit(MOVE, discard=True) == "move “ship” under “trade”"
    graph.accept(own)
    with pytest.raises(InputError, match="Withdraw that decision first"):
        graph.edit(own, discard=True)
    with pytest.raises(InputError, match="has accepted the proposal to link"):
        graph.propose("related", "cod", "ship")
    graph.withdraw(own)
    graph.edit(own, discard=True)
    with pytest.raises(InputError, match="no proposal"):
        graph.accept(own)


def test_an_own_proposal_has_the_code_that_the_audit_gives(sample, copy):
    graph, queue = Snapshot(copy), sample.query("proposal-queue")
    best = {row["kind"]: row for row in reversed(list(queue))}
    assert len(best) >= 3
    for kind, row in best.items():
        parts = ["one part", "another"] if kind == "split" else []
        names = filter(None, (row["label"], row["conceptLabel"], row["otherLabel"], *parts))
        if kind != "rarely-used":
            assert graph.propose(kind, *names) == row["code"], kind
    for names, effect in (
        (("move", "pay", "wind energy"), "Its microthesaurus changes from “"),
        (("new-concept", "sea cage"), "it is in no microthesaurus"),
    ):
        change = own_change(graph.contents.lookup, names[0], names[1:], "en")
        assert effect in change.effect(graph.contents.lookup)


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (("marge", "cod", "fish"), "Did you mean merge"),
        (("merge", "cod"), "give: descriptor, descriptor to keep"),
        (("merge", "cod", "Kabeljau"), "two different"),
        (("move", "cod", "whale"), "no concept"),
        (("new-concept", "kipper", "brunhilde 0 fish"), "only proposed"),
        (("move", "food", "cod"), "a cycle"),
        (("move", "cod", "fish"), "already has"),
        (("related", "quota", "fish"), "already has"),
        (("deprecate", "fish"), "needs a successor"),
        (("deprecate", "cod", "sloop"), "obsolete"),
        (("split", "cod", "young", "Young"), "different labels"),
        (("new-concept", "Ship"), "already a label of “ship”"),
        (("synonym", "vessel", "trade"), "already a label of “ship”"),
        (("synonym", " - ", "trade"), "letter or digit"),
        (("synonym", "x" * 501, "trade"), "at most 500"),
    ],
)
def test_an_impossible_proposal_is_refused(graph, folder, names, why):
    with pytest.raises(InputError, match=why):
        graph.propose(*names, note="Why not?")
    assert not Journal(folder).length(decisions.AREA)


def test_an_impossible_edit_is_refused(graph, folder):
    graph.reject("synonym_cod")
    own = graph.propose("move", "ship", "food")
    for code, change, why in (
        (MERGE, {"labels": "cod"}, "merge has no label"),
        (MERGE, {"parent": "cod"}, "merge has no parent"),
        (MERGE, {}, "Say what to change"),
        (MERGE, {"discard": True}, "Reject it instead"),
        (MOVE, {"parent": "food"}, f"already a proposal.*{own}"),
        (MOVE, {"parent": "Brunhilde 0 fish"}, f"only proposed .{TERM}, open"),
        (TERM, {"reverse": True}, "no direction"),
        (TERM, {"parent": "cod", "synonym_of": "cod"}, "not both"),
        (TERM, {"equivalents": {"en-GB": "kipper"}}, "as a variant"),
        ("split_catch", {"labels": "haul"}, "two labels"),
        ("synonym_cod", {"labels": "codling"}, "is rejected"),
    ):
        with pytest.raises(InputError, match=why):
            graph.edit(code, **change)
    assert Journal(folder).length(decisions.AREA) == 2


def test_two_changes_cannot_add_the_same_label(graph):
    graph.accept(graph.propose("new-concept", "Herring", "fish"))
    with pytest.raises(InputError, match="both add"):
        graph.accept(graph.propose("synonym", "herring", "cod"))


def test_a_stored_rarely_used_decision_applies(graph, folder, tmp_path):
    change = {"code": "old", "kind": "rarely-used", "concept": f"{EX}cod", "other": f"{EX}fish"}
    change |= {"labels": [], "works": [], "language": "en"}
    entry = {"accepted": True, "reason": "It is hardly used.", "change": change}
    Journal(folder).append(decisions.AREA, [("old", entry)])
    graph.change_set(tmp_path / "changes")
    assert ("cod", "fish") in links_in(tmp_path / "changes" / "added.ttl").replaced
    assert "Deprecate “cod” for “fish”" in (tmp_path / "changes" / "changes.html").read_text()


@pytest.mark.slow
def test_the_commands(folder):
    more = ["--equivalent", "French=cage marine", "--variant", "net pen", "-w", folder]
    code = cli("propose", "new-concept", "sea cage", *more).stdout.strip()
    edited = cli("edit", code, "--parent", "ship", "--label", "fish cage", "-w", folder)
    assert "add “fish cage” under “ship”" in edited.stderr
    assert cli("edit", code, "--equivalent", "cage", "-w", folder).returncode == 2
    assert rows(KnowledgeGraph(folder).query("proposal-edits"), "text", "language") == [
        ("cage marine", "fr"),
        ("fish cage", "en"),
        ("net pen", "en"),
    ]
