"""Nearest neighbours by cosine, a block of rows at a time: never an n-by-n matrix."""

import os

from sparse_dot_topn import sp_matmul_topn

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.matrices import Sparse

_ROWS_AT_ONCE = 2000


def nearest(queries: Sparse, postings: Sparse, limit: int) -> Sparse:
    """For each query, the `limit` columns of `postings` (terms by documents) most like it."""
    if not postings.nnz or not queries.nnz:
        return Sparse((queries.shape[0], postings.shape[1]), dtype=queries.dtype)
    blocks = []
    with progress.task("Finding neighbours", queries.shape[0]) as advance:
        for chunk in m.slices(queries.shape[0], _ROWS_AT_ONCE):
            blocks.append(sp_matmul_topn(queries[chunk], postings, limit, n_threads=os.cpu_count()))
            advance(chunk.stop - chunk.start)
    return m.stacked(blocks, postings.shape[1])
