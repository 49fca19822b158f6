import csv
import re
from collections import Counter

import pytest
from pyoxigraph import RdfFormat, parse

from eurovoc_kg import InputError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.graph.workspace import Workspace
from tests.proposals import errors_in
from tests.support import SAMPLE, ask, cli, column, rows


def code_of(graph, kind):
    return column(graph.query("proposal-queue", only=kind), "code")[0]


@pytest.mark.slow
def test_decisions_survive_reruns(copy):
    graph = KnowledgeGraph(copy)
    merge, split = code_of(graph, "merge"), code_of(graph, "split")
    pair = set(rows(graph.query("proposals", only="merge"), "concept", "other")[0])
    graph.accept(merge, split, who="editor")
    assert cli("reject", merge, "--who", "chief", "-w", copy).returncode == 0
    graph.remove("demo-001")
    graph.build(seed=1)
    assert {(merge, "rejected"), (split, "accepted")} <= set(
        rows(graph.query("proposal-queue"), "code", "decision")
    )
    assert pair not in map(set, rows(graph.query("proposals", only="merge"), "concept", "other"))
    assert set(rows(graph.query("decisions"), "who", "kind", "accepted")) == {
        ("chief", "merge", False),
        ("editor", "split", True),
    }


@pytest.mark.slow
def test_a_decision_does_not_wait_for_a_writer(copy):
    graph = KnowledgeGraph(copy)
    with Workspace(copy).write():
        graph.accept(code_of(graph, "move"))
    assert graph.build().layers == ["decisions"]
    assert column(graph.query("decisions"), "kind") == ["move"]


def test_one_unknown_code_records_nothing(copy):
    graph = KnowledgeGraph(copy)
    with pytest.raises(InputError, match="no proposal 'nope'"):
        graph.accept(code_of(graph, "move"), "nope")
    with pytest.raises(InputError, match="No accepted proposal"):
        graph.export_revised(copy / "out.ttl")


@pytest.mark.slow
def test_the_revised_thesaurus(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    (old, new), (stray, parent) = (
        rows(graph.query("proposals", only=k), "concept", "other")[0] for k in ("merge", "move")
    )
    graph.accept(*(code_of(graph, kind) for kind in ("merge", "split", "move")))
    assert not ask(graph, f"<{SAMPLE}{old}> owl:deprecated true")
    graph.audit(topics=3, level="domain")
    mapping = graph.export_revised(tmp_path / "revised.ttl")
    assert errors_in(tmp_path / "revised.ttl") == []
    revised = KnowledgeGraph(tmp_path / "revised.kg")
    assert ask(
        revised,
        f"<{SAMPLE}{old}> ekg:successor <{SAMPLE}{new}> ; skos:prefLabel ?l . <{SAMPLE}{new}> skos:altLabel ?l",
    )
    assert not ask(revised, f"<{SAMPLE}{old}> skos:topConceptOf|skos:narrower ?x")
    place = rows(revised.query("concept", concept=stray), "relation", "other")
    assert [other for relation, other in place if relation == "broader"] == [parent]
    assert place[:2] == rows(revised.query("concept", concept=parent), "relation", "other")[:2]
    parts = [
        other
        for relation, other in rows(revised.query("concept", concept="1041"), "relation", "other")
        if relation == "successor"
    ]
    assert [ask(revised, f"<{part}> ekg:level 3") for part in parts] == [True, True]
    changes = list(csv.DictReader(mapping.read_text().splitlines()))
    moved = Counter(row["new"] for row in changes)
    assert (moved[SAMPLE + new], moved.total()) == (10, 26)
    assert min(moved[part] for part in parts) >= 7


@pytest.mark.slow
def test_accepting_all_that_agree_gives_valid_skos_and_loses_no_label(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    codes = column(graph.query("proposal-queue"), "code")
    with pytest.raises(InputError, match="conflicts with") as refusal:
        graph.accept(*codes)
    left_out = re.search(r"leave out (.*)\.$", str(refusal.value))[1].split()
    graph.accept(*(code for code in codes if code not in left_out))
    assert cli("export", tmp_path / "revised.nt", "--revised", "-w", copy).returncode == 0
    assert errors_in(tmp_path / "revised.nt") == []
    labels = {
        quad for quad in parse(path=SAMPLE_THESAURUS) if quad.predicate.value.endswith("Label")
    }
    assert labels <= set(parse(path=tmp_path / "revised.nt", format=RdfFormat.N_TRIPLES))


@pytest.mark.slow
def test_a_split_is_not_accepted_from_an_audit_that_lost_its_documents(copy):
    graph = KnowledgeGraph(copy)
    code = code_of(graph, "split")
    graph.remove(*column(graph.query("documents-about", concept="1041"), "id")[:3])
    with pytest.raises(InputError, match="no audit: it is withheld"):
        graph.accept(code)
