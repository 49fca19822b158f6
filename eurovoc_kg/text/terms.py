"""The one matcher: it finds terms, labels and phrases in tokenised texts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.tokens import BREAK, Tokens, code_points

_FILTER_BITS = 20
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Occurrences(NamedTuple):
    positions: Array
    lengths: Array
    terms: Array


class TermFinder:
    """A trie of words, walked for every position of every text at once."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` are distinct, and have their words joined by single spaces."""
        self.terms = terms
        self._use(*_trie(terms))

    @classmethod
    def load(cls, arrays: Iterable[Array]) -> Self:
        """The finder that had these `arrays`, without its `terms`."""
        finder = object.__new__(cls)
        finder._use(*arrays)
        return finder

    def _use(self, hashes: Array, edges: Array, term_at: Array) -> None:
        self.arrays = self._hashes, self._edges, self._term_at = hashes, edges, term_at
        self._width = len(hashes) + 1
        self._continues = np.zeros(len(term_at), dtype=bool)
        self._continues[edges[:-1] // self._width] = True
        # Most steps lead nowhere, which this shows far sooner than a search does.
        self._may_be_edge = np.zeros(1 << _FILTER_BITS, dtype=bool)
        self._may_be_edge[_filter_slots(edges)] = True

    @property
    def single_words(self) -> Array:
        """The numbers of the terms that have one word."""
        terms = self._term_at[: self._width]
        return terms[terms >= 0]

    def find(self, tokens: Tokens) -> Occurrences:
        """Every occurrence, also of a term inside a longer one."""
        hashes = _hashes(*_joined(tokens.words))
        slots = np.searchsorted(self._hashes[:-1], hashes)
        known = (slots + 1) * (self._hashes[slots] == hashes)
        known[BREAK] = 0
        words = known.take(tokens.numbers)
        positions = np.flatnonzero(words > 0)
        nodes = words[positions]
        found: list[tuple[Array, Array, Array]] = []
        while True:
            length = len(found) + 1
            terms = self._term_at[nodes]
            whole = np.flatnonzero(terms >= 0)
            found.append((positions[whole], np.full(len(whole), length, np.int16), terms[whole]))
            open_ended = np.flatnonzero(self._continues[nodes])
            if not len(open_ended):
                return Occurrences(*map(np.concatenate, zip(*found, strict=True)))
            positions = positions[open_ended]
            wanted = nodes[open_ended] * self._width + words[positions + length]
            likely = np.flatnonzero(self._may_be_edge[_filter_slots(wanted)])
            slots = np.searchsorted(self._edges, wanted[likely])
            matched = self._edges[slots] == wanted[likely]
            positions, nodes = positions[likely[matched]], self._width + slots[matched]

    def find_in_order(self, tokens: Tokens) -> tuple[Occurrences, Array]:
        """The occurrences in text order, and which of them are not inside a longer one."""
        found = self.find(tokens)
        keys = found.positions * found.lengths.max(initial=0) - found.lengths
        order = np.argsort(keys, kind="stable")  # It merges the runs that are in order already.
        ends = (found.positions + found.lengths)[order]
        whole = ends > np.append(0, np.maximum.accumulate(ends)[:-1])
        return Occurrences(*(column[order] for column in found)), whole


def _trie(terms: Sequence[str]) -> tuple[Array, Array, Array]:
    """The words' hashes in order, the edges in order, and the term that ends at each node.

    Node 0 leads nowhere. Then comes a node for each word, and then one for each edge.
    """
    letters, term_ends = _joined(terms)
    word_ends = np.flatnonzero(letters == ord(" ")) + 1
    hashes, words = np.unique(_hashes(letters, word_ends), return_inverse=True)
    lengths = np.diff(np.searchsorted(word_ends, term_ends), prepend=-1)
    firsts, width = np.cumsum(lengths) - lengths, len(hashes) + 1
    nodes, edges, count = words[firsts] + 1, [], width
    for depth in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        steps = nodes[longer] * width + words[firsts[longer] + depth] + 1
        distinct, step = np.unique(steps, return_inverse=True)
        nodes[longer] = count + step
        count += len(distinct)
        edges.append(distinct)
    term_at = np.full(count, -1, dtype=np.int32)
    term_at[nodes] = np.arange(len(terms))
    return hashes, np.concatenate([*edges, [np.iinfo(np.int64).max]]), term_at


def _joined(words: Sequence[str]) -> tuple[Array, Array]:
    """The letters of the words, with a space after each word; and where each ends."""
    ends = np.cumsum(np.fromiter(map(len, words), np.int64, len(words)) + 1)
    return code_points(" ".join(words) + " "), ends


def _hashes(letters: Array, ends: Array) -> Array:
    """64 bits for each word, which stand for it. Stored models rely on these very numbers."""
    starts = np.append(0, ends[:-1])
    places = np.arange(len(letters)) - np.repeat(starts, ends - starts)
    mixed = places.view(np.uint64) << np.uint64(32) | letters
    for _ in range(3):
        mixed *= _GOLDEN_RATIO
        mixed ^= mixed >> np.uint64(31)
    return np.add.reduceat(mixed, starts)


def _filter_slots(edges: Array) -> Array:
    return (edges.view(np.uint64) * _GOLDEN_RATIO >> np.uint64(64 - _FILTER_BITS)).view(np.int64)
