"""Many texts as one array of word numbers, so that all later work is array arithmetic."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import chain, compress, count, pairwise

import numpy as np

from eurovoc_kg.base.imports import use_compiled
from eurovoc_kg.base.matrices import Array, Sparse, from_cells, slices
from eurovoc_kg.text.invisible import INSIDE_WORDS, without_invisible
from eurovoc_kg.text.words import LETTERS

BREAK = 0
"""Stands for punctuation, figures other than years, and a text's end. No term spans one."""

# A word, the number of an act (1408/71), or one of the marks that end a phrase.
_TOKEN = re.compile(
    rf"{LETTERS.pattern}(?:[{INSIDE_WORDS}]+{LETTERS.pattern})*|\d+/\d+|\d+|[.,;:()\n]"
)
_AROUND_TOKENS = re.compile(f"({_TOKEN.pattern})")
# A capital says nothing after one of the first, nor after one of the second that follows a space.
_BEFORE_OPENING, _OPENING_QUOTES = (list(map(ord, x)) for x in ('.:?!"“„‘«»¿¡•*', "'’-"))
_SENTENCE_ENDS = tuple(".:?!…|")
# While tokenising, the low bits of a word's number hold its case and whether a sentence ends.
_CASE_BITS, _ENDS, _LOW_BITS = 3, 4, 3
_PIECES_AT_ONCE = 1 << 16
_WORTH_COMPILED = 15_000_000  # Characters.
_OTHER_SPACES = [x for x in map(chr, range(0x3001)) if x.isspace() and x not in " \n"]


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


def _case(token: str) -> int:
    if token.isupper() and len(token) > 1:
        return Case.UPPER
    return Case.CAPITAL if token[0].isupper() else Case.LOWER


def _numbering() -> defaultdict[str, int]:
    """Gives each word that is looked up the next number."""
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

    def among(self, words: Set[str]) -> Array:
        """For each of `self.words`: whether it is one of these."""
        return np.fromiter(map(words.__contains__, self.words), bool, len(self.words))

    @cached_property
    def word_lengths(self) -> Array:
        return np.fromiter(map(len, self.words), np.int32, len(self.words))

    def rewritten(self, rewrite: Callable[[str], str]) -> "Tokens":
        """Every word replaced, with positions unchanged. An empty word becomes a break."""
        words = _numbering()
        new = chain([""], map(rewrite, self.words[1:]))
        renumbered = np.fromiter(map(words.__getitem__, new), np.int32, len(self.words))
        return replace(self, words=list(words), numbers=renumbered[self.numbers])

    def at(self, positions: Array) -> "Tokens":
        """The tokens at these positions, which must be in order and include each text's last."""
        starts = np.searchsorted(positions, self.starts)
        return Tokens(self.words, self.numbers[positions], starts, self.cases[positions])

    def take(self, texts: Array) -> "Tokens":
        if np.array_equal(texts, np.arange(len(self))):
            return self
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
    words, lengths = _numbering(), [0]

    def with_break(text: list[str]) -> list[str]:
        lengths.append(len(text) + 1)
        return [*text, ""]

    written = chain.from_iterable(map(with_break, texts))
    numbers = np.fromiter(map(words.__getitem__, written), np.int32)
    return Tokens(list(words), numbers, np.cumsum(lengths), np.zeros(len(numbers), dtype=np.uint8))


def tokenize(texts: Iterable[str]) -> Tokens:
    """Lower-case words. Hyphens and apostrophes separate words, but do not end a phrase."""
    listed = list(texts)
    return _tokens_of_one(listed[0]) if len(listed) == 1 else _tokens_of(listed)


@lru_cache(maxsize=4)
def _tokens_of_one(text: str) -> Tokens:
    """The parts of a page or a profile each read the same text."""
    return _tokens_of([text])


