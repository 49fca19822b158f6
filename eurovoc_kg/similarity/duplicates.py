"""Near-duplicates: MinHash proposes pairs, and their overlap is then counted exactly.

Overlap is the Jaccard index of two texts' shingles. Work and output grow linearly with the number
of texts, even where thousands follow one template.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, slices
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.base.workers import spread
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.similarity.shingles import Shingles, distinct, shingled
from eurovoc_kg.text.batched_documents import BatchedDocuments

THRESHOLD = 0.8
"""The least overlap of near-duplicates: about one word in 45 may differ."""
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
_PAIRS_AT_ONCE = 20_000
_BYTES_COMPARED_AT_ONCE = 100_000_000


class DuplicatePair(NamedTuple):
    first: int
    second: int
    overlap: float
    template_overlap: float
    """The overlap if all numbers count as the same word."""
    same_text: bool
    """False if the two have different numbers in the same place."""


def near_duplicates(
    documents: BatchedDocuments, seed: int = 0, folder: Path | None = None
) -> Iterator[DuplicatePair]:
    """The pairs, ordered by `second`. Shingles are kept in a temporary file in `folder`."""
    stored, sizes, blocks = Scratch(folder), [], [np.empty((2, 0, _BINS), dtype=np.uint32)]
    for shingles, signatures in documents.map(partial(_sketch, seed), "Reading for duplicates"):
        for content in shingles:
            stored.append(content)
            sizes.append(len(content))
        blocks.append(signatures)
    written, templated = (
        _proposed(np.concatenate([block[kind] for block in blocks]), seed, most)
        for kind, most in enumerate((MOST_LINKS, MOST_TEMPLATE_LINKS))
    )
    blocks.clear()
    pairs = distinct(np.concatenate([written, templated]))
    seconds, firsts = np.divmod(pairs, max(len(documents), 1))
    proposals = np.column_stack([firsts, seconds, np.isin(pairs, templated)])
    ends = np.cumsum(np.array(sizes)[proposals[:, :2]].sum(axis=1)) // _BYTES_COMPARED_AT_ONCE
    parts = np.split(proposals, np.flatnonzero(np.diff(ends)) + 1)
    items = ((x, {row: stored[row] for row in np.unique(x[:, :2]).tolist()}) for x in parts)
    for found in spread(_confirmed, items, "Comparing near-duplicates", len(parts)):
        yield from found


def compared_text(document: Document) -> str:
    """The text without the title, which each source writes in its own way or not at all."""
    return document.text or document.title


def _sketch(seed: int, documents: Iterable[Document]) -> tuple[list[bytes], Array]:
    shingles = shingled(map(compared_text, documents))
    kinds = ([x.written for x in shingles], [x.template for x in shingles])
    return list(map(bytes, shingles)), np.stack([_signatures(sets, seed) for sets in kinds])


def _confirmed(item: tuple[Array, dict[int, bytes]]) -> list[DuplicatePair]:
    proposals, stored = item
    shingles = {row: Shingles.from_bytes(content) for row, content in stored.items()}
    found = []
    for first, second, is_templated in proposals.tolist():
        pair = compared(first, second, shingles)
        if pair.overlap >= THRESHOLD or (pair.template_overlap >= THRESHOLD and is_templated):
            found.append(pair)
    return found


def compared(first: int, second: int, shingles: Mapping[int, Shingles]) -> DuplicatePair:
    one, other = shingles[first], shingles[second]
    overlap = _jaccard(one.written, other.written)
    template_overlap = _jaccard(one.template, other.template)
    same_text = overlap == 1 or (overlap >= THRESHOLD and not _figures_differ(one, other))
    return DuplicatePair(first, second, overlap, template_overlap, same_text)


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


def _proposed(signatures: Array, seed: int, most: int) -> Array:
    """Each text's `most` likeliest partners, as second * count + first."""
    count, rows = len(signatures), np.flatnonzero(signatures[:, 0] != _EMPTY)
    signatures = signatures[rows]
    first, second = np.divmod(_likely_pairs(signatures, seed, most), max(len(rows), 1))
    estimates = _estimates(signatures.astype(np.uint16), first, second)
    owners = np.concatenate([first, second])
    # Ties go to the nearest row, so that all copies of a text stay connected.
    order = np.lexsort((np.tile(second - first, 2), -np.tile(estimates, 2), owners))
    ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    kept = order[ranks < most] % max(len(first), 1)
    return distinct(rows[second[kept]] * count + rows[first[kept]])


def _signatures(sets: list[Array], seed: int) -> Array:
    """One permutation, cut into bins (Li, Owen and Zhang 2012): one pass instead of 128."""
    random = np.random.default_rng(seed)
    multiplier = np.uint32(2 * random.integers(1 << 30, 1 << 31) + 1)
    signatures = np.full((len(sets), _BINS), _EMPTY)
    for signature, hashes in zip(signatures, sets, strict=True):
        permuted = hashes * multiplier
        np.minimum.at(signature, permuted // np.uint32((1 << 32) // _BINS), permuted >> 1)
    # A short text leaves bins empty. Each borrows from a bin that is drawn alike for all texts.
    original = signatures.copy()
    shuffled = random.permutation(_BINS)
    rows, bins = np.nonzero((original == _EMPTY) & (original != _EMPTY).any(axis=1, keepdims=True))
    for shift in range(_BINS):
        lent = original[rows, shuffled[(bins * 37 + shift * (2 * bins + 1)) % _BINS]]
        signatures[rows, bins] = lent
        rows, bins = rows[lent == _EMPTY], bins[lent == _EMPTY]
    return signatures


def _likely_pairs(signatures: Array, seed: int, most: int) -> Array:
    """Pairs that share a band, as first * count + second. A large bucket gives only near ones."""
    count, short = len(signatures), signatures.astype(np.uint16)
    weights = np.random.default_rng(seed).integers(1 << 63, size=_ROWS, dtype=np.uint64) | 1
    keys = [x @ weights for x in np.split(signatures, _BANDS, axis=1)]

    def in_band(band: int) -> Array:
        # Sorting by further bands puts the closest texts of a bucket side by side.
        order = np.lexsort([keys[(band + step) % _BANDS] for step in (2, 1, 0)])
        ordered, found = keys[band][order], [np.empty(0, dtype=np.int64)]
        for distance in range(1, min(most // 4 + 2, count)):
            at = np.flatnonzero(ordered[distance:] == ordered[:-distance])
            first, second = np.sort([order[at], order[at + distance]], axis=0)
            likely = _estimates(short, first, second) >= THRESHOLD - _SLACK
            found.append(first[likely] * count + second[likely])
        return np.concatenate(found)

    return distinct(np.concatenate(on_all_cores(in_band, range(_BANDS))))


def _estimates(short: Array, first: Array, second: Array) -> Array:
    """The share of bins in which two signatures agree."""
    estimates = np.empty(len(first))
    for part in slices(len(first), _PAIRS_AT_ONCE):
        estimates[part] = np.count_nonzero(short[first[part]] == short[second[part]], axis=1)
    return estimates / _BINS
