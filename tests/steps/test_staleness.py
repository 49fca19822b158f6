"""Every derived layer knows its inputs."""

from itertools import islice

import pytest

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from tests.support import SAMPLE, cli, column, write_turtle

UNSEEN = Document("unseen", "Salmon farms raise fish in cages.", "en", subjects=("aquaculture",))


def stale(graph):
    return {layer.layer: layer.stale for layer in graph.status() if layer.stale}


@pytest.fixture
def change(tmp_path):
    return write_turtle(
        tmp_path / "change.ttl", f'<{SAMPLE}1037> skos:altLabel "pisciculture"@en .'
    )


@pytest.mark.slow
def test_another_thesaurus_makes_evaluations_and_profiles_stale(copy, change):
    graph = KnowledgeGraph(copy)
    graph.evaluate(UNSEEN)
    graph.store_profiles("demo-001", "demo-002")
    assert (stale(graph), set(column(graph.query("evaluations"), "stale"))) == ({}, {None})

    graph.load(SAMPLE_THESAURUS, change)
    assert stale(graph)["evaluations"] == stale(graph)["profiles"] == "structure changed"
    assert set(column(graph.query("evaluations"), "stale")) == {"structure changed"}
    assert "run `eurovoc-kg store-profiles` again" in cli("status", "-w", copy).stderr

    graph.store_profiles("demo-001")
    assert "profiles" in stale(graph)
    graph.store_profiles("demo-002")
    graph.evaluate(UNSEEN, Document("other", "Wages rise.", "en", subjects=("pay",)))
    assert stale(graph).keys().isdisjoint({"profiles", "evaluations"})
    assert set(column(graph.query("evaluations"), "stale")) == {None, "structure changed"}


@pytest.mark.slow
def test_a_new_model_makes_its_evaluation_and_summaries_stale(copy):
    graph = KnowledgeGraph(copy)
    graph.evaluate(UNSEEN)
    graph.summary("demo-089", "fish stock", store=True)
    graph.train(indexer="labels")
    assert stale(graph)["evaluations"] == stale(graph)["profiles"] == "model changed"


@pytest.mark.slow
def test_a_list_of_goods_makes_profiles_stale(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    graph.store_profiles("demo-001")
    (tmp_path / "goods.csv").write_text("code,description_en\n0302,Fresh salmon\n")
    graph.load_goods(tmp_path / "goods.csv")
    assert stale(graph) == {"profiles": "goods changed"}


@pytest.mark.slow
def test_folds_are_scored_against_the_labels_that_train_uses(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    english = (d for d in Corpus([SAMPLE_DOCUMENTS]) if d.language == "en" and d.subjects)
    graph.load(SAMPLE_THESAURUS)
    graph.add(*islice(english, 4), Document("bare", UNSEEN.text, "en"))
    graph.judge("bare", {"aquaculture": "good"})
    found = graph.evaluate(folds=2, indexer="labels")
    assert (found.skipped, found.measurements[0].documents) == ({}, 5)
    graph.judge("bare", {"pay": "good"})
    assert stale(graph) == {"evaluations": "reviews changed"}
