"""Many texts as one array of word numbers, so that all later work is array arithmetic."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain, compress, count, pairwise

import numpy as np

from eurovoc_kg.base.matrices import Array, Sparse, from_cells
from eurovoc_kg.text.invisible import INSIDE_WORDS, without_invisible
from eurovoc_kg.text.words import LETTERS

BREAK = 0
"""Stands for punctuation, figures other than years, and a text's end. No term spans one."""

# A word, the number of an act (1408/71), or one of the marks that end a phrase.
_TOKEN = re.compile(
    rf"{LETTERS.pattern}(?:[{INSIDE_WORDS}]+{LETTERS.pattern})*|\d+/\d+|\d+|[.,;:()\n]"
)
_BEFORE_OPENING = re.compile(r"(?:^['’-]|[.:?!\"“„‘«»¿¡•*])$")
_SENTENCE_ENDS = tuple(".:?!…|")
# While tokenising, the low bits of a word's number hold its case and whether a sentence ends.
_CASE_BITS, _ENDS, _LOW_BITS = 3, 4, 3


class Case(IntEnum):
    """How a token is written."""

    LOWER = 0
    CAPITAL = 1
    OPENING = 2
    """A capital that says nothing, as it opens a sentence, a line or a quotation."""
    UPPER = 3


def _word(token: str) -> str:
    is_year = len(token) == 4 and token.startswith(("19", "20"))
    is_word = token[0].isalpha() or "/" in token or is_year
    return without_invisible(token).lower() if is_word else ""


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count(1).__next__, {"": BREAK})


@dataclass(frozen=True)
class Tokens:
    words: list[str]
    """The word that each number stands for."""
    numbers: Array
    starts: Array
    """Where each text begins in `numbers`, and where the last one ends."""
    cases: Array
    """The `Case` at each position."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def owners(self, positions: Array) -> Array:
        """The text that each position lies in."""
        return self._owners[positions]

    @cached_property
    def _owners(self) -> Array:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def rewritten(self, rewrite: Callable[[str], str]) -> "Tokens":
        """Every word replaced, with positions unchanged. An empty word becomes a break."""
        numbering = _numbering()
        renumbered = np.array([numbering[word and rewrite(word)] for word in self.words], np.int32)
        return replace(self, words=list(numbering), numbers=renumbered[self.numbers])

    def at(self, positions: Array) -> "Tokens":
        """The tokens at these positions, which must be in order and include each text's last."""
        starts = np.searchsorted(positions, self.starts)
        return Tokens(self.words, self.numbers[positions], starts, self.cases[positions])

    def take(self, texts: Array) -> "Tokens":
        spans = [slice(self.starts[text], self.starts[text + 1]) for text in texts]
        cases = np.concatenate([self.cases[:0], *(self.cases[span] for span in spans)])
        return replace(_joined(self.words, [self.numbers[span] for span in spans]), cases=cases)

    def compact(self) -> "Tokens":
        """The same texts without the words that they do not use."""
        used = np.bincount(self.numbers, minlength=len(self.words)) > 0
        used[BREAK] = True
        renumbered = (np.cumsum(used) - 1).astype(np.int32)
        words = list(compress(self.words, used))
        return replace(self, words=words, numbers=renumbered[self.numbers])

    def renumbered(self) -> "Tokens":
        """Like `compact`, with the words numbered by first occurrence, as `tokenize` does.

        The order matters, since it breaks ties among terms.
        """
        end = len(self.numbers)
        firsts = np.full(len(self.words), end)
        np.minimum.at(firsts, self.numbers, np.arange(end))
        firsts[BREAK] = -1
        order = np.argsort(firsts)
        words = [self.words[number] for number in order[: np.sum(firsts < end)].tolist()]
        return replace(self, words=words, numbers=np.argsort(order).astype(np.int32)[self.numbers])

    def offsets(self, positions: Array) -> Array:
        """How far into its text each position is."""
        return positions - self.starts[self.owners(positions)]

    def words_by_text(self, positions: Array) -> Array:
        """A number for each position, which is the same for the same word in the same text."""
        return self.owners(positions).astype(np.int64) * len(self.words) + self.numbers[positions]

    def counts(self) -> Sparse:
        positions = np.flatnonzero(self.numbers)
        shape = (len(self), len(self.words))
        return from_cells(self.owners(positions), self.numbers[positions], shape)

    def phrases(self) -> list[str]:
        """Each text as its words joined by spaces."""
        words = [self.words[number] for number in self.numbers.tolist()]
        bounds = self.starts.tolist()
        return [" ".join(filter(None, words[a:b])) for a, b in pairwise(bounds)]


