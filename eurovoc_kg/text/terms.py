"""The one matcher: it finds terms, labels and phrases in tokenised texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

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
        joined = " ".join(terms)
        # Words are known by their 64-bit hashes, as a dict of them takes far longer to make.
        hashes, words = np.unique(_hashes(joined.split(" ")), return_inverse=True)
        self._hashes, words = hashes, words + 1
        spaces = np.flatnonzero(code_points(f"{joined} ") == ord(" "))
        reach = np.cumsum(np.fromiter(map(len, terms), np.int64, len(terms)) + 1)
        lengths = np.diff(np.searchsorted(spaces, reach), prepend=0)
        # Node 0 leads nowhere, and a word's number is also the node that it starts from.
        self._width = count = len(hashes) + 1
        firsts = np.cumsum(lengths) - lengths
        ends, edges = words[firsts], []
        for depth in range(1, lengths.max(initial=0)):
            longer = np.flatnonzero(lengths > depth)
            steps = ends[longer] * self._width + words[firsts[longer] + depth]
            distinct, step = np.unique(steps, return_inverse=True)
            ends[longer] = count + step
            count += len(distinct)
            edges.append(distinct)
        self._term_at = np.full(count, -1, dtype=np.int32)
        self._term_at[ends] = np.arange(len(terms))
        # They are in order, and the one in each slot leads to the node `_width + slot`.
        self._edges = np.concatenate([*edges, [np.iinfo(np.int64).max]])
        self._continues = np.zeros(count, dtype=bool)
        self._continues[self._edges[:-1] // self._width] = True
        # Most steps lead nowhere, which this shows far sooner than a search does.
        self._may_be_edge = np.zeros(1 << _FILTER_BITS, dtype=bool)
        self._may_be_edge[_filter_slots(self._edges)] = True

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.terms,)  # Another process has other hashes.

    def find(self, tokens: Tokens) -> Occurrences:
        """Every occurrence, also of a term inside a longer one."""
        hashes = _hashes(tokens.words)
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
        order = np.lexsort((-found.lengths, found.positions))
        ends = (found.positions + found.lengths)[order]
        whole = ends > np.append(0, np.maximum.accumulate(ends)[:-1])
        return Occurrences(*(column[order] for column in found)), whole


def _hashes(words: list[str]) -> Array:
    return np.fromiter(map(hash, words), np.int64, len(words))


def _filter_slots(edges: Array) -> Array:
    return (edges.view(np.uint64) * _GOLDEN_RATIO >> np.uint64(64 - _FILTER_BITS)).view(np.int64)
