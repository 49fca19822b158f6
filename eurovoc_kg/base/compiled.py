"""Compiled loops. Each gives exactly what the library call gives that it stands in for.

Importing this takes over half a second, so see `imports.use_compiled`.
"""

from typing import Any, TypeAlias

import numba
import numpy as np
import numpy.typing as npt
from numba import types

Array: TypeAlias = npt.NDArray[Any]

_NUMBERS, _VALUES = (types.Array(x, 1, "C", readonly=True) for x in (types.int32, types.float32))
_MATRIX = types.Tuple([_NUMBERS, _NUMBERS, _VALUES])  # type: ignore[no-untyped-call]
_SPACE, _FNV_PRIME = 32, 16_777_619
Parts = tuple[Array, Array, Array]
"""A sparse matrix's `indptr`, `indices` and `data`."""


@numba.njit((_MATRIX, _MATRIX, types.int64, types.int64), nogil=True, cache=True)
def best_products(left: Parts, right: Parts, width: int, limit: int) -> tuple[Array, Array]:
    """The columns and values of the best positive cells in each row of the product; then zeros."""
    (row_starts, terms, weights), (starts, columns, values) = left, right
    best_columns = np.zeros((len(row_starts) - 1, limit), dtype=np.int32)
    best_values = np.zeros((len(row_starts) - 1, limit), dtype=np.float32)
    totals = np.zeros(width, dtype=np.float32)
    for row in range(len(row_starts) - 1):
        cells = range(row_starts[row], row_starts[row + 1])
        # Unsigned indices spare each access a check for a negative one.
        for cell in cells:
            weight, term = weights[cell], terms[cell]
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                totals[np.uint32(columns[at])] += weight * values[at]
        kept, best, floor, held = best_columns[row], best_values[row], np.float32(1e-37), 0
        for cell in cells:
            for at in range(np.uint64(starts[terms[cell]]), np.uint64(starts[terms[cell] + 1])):
                column = np.uint32(columns[at])
                total, totals[column] = totals[column], 0
                if total < floor:
                    continue
                if total == best[-1] and column < kept[-1]:
                    continue
                place = min(held, limit - 1)
                while place and (
                    total > best[place - 1]
                    or (total == best[place - 1] and column > kept[place - 1])
                ):
                    best[place], kept[place] = best[place - 1], kept[place - 1]
                    place -= 1
                best[place], kept[place] = total, column
                floor, held = max(floor, best[-1]), held + 1
    return best_columns, best_values


@numba.njit((_MATRIX, _MATRIX, types.int32[::1]), nogil=True, cache=True)
def narrow_product(left: Parts, right: Parts, slots: Array) -> Array:
    """`left @ right.T` as an array. `slots` has a zero for each column, and is left so."""
    (row_starts, terms, weights), (starts, columns, values) = left, right
    used, width = 0, len(starts) - 1
    for term in terms:
        used += slots[np.uint32(term)] == 0
        slots[np.uint32(term)] = slots[np.uint32(term)] or used
    laid_out = np.zeros((used + 1, width), np.float32)
    for row in range(width):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            laid_out[np.uint32(slots[np.uint32(columns[at])]), row] = values[at]
    product = np.zeros((len(row_starts) - 1, width), np.float32)
    for row in range(len(product)):
        for cell in range(row_starts[row], row_starts[row + 1]):
            weight, slot = weights[cell], np.uint32(slots[terms[cell]])
            for column in range(width):
                product[row, column] += weight * laid_out[slot, column]
    for term in terms:
        slots[np.uint32(term)] = 0
    return product


@numba.njit((_MATRIX, types.int64, _NUMBERS, _NUMBERS), nogil=True, cache=True)
def cells_at(matrix: Parts, width: int, rows: Array, columns: Array) -> Array:
    """`matrix[rows, columns]`. It is quick if equal rows are adjacent."""
    starts, indices, values = matrix
    found, laid_out = np.empty(len(rows), np.float32), np.zeros(width, np.float32)
    for cell, row in enumerate(rows):
        if not cell or row != rows[cell - 1]:
            if cell:
                for at in range(starts[rows[cell - 1]], starts[rows[cell - 1] + 1]):
                    laid_out[indices[at]] = 0
            for at in range(starts[row], starts[row + 1]):
                laid_out[indices[at]] += values[at]
        found[cell] = laid_out[columns[cell]]
    return found


@numba.njit((types.Array(types.uint8, 1, "C", readonly=True),), nogil=True, cache=True)
def numbered_runs(text: Array) -> tuple[Array, Array]:
    """Numbers the runs of bytes between spaces from 0, by first use. The text ends with a space.

    Gives the number of each run, and the distinct runs, each followed by a space.
    """
    numbers, distinct = np.empty(len(text) // 2, np.int32), np.empty(len(text), np.uint8)
    starts, hashes = np.zeros(len(numbers) + 1, np.int64), np.empty(len(numbers), np.int64)
    table = np.full(1 << 16, -1, np.int32)
    count, known, first, hashed = 0, 0, 0, 0
    for at in range(len(text)):
        if text[np.uint64(at)] != _SPACE:
            hashed = (hashed ^ text[np.uint64(at)]) * _FNV_PRIME & 0xFFFFFFFF
            continue
        if at > first:
            slot = hashed >> 4 & len(table) - 1
            while table[slot] >= 0:
                if hashes[table[slot]] == hashed:
                    same, start = 0, starts[table[slot]]
                    while first + same <= at and distinct[start + same] == text[first + same]:
                        same += 1
                    if first + same > at:
                        break
                slot = slot + 1 & len(table) - 1
            if table[slot] < 0:
                table[slot], hashes[known] = known, hashed
                for offset in range(at + 1 - first):
                    distinct[starts[known] + offset] = text[first + offset]
                starts[known + 1] = starts[known] + at + 1 - first
                known += 1
            numbers[count] = table[slot]
            count += 1
            if 2 * known > len(table):
                table = np.full(4 * len(table), -1, np.int32)
                for number in range(known):
                    slot = hashes[number] >> 4 & len(table) - 1
                    while table[slot] >= 0:
                        slot = slot + 1 & len(table) - 1
                    table[slot] = number
        first, hashed = at + 1, 0
    return numbers[:count], distinct[: starts[known]]
