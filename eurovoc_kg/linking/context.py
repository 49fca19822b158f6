"""Compares the surroundings of two concepts, in order to tell homonyms apart."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.linking.labels import PAIRS_AT_ONCE, Pair, row_products, words
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.tokens import numbered
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Thesaurus

_MOST_LANGUAGES = 3


def _neighbour_weights(vocabulary: Thesaurus) -> Sparse:
    """Concepts by concepts: the weight of each neighbour in a concept's context."""
    up, related = vocabulary.links("broader"), vocabulary.links("related")
    groups = vocabulary.links("microthesauri") + vocabulary.links("domains")
    siblings = up @ m.row_shares(Sparse(up.T))
    near = up + 0.6 * (up @ up) + 0.3 * (up @ up @ up) + 0.5 * groups
    return m.without_diagonal(Sparse(near + m.unit_rows(Sparse(up.T + related)) + 2 * siblings))


class ContextVectors:
    """The words around each concept: in its notes, and in its neighbours' labels and notes."""

    def __init__(self, ours: Thesaurus, theirs: Thesaurus, languages: Sequence[str]) -> None:
        chosen = languages[:_MOST_LANGUAGES]
        counts = numbered([*_words_of(ours, chosen), *_words_of(theirs, chosen)]).counts()
        weights = (1 + np.log(counts.data)) * m.inverse_frequencies(counts)[counts.indices]
        vectors = m.unit_rows(m.with_values(counts, weights))
        self._own = vectors[: len(ours)], vectors[len(ours) :]
        self._around = [
            m.unit_rows(Sparse(_neighbour_weights(side) @ own + own))
            for side, own in zip((ours, theirs), self._own, strict=True)
        ]

    def cosines(self, pairs: Sequence[Pair]) -> Array:
        """The cosine of the two contexts, for each pair."""
        blocks = m.slices(len(pairs), PAIRS_AT_ONCE)
        cosines = (self._cosines(*np.array(pairs[block]).T) for block in blocks)
        return np.concatenate([np.empty(0), *cosines]).clip(0)

    def _cosines(self, ours: Array, theirs: Array) -> Array:
        # Words that both concepts have themselves do not count, since homonyms share those too.
        shared = m.binary(Sparse(self._own[0][ours].multiply(self._own[1][theirs])))
        products = Sparse(self._around[0][ours].multiply(self._around[1][theirs]))
        return m.sums(Sparse(products - products.multiply(shared)), axis=1)


class MappedNeighbours:
    """Where in our thesaurus the neighbours of each of their concepts are mapped to."""

    def __init__(self, ours: Thesaurus, theirs: Thesaurus, matches: Sequence[Pair]) -> None:
        ends = np.array(matches, dtype=np.int32).reshape(-1, 2)
        mapped = m.from_cells(ends[:, 1], ends[:, 0], (len(theirs), len(ours)))
        near = Sparse(m.unit_rows(_neighbour_weights(ours)) + sparse.identity(len(ours)))
        self._own = m.unit_rows(Sparse(near @ near))
        self._other = m.unit_rows(Sparse(_neighbour_weights(theirs) @ mapped @ near))

    def cosines(self, pairs: Sequence[Pair]) -> Array:
        """How near to our concept that is, for each pair. NaN if no neighbour is mapped."""
        is_known = np.diff(self._other.indptr)[[theirs for _, theirs in pairs]] > 0
        return np.where(is_known, row_products(self._own, self._other, pairs), np.nan)


def _words_of(vocabulary: Thesaurus, languages: Sequence[str]) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in range(len(vocabulary))]
    for language in languages:
        stem = stemmer(language)
        for tag in dict.fromkeys((language, UNTAGGED)):
            for label in vocabulary.texts(tag):
                found[label.concept] += (f"{language} {stem(word)}" for word in words(label.text))
    return found
