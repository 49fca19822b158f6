"""Nearest neighbours by cosine, a block of rows at a time: never an n-by-n matrix."""

from collections.abc import Iterator
from functools import partial

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers import spread

_ROWS_AT_ONCE = 2000
_LARGEST_CELLS = 100
_LONGEST_POSTING = 300


def nearest(
    vectors: Sparse, rows: Array, postings: Sparse, limit: int
) -> Iterator[tuple[Array, Sparse]]:
    """Blocks of `rows`, and for each row the `limit` columns of `postings` most like it."""
    blocks = [rows[span] for span in m.slices(len(rows), _ROWS_AT_ONCE)]
    search = partial(m.top_products, right=postings, limit=limit)
    found = spread(search, (vectors[block] for block in blocks), "Finding neighbours", len(blocks))
    return zip(blocks, found, strict=True)


def largest_cells(vectors: Sparse) -> Sparse:
    """Each row's largest cells. They are enough to find its neighbours, but not to rank them."""
    return m.by_rows(partial(m.top_cells, limit=_LARGEST_CELLS), vectors)


def bounded_postings(largest: Sparse) -> Sparse:
    """For each column, only the rows where it weighs most. This limits the cost of a query."""
    return m.first_cells(largest.T.tocsr(), _LONGEST_POSTING)
