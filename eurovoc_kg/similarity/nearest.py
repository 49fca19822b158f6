"""Nearest neighbours by cosine, a block of rows at a time: never an n-by-n matrix."""

from collections.abc import Iterator
from functools import partial

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers import spread

_ROWS_AT_ONCE = 2000
_TELLING = 100
_LONGEST_POSTING = 300


def nearest(
    vectors: Sparse, rows: Array, postings: Sparse, limit: int
) -> Iterator[tuple[Array, Sparse]]:
    """Blocks of `rows`, and for each row the `limit` columns of `postings` most like it."""
    blocks = [rows[span] for span in m.slices(len(rows), _ROWS_AT_ONCE)]
    search = partial(m.top_products, right=postings, limit=limit)
    found = spread(search, (vectors[block] for block in blocks), "Finding neighbours", len(blocks))
    return zip(blocks, found, strict=True)


def telling_cells(vectors: Sparse) -> Sparse:
    """Each row's largest cells: enough to find its neighbours by, not to rank them."""
    return m.by_rows(partial(m.top_cells, limit=_TELLING), vectors)


def bounded_postings(telling: Sparse) -> Sparse:
    """For each column, the rows where it weighs most. So a query's cost has a ceiling."""
    return m.first_cells(telling.T.tocsr(), _LONGEST_POSTING)
