"""Conflicts between decisions, withdrawing them, and what they keep of documents."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from threading import Barrier

import pytest

from eurovoc_kg import InputError, KnowledgeGraph
from eurovoc_kg.edits import decisions
from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps import pipeline
from eurovoc_kg.web.snapshot import Snapshot
from tests.proposals import (
    BROADER,
    CONCEPTS,
    RELATED,
    WORKS,
    links_in,
    propose,
    workspace,
    write_thesaurus,
)
from tests.support import EX, cli, column, rows

MERGE = "merge_fish_seafood"
CONFLICTS = [
    (f"{MERGE} -split_seafood split_fish", "deprecates “fish”"),
    (f"{MERGE} merge_fish_catch", "deprecates “fish”"),
    (f"{MERGE} merge_seafood_catch", "deprecates “seafood”"),
    (f"{MERGE} split_seafood", "deprecates “seafood”"),
    (f"{MERGE} related_fish_ship", "deprecates “fish”"),
    (f"{MERGE} new-concept__fish", "deprecates “fish”"),
    (f"{MERGE} -move_cod_seafood", "“cod” would go under “seafood”"),
    (f"{MERGE} move_seafood_cod", "a cycle"),
    ("merge_fish_catch merge_seafood_catch -merge_fish_seafood", "would become one"),
    ("move_ship_food move_ship_trade", "both move “ship”"),
    ("move_ship_trade move_trade_cod move_food_ship", "a cycle"),
    ("related_ship_trade move_ship_tariff", "“ship” would be both under “trade” and related"),
    ("move_quota_ship move_ship_cod", "“quota” would be both under “fish” and related"),
]
OTHERS = ["related_seafood_quota", "move_quota_fish", "move_food_cod", "merge_food_cod"]


@pytest.fixture(scope="module")
def proposed(tmp_path_factory):
    folder = workspace(tmp_path_factory.mktemp("proposed"), CONCEPTS, BROADER, RELATED)
    propose(folder, [*OTHERS, *(x.lstrip("-") for codes, _ in CONFLICTS for x in codes.split())])
    return folder


@pytest.fixture
def folder(proposed, tmp_path):
    return shutil.copytree(proposed, tmp_path / "kg")


@pytest.fixture
def graph(folder):
    """It writes only the journal, which is quick."""
    return Snapshot(folder)


def decide(graph, *codes):
    """A code with a minus before it is rejected."""
    for code in codes:
        (graph.reject if code.startswith("-") else graph.accept)(code.lstrip("-"), who="Eva")


def revised(graph, folder):
    graph.export_revised(folder.parent / "revised.nt")
    return links_in(folder.parent / "revised.nt")


def drop_audit(folder):
    with Workspace(folder).write() as draft:
        del draft.layers["audit"]


def old_entry(code, kind, concept, other, accepted=True, labels=(), works=()):
    """As the first release wrote it."""
    ends = {"concept": concept and EX + concept, "other": other and EX + other}
    change = {"code": code, "kind": kind, **ends, "labels": list(labels), "works": list(works)}
    change["language"] = "en"
    return code, {"accepted": accepted, "reason": "Many works name Ottokar.", "change": change}


@pytest.mark.parametrize("codes", list(permutations([MERGE, "-related_seafood_quota"])))
def test_a_merge_does_not_carry_over_a_rejected_link(graph, folder, codes):
    decide(graph, *codes)
    assert revised(graph, folder).related == set()
    graph.withdraw("related_seafood_quota")
    assert revised(graph, folder).related == {frozenset(("seafood", "quota"))}


@pytest.mark.parametrize(("codes", "why"), CONFLICTS)
def test_a_conflict_is_refused_in_either_order(graph, folder, codes, why):
    for *earlier, last in (codes.split(), codes.split()[::-1]):
        decide(graph, *earlier)
        with pytest.raises(InputError, match=why):
            decide(graph, last)
        assert list(graph.decisions()) == [code.lstrip("-") for code in earlier]
        graph.withdraw(*graph.decisions())


def test_the_command_names_both_decisions_and_the_way_out(folder):
    graph = KnowledgeGraph(folder)
    decide(graph, MERGE)
    refused = cli("accept", "merge_fish_catch", "move_ship_trade", "-w", folder)
    message = " ".join(refused.stderr.split())
    assert refused.returncode == 2
    assert "merge “fish” into “catch” (merge_fish_catch) conflicts with" in message
    assert f"merge “fish” into “seafood” ({MERGE}, by Eva on " in message
    assert f"`eurovoc-kg withdraw {MERGE}`" in message
    assert cli("withdraw", MERGE, "-w", folder).returncode == 0
    assert not graph.query("decisions")
    assert set(column(graph.query("proposal-queue"), "decision")) == {"open"}


def test_a_conflict_within_one_call_records_nothing(graph):
    with pytest.raises(InputError, match="leave out merge_fish_catch"):
        graph.accept("move_ship_trade", MERGE, "merge_fish_catch")
    with pytest.raises(InputError, match=r"Cannot move “food” under “cod”.*cycle"):
        graph.accept("move_food_cod")
    assert not graph.decisions()


def test_of_editors_who_decide_at_once_only_one_gets_in(folder):
    codes = [MERGE, "merge_fish_catch", "split_fish"]
    editors, start = [Snapshot(folder) for _ in codes], Barrier(len(codes))

    def accepts(editor, code):
        start.wait()
        try:
            editor.accept(code)
        except InputError:
            return False
        return True

    with ThreadPoolExecutor(len(codes)) as threads:
        for _ in range(5):
            assert sum(threads.map(accepts, editors, codes)) == 1
            editors[0].withdraw(*editors[0].decisions())


def test_one_change_may_turn_a_link_into_hierarchy(graph, folder, caplog):
    decide(graph, "move_quota_fish")
    assert revised(graph, folder).related == set()
    assert "“fish” and “quota” lose their RT link" in caplog.text


def test_a_descendant_takes_the_place_of_what_is_merged_into_it(graph, folder):
    decide(graph, "merge_food_cod")
    assert revised(graph, folder).broader == {
        *((child, "cod") for child in ("fish", "seafood", "catch")),
        *((child, "trade") for child in ("quota", "tariff")),
    }


def test_conflicts_in_an_old_journal_stop_the_export_and_no_other_decision(graph, folder):
    entries = [old_entry(other, "merge", "fish", other) for other in ("seafood", "catch")]
    Journal(folder).append(decisions.AREA, entries)
    decide(graph, "move_ship_trade")
    with pytest.raises(InputError, match=r"(?s)“catch”.*“seafood”.*withdraw catch`"):
        revised(graph, folder)
    assert [path.name for path in folder.parent.iterdir()] == ["kg"]
    graph.withdraw("catch")
    assert revised(graph, folder).replaced == {("fish", "seafood")}


def test_a_new_thesaurus_can_make_a_conflict_or_an_impossible_change(folder, tmp_path, caplog):
    graph = KnowledgeGraph(folder)
    graph.accept("move_ship_trade", "move_seafood_cod", "merge_fish_catch")
    others = [x for x in CONCEPTS if x != "catch"]
    broader = {("trade", "seafood"), ("cod", "ship")}
    graph.load(write_thesaurus(tmp_path / "new.ttl", others, broader, ()))
    with pytest.raises(InputError, match="a cycle"):
        revised(graph, folder)
    graph.withdraw("move_seafood_cod")
    assert revised(graph, folder).broader == {*broader, ("ship", "trade")}
    assert "(merge_fish_catch) is not applied: “catch” is obsolete or no longer" in caplog.text


def test_a_concept_is_not_created_again_in_the_revised_thesaurus(folder, tmp_path, caplog):
    graph = KnowledgeGraph(folder)
    graph.accept("new-concept__fish", "move_ship_trade")
    revised(graph, folder)
    file = tmp_path / "revised.nt"
    file.write_text(file.read_text().replace("Brunhilde 0 fish", "herring"))
    graph.load(file)
    graph.accept(graph.propose("related", "ship", "cod"))
    labels = revised(graph, folder).labels
    assert [label for name, label in labels if name == "new-concept__fish-1"] == ["herring"]
    assert caplog.text.count("already has what it would create") == 2


def test_a_decision_keeps_its_direction_when_an_audit_turns_the_proposal_round(folder):
    graph = KnowledgeGraph(folder)
    graph.accept(MERGE)
    propose(folder, [], **{MERGE: "merge_seafood_fish"})
    assert column(graph.query("proposal-queue"), "decision") == ["accepted differently"]
    assert revised(graph, folder).replaced == {("fish", "seafood")}


def test_decisions_need_no_audit_and_keep_no_words_of_documents(folder):
    graph = KnowledgeGraph(folder)
    graph.reject("new-concept__fish", "split_seafood")
    graph.accept("move_ship_trade")
    drop_audit(folder)
    assert dict(rows(graph.query("decisions"), "code", "reason")) == {
        "new-concept__fish": "Add a concept under “fish”.",
        "split_seafood": "Split “seafood”.",
        "move_ship_trade": "Move “ship” under “trade”.",
    }
    kept = (folder / "journal.sqlite").read_bytes() + str(graph.query("decisions").terms).encode()
    assert [word for word in ("Ottokar", "Brunhilde", *WORKS) if word.encode() in kept] == []
    with pytest.raises(InputError, match="no audit"):
        graph.accept("split_seafood")
    with pytest.raises(InputError, match=r"no decision on 'nope'\. Nothing was recorded"):
        graph.withdraw("split_seafood", "nope")
    assert graph.withdraw("move_ship_trade") == ["move “ship” under “trade”"]
    assert sorted(column(graph.query("decisions"), "code")) == [
        "new-concept__fish",
        "split_seafood",
    ]


def test_a_server_does_not_record_works_from_an_audit_that_is_gone(graph, folder):
    drop_audit(folder)
    with pytest.raises(InputError, match="audit has just changed"):
        graph.accept("split_fish")


def test_old_entries_still_count_without_their_works(folder):
    graph = KnowledgeGraph(folder)
    entries = [
        old_entry("no", "new-concept", None, "fish", True, ["Ottokar"], [["work-gone"]]),
        old_entry("no", "new-concept", None, "fish", False, ["Ottokar"], [["work-gone"]]),
        old_entry("yes", "split", "ship", None, True, ["boat", "craft"], [["work-gone"], WORKS]),
    ]
    Journal(folder).append(decisions.AREA, entries)
    with Workspace(folder).write() as draft:
        pipeline.update(draft, ())
    assert column(graph.query("decisions"), "reason") == ["Many works name Ottokar."] * 2
    with Workspace(folder).write() as draft:
        decisions.forget_works(draft, {"work-gone"})
        pipeline.update(draft, ())
    journal = (folder / "journal.sqlite").read_bytes()
    assert [x for x in ("Ottokar", "work-gone", *WORKS) if x.encode() in journal] == WORKS
    assert rows(graph.query("decisions"), "accepted", "reason") == [
        (False, "Add a concept under “fish”."),
        (True, "Split “ship” into “boat” and “craft”."),
    ]
    assert {("yes-1", "boat"), ("yes-2", "craft")} <= revised(graph, folder).labels


@pytest.mark.parametrize(
    ("method", "target", "existing", "why"),
    [
        ("report", "corpus.jsonl", "corpus.jsonl", "must end in .html"),
        ("export_revised", "corpus.jsonl", "corpus.jsonl", "must end in .*ttl"),
        ("export_revised", "new.ttl.gz", "new-relabelling.csv", "not a relabelling table"),
    ],
)
def test_a_file_of_another_format_is_not_replaced(graph, tmp_path, method, target, existing, why):
    decide(graph, MERGE)
    (tmp_path / existing).write_text("id,title\n1,mine\n")
    with pytest.raises(InputError, match=why):
        getattr(graph, method)(tmp_path / target)
    assert (tmp_path / existing).read_text() == "id,title\n1,mine\n"
    assert {path.name for path in tmp_path.iterdir()} == {"kg", existing}
