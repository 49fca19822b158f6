"""Linear support vector machines for many labels over the same documents.

This is liblinear's dual coordinate descent for the squared hinge loss (Hsieh et al. 2008). One
pass over a document serves all labels at once, which makes it fast enough to train every fold.
"""

import numba
import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_EPOCHS = 6
_BIAS = 0.3
_SMALLEST_WEIGHT = 0.05


def fit_machines(vectors: Sparse, targets: Array, costs: Array, seed: int) -> tuple[Sparse, Array]:
    """Weights (labels by features) and intercepts.

    `targets` is documents by labels, and `costs` says how much an error on each document counts.
    """
    used = np.flatnonzero(m.column_counts(vectors))
    renumbered = np.zeros(vectors.shape[1], dtype=np.int32)
    renumbered[used] = np.arange(len(used))
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(np.flatnonzero(costs)) for _ in range(_EPOCHS)])
    weights = np.zeros((len(used) + 1, targets.shape[1]), dtype=np.float32)
    signs = np.where(targets, 1, -1).astype(np.float32, order="C")
    features, ridges = (
        renumbered[vectors.indices],
        (0.5 / np.maximum(costs, 1e-9)).astype(np.float32),
    )
    _descend(vectors.indptr, features, vectors.data, signs, ridges, order, weights)
    rows, columns = np.nonzero(np.abs(weights[:-1]) > _SMALLEST_WEIGHT)
    shape = (targets.shape[1], vectors.shape[1])
    return m.from_cells(columns, used[rows], shape, weights[rows, columns]), weights[-1] * _BIAS


@numba.njit(nogil=True, cache=True)
def _descend(
    starts: Array,
    features: Array,
    values: Array,
    signs: Array,
    ridges: Array,
    order: Array,
    weights: Array,
) -> None:
    labels = signs.shape[1]
    duals = np.zeros(signs.shape, dtype=np.float32)
    scores = np.empty(labels, dtype=np.float32)
    for row in order:
        ridge = ridges[row]
        curvature = _BIAS * _BIAS + ridge
        for label in range(labels):
            scores[label] = _BIAS * weights[-1, label]
        for cell in range(starts[row], starts[row + 1]):
            value, feature_weights = values[cell], weights[features[cell]]
            curvature += value * value
            for label in range(labels):
                scores[label] += value * feature_weights[label]
        for label in range(labels):
            dual = duals[row, label]
            gradient = signs[row, label] * scores[label] - 1 + ridge * dual
            change = max(dual - gradient / curvature, 0.0) - dual
            if abs(change) > 1e-3:
                duals[row, label] += change
                step = np.float32(change * signs[row, label])
                weights[-1, label] += step * _BIAS
                for cell in range(starts[row], starts[row + 1]):
                    weights[features[cell], label] += step * values[cell]
