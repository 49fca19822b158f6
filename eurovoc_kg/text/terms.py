"""The one matcher: it finds terms, labels and phrases in tokenised texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.tokens import Tokens


class Occurrences(NamedTuple):
    positions: Array
    lengths: Array
    terms: Array


class TermFinder:
    """A trie of words, walked for every position of every text at once."""

    def __init__(self, terms: Sequence[str]) -> None:
        """`terms` are distinct, and have their words joined by single spaces."""
        self.terms = terms
        split = [term.split(" ") for term in terms]
        distinct = dict.fromkeys(word for words in split for word in words if word)
        self._words = {word: number for number, word in enumerate(distinct, start=1)}
        # Node 0 leads nowhere, and a word's number is also the node that it starts from.
        self._width = len(self._words) + 1
        edges: dict[int, int] = {}
        ends = []
        for first, *rest in split:
            node = self._words.get(first, 0)
            for word in rest:
                edge = node * self._width + self._words[word]
                node = edges.setdefault(edge, self._width + len(edges))
            ends.append(node)
        self._term_at = np.full(self._width + len(edges), -1, dtype=np.int32)
        self._term_at[ends] = np.arange(len(terms))
        self._term_at[0] = -1
        keys = np.array([*edges, np.iinfo(np.int64).max], dtype=np.int64)
        self._order = np.argsort(keys)
        self._keys = keys[self._order]
        self._continues = np.zeros(len(self._term_at), dtype=bool)
        self._continues[keys[:-1] // self._width] = True

    def find(self, tokens: Tokens) -> Occurrences:
        """Every occurrence, also of a term inside a longer one."""
        known = np.array([self._words.get(word, 0) for word in tokens.words], dtype=np.int32)
        words = known[tokens.numbers]
        positions = np.flatnonzero(words)
        nodes = words[positions].astype(np.int64)
        found: list[tuple[Array, Array, Array]] = []
        while True:
            length = len(found) + 1
            terms = self._term_at[nodes]
            whole = terms >= 0
            found.append((positions[whole], np.full(whole.sum(), length, np.int16), terms[whole]))
            open_ended = self._continues[nodes]
            if not open_ended.any():
                return Occurrences(*map(np.concatenate, zip(*found, strict=True)))
            positions = positions[open_ended]
            wanted = nodes[open_ended] * self._width + words[positions + length]
            slots = np.searchsorted(self._keys, wanted)
            matched = self._keys[slots] == wanted
            positions, nodes = positions[matched], self._width + self._order[slots[matched]]

    def find_in_order(self, tokens: Tokens) -> tuple[Occurrences, Array]:
        """The occurrences in text order, and which of them are not inside a longer one."""
        found = self.find(tokens)
        order = np.lexsort((-found.lengths, found.positions))
        ends = (found.positions + found.lengths)[order]
        whole = ends > np.append(0, np.maximum.accumulate(ends)[:-1])
        return Occurrences(*(column[order] for column in found)), whole
