"""Decisions in the built sample, with its documents, microthesauri and reruns."""

import csv
from collections import Counter

import pytest
from pyoxigraph import parse

from eurovoc_kg import InputError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.snapshot import Snapshot
from tests.proposals import errors_in, propose
from tests.support import SAMPLE, ask, cli, column, rows

PAY, WAGES, NETWORK = "1010", "1011", "1041"


@pytest.mark.slow
def test_decisions_survive_reruns(copy):
    graph = Snapshot(copy)
    merge = graph.propose("merge", PAY, WAGES)
    split = graph.propose("split", NETWORK, "power grid", "computer network")
    graph.accept(merge, split, who="editor")
    graph.reject(merge, who="chief")
    graph = KnowledgeGraph(copy)
    graph.remove("demo-001")
    graph.audit(seed=1)
    queue = rows(graph.query("proposal-queue"), "code", "decision")
    assert [queue.count(row) for row in ((merge, "rejected"), (split, "accepted"))] == [1, 1]
    merges = rows(graph.query("proposals", only="merge"), "concept", "other")
    assert {PAY, WAGES} not in map(set, merges)
    assert set(rows(graph.query("decisions"), "who", "kind", "accepted")) == {
        ("chief", "merge", False),
        ("editor", "split", True),
    }


@pytest.mark.slow
def test_a_decision_does_not_wait_for_a_writer(copy):
    graph = KnowledgeGraph(copy)
    with Workspace(copy).write():
        graph.accept(graph.propose("merge", PAY, WAGES))
    assert graph.build().layers == ["decisions"]
    assert column(graph.query("decisions"), "kind") == ["merge"]


def test_one_unknown_code_records_nothing(copy):
    graph = Snapshot(copy)
    with pytest.raises(InputError, match="no proposal 'nope'"):
        graph.accept(graph.propose("merge", PAY, WAGES), "nope")
    with pytest.raises(InputError, match="No accepted proposal"):
        graph.export_revised(copy / "out.ttl")


@pytest.mark.slow
def test_the_revised_thesaurus(copy, tmp_path):
    graph, file = Snapshot(copy), tmp_path / "revised.ttl"
    graph.accept(
        graph.propose("merge", PAY, WAGES),
        graph.propose("split", NETWORK, "power grid", "network"),
        graph.propose("move", "aquaculture", "fish stock"),
    )
    assert cli("export", file, "--revised", "-w", copy).returncode == 0
    assert errors_in(file) == []
    labels = {x for x in parse(path=SAMPLE_THESAURUS) if x.predicate.value.endswith("Label")}
    assert labels <= set(parse(path=file))
    revised, old, new = KnowledgeGraph(tmp_path / "revised.kg"), SAMPLE + PAY, SAMPLE + WAGES
    assert ask(
        revised, f"<{old}> ekg:successor <{new}> ; skos:prefLabel ?l . <{new}> skos:altLabel ?l"
    )
    assert not ask(revised, f"<{old}> skos:topConceptOf|skos:narrower ?x")

    def place(concept):
        return rows(revised.query("concept", concept=concept), "relation", "other")

    assert [relation for relation, _ in place("aquaculture")].count("broader") == 1
    assert place("aquaculture")[:2] == place("fish stock")[:2]
    parts = [other for relation, other in place(NETWORK) if relation == "successor"]
    assert [ask(revised, f"<{part}> ekg:level 3") for part in parts] == [True, True]
    table = csv.DictReader((tmp_path / "revised-relabelling.csv").read_text().splitlines())

    def works(concept):
        return len(
            graph.query(
                f"SELECT DISTINCT ?id {{ ?d dct:subject <{concept}> ; dct:identifier ?id }}"
            )
        )

    expected = {new: works(old)} | dict.fromkeys(parts, works(SAMPLE + NETWORK))
    assert Counter(row["new"] for row in table) == expected


@pytest.mark.slow
def test_a_split_is_not_accepted_from_an_audit_that_lost_its_documents(copy):
    propose(copy, ["split_network"])
    graph = KnowledgeGraph(copy)
    graph.remove("demo-001")
    with pytest.raises(InputError, match="no audit: it is withheld"):
        graph.accept("split_network")
