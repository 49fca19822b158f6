"""What the indexers see of a batch of documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.counts import Counts, StoredCounts, counts_of
from eurovoc_kg.text.space import TermSpace

_HEADING_WEIGHT = 0.6
_SMALLEST_VALUE = 0.02
# The IDF of a term in one document of 100, and of 1,000.
_FAMILIAR_IDF, _RARE_IDF = 5.6, 7.9
_LEAST_FAMILIAR = 0.15
_PROSE = (15, 300)


@dataclass(frozen=True)
class Features(Counts):
    vectors: Sparse
    """Unit TF-IDF vectors: a column for each term of the text, then for each of the heading."""
    off_topic: Array

    @property
    def term_vectors(self) -> Sparse:
        """`vectors` with one column for each term."""
        width = self.counts.shape[1]
        cells = (m.cell_rows(self.vectors), self.vectors.indices % max(width, 1))
        return m.unit_rows(m.from_cells(*cells, self.counts.shape, self.vectors.data))


@dataclass(frozen=True)
class Featurizer:
    space: TermSpace
    idf: Array
    """Two rows: of terms in texts, and in headings."""

    @classmethod
    def fit(cls, space: TermSpace, tallies: StoredCounts) -> Self:
        rows = np.arange(len(tallies))
        kinds = (tallies.blocks(field, rows) for field in ("counts", "heading_counts"))
        frequencies = np.array([sum(map(m.column_counts, blocks)) for blocks in kinds])
        return cls(space, m.rarities(frequencies, len(tallies)))

    def features(self, documents: Iterable[Document]) -> Features:
        return self.weighted(counts_of(self.space, documents))

    def weighted(self, tally: Counts) -> Features:
        vectors = self.vectors(tally.early_counts, tally.heading_counts)
        return Features(**vars(tally), vectors=vectors, off_topic=self._off_topic(tally))

    def vectors(self, early: Sparse, heading: Sparse) -> Sparse:
        halves = [m.tf_idf(early, self.idf[0]), m.tf_idf(heading, self.idf[1]) * _HEADING_WEIGHT]
        joined = m.unit_rows(sparse.hstack(halves, format="csr"))
        return m.unit_rows(m.at_least(joined, _SMALLEST_VALUE))

    def _off_topic(self, tally: Counts) -> Array:
        """Short running texts with hardly a word that is common in the training documents.

        The re-ranker has never seen one, and would take a fairy tale's forest for its subject.
        A translation loses too many words to be judged so, and a small corpus knows too few.
        """
        lengths, rarest = tally.lengths, self.idf[0].max(initial=0)
        familiar = tally.counts @ (self.idf[0] < _FAMILIAR_IDF).astype(np.float32) / lengths
        is_prose = (lengths >= _PROSE[0]) & (lengths <= _PROSE[1])
        judged = tally.in_pivot & is_prose & (rarest > _RARE_IDF)
        return judged & (familiar < _LEAST_FAMILIAR)
