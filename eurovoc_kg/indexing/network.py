"""A small neural network that gives log-odds, and its training by Adam (Kingma and Ba 2015).

Most candidates are plainly wrong, and teach it little. It reads few of those, and so learns as much
as scikit-learn's in less time.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

Network = list[Array]
"""Layers of weights, each with its intercepts as the last row."""

_HIDDEN = (64, 32)
_EXAMPLES_SEEN, _MOST_PASSES = 1_500_000, 2
_BATCH, _RATE, _DECAY = 512, 6e-3, 5e-5
# After this share of the steps, the network can tell which negative examples are easy.
_FIRST_SHARE = 0.15
# How likely a negative example is drawn, beside a positive one: at first, and at least.
_FIRST_CHANCE, _LEAST_CHANCE = 0.25, 0.05
# The values of so many rows stay in the processor's cache.
_ROWS_AT_ONCE = 1024
# OpenBLAS sums over a batch twice as fast if that comes in short pieces.
_PIECES = 4


def log_odds(network: Network, inputs: Array) -> Array:
    spans = m.slices(len(inputs), _ROWS_AT_ONCE) or [slice(0)]
    return np.concatenate([_values(network, inputs[span])[-1][:, 0] for span in spans])


def fitted_network(inputs: Array, targets: Array, weights: Array, seed: int) -> Network:
    """`inputs` must be standardised. An example of weight 0 has no influence."""
    rng, sizes = np.random.default_rng(seed), (inputs.shape[1], *_HIDDEN, 1)
    start = [rng.uniform(-1, 1, (a + 1, b)) * np.sqrt(6 / (a + b)) for a, b in pairwise(sizes)]
    # The layers are views of one array, so that a step takes few calls.
    joined = np.concatenate(start, axis=None, dtype=np.float32)
    pieces = np.split(joined, np.cumsum([layer.size for layer in start])[:-1])
    network = [piece.reshape(layer.shape) for piece, layer in zip(pieces, start, strict=True)]
    steps = min(_EXAMPLES_SEEN, _MOST_PASSES * int(np.count_nonzero(weights))) // _BATCH + 1

    def batches() -> Iterator[tuple[Array, Array]]:
        first = int(steps * _FIRST_SHARE)
        yield from _drawn(weights, np.where(targets, 1, _FIRST_CHANCE), first, rng)
        chances = np.maximum(np.sqrt(m.logistic(log_odds(network, inputs))), _LEAST_CHANCE)
        yield from _drawn(weights, np.where(targets, 1, chances), steps - first, rng)

    mean, square = np.zeros((2, len(joined)), dtype=np.float32)
    for step, (rows, shares) in enumerate(batches(), start=1):
        gradients = _gradients(network, inputs.take(rows, axis=0), targets[rows], shares)
        rate = _RATE * (1 - step / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        gradient = np.concatenate(gradients, axis=None) + _DECAY * joined
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient * gradient - square)
        joined -= rate * mean / (np.sqrt(square) + 1e-8)
    return network


def _drawn(
    weights: Array, chances: Array, batches: int, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Batches of rows, likelier by weight and chance, with shares that undo the chances."""
    totals = np.cumsum(weights * chances)
    points = (np.arange(batches * _BATCH) + rng.random()) / (batches * _BATCH or 1)
    rows = rng.permutation(np.searchsorted(totals, points * totals[-1]))
    shares = (totals[-1] / weights.sum() / _BATCH / chances[rows]).astype(np.float32)
    return zip(rows.reshape(-1, _BATCH), shares.reshape(-1, _BATCH), strict=True)


def _values(network: Network, inputs: Array) -> list[Array]:
    """The inputs, and what each layer makes of them."""
    values = [inputs]
    for layer in network:
        values.append(own := values[-1] @ layer[:-1])
        own += layer[-1]
        if layer is not network[-1]:
            own *= own > 0
    return values


def _gradients(network: Network, inputs: Array, targets: Array, shares: Array) -> list[Array]:
    """For each layer: the gradient of the log loss, in which each example has its share."""
    *values, odds = _values(network, inputs)
    errors, gradients = (m.logistic(odds) - targets[:, None]) * shares[:, None], []
    for layer, own in zip(reversed(network), reversed(values), strict=True):
        left, right = (x.reshape(_PIECES, -1, x.shape[1]) for x in (own, errors))
        gradients.append(np.vstack([(left.mT @ right).sum(axis=0), errors.sum(axis=0)]))
        if own is not inputs:
            errors = np.dot(errors, layer[:-1].T) * (own > 0)
    return gradients[::-1]
