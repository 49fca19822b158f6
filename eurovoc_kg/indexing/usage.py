"""How indexers used each descriptor in the training documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_YEARS_OF_MEMORY = 3
_COMPANIONS = 50


@dataclass(frozen=True)
class Usage:
    subjects: Sparse
    """Training documents by concepts."""
    tallies: Array
    """Five rows by concept: documents with a label in the text, and those of them that were given
    the descriptor; the same two for the heading; and uses weighted by how recent they are."""

    @classmethod
    def train(cls, matches: Iterable[Sparse], subjects: Sparse, years: Array) -> Self:
        """`matches` are of labels in the texts and in the headings. An unknown year is 0."""
        tallies = []
        for matched in map(m.binary, matches):
            tallies += [
                m.column_counts(matched),
                m.sums(matched.multiply(subjects).tocsr(), axis=0),
            ]
        dated, recency = years > 0, np.ones(len(years))
        if dated.any():
            recency[dated] = np.exp((years[dated] - years.max()) / _YEARS_OF_MEMORY)
            recency[dated] /= recency[dated].mean()
        return cls(subjects, np.array([*tallies, recency @ subjects], dtype=np.float32))

    def renumbered(self, projection: Sparse) -> "Usage":
        return Usage(m.binary(self.subjects @ projection), self.tallies @ projection)

    @cached_property
    def frequencies(self) -> Array:
        return m.column_counts(self.subjects)

    @cached_property
    def together(self) -> Sparse:
        """Concepts by concepts: how many documents carry both."""
        return m.without_diagonal((self.subjects.T @ self.subjects).tocsr())

    @cached_property
    def companions(self) -> Sparse:
        """The chance of a column's descriptor on a document that has the row's."""
        return m.top_cells(m.scale_rows(self.together, 1 / (self.frequencies + 2)), _COMPANIONS)

    @cached_property
    def label_precision(self) -> Array:
        """How often a label in the text meant that the descriptor was assigned."""
        return (self.tallies[1] + 0.1) / (self.tallies[0] + 3)

    @cached_property
    def signals(self) -> Array:
        """Concepts by the figures that the re-ranker takes from their use."""
        matched, assigned, in_heading, assigned_by_heading, recent = self.tallies
        uses = self.frequencies + 1
        columns = (
            np.log(uses),
            np.log((recent + 1) / uses),
            np.log1p(matched),
            np.log(self.label_precision),
            (assigned + 0.3) / uses,
            np.log1p(in_heading),
            np.log((assigned_by_heading + 0.1) / (in_heading + 3)),
            (assigned_by_heading + 0.3) / uses,
        )
        return np.column_stack(columns).astype(np.float32)
