"""The local layer's arithmetic, on plain arrays."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from eurovoc_kg.indexing.local.kernel import inverted, votes
from eurovoc_kg.indexing.local.regression import fitted_weights


def test_hidden_examples_count_as_if_they_had_never_been_there():
    points = np.random.default_rng(0).random((9, 6))
    among, asked = points[1:] @ points[1:].T, points[:1] @ points[1:].T
    hidden, rest = [2, 5], [0, 1, 3, 4, 6, 7]
    [weights] = votes(asked, inverted(among), [hidden])
    [without] = votes(asked[:, rest], inverted(among[np.ix_(rest, rest)]), [])
    assert weights[rest] == pytest.approx(without) and not weights[hidden].any()


def test_the_regression_agrees_with_scikit_learn_and_keeps_its_prior_without_data():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(300, 3))
    targets = rng.random(300) < expit(inputs @ [2, -1, 0])
    expected = LogisticRegression(C=1 / 4, fit_intercept=False).fit(inputs, targets).coef_[0]
    assert fitted_weights(inputs, np.zeros(300), targets, np.zeros(3), 4) == pytest.approx(
        expected, abs=0.01
    )
    prior = np.array([0.3, 0, 1])
    assert fitted_weights(inputs[:0], np.zeros(0), targets[:0], prior, 4) == pytest.approx(prior)
