"""Operations on sparse matrices that several algorithms use."""

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from itertools import chain, pairwise
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from scipy import sparse

from eurovoc_kg.base.imports import use_compiled
from eurovoc_kg.base.workers.threads import on_all_cores

Array: TypeAlias = npt.NDArray[Any]
Sparse: TypeAlias = sparse.csr_matrix

_CELLS_AT_ONCE = 2_000_000
# SciPy does this many multiplications in the time that it takes to import Numba.
_WORTH_COMPILED = 10_000_000


def from_cells(
    rows: npt.ArrayLike, columns: npt.ArrayLike, shape: tuple[int, int], values: Array | None = None
) -> Sparse:
    """A matrix from its cells. Repeated cells add up, and each counts 1 unless given a value."""
    rows, columns = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    data = np.ones(len(rows), dtype=np.float32) if values is None else values
    return Sparse((data, (rows, columns)), shape=shape, dtype=np.float32)


def from_rows(rows: Sequence[Collection[int]], width: int) -> Sparse:
    """A 0/1 matrix from the columns that each row holds."""
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return binary(from_cells(owners, list(chain.from_iterable(rows)), (len(rows), width)))


def with_values(matrix: Sparse, values: Array) -> Sparse:
    """The same cells holding other values; zeros are dropped."""
    result = copy(matrix)  # The constructor's checks would take longer than a small matrix does.
    result.data = values.astype(np.float32)
    result.indices, result.indptr = matrix.indices.copy(), matrix.indptr.copy()
    if not result.data.all():
        result.eliminate_zeros()
    return result


def binary(matrix: Sparse) -> Sparse:
    return with_values(matrix, matrix.data != 0)


def cell_rows(matrix: Sparse) -> Array:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def rows_with(matrix: Sparse, column: int) -> Array:
    """The rows that have a cell in this column."""
    return np.searchsorted(matrix.indptr, np.flatnonzero(matrix.indices == column), "right") - 1


def sums(matrix: Sparse, axis: int) -> Array:
    if axis:
        if 100 * matrix.nnz < matrix.shape[1]:  # So many ones would take longer than the sums.
            narrow = (matrix.data, np.zeros_like(matrix.indices), matrix.indptr)
            matrix = Sparse(narrow, (matrix.shape[0], 1))
        return np.asarray(matrix @ np.ones(matrix.shape[1], dtype=np.float32), dtype=np.float64)
    # In single precision a sum stops growing at 2**24, which a large corpus passes.
    totals = np.zeros(matrix.shape[1])
    for cells in slices(matrix.nnz, _CELLS_AT_ONCE):
        totals += np.bincount(matrix.indices[cells], matrix.data[cells], len(totals))
    return totals


def column_counts(matrix: Sparse) -> Array:
    """In how many rows each column occurs."""
    counts = np.zeros(matrix.shape[1], dtype=np.int64)
    for cells in slices(matrix.nnz, _CELLS_AT_ONCE):
        counts += np.bincount(matrix.indices[cells], minlength=len(counts))
    return counts


def scale_rows(matrix: Sparse, factors: Array) -> Sparse:
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def scale_columns(matrix: Sparse, factors: Array) -> Sparse:
    return with_values(matrix, matrix.data * factors[matrix.indices])


