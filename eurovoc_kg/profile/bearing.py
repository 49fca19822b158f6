"""How much each sentence of a text bears on a descriptor. Its own label counts 3."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log

import numpy as np

from eurovoc_kg.base.dicts import RecentResults, grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.indexing.reading import read_one
from eurovoc_kg.profile.clues import Clues, possible_roots, root_of
from eurovoc_kg.text.encoder import Encoder
from eurovoc_kg.text.passages import Span, sentence_spans
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_SURE_READING = 0.15
# A sentence takes 50 ms to encode, so only the likeliest are.
_MOST_ENCODED, _MOST_TOKENS, _SHORTEST_ENCODED = 30, 48, 25
# In standard deviations over all descriptors. About three are enough without any word.
_CHANCE_CLOSENESS, _PER_DEVIATION = 2.5, 1.0
TEXTS_KEPT = 16
"""A text is usually summarised for several descriptors, and a server has several clients."""


class Sentences:
    """A text's sentences, with the labels and terms that the indexer reads in them."""

    def __init__(self, space: TermSpace, document: Document) -> None:
        text = document.full_text
        self.spans = sentence_spans(text)
        self.texts = [text[start:end] for start, end in self.spans]
        self._starts = [start for start, _ in self.spans]
        self._tokens, (matches, mentions, _), self._offsets = read_one(space, document)
        self._labels = list(zip(*(x.tolist() for x in matches[:3]), strict=True))
        self._names = set(np.flatnonzero(matches.names).tolist())
        is_sure = mentions.weights >= _SURE_READING
        self._mentions = list(zip(*(x[is_sure].tolist() for x in mentions[:3]), strict=True))
        words = self._tokens.words if document.language == space.pivot else []
        self._made_from = grouped((x, n) for n, y in enumerate(words) for x in possible_roots(y))

    def bearing(self, clues: Clues) -> tuple[Array, list[Span]]:
        """A value for each sentence, and the words that gave it."""
        weights: dict[tuple[int, object], float] = {}
        marks = []
        for key, weight, first, last in self._evidence(clues):
            start = self._offsets[first][0]
            cell = bisect_right(self._starts, start) - 1, key
            weights[cell] = max(weight, weights.get(cell, 0))
            marks.append((start, self._offsets[last][1]))
        bearing = np.zeros(len(self.spans))
        for (sentence, _), weight in weights.items():
            bearing[sentence] += weight
        return bearing, marks

    def _evidence(self, clues: Clues) -> Iterator[tuple[object, float, int, int]]:
        """Each clue that occurs, with its weight and its first and last token."""
        for first, length, named in self._labels:
            if named in clues.labels:
                yield ("label", named), clues.labels[named], first, first + length - 1
        wanted = [x for x in self._mentions if x[2] in clues.terms]
        settled = self._names.union(first for first, _, _ in wanted)
        for word in sorted({x for root in clues.roots for x in self._made_from.get(root, ())}):
            term, weight = clues.roots[root_of(self._tokens.words[word], clues.roots)]
            positions = np.flatnonzero(self._tokens.numbers == word).tolist()
            yield from ((term, weight, at, at) for at in positions if at not in settled)
        uses = Counter(term for _, _, term in wanted)
        for first, last, term in wanted:
            # A word that is all over the text does not tell its sentences apart.
            yield term, clues.terms[term] / (1 + log(uses[term]) / 4), first, last


def bearing_by_meaning(
    sentences: Sequence[str], by_words: Array, concept: int, meaning: Meaning
) -> Array:
    """A value for each sentence that is far closer to this descriptor than to most others."""
    order = np.argsort(-by_words, kind="stable").tolist()
    chosen = [n for n in order if len(sentences[n]) >= _SHORTEST_ENCODED][:_MOST_ENCODED]
    bearing, live = np.zeros(len(sentences)), meaning.thesaurus.live
    own = meaning.thesaurus.subtrees(meaning.thesaurus.in_use(concept)) & live
    if chosen and own.any():
        encoded = _recent(meaning.encoder).of(
            [sentences[n] for n in chosen], lambda new: meaning.encoder.encode(new, _MOST_TOKENS)
        )
        vectors = meaning.label_vectors.whitened(np.array(encoded))
        # A domain has no vector, so its descriptors stand for it.
        mine = meaning.concepts[concept] if live[concept] else meaning.concepts[own].mean(axis=0)
        centre, covariance = _spread(meaning, meaning.thesaurus)
        deviations = np.sqrt(np.maximum(np.sum(vectors @ covariance * vectors, axis=1), 1e-12))
        closeness = vectors @ (mine - centre) / deviations
        bearing[chosen] = _PER_DEVIATION * np.maximum(closeness - _CHANCE_CLOSENESS, 0)
    return bearing


@memoized
def _spread(meaning: Meaning, thesaurus: Thesaurus) -> tuple[Array, Array]:
    """The descriptors' mean and covariance, which give those of any vector's cosines with them."""
    vectors = meaning.concepts[thesaurus.live]
    centred = vectors - (centre := vectors.mean(axis=0))
    return centre, centred.T @ centred / len(vectors)


@lru_cache(maxsize=1)
def _recent(encoder: Encoder) -> RecentResults[str, Array]:
    return RecentResults(2 * TEXTS_KEPT * _MOST_ENCODED)
