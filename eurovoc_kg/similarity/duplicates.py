"""Near-duplicates: MinHash proposes pairs, and their overlap is then counted exactly.

Overlap is the Jaccard index of two texts' shingles. Work and output grow in step with the number
of texts, even where thousands follow one template.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg.matrices import Array
from eurovoc_kg.similarity.shingles import Shingles, distinct, shingled

THRESHOLD = 0.8
MOST_LINKS = 50
"""Each text keeps this many of its closest partners."""
MOST_TEMPLATE_LINKS = 3
"""And this many of those that reach the threshold only if figures are ignored."""

# A pair at the threshold shares one of 32 bands with a probability of 1 - (1 - 0.8**4)**32.
_BANDS, _ROWS = 32, 4
_BINS = _BANDS * _ROWS
# Three standard deviations of the estimate from 128 bins.
_SLACK = 0.11
_EMPTY = np.uint32(0xFFFFFFFF)
_PAIRS_AT_ONCE = 100_000


class Pair(NamedTuple):
    first: int
    second: int
    overlap: float
    template_overlap: float
    """With every figure counted as the same word."""
    same_text: bool
    """False where one has other figures than the other in the same place."""


def near_duplicates(texts: Iterable[str], seed: int = 0) -> list[Pair]:
    shingles = shingled(texts)
    random = np.random.default_rng(seed)
    written = _proposed([s.written for s in shingles], random, MOST_LINKS)
    templated = _proposed([s.template for s in shingles], random, MOST_TEMPLATE_LINKS)
    pairs = (_compared(first, second, shingles) for first, second in sorted(written | templated))
    return [
        pair
        for pair in pairs
        if pair.overlap >= THRESHOLD
        or (pair.template_overlap >= THRESHOLD and pair[:2] in templated)
    ]


def _compared(first: int, second: int, shingles: Sequence[Shingles]) -> Pair:
    one, other = shingles[first], shingles[second]
    overlap = _jaccard(one.written, other.written)
    template_overlap = _jaccard(one.template, other.template)
    same_text = overlap == 1 or (overlap >= THRESHOLD and not _figures_differ(one, other))
    return Pair(first, second, overlap, template_overlap, same_text)


def _jaccard(one: Array, other: Array) -> float:
    merged = np.concatenate([one, other])
    merged.sort()
    shared = int(np.count_nonzero(merged[1:] == merged[:-1]))
    return shared / (len(merged) - shared)


def _figures_differ(one: Shingles, other: Shingles) -> bool:
    """Whether each has a run that the other lacks, and those two differ only in figures."""

    def own_templates(own: Shingles, foreign: Shingles) -> list[int]:
        nearest = foreign.written.take(foreign.written.searchsorted(own.written), mode="clip")
        return list(own.template_of_written[nearest != own.written].tolist())

    return not set(own_templates(one, other)).isdisjoint(own_templates(other, one))


def _proposed(sets: list[Array], random: np.random.Generator, most: int) -> set[tuple[int, int]]:
    """Pairs that may reach the threshold: for each text, its `most` likeliest partners."""
    rows = np.flatnonzero([len(hashes) for hashes in sets])
    signatures = _signatures([sets[row] for row in rows], random)
    first, second = np.divmod(_sharing_a_band(signatures, random, most), max(len(rows), 1))
    estimates = _estimates(signatures, first, second)
    likely = estimates >= THRESHOLD - _SLACK
    first, second, estimates = first[likely], second[likely], estimates[likely]
    owners = np.concatenate([first, second])
    # Among equals the next in line wins, which chains all copies of a text together.
    order = np.lexsort((np.tile(second - first, 2), -np.tile(estimates, 2), owners))
    ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    kept = order[ranks < most] % max(len(first), 1)
    return set(zip(rows[first[kept]].tolist(), rows[second[kept]].tolist(), strict=True))


def _signatures(sets: list[Array], random: np.random.Generator) -> Array:
    """One permutation, cut into bins (Li, Owen and Zhang 2012): one pass instead of 128."""
    multiplier = np.uint32(2 * random.integers(1 << 30, 1 << 31) + 1)
    signatures = np.full((len(sets), _BINS), _EMPTY)
    for signature, hashes in zip(signatures, sets, strict=True):
        permuted = hashes * multiplier
        np.minimum.at(signature, permuted // np.uint32((1 << 32) // _BINS), permuted >> 1)
    # A short text leaves bins empty. Each borrows from a bin that is drawn alike for all texts.
    original = signatures.copy()
    shuffled = random.permutation(_BINS)
    rows, bins = np.nonzero(original == _EMPTY)
    for shift in range(_BINS):
        lent = original[rows, shuffled[(bins * 37 + shift * (2 * bins + 1)) % _BINS]]
        signatures[rows, bins] = lent
        rows, bins = rows[lent == _EMPTY], bins[lent == _EMPTY]
    return signatures


def _sharing_a_band(signatures: Array, random: np.random.Generator, most: int) -> Array:
    """Pairs, as first * count + second. In a crowded bucket only neighbours are paired."""
    count = len(signatures)
    weights = random.integers(1 << 63, size=_ROWS, dtype=np.uint64) | np.uint64(1)
    keys = (signatures.reshape(count, _BANDS, _ROWS) * weights).sum(axis=2, dtype=np.uint64)
    found = [np.empty(0, dtype=np.int64)]
    for band in range(_BANDS):
        # Sorting by further bands puts the closest texts of a bucket side by side.
        order = np.lexsort([keys[:, (band + step) % _BANDS] for step in (2, 1, 0)])
        ordered = keys[order, band]
        for distance in range(1, min(most // 4 + 2, count)):
            at = np.flatnonzero(ordered[distance:] == ordered[:-distance])
            one, other = order[at], order[at + distance]
            found.append(np.minimum(one, other) * count + np.maximum(one, other))
    return distinct(np.concatenate(found))


def _estimates(signatures: Array, first: Array, second: Array) -> Array:
    short = signatures.astype(np.uint16)
    estimates = np.empty(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        estimates[part] = np.count_nonzero(short[first[part]] == short[second[part]], axis=1)
    return estimates / _BINS
