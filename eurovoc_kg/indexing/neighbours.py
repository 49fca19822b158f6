"""The descriptors of the training documents that a text is most like."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.part import (
    Candidates,
    Evidence,
    IndexerPart,
    PartInput,
    Signals,
    TrainingData,
)

_NEIGHBOURS = 30
_TERMS_A_DOCUMENT = 60
# Commoner terms make a search slow and say little.
_LONGEST_POSTING, _COMMON = 4000, 0.09
# Each term lists only the documents in which it weighs most, which limits the cost of a search.
POSTINGS_KEPT = 1000


@dataclass(frozen=True)
class Neighbours(IndexerPart):
    name = "neighbours"
    postings: Sparse
    """Features by training documents."""

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        vectors = data.vectors
        rare = m.column_counts(vectors) <= max(_LONGEST_POSTING, _COMMON * vectors.shape[0])
        postings = m.by_rows(lambda rows: _top_terms(rows, rare), vectors)
        return cls(m.first_cells(m.scale_rows(postings, data.weights > 0).T.tocsr(), POSTINGS_KEPT))

    def evidence(self, batch: PartInput) -> Evidence:
        similar, subjects = self.similarities(batch.features.vectors), batch.usage.subjects
        scores = votes(similar, subjects)

        def signals(found: Candidates) -> Signals:
            return {
                "score": found.at(scores),
                "sharp_score": found.at(votes(similar, subjects, sharpness=12)),
                "count": np.log1p(found.at(m.binary(similar) @ subjects)),
                "nearest": m.row_maxima(similar)[found.rows],
                "mean_cosine": m.sums(similar, axis=1)[found.rows] / _NEIGHBOURS,
                "total": m.sums(scores, axis=1)[found.rows],
            }

        return Evidence(signals, [(scores, 12)])

    def similarities(self, vectors: Sparse) -> Sparse:
        """Documents by training documents: the cosines of the nearest."""
        indexed = self.postings.indptr[1:] > self.postings.indptr[:-1]
        return m.top_products(_top_terms(vectors, indexed), self.postings, _NEIGHBOURS)


def votes(similarities: Sparse, subjects: Sparse, sharpness: int = 3) -> Sparse:
    """Each descriptor's share of the neighbours, in which nearer neighbours weigh more."""
    relative = m.relative_rows(similarities)
    return m.row_shares(m.with_values(relative, relative.data**sharpness)) @ subjects


def _top_terms(vectors: Sparse, usable: Array) -> Sparse:
    return m.unit_rows(m.top_cells(m.scale_columns(vectors, usable), _TERMS_A_DOCUMENT))
