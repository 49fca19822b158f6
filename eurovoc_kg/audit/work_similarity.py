"""How alike works are, and sets of works."""

import numpy as np

from eurovoc_kg.base.matrices import Array, Sparse


def pairwise_cosines(vectors: Sparse) -> Array:
    """The cosine of each unit vector with each other one; the diagonal is 0."""
    # Transposing takes time for each column, and few works use few of them.
    used, columns = np.unique(vectors.indices, return_inverse=True)
    narrow = Sparse((vectors.data, columns, vectors.indptr), (vectors.shape[0], len(used)))
    cosines = (narrow @ narrow.T).toarray()
    np.fill_diagonal(cosines, 0)
    return cosines


def set_similarity(cosines: Array, first: Array, second: Array) -> float:
    """The mean cosine between two sets of works, divided by that within them; at most 1."""

    def mean(rows: Array, columns: Array) -> float:
        pairs = len(rows) * (len(columns) - (rows is columns))
        return float(cosines[rows].sum(axis=0)[columns].sum() / max(pairs, 1))

    within = mean(first, first) * mean(second, second)
    return min(mean(first, second) / max(within**0.5, 1e-6), 1.0)
