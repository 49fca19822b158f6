"""Several sparse matrices from one list of cells, which is sorted only once."""

import numpy as np

from eurovoc_kg.base.matrices import Array, Sparse, with_values


class Cells:
    """Cells may repeat. Each method takes a value for each, and leaves out the results of 0."""

    def __init__(self, rows: Array, columns: Array, shape: tuple[int, int]) -> None:
        keys, shift = rows.astype(np.int64) * shape[1] + columns, len(rows).bit_length()
        if (shape[0] * shape[1]) >> (63 - shift):
            self._order = np.argsort(keys, kind="stable")
        else:  # Sorting numbers that hold their own position is several times faster.
            self._order = np.sort(keys << shift | np.arange(len(keys))) & (1 << shift) - 1
        keys = keys.take(self._order)
        self._firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        starts = np.searchsorted(keys[self._firsts], np.arange(shape[0] + 1) * shape[1])
        ones = np.ones(len(self._firsts), np.float32)
        self._pattern = Sparse((ones, columns[self._order[self._firsts]], starts), shape)

    def sums(self, values: Array) -> Sparse:
        return self._reduced(np.add, values)

    def minima(self, values: Array) -> Sparse:
        return self._reduced(np.minimum, values)

    def _reduced(self, by: np.ufunc, values: Array) -> Sparse:
        reduced = by.reduceat(values.take(self._order), self._firsts, dtype=np.float64)
        return with_values(self._pattern, reduced)
