import numpy as np
import pytest

from eurovoc_kg.audit import bipartite
from eurovoc_kg.base import matrices as m
from tests.support import rows


def test_metrics_of_a_small_graph():
    edges = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 0, 0]], bool)
    assert bipartite.metrics(edges) == pytest.approx((2 / 4, 1 / 4, (1 + 1 / 2 + 1 / 3) / 3))


def test_metrics_of_a_graph_without_an_edge():
    assert bipartite.metrics(np.zeros((3, 2), bool)) == (0, 1, 0)


def test_the_cosine_is_between_sets_of_words():
    counts = m.Sparse(np.array([[9, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 5]], np.float32))
    members = m.from_rows([[0], [0], [1]], 2)
    cosines = bipartite.word_cosines(members, counts, np.array([[0, 1], [2, 3]]))
    assert cosines == pytest.approx(np.array([[2 / 6**0.5, 1 / 6**0.5], [0, 1 / 2**0.5]]))


def test_correlations_are_pearsons():
    rng = np.random.default_rng(0)
    members, shares = rng.random((50, 3)) < 0.3, rng.random((50, 4))
    expected = np.corrcoef(members.T, shares.T)[:3, 3:]
    assert bipartite.correlations(
        m.Sparse(members.astype(np.float32)), m.Sparse(shares)
    ) == pytest.approx(expected)


@pytest.mark.parametrize("threshold", bipartite.PAPER_THRESHOLDS)
def test_stored_metrics_follow_from_the_stored_links(sample, threshold):
    degrees = sample.query(
        """SELECT (COUNT(*) AS ?degree) {
             ?link a ekg:TopicLink ; ekg:method "cosine" ; ekg:concept ?c ; ekg:score ?score
             FILTER(?score > ?threshold) } GROUP BY ?c""",
        threshold=threshold,
    )
    linked, groups = [row["degree"] for row in degrees], len(sample.query("groups"))
    stored = rows(sample.query("metrics"), "method", "threshold", "metric", "value")
    assert {row[2]: row[3] for row in stored if row[:2] == ("cosine", threshold)} == pytest.approx(
        {
            "degree-error-1": sum(degree > 1 for degree in linked) / groups,
            "degree-error-2": 1 - len(linked) / groups,
            "convergence": sum(1 / degree for degree in linked) / max(len(linked), 1),
        },
        abs=1e-4,
    )
