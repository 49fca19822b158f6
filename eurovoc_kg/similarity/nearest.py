"""Nearest neighbours by cosine, a block of rows at a time: never an n-by-n matrix."""

from eurovoc_kg import matrices as m
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.parallel import on_all_cores

_ROWS_AT_ONCE = 1000


def nearest(queries: Sparse, postings: Sparse, limit: int) -> Sparse:
    """For each query, the `limit` columns of `postings` (terms by documents) most like it."""
    blocks = on_all_cores(
        lambda rows: m.top_products(queries[rows], postings, limit),
        m.slices(queries.shape[0], _ROWS_AT_ONCE),
        "Finding neighbours",
    )
    return m.stacked(blocks, postings.shape[1])
