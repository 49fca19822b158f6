"""How indexers used each descriptor in the training documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

# A use of a descriptor counts 1/e as much for every this many years of age.
_DECAY_YEARS = 3
_COMPANIONS = 50


@dataclass(frozen=True)
class Usage:
    subjects: Sparse
    """Training documents by concepts."""
    counts: Array
    """Five rows by concept: documents with a label in the text, and those of them that were given
    the descriptor; the same two for the heading; and uses weighted by how recent they are."""

    @classmethod
    def train(cls, matches: Iterable[Sparse], subjects: Sparse, years: Array) -> Self:
        """`matches` are of labels in the texts and in the headings. An unknown year is 0."""
        counts = []
        for matched in map(m.binary, matches):
            assigned = matched.multiply(subjects).tocsr()
            counts += [m.column_counts(matched), m.sums(assigned, axis=0)]
        dated, recency = years > 0, np.ones(len(years))
        if dated.any():
            recency[dated] = np.exp((years[dated] - years.max()) / _DECAY_YEARS)
            recency[dated] /= recency[dated].mean()
        return cls(subjects, np.array([*counts, recency @ subjects], dtype=np.float32))

    @cached_property
    def frequencies(self) -> Array:
        return m.column_counts(self.subjects)

    @cached_property
    def together(self) -> Sparse:
        """Concepts by concepts: how many documents carry both."""
        return m.without_diagonal((self.subjects.T @ self.subjects).tocsr())

    @cached_property
    def companions(self) -> Sparse:
        """The probability that a document with the row's descriptor also has the column's."""
        return m.top_cells(m.scale_rows(self.together, 1 / (self.frequencies + 2)), _COMPANIONS)

    @cached_property
    def label_precision(self) -> Array:
        """How often a label in the text meant that the descriptor was assigned."""
        return (self.counts[1] + 0.1) / (self.counts[0] + 3)

    @cached_property
    def signals(self) -> dict[str, Array]:
        """By name: a figure about the use of each concept."""
        matched, assigned, in_heading, assigned_by_heading, recent = self.counts
        uses = self.frequencies + 1
        return {
            "uses": np.log(uses),
            "recency": np.log((recent + 1) / uses),
            "label_matches": np.log1p(matched),
            "label_precision": np.log(self.label_precision),
            "label_recall": (assigned + 0.3) / uses,
            "heading_matches": np.log1p(in_heading),
            "heading_precision": np.log((assigned_by_heading + 0.1) / (in_heading + 3)),
            "heading_recall": (assigned_by_heading + 0.3) / uses,
        }
