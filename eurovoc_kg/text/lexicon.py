"""A word lexicon from one language into the terms of the pivot language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_lowercase
from typing import Any, Self

import numpy as np
from anyascii import anyascii

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.label_tables import label_tables
from eurovoc_kg.text.lemmas import lemmatizer
from eurovoc_kg.text.parallel_text import TextPair
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.tokens import tokenize

_ITERATIONS = 4
_MOST_LINKS = 8_000_000
_LEAST_PROBABILITY = 0.1
_SMOOTHING = 0.5
_SHARPNESS = 1.5
_SHORTEST_PART = 4
_COGNATE_LETTERS = 7
_SOUNDS = str.maketrans("cqzywj", "kksivi")


@dataclass(frozen=True)
class Lexicon:
    language: str
    stems: list[str]
    translations: Sparse
    """Stems by pivot terms: how likely the term is the stem's translation."""

    @classmethod
    def learn(
        cls, pairs: Iterable[TextPair], language: str, pivot: str, terms: dict[str, int], width: int
    ) -> Self:
        return cls._of(_word_table(pairs, language, pivot), language, terms, width)

    @classmethod
    def of_labels(
        cls, pairs: list[TextPair], language: str, pivot: str, terms: dict[str, int], width: int
    ) -> Self:
        """As `learn`, for pairs that are all from the thesaurus, so that the result may be kept."""
        sources = [f"{source}\t{target}\t{weight}" for source, target, weight in pairs]
        name = f"lexicon {language} {pivot}"
        table = label_tables(name, sources, lambda: _word_table(pairs, language, pivot))
        return cls._of(table, language, terms, width)

    @classmethod
    def _of(
        cls, table: Mapping[str, Any], language: str, terms: dict[str, int], width: int
    ) -> Self:
        columns = [[terms[word]] if word in terms else [] for word in table["lemmas"]]
        return cls(language, table["stems"], table["likely"] @ m.from_rows(columns, width))

    def translate(self, words: Sequence[str], cognate: Callable[[str], int | None]) -> Sparse:
        """Words by pivot terms. An unknown word may be a cognate, or be made of known ones."""
        stem, known = stemmer(self.language), self._numbers
        stems, alike = [], []
        for word in words:
            key = word and stem(word)
            similar = cognate(word) if key not in known else None
            alike.append([] if similar is None else [similar])
            stems.append([known[key]] if key in known else [] if alike[-1] else self._parts(key))
        found = m.from_rows(stems, len(self.stems)) @ self.translations
        return found + m.from_rows(alike, self.translations.shape[1])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self.stems)}

    def _parts(self, word: str) -> list[int]:
        """The longest known stems in a word, from left to right, if they cover most of it."""
        parts, covered, start = [], 0, 0
        while start + _SHORTEST_PART <= len(word) < 60:
            ends = range(len(word), start + _SHORTEST_PART - 1, -1)
            end = next((end for end in ends if word[start:end] in self._numbers), None)
            if end:
                parts.append(self._numbers[word[start:end]])
                covered += end - start
            start = end or start + 1
        return parts if covered >= 0.6 * len(word) else []


@lru_cache(maxsize=1 << 18)
def cognate_key(word: str) -> str:
    """One key for glyphosate, Glyphosat and глифозат. Numbers and short words do not change."""
    return cognate_keys([word])[0]


def cognate_keys(words: Sequence[str]) -> list[str]:
    """The `cognate_key` of each word. As one text, they take a tenth of the time."""
    plain = "\0".join(word if word.isascii() else anyascii(word) for word in words).lower()
    plain = plain.replace("ph", "f").replace("th", "t").replace("x", "ks").translate(_SOUNDS)
    for letter in ascii_lowercase:
        plain = plain.replace(2 * letter, letter)
    return [
        key[:_COGNATE_LETTERS] if word.isalpha() and len(key) > _SHORTEST_PART + 1 else word
        for word, key in zip(words, plain.split("\0"), strict=False)
    ]


def _word_table(pairs: Iterable[TextPair], language: str, pivot: str) -> dict[str, Any]:
    """The language's stems, the pivot's lemmas, and how likely each is the other's translation."""
    kept, links = [], 0
    for pair in pairs:
        links += (pair.source.count(" ") + 1) * (pair.target.count(" ") + 1)
        if links > _MOST_LINKS:
            break
        kept.append(pair)
    source = tokenize(pair.source for pair in kept).rewritten(stemmer(language))
    target = tokenize(pair.target for pair in kept).rewritten(lemmatizer(pivot))
    weights = np.array([pair.weight for pair in kept], dtype=np.float32)
    table = _align(m.binary(source.counts()), m.binary(target.counts()), weights)
    likely = m.at_least(table, _LEAST_PROBABILITY).power(_SHARPNESS)
    return {"stems": source.words, "lemmas": target.words, "likely": likely}


def _align(source: Sparse, target: Sparse, weights: Array) -> Sparse:
    """P(target word | source word), from IBM model 1 trained in both directions at once.

    Both matrices are pairs by words. A link counts as far as the two directions agree on it,
    which keeps rare words from collecting their neighbours' translations.
    """
    source_rows = m.cell_rows(source)
    fan_out = np.diff(target.indptr)[source_rows]
    source_cell = np.repeat(np.arange(source.nnz, dtype=np.int32), fan_out)
    first = target.indptr[source_rows] - (np.cumsum(fan_out) - fan_out)
    target_cell = (first[source_cell] + np.arange(len(source_cell))).astype(np.int32)
    joint = (
        source.indices[source_cell].astype(np.int64) * target.shape[1] + target.indices[target_cell]
    )
    distinct, link = np.unique(joint, return_inverse=True)
    ours, theirs = np.divmod(distinct, target.shape[1])
    weight = weights[source_rows][source_cell]
    counts = np.bincount(link, weight, len(distinct))
    for _ in range(_ITERATIONS):
        agreement = np.ones(len(link))
        for given, cell in ((ours, target_cell), (theirs, source_cell)):
            probability = (counts / (np.bincount(given, counts)[given] + 0.5))[link]
            agreement *= probability / (np.bincount(cell, probability)[cell] + 0.01)
        counts = np.bincount(link, weight * np.sqrt(agreement), len(distinct))
    shape = (source.shape[1], target.shape[1])
    # Smoothing lowers the probabilities of a word that was seen only once or twice.
    totals = np.bincount(ours, counts)[ours] + _SMOOTHING
    return m.from_cells(ours, theirs, shape, counts / totals)
