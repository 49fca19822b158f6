"""Many texts as one array of word numbers, so that all later work is array arithmetic."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from eurovoc_kg.matrices import Array, Sparse, from_cells

BREAK = 0
"""The number of punctuation, figures and the end of a text. No term reaches across one."""

# A word, the number of an act (1408/71), or one of the marks that end a phrase.
_TOKEN = re.compile(r"[^\W\d_]+|\d+/\d+|\d+|[.,;:()\n]")


def _word(token: str) -> str:
    return token.lower() if token[0].isalpha() or "/" in token else ""


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count(1).__next__, {"": BREAK})


@dataclass(frozen=True)
class Tokens:
    words: list[str]
    """The word behind each number."""
    numbers: Array
    starts: Array
    """Where each text begins in `numbers`, and where the last one ends."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def owners(self, positions: Array) -> Array:
        """The text that each position lies in."""
        return np.searchsorted(self.starts, positions, side="right") - 1

    def rewritten(self, rewrite: Callable[[str], str]) -> "Tokens":
        """Every word replaced, with positions unchanged. An empty word becomes a break."""
        numbering = _numbering()
        renumbered = np.array([numbering[word and rewrite(word)] for word in self.words], np.int32)
        return Tokens(list(numbering), renumbered[self.numbers], self.starts)

    def kept_positions(self, dropped: Callable[[str], bool]) -> Array:
        keep = np.array([not (word and dropped(word)) for word in self.words])
        return np.flatnonzero(keep[self.numbers])

    def at(self, positions: Array) -> "Tokens":
        """Only these positions, which must be in order and include each text's last."""
        return Tokens(self.words, self.numbers[positions], np.searchsorted(positions, self.starts))

    def take(self, texts: Array) -> "Tokens":
        parts = [self.numbers[self.starts[text] : self.starts[text + 1]] for text in texts]
        return _joined(self.words, parts)

    def counts(self) -> Sparse:
        positions = np.flatnonzero(self.numbers)
        shape = (len(self), len(self.words))
        return from_cells(self.owners(positions), self.numbers[positions], shape)

    def phrases(self) -> list[str]:
        """Each text as its words joined by spaces."""
        words = [self.words[number] for number in self.numbers.tolist()]
        bounds = self.starts.tolist()
        return [" ".join(filter(None, words[a:b])) for a, b in pairwise(bounds)]


def tokenize(texts: Iterable[str]) -> Tokens:
    """Lower-case words. Hyphens and apostrophes part words without ending a phrase."""
    numbering = _numbering()
    parts = []
    for text in texts:
        found = [*_TOKEN.findall(text), ""]
        parts.append(np.fromiter(map(numbering.__getitem__, found), np.int32, len(found)))
    return _joined(list(numbering), parts).rewritten(_word)


def _joined(words: list[str], parts: list[Array]) -> Tokens:
    parts = [np.empty(0, dtype=np.int32), *parts]
    return Tokens(words, np.concatenate(parts), np.cumsum([len(part) for part in parts]))


def token_spans(text: str) -> list[tuple[int, int]]:
    """The character offsets of each position that `tokenize` gives this text."""
    return [*(match.span() for match in _TOKEN.finditer(text)), (len(text), len(text))]
