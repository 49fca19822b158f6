"""The labels and words that point to a descriptor, with weights. Its own label counts 3."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Role

_ASSOCIATES = 40
# What a label adds to a sentence. The best associate adds 1.
_OWN_LABEL, _NARROWER_LABEL, _RELATED_LABEL = 3.0, 2.0, 0.6
# A word of the neighbouring descriptors' labels counts fully if they have this share of its uses.
_TYPICAL_SHARE = 0.1
_SHARED_WORD = 0.65
# "Illegally" counts as "illegal": a word of this many letters at least, and so short an ending.
_ROOT, _ENDING = 6, 3
_WITH_COGNATES = ("da", "de", "en", "es", "fr", "it", "nl", "sv")


class Clues(NamedTuple):
    labels: dict[int, float]
    """By concept: the descriptor, and its narrower and related terms."""
    terms: dict[int, float]
    roots: dict[str, tuple[int, float]]
    """The terms that also count in the words that are made from them, each with its weight."""


class _LabelTerms(NamedTuple):
    by_concept: Sparse
    concepts: Array
    """For each term, how many concepts have it in a label."""
    numbers: dict[str, int]


@memoized
def clues_to(model: Model, concept: int) -> Clues:
    space, thesaurus = model.featurizer.space, model.thesaurus
    kin = dict.fromkeys(np.flatnonzero(thesaurus.subtrees([concept])).tolist(), _NARROWER_LABEL)
    kin |= dict.fromkeys(thesaurus.linked("related", concept), _RELATED_LABEL)
    kin |= dict.fromkeys([concept, *thesaurus.linked("successors", concept)], _OWN_LABEL)
    typical, terms = _label_words(concept, list(kin), space), _associates(concept, model)
    terms |= {term: max(weight, terms.get(term, 0)) for term, weight in typical.items()}
    return Clues(kin, terms, {space.terms[x]: (x, weight) for x, weight in typical.items()})


def possible_roots(word: str) -> list[str]:
    """The word itself and those that it may be made from, the longest first."""
    return [word[:end] for end in range(len(word), max(len(word) - _ENDING, _ROOT) - 1, -1)]


def root_of(word: str, roots: Container[str]) -> str:
    """The first of its `possible_roots` that is among `roots`, or else empty."""
    return next(filter(roots.__contains__, possible_roots(word)), "")


def _associates(concept: int, model: Model) -> dict[int, float]:
    """The descriptor's best associates, and the words of its label."""
    space, best = model.featurizer.space, m.top_cells(model.associates(concept), _ASSOCIATES)
    terms, cell = np.unique(best.indices, return_inverse=True)
    learnt = np.bincount(cell, best.data, len(terms))
    learnt = learnt / max(learnt.max(initial=0), 1e-12)
    weights = dict(zip(terms.tolist(), learnt.tolist(), strict=True))
    words = [x for x in space.label_terms[0][concept].indices.tolist() if " " not in space.terms[x]]
    rarity = model.featurizer.idf[0][words]
    for term, weight in zip(words, (rarity / max(rarity.sum(), 1e-12) * 1.4).tolist(), strict=True):
        weights[term] = max(weight, weights.get(term, 0))
    return {term: weight for term, weight in weights.items() if weight > 0}


def _label_words(concept: int, kin: list[int], space: TermSpace) -> dict[int, float]:
    """The terms that recur in the labels of its kin, and in few others."""
    by_concept, everywhere, numbers = _label_terms(space)
    here = Counter(by_concept[kin].indices.tolist())
    # Translations give synonyms: "illicit trade" is "illegaler Handel" and "illegal handel".
    for language in (x for x in _WITH_COGNATES if x != space.pivot):
        texts = space.thesaurus.texts(language)
        first, end = (bisect_left(texts, (concept, role)) for role in (Role.PREFERRED, Role.NOTE))
        own = (label.text for label in texts[first:end])
        found = {root_of(word, numbers) for word in LETTERS.findall(folded(" ".join(own)))}
        here.update(numbers[root] for root in found if root)
    return {
        term: _SHARED_WORD * min(uses / int(everywhere[term]) / _TYPICAL_SHARE, 1)
        for term, uses in here.items()
        if uses > 1
    }


@lru_cache(maxsize=1)
def _label_terms(space: TermSpace) -> _LabelTerms:
    by_concept = m.binary(space.label_terms[0] + space.label_terms[1])
    concepts = m.column_counts(by_concept)
    numbers = {space.terms[term]: term for term in np.flatnonzero(concepts).tolist()}
    return _LabelTerms(by_concept, concepts, numbers)