def unit_rows(matrix: Sparse) -> Sparse:
    squares = Sparse((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    lengths = np.sqrt(sums(squares, axis=1))
    return scale_rows(matrix, (1 / np.maximum(lengths, 1e-12)).astype(np.float32))


def inverse_frequencies(counts: Sparse) -> Array:
    return rarities(column_counts(counts), counts.shape[0])


def rarities(frequencies: Array, documents: int) -> Array:
    return np.log((1 + documents) / (1 + frequencies)).astype(np.float32) + 1


def tf_idf(counts: Sparse, idf: Array) -> Sparse:
    return unit_rows(with_values(counts, np.log1p(counts.data) * idf[counts.indices]))


def ranks(matrix: Sparse) -> Array:
    """Each cell's place in its row, 0 for the largest. Ties go to the lower column."""
    rows = cell_rows(matrix)
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    places = np.empty(matrix.nnz, dtype=np.int64)
    places[order] = np.arange(matrix.nnz) - matrix.indptr[rows]
    return places


def top_cells(matrix: Sparse, limit: int) -> Sparse:
    """The `limit` largest cells of each row, and any that tie with the last of them."""
    floors = np.full(matrix.shape[0], -np.inf, dtype=np.float32)
    starts, values, scratch = matrix.indptr, matrix.data, matrix.data.copy()
    long = np.flatnonzero(np.diff(starts) > limit)
    for start, end in zip(starts[long].tolist(), starts[long + 1].tolist(), strict=True):
        scratch[start:end].partition(-limit)
    floors[long] = scratch[starts[long + 1] - limit]
    return with_values(matrix, values * (values >= np.repeat(floors, np.diff(starts))))


def first_cells(matrix: Sparse, limit: int) -> Sparse:
    """The `limit` largest cells of each row, and no more. Ties go to the lower column."""

    def of_rows(rows: Sparse) -> Sparse:
        near = top_cells(rows, limit)
        crowded = np.diff(near.indptr) > limit
        tied, kept = scale_rows(near, crowded), np.ones(near.nnz, dtype=bool)
        kept[np.repeat(crowded, np.diff(near.indptr))] = ranks(tied) < limit
        return with_values(near, near.data * kept)

    return by_rows(of_rows, matrix)


def without_diagonal(matrix: Sparse) -> Sparse:
    return with_values(matrix, matrix.data * (cell_rows(matrix) != matrix.indices))


def at_least(matrix: Sparse, floor: float) -> Sparse:
    return with_values(matrix, matrix.data * (matrix.data >= floor))


def row_shares(matrix: Sparse) -> Sparse:
    """Each row divided by its sum."""
    return scale_rows(matrix, 1 / np.maximum(sums(matrix, axis=1), 1e-30))


def row_maxima(matrix: Sparse) -> Array:
    maxima = np.zeros(matrix.shape[0], dtype=np.float32)
    np.maximum.at(maxima, cell_rows(matrix), matrix.data)
    return maxima


def relative_rows(matrix: Sparse) -> Sparse:
    """Each row divided by its largest cell."""
    return scale_rows(matrix, 1 / (row_maxima(matrix) + 1e-12))


def values_at(matrix: Sparse, rows: Array, columns: Array) -> Array:
    if not len(rows):
        return np.empty(0, dtype=np.float32)
    # The compiled loop lays out each row once, and checks no index.
    is_plain = matrix.shape[1] < _CELLS_AT_ONCE and np.all(np.diff(rows) >= 0)
    if use_compiled(False) and is_plain and _are_within(matrix, rows, columns):
        from eurovoc_kg.base.compiled import cells_at

        return cells_at(_parts(matrix.tocsr()), matrix.shape[1], *map(_numbers, (rows, columns)))
    return np.asarray(matrix.tocsr()[rows, columns], dtype=np.float32).ravel()


def _are_within(matrix: Sparse, *cells: Array) -> bool:
    return all(
        0 <= np.min(x) <= np.max(x) < end for x, end in zip(cells, matrix.shape, strict=True)
    )


def columns_among(matrix: Sparse, columns: Array) -> Sparse:
    """`matrix[:, columns]` for columns in ascending order, however wide the matrix is."""
    places = np.searchsorted(columns, matrix.indices)
    kept = np.append(columns, -1)[places] == matrix.indices
    shape = (matrix.shape[0], len(columns))
    return from_cells(cell_rows(matrix)[kept], places[kept], shape, matrix.data[kept])


def top_of_dense(scores: Array, limit: int) -> Sparse:
    """The `limit` largest positive scores of each row."""
    limit = min(limit, scores.shape[1])
    if not limit:
        return Sparse(scores.shape, dtype=np.float32)
    columns = np.argpartition(-scores, limit - 1, axis=1)[:, :limit]
    values = np.take_along_axis(scores, columns, axis=1).ravel()
    rows = np.repeat(np.arange(len(scores)), limit)
    kept = values > 0
    return from_cells(rows[kept], columns.ravel()[kept], scores.shape, values[kept])


def ranked_row(matrix: Sparse, row: int) -> list[tuple[int, float]]:
    """A row's columns and values, largest first."""
    cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
    pairs = zip(matrix.indices[cells].tolist(), matrix.data[cells].tolist(), strict=True)
    return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def stacked(blocks: Iterator[Sparse] | Sequence[Sparse], width: int) -> Sparse:
    return sparse.vstack([Sparse((0, width), dtype=np.float32), *blocks], format="csr")


def by_rows(function: Callable[[Sparse], Sparse], matrix: Sparse) -> Sparse:
    """Applies a row-wise function to blocks of rows, on all cores and with little memory."""
    cuts = np.searchsorted(matrix.indptr, range(_CELLS_AT_ONCE, matrix.nnz, _CELLS_AT_ONCE))
    if not len(cuts):
        return function(matrix)
    spans = [slice(*ends) for ends in pairwise([0, *cuts.tolist(), matrix.shape[0]])]
    blocks = on_all_cores(lambda rows: function(matrix[rows]), spans)
    return stacked(blocks, blocks[0].shape[1])


def rows_of(matrix: Sparse, rows: Array) -> Sparse:
    """`matrix[rows]`, without a copy if `rows` are all the rows in order."""
    return matrix if np.array_equal(rows, np.arange(matrix.shape[0])) else matrix[rows]


def dense_product(left: Sparse, right: Sparse, rows: slice, slots: Array) -> Array:
    """`left @ right[rows].T` as an array, for a few `rows` of a wide matrix.

    Only the columns that `left` uses are laid out. `slots` has a zero for each, and is left so.
    """
    starts = right.indptr[rows.start : rows.stop + 1]
    if use_compiled(False) and left.shape[1] == right.shape[1] == len(slots):
        from eurovoc_kg.base.compiled import narrow_product

        return narrow_product(_parts(left), (_numbers(starts), *_parts(right)[1:]), slots)
    columns, cells = left.indices.astype(np.intp), np.arange(left.nnz, dtype=slots.dtype)
    slots[columns] = cells
    used = columns[slots[columns] == cells]
    slots[used] = np.arange(1, len(used) + 1)
    own, width = slice(starts[0], starts[-1]), len(used) + 1
    narrow = (right.data[own], slots.take(right.indices[own]), starts - starts[0])
    laid_out = Sparse(narrow, (len(starts) - 1, width)).toarray().T
    product = Sparse((left.data, slots[columns], left.indptr), (left.shape[0], width)) @ laid_out
    slots[used] = 0
    return product


def logistic(log_odds: Array) -> Array:
    """SciPy's `expit`, whose module takes longer to import than a text takes to index."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def logit(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(probabilities / (1 - probabilities))


def top_products(left: Sparse, right: Sparse, limit: int) -> Sparse:
    """The `limit` largest positive cells in each row of `left @ right`.

    Ties go to the higher column, which in a list of documents is the later one.
    """
    left, right, shape = left.tocsr(), right.tocsr(), (left.shape[0], right.shape[1])
    if left.shape[1] != right.shape[0]:
        raise ValueError(f"Cannot multiply {left.shape} by {right.shape}.")
    if not left.nnz or not right.nnz or not limit:
        return Sparse(shape, dtype=np.float32)
    work = np.sum(right.indptr[left.indices + 1] - right.indptr[left.indices], dtype=np.int64)
    if not use_compiled(int(work) > _WORTH_COMPILED):
        return _mirrored(first_cells(_mirrored(at_least(left @ right, 0)), limit)).sorted_indices()
    from eurovoc_kg.base.compiled import best_products

    columns, values = best_products(_parts(left), _parts(right), shape[1], min(limit, shape[1]))
    return from_cells(np.nonzero(kept := values > 0)[0], columns[kept], shape, values[kept])


def _mirrored(matrix: Sparse) -> Sparse:
    return Sparse((matrix.data, matrix.shape[1] - 1 - matrix.indices, matrix.indptr), matrix.shape)


def _parts(matrix: Sparse) -> tuple[Array, Array, Array]:
    values = np.ascontiguousarray(matrix.data, np.float32)
    return _numbers(matrix.indptr), _numbers(matrix.indices), values


def _numbers(values: Array) -> Array:
    return np.ascontiguousarray(values, np.int32)