def numbered(texts: Iterable[list[str]]) -> Tokens:
    """Tokens for texts that are cut into words already. Each text ends with a break."""
    words = _numbering()
    parts = [np.fromiter(map(words.__getitem__, [*x, ""]), np.int32, len(x) + 1) for x in texts]
    return _joined(list(words), parts)


def tokenize(texts: Iterable[str]) -> Tokens:
    """Lower-case words. Hyphens and apostrophes separate words, but do not end a phrase."""
    # Splitting at spaces is far quicker than the pattern, which then sees each piece only once.
    pieces, words = numbered(text.replace("\n", " . ").split() for text in texts), _numbering()
    inside = [_packed(piece, words) for piece in pieces.words]
    inside[BREAK] = [BREAK | _ENDS]
    sizes = np.array([len(numbers) for numbers in inside], dtype=np.int32)
    ends = np.cumsum(sizes, dtype=np.int32)
    flat = np.fromiter(chain.from_iterable(inside), np.int32)
    parts = []
    for part in np.split(pieces.numbers, pieces.starts[1:])[:-1]:
        reach = np.cumsum(sizes[part], dtype=np.int32)
        parts.append(flat[np.repeat(ends[part] - reach, sizes[part]) + np.arange(reach[-1])])
    packed = _joined(list(words), parts)
    flags = packed.numbers.astype(np.uint8)
    cases = flags & _CASE_BITS
    cases += (cases == Case.CAPITAL) & (np.roll(flags, 1) & _ENDS > 0)
    return replace(packed, numbers=packed.numbers >> _LOW_BITS, cases=cases)


def _packed(piece: str, words: defaultdict[str, int]) -> list[int]:
    tokens = _TOKEN.findall(piece)
    packed = [words[_word(token)] << _LOW_BITS for token in tokens]
    if not piece.islower():
        for at, token in enumerate(_TOKEN.finditer(piece)):
            if token[0].isupper() and len(token[0]) > 1:
                packed[at] |= Case.UPPER
            elif token[0][0].isupper():
                opens = _BEFORE_OPENING.search(piece, max(token.start() - 1, 0), token.start())
                packed[at] |= Case.OPENING if opens else Case.CAPITAL
    if packed and piece.rstrip("\"'”’»)").endswith(_SENTENCE_ENDS):
        packed[-1] |= _ENDS
    return packed


def concatenated(parts: Iterable[Tokens]) -> Tokens:
    """The texts of all parts, as if they had been tokenised together."""
    words, numbers, lengths = _numbering(), [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
    cases = [np.empty(0, np.uint8)]
    for part in parts:
        cases.append(part.cases)
        numbers.append(np.array([words[word] for word in part.words], np.int32)[part.numbers])
        lengths.append(np.diff(part.starts))
    starts = np.cumsum(np.concatenate(lengths))
    return Tokens(list(words), np.concatenate(numbers), starts, np.concatenate(cases))


def _joined(words: list[str], parts: list[Array]) -> Tokens:
    parts = [np.empty(0, dtype=np.int32), *parts]
    numbers, starts = np.concatenate(parts), np.cumsum([len(part) for part in parts])
    return Tokens(words, numbers, starts, np.zeros(len(numbers), dtype=np.uint8))


def token_count(text: str) -> int:
    return len(_TOKEN.findall(text))


def token_spans(text: str) -> list[tuple[int, int]]:
    """The character offsets of each position that `tokenize` gives this text."""
    return [*(match.span() for match in _TOKEN.finditer(text)), (len(text), len(text))]
