"""Linear support vector machines for many labels over the same documents.

This is liblinear's dual coordinate descent for the squared hinge loss (Hsieh et al. 2008). One
pass over a document serves all labels at once, which makes it fast enough to train every fold.
"""

import numba
import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_EPOCHS = 3
_BIAS = np.float32(0.3)
_SMALLEST_WEIGHT = 0.05
# The processor handles this many labels in one instruction, and any that are left over singly.
_LABELS_AT_ONCE = 8


def fit_machines(vectors: Sparse, targets: Array, costs: Array, seed: int) -> tuple[Sparse, Array]:
    """Weights (labels by features) and intercepts.

    `targets` is documents by labels, and `costs` says how much an error on each document counts.
    Memory grows with the columns of `vectors`, so leave out the empty ones.
    """
    rng, labels = np.random.default_rng(seed), targets.shape[1]
    order = np.concatenate([rng.permutation(np.flatnonzero(costs)) for _ in range(_EPOCHS)])
    signs = np.full((len(targets), labels + -labels % _LABELS_AT_ONCE), -1, dtype=np.float32)
    signs[:, :labels][targets] = 1
    ridges = (0.5 / np.maximum(costs, 1e-9)).astype(np.float32)
    weights = np.zeros((vectors.shape[1] + 1, signs.shape[1]), dtype=np.float32)
    features = vectors.indices.astype(np.uint32)  # Numba tests a signed index for its sign.
    _descend(vectors.indptr, features, vectors.data, signs, ridges, order, weights)
    own = weights[:-1].ravel()
    large = np.flatnonzero((own > _SMALLEST_WEIGHT) | (own < -_SMALLEST_WEIGHT))
    rows, columns = np.divmod(large, max(signs.shape[1], 1))
    found = m.from_cells(columns, rows, (signs.shape[1], vectors.shape[1]), own[large])
    return found[:labels], weights[-1, :labels] * _BIAS


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _descend(
    starts: Array,
    features: Array,
    values: Array,
    signs: Array,
    ridges: Array,
    order: Array,
    weights: Array,
) -> None:
    """Every inner loop runs over adjacent labels, so that it is compiled to vector instructions."""
    labels, bias = signs.shape[1], len(weights) - 1
    duals = np.zeros(signs.shape, dtype=np.float32)
    scores, steps = np.empty(labels, dtype=np.float32), np.empty(labels, dtype=np.float32)
    for row in order:
        cells = slice(starts[row], starts[row + 1])
        own, x, ridge = features[cells], values[cells], ridges[row]
        curvature = _BIAS * _BIAS + ridge
        for value in x:
            curvature += value * value
        for label in range(labels):
            scores[label] = _BIAS * weights[bias, label]
        # Four features at a time, so that memory is asked for all of them at once.
        for n in range(0, len(x) - 3, 4):
            a, b, c, d = own[n], own[n + 1], own[n + 2], own[n + 3]
            xa, xb, xc, xd = x[n], x[n + 1], x[n + 2], x[n + 3]
            for label in range(labels):
                first = xa * weights[a, label] + xb * weights[b, label]
                scores[label] += first + (xc * weights[c, label] + xd * weights[d, label])
        for n in range(len(x) - len(x) % 4, len(x)):
            for label in range(labels):
                scores[label] += x[n] * weights[own[n], label]
        for label in range(labels):
            sign, dual = signs[row, label], duals[row, label]
            change = max((np.float32(1) - sign * scores[label] - ridge * dual) / curvature, -dual)
            duals[row, label], steps[label] = dual + change, change * sign
            weights[bias, label] += steps[label] * _BIAS
        for n in range(len(x)):
            feature, value = own[n], x[n]
            for label in range(labels):
                weights[feature, label] += value * steps[label]
