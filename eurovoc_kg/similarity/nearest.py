"""Nearest neighbours by cosine, a block of rows at a time: never an n-by-n matrix."""

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.matrices import Array, Sparse
from eurovoc_kg.parallel import on_all_cores

PAIRS_AT_ONCE = 10_000
_ROWS_AT_ONCE = 1000
_TELLING = 100
_LONGEST_POSTING = 300


def nearest(queries: Sparse, postings: Sparse, limit: int) -> Sparse:
    """For each query, the `limit` columns of `postings` (terms by documents) most like it."""
    blocks = on_all_cores(
        lambda rows: m.top_products(queries[rows], postings, limit),
        m.slices(queries.shape[0], _ROWS_AT_ONCE),
        "Finding neighbours",
    )
    return m.stacked(blocks, postings.shape[1])


def telling_cells(vectors: Sparse) -> Sparse:
    """Each row's largest cells: enough to find its neighbours by, not to rank them."""
    blocks = (vectors[rows] for rows in m.slices(vectors.shape[0], _ROWS_AT_ONCE))
    return m.stacked((m.top_cells(block, _TELLING) for block in blocks), vectors.shape[1])


def bounded_postings(telling: Sparse) -> Sparse:
    """For each column, the rows where it weighs most. So a query's cost has a ceiling."""
    postings = telling.T.tocsr()
    return m.with_values(postings, postings.data * (m.ranks(postings) < _LONGEST_POSTING))


def cosines(vectors: Sparse, firsts: Array, seconds: Array) -> Array:
    """Of pairs of unit rows."""
    blocks = on_all_cores(
        lambda span: m.sums(vectors[firsts[span]].multiply(vectors[seconds[span]]), axis=1),
        m.slices(len(firsts), PAIRS_AT_ONCE),
        "Comparing documents",
    )
    return np.minimum(np.concatenate([np.empty(0), *blocks]), 1)
