import numpy as np
import pytest
from sklearn.metrics import f1_score, ndcg_score, precision_score, recall_score

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS
from eurovoc_kg.evaluation import metrics
from eurovoc_kg.evaluation.evaluator import Evaluation
from eurovoc_kg.evaluation.measurements import Predictions, measure
from tests.support import EX, cli, rows


def evaluation(thesaurus, scores, selected, gold, unknown=0, frequencies=0):
    documents = [Document(str(n), "", "en") for n in range(len(gold))]
    matrices = (m.Sparse(np.array(x, np.float32)) for x in (scores, selected, gold))
    trial = Predictions(
        documents, *matrices, np.full(len(gold), unknown), np.zeros(len(thesaurus)) + frequencies
    )
    return Evaluation("test", measure([trial], thesaurus, calibrated=True))


@pytest.mark.parametrize("seed", range(3))
def test_metrics_agree_with_scikit_learn(sample, seed):
    rng, shape = np.random.default_rng(seed), (40, len(sample.thesaurus))
    gold = rng.random(shape) < 0.06
    gold[:, 0] = True
    scores = (rng.random(shape) + 0.3 * gold) / 1.3
    found = evaluation(sample.thesaurus, scores, scores > 0.7, gold)
    top = scores >= np.sort(scores)[:, [-5]]
    assert found.value("ndcg", 5) == pytest.approx(ndcg_score(gold, scores, k=5))
    assert found.value("micro-f1") == pytest.approx(f1_score(gold, scores > 0.7, average="micro"))
    assert found.value("precision", 5) == pytest.approx(
        precision_score(gold, top, average="samples")
    )
    assert found.value("recall", 5) == pytest.approx(recall_score(gold, top, average="samples"))


def test_near_hits_and_short_lists_by_hand(small):
    def row(**scores):
        return [scores.get(iri.removeprefix(EX), 0) for iri in small.thesaurus.iris]

    scores = [row(fish=0.9, wheat=0.6, salmon=0.2), row()]
    gold = [row(cod=1, salmon=1), row(wheat=1)]
    found = evaluation(
        small.thesaurus, scores, [row(salmon=1), row()], gold, frequencies=row(cod=51, salmon=50)
    )
    assert [found.value("precision", 2, match=x) for x in ("exact", "bt-nt", "bt-nt-rt")] == [
        0,
        0.25,
        0.5,
    ]
    assert [found.value("recall", 1, match=x) for x in ("exact", "bt-nt")] == [0, 0.5]
    assert found.value("f1", 3) == pytest.approx(2 * (1 / 6) * (1 / 4) / (1 / 6 + 1 / 4))
    assert found.value("rp", 5) == 0.25
    assert found.value("ndcg", 5) == pytest.approx(0.5 / (1 + 1 / np.log2(3)) / 2)
    assert found.value("micro-f1") == pytest.approx(0.5)
    assert found.value("calibration-error", 10) == pytest.approx((0.9 + 0.6 + 0.8) / 3)
    assert [
        found.value("rp", subset=f"descriptors:{x}") for x in ("frequent", "rare", "unseen")
    ] == [0, 1, 0]
    assert evaluation(small.thesaurus, gold, gold, gold, unknown=1).value("micro-recall") == 3 / 5


def test_calibration_error_is_zero_when_scores_are_hit_rates():
    assert metrics.calibration_error(np.array([0.25] * 4 + [1.0]), np.array([1, 0, 0, 0, 1])) == 0


def test_works_seen_in_training_are_left_out_and_counted(copy):
    graph, seen = KnowledgeGraph(copy), next(iter(Corpus([SAMPLE_DOCUMENTS])))
    found = graph.evaluate(
        Document(seen.id, "Une traduction.", "fr", subjects=seen.subjects),
        Document("renamed", seen.text, seen.language, seen.title, subjects=seen.subjects),
        Document("new", "Aquaculture and fish farming", "en", subjects=("1037",)),
        Document("unlabelled", "Text", "en"),
    )
    assert found.skipped == {
        "of works that the model was trained on": 2,
        "without a known descriptor": 1,
    }
    assert ("rp", 5, 1.0, 1) in rows(graph.query("evaluations"), "metric", "rank", "value", "count")
    with pytest.raises(InputError, match="192 of works that the model was trained on"):
        graph.evaluate(SAMPLE_DOCUMENTS)


@pytest.mark.slow
def test_splits_and_their_record_in_the_graph(copy):
    graph = KnowledgeGraph(copy)
    folds, later = graph.evaluate(folds=3), graph.evaluate(from_year=2022)
    assert 0.6 < folds.value("rp") < 0.95
    assert {x.subset: x.documents for x in folds.measurements}["all"] == 192
    assert min(x.subset for x in later.measurements if x.subset.startswith("year")) == "year:2022"
    graph.build()
    stored = rows(graph.query("evaluations", subset="language:fr"), "method", "metric", "value")
    assert ("ensemble, 3 folds", "rp", round(folds.value("rp", subset="language:fr"), 4)) in stored
    assert {row[0] for row in stored} == {"ensemble, 3 folds", "ensemble, trained before 2022"}


@pytest.mark.slow
def test_the_table_on_the_command_line(copy):
    shown = cli("evaluate", "--from-year", 2023, "--indexer", "tree", "-w", copy)
    assert shown.returncode == 0, shown.stderr
    assert all(
        text in shown.stdout for text in ("RP@5", "language:de", "descriptors:rare", "F +BT/NT")
    )
