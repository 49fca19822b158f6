"""Logistic regression with an offset and a prior mean, which scikit-learn's has not."""

import numpy as np

from eurovoc_kg.base.matrices import Array, logistic

_MOST_STEPS = 30
_SMALLEST_GAIN = 0.01


def fitted_weights(
    inputs: Array, offsets: Array, targets: Array, prior: Array, precision: float
) -> Array:
    """The most probable weights under a normal prior, by Newton's method."""

    def loss(weights: Array) -> float:
        odds, distance = offsets + inputs @ weights, np.sum((weights - prior) ** 2)
        return float(np.logaddexp(0, odds).sum() - targets @ odds + precision * distance / 2)

    weights, lowest = prior, loss(prior)
    for _ in range(_MOST_STEPS):
        found = logistic(offsets + inputs @ weights)
        curvature = (inputs.T * (found * (1 - found))) @ inputs + precision * np.eye(len(prior))
        step = np.linalg.solve(
            curvature, inputs.T @ (targets - found) - precision * (weights - prior)
        )
        while (reached := loss(weights + step)) > lowest:
            step /= 2
        weights, gain, lowest = weights + step, lowest - reached, reached
        if gain < _SMALLEST_GAIN:
            break
    return weights
