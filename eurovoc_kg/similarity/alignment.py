"""Two texts side by side, with the passages that they share marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.similarity.duplicates import THRESHOLD, compared, compared_text
from eurovoc_kg.similarity.shingles import WORDS, shingled
from eurovoc_kg.text.passages import Passage, sentence_spans
from eurovoc_kg.text.words import WORD

MOST_WORDS = 100_000
"""Aligning takes time in proportion to the product of the two lengths."""
# Unrelated sentences share "of the" by chance. So short a match counts only between small changes.
_SHORTEST_MATCH, _SMALL_CHANGE = 4, 2
_CURRENCIES = r"$¢-¥\u20a0-\u20c0"
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"))
# What is compared: a word or a whole number, a symbol that belongs to figures, or a minus sign.
_TOKEN = re.compile(
    rf"{WORD.pattern}(?:(?<=\d)[-.,:/](?=\d){WORD.pattern})*"
    rf"|[+±\u00d7÷<=>≠≤≥⩽⩾≈%‰°{_CURRENCIES}]"
    rf"|(?<!\w)-(?=[\d{_CURRENCIES}])"
)


@dataclass(frozen=True)
class ComparedText:
    id: str
    language: str
    title: str
    words: int
    shared_words: int


@dataclass(frozen=True)
class PassagePair:
    """Sentences that stand in the same place. A side is empty if only the other text has any."""

    first: Passage
    second: Passage
    same: bool
    """Whether they have the same words, figures and signs, whatever their case and punctuation."""


@dataclass(frozen=True)
class Comparison:
    first: ComparedText
    second: ComparedText
    kind: str
    """For near-duplicates, "same text" or "same template"; else empty."""
    overlap: float
    template_overlap: float
    passages: list[PassagePair]
    """Both texts in full and in order. The marks show what they share."""


class _Side:
    def __init__(self, document: Document, numbers: dict[str, int]) -> None:
        self.document, self.text = document, compared_text(document)
        self._offset = document.full_text.rfind(self.text)
        plain = self.text.translate(_DASHES)
        self.spans = [found.span() for found in _TOKEN.finditer(plain)]
        if len(self.spans) > MOST_WORDS:
            raise InputError(f"{document.id} is too long to compare: over {MOST_WORDS:,} words.")
        self.tokens = [plain[a:b].lower() for a, b in self.spans]
        self.words = [numbers.setdefault(token, len(numbers)) for token in self.tokens]
        self.shared = np.zeros(len(self.words), dtype=bool)
        starts = np.array([start for start, _ in sentence_spans(self.text)], dtype=np.int64)
        firsts = np.searchsorted([start for start, _ in self.spans], starts).tolist()
        self.sentences = dict(zip(reversed(firsts), reversed(starts.tolist()), strict=True))
        """For the first word of each sentence, where the sentence begins."""
        self.sentences[len(self.words)] = len(self.text)

    def unshared_runs(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        for at in np.flatnonzero(~self.shared[: max(len(self.words) - WORDS + 1, 0)]).tolist():
            yield at, tuple(self.words[at : at + WORDS])

    def passage(self, first: int, end: int) -> Passage:
        start, marks = self.sentences[first], []
        for is_shared, run in groupby(range(first, end), self.shared.__getitem__):
            if is_shared:
                words = list(run)
                marks.append((self.spans[words[0]][0] - start, self.spans[words[-1]][1] - start))
        text = self.text[start : self.sentences[end]].rstrip().replace("\n", " ")
        return Passage(text, start + self._offset, marks)

    def described(self) -> ComparedText:
        is_word = np.array([token[0].isalnum() for token in self.tokens], dtype=bool)
        counts = int(is_word.sum()), int(self.shared[is_word].sum())
        return ComparedText(*self.document.key, self.document.title, *counts)


def side_by_side(first: Document, second: Document) -> Comparison:
    numbers: dict[str, int] = {}
    one, other = _Side(first, numbers), _Side(second, numbers)
    blocks = _matching_blocks(one.words, other.words)
    cuts = {(0, 0), (len(one.words), len(other.words))}
    for a, b, length in blocks.tolist():
        one.shared[a : a + length] = other.shared[b : b + length] = True
        places = ((a + n, b + n) for n in range(length + 1))
        cuts.update((x, y) for x, y in places if x in one.sentences and y in other.sentences)
    _mark_moved(one, other)
    passages = [
        PassagePair(one.passage(a, x), other.passage(b, y), one.words[a:x] == other.words[b:y])
        for (a, b), (x, y) in pairwise(sorted(cuts))
    ]
    pair = (
        compared(0, 1, dict(enumerate(shingled([one.text, other.text])))) if blocks.size else None
    )
    overlap, by_template = (pair.overlap, pair.template_overlap) if pair else (0.0, 0.0)
    is_close = max(overlap, by_template) >= THRESHOLD
    is_same = pair and pair.same_text and not _signs_differ(one.tokens, other.tokens, blocks)
    kind = "same text" if is_same else "same template" if is_close else ""
    return Comparison(one.described(), other.described(), kind, overlap, by_template, passages)


def _matching_blocks(one: list[int], other: list[int]) -> Array:
    """Where each run of equal words begins in either text, and its length."""
    found = Levenshtein.opcodes(one, other).as_matching_blocks()[:-1]
    blocks = np.array([tuple(block) for block in found], dtype=np.int64).reshape(-1, 3)
    starts = np.vstack([blocks[:, :2], [len(one), len(other)]])
    ends = np.vstack([[0, 0], blocks[:, :2] + blocks[:, 2:]])
    is_small = (starts - ends).max(axis=1) <= _SMALL_CHANGE
    return blocks[(blocks[:, 2] >= _SHORTEST_MATCH) | (is_small[:-1] & is_small[1:])]


def _signs_differ(one: list[str], other: list[str], blocks: Array) -> bool:
    """Whether some change is only one of signs or separators, which the overlap does not see."""
    bounds = [(0, 0, 0), *blocks.tolist(), (len(one), len(other), 0)]
    changes = ((one[a + n : x], other[b + n : y]) for (a, b, n), (x, y, _) in pairwise(bounds))
    return any(
        old != new and WORD.findall(" ".join(old)) == WORD.findall(" ".join(new))
        for old, new in changes
    )


def _mark_moved(one: _Side, other: _Side) -> None:
    """Mark the runs of words that both texts have, but in different places."""
    runs = list(one.unshared_runs()), list(other.unshared_runs())
    common = {run for _, run in runs[0]} & {run for _, run in runs[1]}
    for side, own in zip((one, other), runs, strict=True):
        for at in (at for at, run in own if run in common):
            side.shared[at : at + WORDS] = True
