"""The descriptors of the training documents that a text is most like."""

from dataclasses import dataclass
from typing import Self

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse

NEIGHBOURS = 30
_TERMS_A_DOCUMENT = 60
# Commoner terms make a search slow and say little.
_LONGEST_POSTING, _COMMON = 4000, 0.09
# A term leads to the documents in which it weighs most, so a search's cost has a ceiling.
_POSTINGS_KEPT = 1000


@dataclass(frozen=True)
class Neighbours:
    postings: Sparse
    """Features by training documents."""

    @classmethod
    def train(cls, vectors: Sparse) -> Self:
        rare = m.column_counts(vectors) <= max(_LONGEST_POSTING, _COMMON * vectors.shape[0])
        postings = m.by_rows(lambda rows: _telling(m.scale_columns(rows, rare)), vectors).T.tocsr()
        return cls(m.first_cells(postings, _POSTINGS_KEPT))

    def similarities(self, vectors: Sparse) -> Sparse:
        """Documents by training documents: the cosines of the nearest."""
        indexed = self.postings.indptr[1:] > self.postings.indptr[:-1]
        return m.top_products(
            _telling(m.scale_columns(vectors, indexed)), self.postings, NEIGHBOURS
        )


def votes(similarities: Sparse, subjects: Sparse, sharpness: int = 3) -> Sparse:
    """Each descriptor's share of the neighbours, the nearer counting for more."""
    relative = m.scale_rows(similarities, 1 / (m.row_maxima(similarities) + 1e-12))
    return m.row_shares(m.with_values(relative, relative.data**sharpness)) @ subjects


def _telling(vectors: Sparse) -> Sparse:
    return m.unit_rows(m.top_cells(vectors, _TERMS_A_DOCUMENT))
