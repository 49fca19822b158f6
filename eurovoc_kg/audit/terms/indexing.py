"""Which descriptors people gave to the texts about a term, and how reviewers corrected them."""

from typing import NamedTuple, Self

import numpy as np

from eurovoc_kg.audit.terms.phrases import ABOUT
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

# One reviewer's one correction is no habit.
_LEAST_CORRECTIONS = 2


class Indexing(NamedTuple):
    """Each matrix is documents by concepts."""

    subjects: Sparse
    added: Sparse
    """What people chose although the indexer had not suggested it."""
    rejected: Sparse
    too_general: Sparse

    @classmethod
    def unreviewed(cls, subjects: Sparse) -> Self:
        return cls(subjects, *(Sparse(subjects.shape, dtype=np.float32) for _ in range(3)))

    def of_rows(self, rows: Array) -> Self:
        return type(self)(*(matrix[rows] for matrix in self))


class TermIndexing:
    """`Indexing` summed over the texts about each term. Terms are the rows of `weights`."""

    def __init__(self, weights: Sparse, indexing: Indexing) -> None:
        about = m.binary(m.at_least(weights, ABOUT))
        self._given = about @ indexing.subjects
        self.labelled = about @ (indexing.subjects.getnnz(axis=1) > 0)
        """For each term, how many texts about it have descriptors."""
        self.uses = m.column_counts(indexing.subjects)
        reviewed = about @ (sum(x.getnnz(axis=1) for x in indexing[1:]) > 0)
        self.added, self.rejected, self.too_general = (
            _habits(about @ x, reviewed, m.column_counts(x)) for x in indexing[1:]
        )
        """Terms by concepts: how often reviewers did so, where that is a habit."""

    def shares(self, term: int) -> dict[int, float]:
        """The part of the term's labelled texts that has each descriptor, the largest first."""
        ranked = m.ranked_row(self._given, term) if self.labelled[term] else ()
        return {concept: texts / self.labelled[term] for concept, texts in ranked}


def _habits(corrections: Sparse, reviewed: Array, totals: Array) -> Sparse:
    """Those made on most corrected texts about the term, and not mostly on other texts."""
    least = np.maximum(reviewed[m.cell_rows(corrections)] / 2, totals[corrections.indices] / 3)
    is_habit = corrections.data >= np.maximum(least, _LEAST_CORRECTIONS)
    return m.with_values(corrections, corrections.data * is_habit)
