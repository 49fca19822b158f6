"""The cosines of chosen pairs of rows, without copying the rows."""

import numba
import numpy as np

from eurovoc_kg.base.matrices import Array, Sparse


def cosines(vectors: Sparse, rows: Array, partners: Sparse) -> Array:
    """For each cell (i, j) of `partners`, the cosine of the unit vectors `rows[i]` and j."""
    found = np.empty(partners.nnz, dtype=np.float32)
    dense = np.zeros(vectors.shape[1], dtype=np.float32)
    own = (vectors.indptr, vectors.indices, vectors.data)
    _products(*own, rows, partners.indptr, partners.indices, dense, found)
    return np.minimum(found, 1).astype(np.float64)


@numba.njit(nogil=True, cache=True)
def _products(
    starts: Array,
    columns: Array,
    values: Array,
    rows: Array,
    partner_starts: Array,
    partners: Array,
    dense: Array,
    found: Array,
) -> None:
    for at, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            dense[columns[cell]] = values[cell]
        for pair in range(partner_starts[at], partner_starts[at + 1]):
            other, total = partners[pair], np.float32(0)
            for cell in range(starts[other], starts[other + 1]):
                total += dense[columns[cell]] * values[cell]
            found[pair] = total
        for cell in range(starts[row], starts[row + 1]):
            dense[columns[cell]] = 0
