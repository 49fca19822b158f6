"""Why a descriptor is suggested: words, label matches, similar documents and meaning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.neighbours import Neighbours
from eurovoc_kg.indexing.part import PartInput
from eurovoc_kg.indexing.reading import SURE, read_one

_WORDS = 6
_SPANS = 20
_NEIGHBOURS = 3
_RELATED_IN_MEANING = 0.35


@dataclass(frozen=True)
class Span:
    """`text` is `start:end`, in characters, of the document's `field`: "text" or "title"."""

    field: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Word:
    term: str
    """As the model knows it: a lemma, perhaps translated."""
    weight: float
    spans: list[Span]


@dataclass(frozen=True)
class Neighbour:
    id: str
    language: str
    similarity: float


@dataclass(frozen=True)
class Paraphrase:
    text: str
    """The document's heading without its formulae, or its keywords."""
    similarity: float
    """The cosine with the descriptor's labels, by the sentence encoder."""


@dataclass(frozen=True)
class Explanation:
    words: list[Word]
    label_matches: list[Span]
    similar_documents: list[Neighbour]
    """Training documents that carry the descriptor."""
    meaning: Paraphrase | None = None
    """Given if the sentence encoder was asked, and finds the descriptor close."""


class Explainer:
    """Explains the suggestions for one document."""

    def __init__(self, model: Model, document: Document, features: Features) -> None:
        self._model = model
        self._document = document
        self._batch = model.part_input(features)
        _, (self._matches, self._mentions, _), self._offsets = read_one(
            model.featurizer.space, document
        )
        self._meaning = (
            model.meaning if model.meaning and model.asks_slow_parts(features)[0] else None
        )
        self._similar = m.ranked_row(model.part(Neighbours).similarities(features.vectors), 0)
        self._their_subjects = model.usage.subjects[[row for row, _ in self._similar]]

    @cached_property
    def _laid_out(self) -> PartInput:
        return self._model.part_input(self._model.featurizer.as_laid_out(self._batch.features))

    def explain(self, concept: int) -> Explanation:
        matches, own = self._matches, self._matches.concepts == concept
        neighbours = []
        for rank in m.rows_with(self._their_subjects, concept)[:_NEIGHBOURS].tolist():
            row, similarity = self._similar[rank]
            id, language, _ = self._model.training.keys[row]
            neighbours.append(Neighbour(id, language, round(similarity, 4)))
        firsts = matches.positions[own]
        spans = self._spans(firsts, firsts + matches.lengths[own] - 1)
        return Explanation(self._words(concept), spans, neighbours, self._closest(concept))

    def _closest(self, concept: int) -> Paraphrase | None:
        if not self._meaning:
            return None
        (gist,), labels = self._laid_out.gists, self._meaning.concepts[concept]
        cosines = [float(vectors[0] @ labels) for vectors in self._meaning.vectors([gist])]
        cosine, text = max(zip(cosines, (gist.topic, gist.keywords or gist.topic), strict=True))
        return Paraphrase(text, round(cosine, 4)) if cosine >= _RELATED_IN_MEANING else None

    def _words(self, concept: int) -> list[Word]:
        mentions, terms = self._mentions, self._model.featurizer.space.terms
        words: list[Word] = []
        for term, weight in self._best_terms(concept):
            found = (mentions.terms == term) & (mentions.weights > SURE)
            if found.any():
                spans = self._spans(mentions.firsts[found], mentions.lasts[found])
                words.append(Word(terms[term], round(weight, 4), spans))
            if len(words) == _WORDS:
                break
        return words

    def _best_terms(self, concept: int) -> list[tuple[int, float]]:
        """Terms with their shares in the score, from the chosen part or the first that can tell."""
        parts = sorted(self._model.parts, key=lambda part: part.name != self._model.method)
        answers = (part.term_weights(self._batch, concept) for part in parts)
        shares = next(answer for answer in answers if answer is not None).tocsr()
        # A term may have two columns: one for the text and one for the heading.
        terms = max(len(self._model.featurizer.space), 1)
        used, cell = np.unique(shares.indices % terms, return_inverse=True)
        weights = np.bincount(cell, shares.data, len(used))
        best = np.argsort(-weights, kind="stable")[: 3 * _WORDS]
        return [(int(used[x]), float(weights[x])) for x in best if weights[x] > 0]

    def _spans(self, firsts: Array, lasts: Array) -> list[Span]:
        text = self._document.full_text
        body_start = len(text) - len(self._document.text)
        spans: list[Span] = []
        reached = 0
        for first, last in sorted(
            zip(firsts.tolist(), lasts.tolist(), strict=True), key=lambda x: (x[0], -x[1])
        ):
            start, end = self._offsets[first][0], self._offsets[last][1]
            if start >= reached and len(spans) < _SPANS:
                field, shift = ("text", body_start) if start >= body_start else ("title", 0)
                spans.append(Span(field, start - shift, end - shift, text[start:end]))
                reached = end
        return spans
