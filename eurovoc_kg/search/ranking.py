"""Reading a query, and scoring documents for it with BM25."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.search.index import SearchIndex
from eurovoc_kg.text.passages import Passage, Span
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import WORD

_CLAUSE = re.compile(r'(?<!\S)(-?)["“„«]([^"“”«»]*)["”“»]|(?<!\S)(-?)(\S+)')
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_TITLE_WEIGHT = 3
_SNIPPET = 220
_LEAD = 50


class Clause(NamedTuple):
    """A word, or words that must stand in a row: "state aid", 1408/71."""

    words: tuple[str, ...]
    excluded: bool = False


def parse(query: str) -> list[Clause]:
    """The clauses of a query. It cannot fail: an unmatched quotation mark is ignored."""
    found = _CLAUSE.findall(unicodedata.normalize("NFC", query))
    clauses = (Clause(tuple(WORD.findall(a + b)), bool(x + y)) for x, a, y, b in found)
    return list(dict.fromkeys(clause for clause in clauses if clause.words))


def stems_of(index: SearchIndex, clause: Clause, language: str) -> list[set[str]]:
    """For each word of a clause, the stems that it may stand for."""
    stem, shards = search_stemmer(language), index.in_language(language)
    return [
        {stem(word), *(other for shard in shards for other in shard.unaccented(word))}
        for word in clause.words
    ]


def clause_scores(index: SearchIndex, clause: Clause, languages: Sequence[str]) -> Array:
    """Each document's BM25 score for the clause; 0 if it does not have the clause."""
    uses, norms = np.zeros(len(index)), np.ones(len(index))
    rarity = np.zeros(len(index))
    for language in languages:
        shards, words = index.in_language(language), stems_of(index, clause, language)
        rows = np.concatenate([shard.rows for shard in shards])
        lengths = np.concatenate([shard.lengths for shard in shards])
        for shard in shards:
            found = shard.uses(words[0]) if len(words) == 1 else shard.phrase_uses(words)
            titled = np.min([found, *(shard.uses(x, in_title=True) for x in words)], axis=0)
            uses[shard.rows] = found + _TITLE_WEIGHT * titled
        norms[rows] = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / lengths.mean()
        having = np.count_nonzero(uses[rows])
        rarity[rows] = np.log(1 + (len(rows) - having + 0.5) / (having + 0.5))
    return rarity * uses * (_SATURATION + 1) / (uses + _SATURATION * norms)


def occurrences(text: str, language: str, clauses: Sequence[list[set[str]]]) -> list[list[Span]]:
    """Where each clause, given as its words' stems, stands in a text."""
    words, stem = list(WORD.finditer(text)), search_stemmer(language)
    stems = [stem(word[0]) for word in words]
    # A broad concept has hundreds of labels, so the text is indexed once for all of them.
    places = grouped((found, at) for at, found in enumerate(stems))
    return [
        [
            (words[at].start(), words[at + len(clause) - 1].end())
            for at in sorted(at for first in clause[0] for at in places.get(first, ()))
            if at + len(clause) <= len(stems)
            and all(stems[at + n] in x for n, x in enumerate(clause))
        ]
        for clause in clauses
    ]


def snippet(text: str, found: Sequence[list[Span]], after: int = 0) -> Passage:
    """The passage with the most clauses. If possible it starts after the title's end, `after`."""
    marks = sorted((span, clause) for clause, spans in enumerate(found) for span in spans)

    def worth(at: int) -> tuple[bool, int, int]:
        start = marks[at][0][0]
        shown = [c for (_, end), c in marks[at : at + 20] if end <= start + _SNIPPET - _LEAD]
        return start >= after, len(set(shown)), len(shown)

    if marks:
        first, last = marks[max(range(len(marks)), key=worth)][0]
    else:
        first = last = after if after < len(text) else 0
    start = max(first - _LEAD, after if first >= after else 0)
    if start > after and not text[start - 1].isspace():
        start = text.find(" ", start, first) + 1 or first
    end = max(start + _SNIPPET, last)
    end = len(text) if end >= len(text) else max(text.rfind(" ", start, end), last) or end
    end = end if end > start else start + _SNIPPET
    return Passage.of(text, start, end, (span for span, _ in marks))
