"""The sentence encoder, the weights of training documents, and the parts that know time and numbers."""

from dataclasses import replace

import numpy as np
import pytest

from eurovoc_kg import Document, EurovocKgError, Indexer, KnowledgeGraph
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.indexing import meaning
from eurovoc_kg.indexing.sampling import Importance, drawn
from eurovoc_kg.indexing.selection import select
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.encoder import Encoder
from tests.encoders import write_encoder
from tests.support import rows

pytestmark = pytest.mark.slow

UNUSUAL = Document("new", "Beekeepers say that a mite and a pesticide kill bees.", "en", "Hives")


@pytest.fixture(scope="module")
def encoded(made_once, sample_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoded")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EUROVOC_KG_CACHE", str(folder / "cache"))
        graph = KnowledgeGraph(made_once("to-encode", lambda graph: None, sample_folder))
        graph.train(encoder=str(write_encoder(folder / "tiny", ["hives"])))
        graph.export_model(folder / "model.zip")
        yield graph, folder


def test_a_model_records_its_encoder_and_scores_the_same_when_exported(encoded):
    graph, folder = encoded
    encoder = Encoder.fetch(folder / "tiny")
    assert Indexer.load(folder / "model.zip").model.meaning.encoder == encoder
    assert rows(graph.query("models"), "encoder", "revision") == [("tiny", encoder.revision)]
    exported = graph.suggest(UNUSUAL, limit=5, model=folder / "model.zip")
    assert exported == graph.suggest(UNUSUAL, limit=5)


def test_only_an_unfamiliar_text_is_encoded_and_explained_by_meaning(encoded):
    graph, _ = encoded
    usual = graph.document("demo-001")
    meaning._vectors.clear()
    (found,) = graph.suggest(replace(usual, id="copy"), explain=True)
    assert found.suggestions
    assert not meaning._vectors
    assert {x.explanation.meaning for x in found.suggestions} == {None}
    (found,) = graph.suggest(UNUSUAL, limit=20, explain=True)
    assert "Hives" in {text for _, text in meaning._vectors}
    assert "Hives" in {
        x.explanation.meaning.text for x in found.suggestions if x.explanation.meaning
    }


def test_without_the_encoders_files_the_model_says_how_to_get_them(encoded, monkeypatch, tmp_path):
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path))
    meaning._vectors.clear()
    with pytest.raises(EurovocKgError, match="eurovoc-kg fetch-encoder FOLDER --revision sha256-"):
        list(Indexer.load(encoded[1] / "model.zip").suggest([UNUSUAL]))


def trained(small, documents):
    thesaurus = small.thesaurus
    number = {thesaurus.label(n): n for n in range(len(thesaurus))}
    subjects = m.from_rows([[number[x] for x in d.subjects] for d in documents], len(thesaurus))
    return Indexer(train_model(BatchedDocuments.of(documents), subjects, thesaurus, Settings()))


def best(indexer, *documents):
    return [x.suggestions[0].label for x in indexer.suggest(documents, limit=1)]


def test_a_text_is_indexed_by_the_practice_of_its_time_and_an_undated_one_by_the_latest(small):
    words = ["quota", "landing", "trawler", "harbour", "gear", "catch", "season"]
    documents = [
        Document(
            str(n),
            f"Nets and {words[n % 7]} {words[n // 7 % 7]}" + " " * n,
            "en",
            date=year,
            subjects=(subject,),
        )
        for n, (year, subject) in enumerate([("2005", "cod")] * 150 + [("2024", "salmon")] * 50)
    ]
    indexer, text = trained(small, documents), Document("x", "Nets and gear", "en")
    found = best(indexer, replace(text, date="2004"), replace(text, date="2026-03-01"), text)
    assert found == ["cod", "salmon", "salmon"]
    assert indexer.model.training.newest == "2024"


def test_an_amendment_gets_the_subject_of_the_act_that_it_cites(small):
    subjects = ["cod", "wheat", "salmon"]

    def act(number, title):
        return Document(title, "", "en", title, subjects=(subjects[number % 3],))

    acts = [act(n, f"Rule {n + 1}/2010") for n in range(90)]
    amendments = [act(n, f"Rule {n + 1}/2012 amending {n + 1}/2010") for n in range(90)]
    assert best(trained(small, acts + amendments[:84]), *amendments[84:]) == subjects * 2


def test_a_routine_series_is_thinned_and_recent_documents_weigh_more():
    days = np.array([20200101] * 100 + [20200101, 19900000, 0, 29990101])
    wordings = np.array([7] * 100 + [8, 7, 9, 10])
    found = Importance.of(days, wordings, m.from_rows([[0]] * 104, 1))
    assert np.count_nonzero(found.weights[:100]) == 20
    assert found.weights[100:].round(2).tolist() == [2, 1, 2, 2]
    assert found.for_reranker[100] == pytest.approx(10 * found.for_reranker[0])
    assert found.newest == "2020-01-01"


def test_a_weighted_sample_keeps_the_total_weight():
    weights = np.array([50.0] * 10 + [1.0] * 5000)
    chosen, corrected = drawn(weights, 1000, np.random.default_rng(0))
    assert (len(chosen), chosen[:10].tolist()) == (1000, list(range(10)))
    assert corrected.sum() == pytest.approx(weights.sum(), rel=0.1)


@pytest.mark.parametrize(
    ("scores", "count"),
    [([0.95, 0.9, 0.2], 2), ([0.3, 0.25, 0.2, 0.05], 3), ([0.5] * 9, 9), ([0.08, 0.05], 0)],
)
def test_the_selection_gives_as_many_as_are_worth_giving(sample, scores, count):
    model = sample.indexer().model
    leaves = np.flatnonzero(
        model.thesaurus.live & (m.column_counts(model.thesaurus.links("broader")) == 0)
    )
    shape = (1, len(model.thesaurus))
    matrix = m.from_cells([0] * len(scores), leaves[: len(scores)], shape, np.array(scores))
    assert select(model, matrix).nnz == count
