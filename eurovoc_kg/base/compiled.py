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
_BYTES = types.Array(types.uint8, 1, "C", readonly=True)
_SPACE, _FNV_PRIME = 32, 16_777_619
# Enough slots for prose in an inflected language, so that a second try is rare.
_BYTES_A_SLOT = 16
# A multiple of what a processor compares in one instruction.
_LANES_AT_ONCE = 32
# The lower bits of a float change it by under 2%, which a bound can ignore.
_LOWEST_SEARCHED_BIT = 17
Parts = tuple[Array, Array, Array]
"""A sparse matrix's `indptr`, `indices` and `data`."""


@numba.njit(nogil=True, cache=True)
def _floor(bits: Array, limit: int) -> int:
    """A close lower bound for the `limit`-th largest of these floats' bits; at least 1."""
    floor = np.int32(0)
    for bit in range(30, _LOWEST_SEARCHED_BIT - 1, -1):
        tried, count = np.int32(floor | 1 << bit), np.int32(0)
        for at in range(len(bits)):
            count = np.int32(count + (bits[at] >= tried))
        floor = tried if count >= limit else floor
    return max(int(floor), 1)


@numba.njit((_MATRIX, _MATRIX, types.int64, types.int64), nogil=True, cache=True)
def best_products(left: Parts, right: Parts, width: int, limit: int) -> tuple[Array, Array]:
    """The columns and values of the best positive cells in each row of the product; then zeros."""
    (row_starts, terms, weights), (starts, columns, values) = left, right
    best_columns = np.zeros((len(row_starts) - 1, limit), dtype=np.int32)
    best_values = np.zeros((len(row_starts) - 1, limit), dtype=np.float32)
    # Column n lies in lane n % lanes. The lanes' maxima show where the best cells can be.
    lanes = max(min(int(np.sqrt(width * limit)) // _LANES_AT_ONCE, width), 1) * _LANES_AT_ONCE
    totals = np.zeros(width + -width % lanes, dtype=np.float32)
    # Positive numbers are in the order of their bits, and whole numbers are compared faster.
    bits, maxima = totals.view(np.int32).reshape(-1, lanes), np.empty(lanes, np.int32)
    for row in range(len(row_starts) - 1):
        if row_starts[row] == row_starts[row + 1]:
            continue
        # Unsigned indices spare each access a check for a negative one.
        for cell in range(row_starts[row], row_starts[row + 1]):
            weight, term = weights[cell], terms[cell]
            for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                totals[np.uint32(columns[at])] += weight * values[at]
        maxima[:] = 0
        for depth in range(len(bits)):
            for lane in range(lanes):
                maxima[lane] = max(maxima[lane], bits[depth, lane])
        floor, held = _floor(maxima, limit), 0
        for lane in range(lanes):
            for depth in range(len(bits) if maxima[lane] >= floor else 0):
                if bits[depth, lane] < floor:
                    continue
                column = depth * lanes + lane
                total, place = totals[column], min(held, limit)
                while place and (total, column) > (
                    best_values[row, place - 1],
                    best_columns[row, place - 1],
                ):
                    place -= 1
                    if place + 1 < limit:
                        best_values[row, place + 1] = best_values[row, place]
                        best_columns[row, place + 1] = best_columns[row, place]
                if place < limit:
                    best_values[row, place], best_columns[row, place] = total, column
                held += 1
        totals[:] = 0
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


def numbered_runs(text: Array) -> tuple[Array, Array]:
    """Numbers the runs of bytes between spaces from 0, by first use. The text ends with a space.

    Gives the number of each run, and the distinct runs, each followed by a space.
    """
    bits = (len(text) // _BYTES_A_SLOT).bit_length()
    while not (found := _numbered_runs(text, 1 << bits))[0]:
        bits += 2
    return found[1:]


@numba.njit((_BYTES, types.int64), nogil=True, cache=True)
def _numbered_runs(text: Array, slots: int) -> tuple[bool, Array, Array]:
    """False if the hash table is too small. A table that grew here would slow every step."""
    numbers, distinct = np.empty(len(text) // 2, np.int32), np.empty(len(text), np.uint8)
    starts, hashes = np.zeros(slots // 2 + 2, np.int64), np.empty(slots // 2 + 1, np.uint32)
    table = np.full(slots, -1, np.int32)
    count, known, first, hashed = 0, 0, 0, 0
    for at in range(len(text)):
        if text[np.uint64(at)] != _SPACE:
            hashed = (hashed ^ text[np.uint64(at)]) * _FNV_PRIME & 0xFFFFFFFF
            continue
        if at > first:
            slot = hashed >> 4 & slots - 1
            while table[slot] >= 0:
                if hashes[table[slot]] == hashed:
                    same, start = 0, starts[table[slot]]
                    while first + same <= at and distinct[start + same] == text[first + same]:
                        same += 1
                    if first + same > at:
                        break
                slot = slot + 1 & slots - 1
            if table[slot] < 0:
                if 2 * known + 2 > slots:
                    return False, numbers, distinct
                table[slot], hashes[known] = known, hashed
                for offset in range(at + 1 - first):
                    distinct[starts[known] + offset] = text[first + offset]
                starts[known + 1] = starts[known] + at + 1 - first
                known += 1
            numbers[count] = table[slot]
            count += 1
        first, hashed = at + 1, 0
    return True, numbers[:count], distinct[: starts[known]]
