"""How much each sentence of a text bears on a descriptor. Its own label counts 3."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from math import log

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import RecentResults
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.reading import Reading, read
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.encoder import Encoder
from eurovoc_kg.text.passages import Span
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.tokens import Tokens, token_spans
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Role

_ASSOCIATES = 40
_SURE_READING = 0.15
# What a label adds to a sentence. The best associate adds 1.
_OWN_LABEL, _NARROWER_LABEL, _RELATED_LABEL = 3.0, 2.0, 0.6
# A word of the neighbouring descriptors' labels counts fully if they have this share of its uses.
_TYPICAL_SHARE = 0.1
_SHARED_WORD = 0.65
# "Illegally" counts as "illegal": a word of this many letters at least, and so short an ending.
_ROOT, _ENDING = 6, 3
_WITH_COGNATES = ("da", "de", "en", "es", "fr", "it", "nl", "sv")
# A sentence takes 50 ms to encode, so only the likeliest are.
_MOST_ENCODED, _MOST_TOKENS, _SHORTEST_ENCODED = 30, 48, 25
# In standard deviations over all descriptors. About three are enough without any word.
_CHANCE_CLOSENESS, _PER_DEVIATION = 2.5, 1.0


def bearing_by_words(
    document: Document, sentences: Sequence[Span], concept: int, model: Model
) -> tuple[Array, list[Span]]:
    """A value for each sentence, and the words that gave it."""
    starts = [start for start, _ in sentences]
    weights: dict[tuple[int, object], float] = {}
    marks = []
    for key, weight, span in _evidence(document, concept, model):
        cell = int(np.searchsorted(starts, span[0], side="right")) - 1, key
        weights[cell] = max(weight, weights.get(cell, 0))
        marks.append(span)
    bearing = np.zeros(len(sentences))
    for (sentence, _), weight in weights.items():
        bearing[sentence] += weight
    return bearing, marks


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
        cosines = vectors @ meaning.concepts.T
        # A domain has no vector, so its descriptors stand for it.
        mine = cosines[:, concept] if live[concept] else cosines[:, own].mean(axis=1)
        others = cosines[:, live]
        closeness = (mine - others.mean(axis=1)) / np.maximum(others.std(axis=1), 1e-6)
        bearing[chosen] = _PER_DEVIATION * np.maximum(closeness - _CHANCE_CLOSENESS, 0)
    return bearing


@lru_cache(maxsize=1)
def _recent(encoder: Encoder) -> RecentResults[str, Array]:
    """A text is usually summarised for several descriptors."""
    return RecentResults(20 * _MOST_ENCODED)


def _evidence(
    document: Document, concept: int, model: Model
) -> Iterator[tuple[object, float, Span]]:
    space, thesaurus = model.featurizer.space, model.thesaurus
    tokens, (matches, mentions, _), offsets = _reading(space, document)
    kin = _NARROWER_LABEL * thesaurus.subtrees([concept])
    kin[thesaurus.linked("related", concept)] = _RELATED_LABEL
    kin[[concept, *thesaurus.linked("successors", concept)]] = _OWN_LABEL
    for first, length, named in zip(*(x.tolist() for x in matches[:3]), strict=True):
        if kin[named]:
            yield ("label", named), kin[named], (offsets[first][0], offsets[first + length - 1][1])
    typical = _label_words(concept, kin, space)
    associates = np.maximum(_associates(concept, model), typical)
    wanted = (associates[mentions.terms] > 0) & (mentions.weights >= _SURE_READING)
    if document.language == space.pivot:
        settled = {*mentions.firsts[wanted].tolist(), *np.flatnonzero(matches.names).tolist()}
        found = _derivatives(typical, space, tokens)
        yield from ((term, typical[term], offsets[at]) for term, at in found if at not in settled)
    uses = np.bincount(mentions.terms[wanted])
    for first, last, term, _ in zip(*(x[wanted].tolist() for x in mentions), strict=True):
        # A word that is all over the text does not tell its sentences apart.
        weight = associates[term] / (1 + log(uses[term]) / 4)
        yield term, weight, (offsets[first][0], offsets[last][1])


def _associates(concept: int, model: Model) -> Array:
    """A weight for each term: the descriptor's best associates, and the words of its label."""
    space = model.featurizer.space
    learnt = m.sums(m.top_cells(model.associates(concept), _ASSOCIATES), axis=0)
    weights = np.zeros(len(space))
    weights[: len(learnt)] = learnt / max(learnt.max(initial=0), 1e-12)
    words = [term for term in space.label_terms[0][concept].indices if " " not in space.terms[term]]
    rarity = model.featurizer.idf[0][words]
    weights[words] = np.maximum(weights[words], rarity / max(rarity.sum(), 1e-12) * 1.4)
    return weights


def _label_words(concept: int, kin: Array, space: TermSpace) -> Array:
    """A weight for each term that recurs in the labels of its kin, and in few others."""
    in_labels, everywhere = _terms_of_labels(space)
    here = m.column_counts(in_labels[np.flatnonzero(kin)]).astype(float)
    # Translations give synonyms: "illicit trade" is "illegaler Handel" and "illegal handel".
    roots = {space.terms[term]: term for term in np.flatnonzero(everywhere).tolist()}
    for language in (x for x in _WITH_COGNATES if x != space.pivot):
        texts = space.thesaurus.texts(language)
        first, end = (bisect_left(texts, (concept, role)) for role in (Role.PREFERRED, Role.NOTE))
        own = (label.text for label in texts[first:end])
        found = {_root(word, roots) for word in LETTERS.findall(folded(" ".join(own)))}
        here[[roots[root] for root in found if root]] += 1
    return (
        _SHARED_WORD * (here > 1) * np.minimum(here / np.maximum(everywhere, 1) / _TYPICAL_SHARE, 1)
    )


def _derivatives(weights: Array, space: TermSpace, tokens: Tokens) -> Iterator[tuple[int, int]]:
    """Each term that has a weight, with the positions of words that are made from it."""
    roots = {space.terms[term]: term for term in np.flatnonzero(weights).tolist()}
    for number, word in enumerate(tokens.words):
        if root := _root(word, roots):
            positions = np.flatnonzero(tokens.numbers == number).tolist()
            yield from ((roots[root], at) for at in positions)


def _root(word: str, roots: Container[str]) -> str:
    """The word itself or the one that it is made from; empty if neither is among `roots`."""
    ends = range(len(word), max(len(word) - _ENDING, _ROOT) - 1, -1)
    return next((word[:end] for end in ends if word[:end] in roots), "")


@lru_cache(maxsize=1)
def _terms_of_labels(space: TermSpace) -> tuple[Sparse, Array]:
    """Concepts by the terms of their labels, and each term's number of concepts."""
    in_labels = m.binary(space.label_terms[0] + space.label_terms[1])
    return in_labels, m.column_counts(in_labels)


@lru_cache(maxsize=1)
def _reading(space: TermSpace, document: Document) -> tuple[Tokens, Reading, list[Span]]:
    chunk = Chunk.of([document])
    return chunk.tokens, read(space, chunk), token_spans(document.full_text)
