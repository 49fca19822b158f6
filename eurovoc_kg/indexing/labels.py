"""Evidence from the thesaurus's own labels, which needs no training document."""

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features, Featurizer

# Every act names its own form and its authors, and few are about them. These are EuroVoc's
# microthesauri of EU institutions, EU law, European construction and sources of law.
_FORMALITIES = [f"http://eurovoc.europa.eu/{number}" for number in (100174, 100175, 100176, 100178)]
_FORMALITY_WEIGHT = 0.25


class LabelEvidence:
    def __init__(self, featurizer: Featurizer) -> None:
        space = featurizer.space
        preferred, others = space.label_terms
        words = np.array([" " not in term for term in space.terms], dtype=bool)
        named = m.scale_columns(2 * preferred + others, words)
        # Rare in the corpus and rare among labels; without a corpus only the second tells.
        idf = np.sqrt(featurizer.idf[0] * m.inverse_frequencies(named))
        self.names = m.tf_idf(named, idf).T.tocsr()
        """Terms by concepts: a unit vector of the words in each concept's labels."""
        self._preferred = m.row_shares(m.scale_columns(m.binary(preferred), idf * words))
        numbers = space.thesaurus.numbers
        formal = space.thesaurus.subtrees(numbers[iri] for iri in _FORMALITIES if iri in numbers)
        self._weights = np.where(formal, _FORMALITY_WEIGHT, 1)

    def resemblance(self, features: Features, limit: int) -> Sparse:
        """The cosine of a text with the words of a concept's labels, in any order."""
        return m.top_products(features.term_vectors, self.names, limit)

    def coverage(self, counts: Sparse, rows: Array, concepts: Array) -> Array:
        """How much of each concept's preferred label its document uses, from 0 to 1."""
        words = self._preferred[concepts]
        pair = m.cell_rows(words)
        uses = m.values_at(counts, rows[pair], words.indices)
        return np.bincount(pair, words.data * uses / (uses + 1), len(rows))

    def scores(self, features: Features, alike: Sparse) -> Sparse:
        """From 0 to 1: labels that occur whole, early and often, among words like their own."""
        early = features.early_matches
        matched = m.with_values(early, np.log1p(early.data)).multiply(
            m.binary(features.whole_matches)
        )
        strength = matched + 0.5 * matched.multiply(m.binary(features.phrase_matches))
        strength += 0.5 * matched.multiply(m.binary(features.preferred_matches))
        total = (0.1 * strength + 0.5 * alike + 1.5 * strength.multiply(alike)).tocsr()
        return m.with_values(total, 1 - np.exp(-total.data * self._weights[total.indices]))
