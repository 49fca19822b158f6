"""Documents by their words, their descriptors, or both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.search.facets import FacetValue
from eurovoc_kg.search.index import SearchIndex
from eurovoc_kg.search.ranking import Clause, clause_scores, occurrences, snippet, stems_of
from eurovoc_kg.text.passages import Passage
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# What a match adds to a score. The best match of the query's own words adds 1.
_DESCRIPTOR_WEIGHT = 0.6
_TRANSLATED_WEIGHT = 0.5
_NARROWER_WEIGHT = 0.7
# A snippet is first looked for in this many characters of a text.
_LONGEST_SCAN = 60_000


@dataclass(frozen=True)
class Hit:
    id: str
    language: str
    title: str
    date: str
    score: float
    snippet: Passage
    descriptors: dict[str, str]
    """IRI to label: the document's descriptors that match the search."""


@dataclass(frozen=True)
class Hits:
    """A page of results. Iterating gives the hits, the best first."""

    hits: list[Hit]
    total: int
    descriptors: dict[str, str]
    """IRI to label: those that were searched, with their narrower terms."""
    all_words: bool
    """False if no document has every word, so that those with some are listed."""
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    """If they were asked for: descriptor, field, year, language and place, over all hits."""

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)


@dataclass(frozen=True)
class Search:
    index: SearchIndex
    thesaurus: Thesaurus
    subjects: Callable[[], Sparse]
    """Documents by concepts: 1 where people assigned it, else a suggestion's score."""
    clauses: list[Clause]
    named: list[int]
    """The concepts that the query is a label of. They widen the search."""
    required: list[int]
    """A hit must be about each of these concepts."""
    allowed: Array
    pinned: list[int]
    """Rows whose id is the query."""

    @property
    def is_hit(self) -> Array:
        return self._scores[0] > 0

    def page(self, offset: int, limit: int, newest_first: bool, label_language: str | None) -> Hits:
        scores, all_words = self._scores
        found = np.flatnonzero(scores)
        # Among equal scores, the newest document comes first, and then the one added last.
        dates = np.unique(self.index.dates[found], return_inverse=True)[1]
        order = np.lexsort((scores[found], dates) if newest_first else (dates, scores[found]))[::-1]
        concepts = [*self.required, *self.named]
        under = self.thesaurus.subtrees(self._with_successors(concepts))
        hits = [
            self._hit(row, float(scores[row]), under, label_language)
            for row in found[order[offset : offset + limit]].tolist()
        ]
        return Hits(hits, len(found), self._labels(concepts, label_language or "en"), all_words)

    @cached_property
    def _scores(self) -> tuple[Array, bool]:
        index, allowed = self.index, self.allowed.copy()
        wanted = []
        for clause in self.clauses:
            found = clause_scores(index, clause, index.languages)
            if clause.excluded:
                allowed &= found == 0
            else:
                wanted.append(found)
        extra = np.zeros(len(index))
        for concept in self.required:
            about = self._about([concept])
            allowed &= about > 0
            extra += _DESCRIPTOR_WEIGHT * about + _TRANSLATED_WEIGHT * self._by_label([concept])
        if not wanted:
            return (extra if self.required else 1.0) * allowed, True
        words = _scaled(np.sum(wanted, axis=0))
        present = np.count_nonzero(wanted, axis=0)
        scores = words * (present == len(wanted))
        if self.named:
            translated = _TRANSLATED_WEIGHT * self._by_label(self.named)
            scores = np.maximum(scores, translated) + _DESCRIPTOR_WEIGHT * self._about(self.named)
        scores[self.pinned] = scores.max(initial=0) + 1
        all_words = bool(np.any(scores * allowed)) or not np.any(words * allowed)
        if not all_words:
            scores = words * present / len(wanted)
        return (scores + extra * (scores > 0)) * allowed, all_words

    def _about(self, concepts: Sequence[int]) -> Array:
        weights = _NARROWER_WEIGHT * self.thesaurus.subtrees(self._with_successors(concepts))
        weights[self._with_successors(concepts)] = 1
        return np.minimum(self.subjects() @ weights.astype(np.float32), 1)

    def _with_successors(self, concepts: Sequence[int]) -> list[int]:
        successors = (x for one in concepts for x in self.thesaurus.linked("successors", one))
        return [*concepts, *successors]

    def _by_label(self, concepts: Sequence[int]) -> Array:
        """How much each document uses these concepts' labels in its own language."""
        scores = np.zeros(len(self.index))
        for language in self.index.languages:
            for clause in self._label_clauses(concepts, language):
                scores += clause_scores(self.index, clause, [language])
        return _scaled(scores)

    def _label_clauses(self, concepts: Sequence[int], language: str) -> list[Clause]:
        labels = (self.thesaurus.label(x, language).partition("(")[0] for x in concepts)
        return [Clause(words) for label in labels if (words := tuple(WORD.findall(label)))]

    def _hit(self, row: int, score: float, under: Array, label_language: str | None) -> Hit:
        document, concepts = self.index.document(row), [*self.required, *self.named]
        language, text = document.language, document.full_text[:_LONGEST_SCAN]
        own = [x for x in self.subjects()[row].indices.tolist() if under[x]] if concepts else []
        shown = [clause for clause in self.clauses if not clause.excluded]
        shown += self._label_clauses([*concepts, *own], language)
        stems = [stems_of(self.index, clause, language) for clause in dict.fromkeys(shown)]
        found = occurrences(text, language, stems)
        if not any(found) and len(text) < len(document.full_text):
            text = document.full_text
            found = occurrences(text, language, stems)
        passage = snippet(text, found, len(document.title) + bool(document.title))
        labels = self._labels(own, label_language or language)
        date = str(self.index.dates[row])
        return Hit(document.id, language, document.title, date, round(score, 4), passage, labels)

    def _labels(self, concepts: Sequence[int], language: str) -> dict[str, str]:
        return {self.thesaurus.iris[x]: self.thesaurus.label(x, language) for x in concepts}


def _scaled(scores: Array) -> Array:
    return scores / max(scores.max(initial=0), 1e-12)