def _tokens_of(texts: list[str]) -> Tokens:
    # Splitting at spaces is far quicker than the pattern, which then sees each piece only once.
    pieces = _pieces(texts)
    words, inside, sizes = _packed(pieces.words)
    ends, parts = np.cumsum(sizes, dtype=np.int32), [inside[:0]]
    for span in slices(len(pieces.numbers), _PIECES_AT_ONCE):
        part = pieces.numbers[span].astype(np.intp)
        reach = np.cumsum(own := sizes[part], dtype=np.int32)
        parts.append(inside[np.repeat(ends[part] - reach, own) + np.arange(reach[-1])])
    packed = np.concatenate(parts)
    lengths = np.add.reduceat(sizes[pieces.numbers], pieces.starts[:-1], dtype=np.int32)
    flags = packed.astype(np.uint8)
    cases = flags & _CASE_BITS
    cases += (cases == Case.CAPITAL) & (np.roll(flags, 1) & _ENDS > 0)
    return Tokens(words, packed >> _LOW_BITS, np.append(0, np.cumsum(lengths)), cases)


def _pieces(texts: list[str]) -> Tokens:
    """The texts cut at spaces. A line's end is a full stop."""
    spaced = (text.replace("\n", " . ") for text in texts)
    if not texts or not use_compiled(sum(map(len, texts)) > _WORTH_COMPILED):
        return numbered(map(str.split, spaced))
    from eurovoc_kg.base.compiled import numbered_runs

    # No text has a line's end by now, so one stands for the break, and comes first to be number 0.
    lines = (_with_plain_spaces(text).encode(errors="surrogatepass") for text in spaced)
    numbers, distinct = numbered_runs(np.frombuffer(b" \n ".join([b"", *lines, b""]), np.uint8))
    words = ["", *distinct.tobytes().decode(errors="surrogatepass").split(" ")[1:-1]]
    return Tokens(words, numbers[1:], np.flatnonzero(numbers == BREAK), np.empty(0, np.uint8))


def _with_plain_spaces(text: str) -> str:
    for space in _OTHER_SPACES:
        if space in text:
            text = text.replace(space, " ")
    return text


def _packed(pieces: list[str]) -> tuple[list[str], Array, Array]:
    """The words, the tokens of all pieces with their low bits, and how many each piece has."""
    text = " ".join([".", *pieces[1:]])  # A text's end is a break that ends a sentence.
    parts = _AROUND_TOKENS.split(text)
    firsts = np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)))[:-1:2]
    written, words = numbered([parts[1::2]]), _numbering()
    kinds = [words[_word(x)] << _LOW_BITS | _case(x) for x in written.words[1:]]
    packed = np.array([BREAK, *kinds], dtype=np.int32)[written.numbers[:-1]]
    letters = code_points(text)
    is_space = letters == ord(" ")
    capitals = np.flatnonzero(packed & _CASE_BITS == Case.CAPITAL)
    before = firsts[capitals] - 1
    is_quoted = np.isin(letters[before], _OPENING_QUOTES) & is_space[before - 1]
    packed[capitals] += is_quoted | np.isin(letters[before], _BEFORE_OPENING)
    reach = np.searchsorted(firsts, np.append(np.flatnonzero(is_space), len(text)))
    sizes = np.diff(reach, prepend=0).astype(np.int32)
    is_last = [True, *(x.rstrip("\"'”’»)").endswith(_SENTENCE_ENDS) for x in pieces[1:])]
    packed[reach[np.array(is_last) & (sizes > 0)] - 1] |= _ENDS
    return list(words), packed, sizes


def concatenated(parts: Sequence[Tokens]) -> Tokens:
    """The texts of all parts, as if they had been tokenised together."""
    if len(parts) == 1:
        return parts[0]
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


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def token_count(text: str) -> int:
    return len(_TOKEN.findall(text))


def token_spans(text: str) -> list[tuple[int, int]]:
    """The character offsets of each position that `tokenize` gives this text."""
    return [*map(re.Match.span, _TOKEN.finditer(text)), (len(text), len(text))]
