import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from eurovoc_kg.base.matrices import logistic
from eurovoc_kg.indexing import reranker
from eurovoc_kg.indexing.network import fitted_network, log_odds
from eurovoc_kg.indexing.reranker import Judged, cross_fitted, fitted

NAMES = ["a", "b", "c"]


def examples(count, seed=0):
    """Signals, the true probabilities, and outcomes. Most are negative, as candidates are."""
    rng = np.random.default_rng(seed)
    signals = rng.normal(size=(count, len(NAMES))).astype(np.float32)
    truth = logistic(2 * signals[:, 0] * signals[:, 1] + signals[:, 2] - 4)
    return signals, truth, rng.random(count) < truth


def test_a_network_that_skips_easy_examples_still_gives_true_probabilities():
    signals, truth, assigned = examples(90_000)  # The fewest that a network is given.
    found = logistic(log_odds(fitted_network(signals, assigned, np.ones(len(truth)), 0), signals))
    assert found.mean() == pytest.approx(truth.mean(), rel=0.1)
    assert np.corrcoef(found, truth)[0, 1] > 0.97


@pytest.mark.parametrize("fewest_for_networks", [0, 10**9])
def test_a_folds_own_outcomes_do_not_reach_its_network(monkeypatch, fewest_for_networks):
    monkeypatch.setattr(reranker, "_FEWEST_FOR_NETWORKS", fewest_for_networks)
    folds = [Judged(x, y, np.ones(len(y))) for x, _, y in (examples(1000, n) for n in range(3))]
    flipped = [folds[0]._replace(assigned=~folds[0].assigned), *folds[1:]]
    before, after = (cross_fitted(x, NAMES, 0).networks for x in (folds, flipped))
    assert np.array_equal(before[0][-1], after[0][-1])
    assert not np.array_equal(before[1][-1], after[1][-1])


def test_the_regression_agrees_with_scikit_learn():
    signals, _, assigned = examples(2000)
    weights = 1 + 3.0 * (signals[:, 0] > 0)
    ours = fitted([Judged(signals, assigned, weights)], NAMES, 0, linear=True)
    scaled = (signals - signals.mean(axis=0)) / signals.std(axis=0)
    reference = LogisticRegression(C=0.03).fit(scaled, assigned, weights / weights.mean())
    found = ours.log_odds(dict(zip(NAMES, signals.T, strict=True)))
    assert found == pytest.approx(reference.decision_function(scaled), abs=0.02)
