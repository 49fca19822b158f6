"""Evidence from the thesaurus's own labels, which needs no training document."""

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.genres import formalities, genres
from eurovoc_kg.indexing.part import (
    SCORES_A_PART,
    Candidates,
    Evidence,
    PartInput,
    Signals,
    ThesaurusPart,
)

# The labels of these descriptors occur in many texts that are not about them.
_FORMALITY_WEIGHT, _GENRE_WEIGHT = 0.25, 0.05


class LabelEvidence(ThesaurusPart):
    name = "labels"

    def __init__(self, featurizer: Featurizer) -> None:
        super().__init__(featurizer)
        space = self._space
        preferred, others = space.label_terms
        words = space.are_words
        named = m.scale_columns(2 * preferred + others, words)
        # A word weighs more if it is rare in the corpus, and if it is rare among the labels.
        idf = np.sqrt(featurizer.idf[0] * m.inverse_frequencies(named))
        self._label_vectors = m.tf_idf(named, idf).T.tocsr()
        """Terms by concepts: a unit vector of the words in each concept's labels."""
        self._preferred = m.row_shares(m.scale_columns(m.binary(preferred), idf * words))
        self._weights = np.where(formalities(space.thesaurus), _FORMALITY_WEIGHT, 1)
        self._weights[genres(space.thesaurus)] = _GENRE_WEIGHT

    def evidence(self, batch: PartInput) -> Evidence:
        features = batch.features
        scores, cosines, early = self._compare(features, SCORES_A_PART)
        trusted = m.scale_columns(early, np.sqrt(batch.usage.label_precision))

        def signals(found: Candidates) -> Signals:
            return {
                "score": found.at(scores),
                "cosine": found.at(cosines),
                "relative": found.relative(scores),
                "relative_cosine": found.relative(cosines),
                "relative_trusted": found.relative(trusted),
                "early": found.at(early),
                "preferred": np.log1p(found.at(features.preferred_matches)),
                "other": np.log1p(found.at(features.other_matches)),
                "whole": np.log1p(found.at(features.whole_matches)),
                "heading": np.log1p(found.at(features.heading_matches)),
                "phrase": found.at(features.phrase_matches) > 0,
                "heading_coverage": self._coverage(features.heading_counts, found),
                "coverage": self._coverage(features.counts, found),
            }

        return Evidence(signals, [(scores, 10), (trusted, 12), (features.heading_matches, 10)])

    def scores(self, batch: PartInput, limit: int) -> Sparse:
        return self._compare(batch.features, 2 * limit)[0]

    def term_weights(self, batch: PartInput, concept: int) -> Sparse:
        return self._label_vectors[:, [concept]].T.multiply(batch.features.term_vectors)

    def _coverage(self, counts: Sparse, found: Candidates) -> Array:
        """How much of each candidate's preferred label its document uses, from 0 to 1."""
        words = self._preferred[found.concepts]
        pair = m.cell_rows(words)
        uses = m.values_at(counts, found.rows[pair], words.indices)
        return np.bincount(pair, words.data * uses / (uses + 1), len(found.rows))

    def _compare(self, features: Features, limit: int) -> tuple[Sparse, Sparse, Sparse]:
        """Scores from 0 to 1, and their sources: cosines of texts and labels, and early matches."""
        cosines = m.top_products(features.term_vectors, self._label_vectors, limit)
        early = m.with_values(features.early_matches, np.log1p(features.early_matches.data))
        matched = early.multiply(m.binary(features.whole_matches))
        strength = matched + 0.5 * matched.multiply(m.binary(features.phrase_matches))
        strength += 0.5 * matched.multiply(m.binary(features.preferred_matches))
        total = (0.1 * strength + 0.5 * cosines + 1.5 * strength.multiply(cosines)).tocsr()
        scores = m.with_values(total, 1 - np.exp(-total.data * self._weights[total.indices]))
        return scores, cosines, early
