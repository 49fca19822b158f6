"""What the indexer's parts see of a batch of documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import chain
from typing import Self

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.counts import Counts, StoredCounts, counts_of
from eurovoc_kg.indexing.layout import as_laid_out
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.space import TermSpace

_HEADING_WEIGHT = 0.6
_SMALLEST_VALUE = 0.02
# The IDF of a term in one document of 100, and of 1,000.
_FAMILIAR_IDF, _RARE_IDF = 5.6, 7.9
_LEAST_FAMILIAR = 0.15
_SHORT_TEXT_TOKENS = (15, 300)


@dataclass(frozen=True)
class LazyDocuments:
    """Documents that are read only if a part asks for them, which may be on a worker."""

    batches: list[Iterable[Document]]

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(self.batches)


@dataclass(frozen=True)
class Features(Counts):
    documents: list[Document] | LazyDocuments
    """With their raw titles and texts, in the order of the rows."""
    vectors: Sparse
    """Unit TF-IDF vectors: a column for each term of the text, then for each of the heading."""
    off_topic: Array

    def __getitem__(self, rows: slice | Array) -> Self:
        documents = list(self.documents)
        chosen = [documents[row] for row in np.arange(len(self))[rows].tolist()]
        own = {x.name: getattr(self, x.name)[rows] for x in fields(self) if x.name != "documents"}
        return type(self)(documents=chosen, **own)

    @property
    def has_words(self) -> Array:
        """Which documents have a term or a label."""
        return np.diff(self.vectors.indptr) + np.diff(self.early_matches.indptr) > 0

    @property
    def laid_out_documents(self) -> list[Document]:
        are_acts = np.diff(self.act_numbers.indptr) > 0
        return [
            x if is_act else as_laid_out(x)
            for x, is_act in zip(self.documents, are_acts, strict=True)
        ]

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
    def fit(cls, space: TermSpace, counts: StoredCounts) -> Self:
        rows = np.arange(len(counts))
        kinds = (counts.blocks(field, rows) for field in ("counts", "heading_counts"))
        frequencies = np.array([sum(map(m.column_counts, blocks)) for blocks in kinds])
        return cls(space, m.rarities(frequencies, len(counts)))

    def features(self, documents: Iterable[Document]) -> Features:
        analysis = Analysis.of(documents)
        return self.weighted(counts_of(self.space, analysis), analysis.documents)

    def as_laid_out(self, features: Features) -> Features:
        """The same documents, with headlines and letterheads read as such in all but acts."""
        changed = features.laid_out_documents
        return features if changed == list(features.documents) else self.features(changed)

    def weighted(self, counts: Counts, documents: list[Document] | LazyDocuments) -> Features:
        vectors = self.vectors(counts.early_counts, counts.heading_counts)
        off_topic = self._off_topic(counts)
        return Features(**vars(counts), documents=documents, vectors=vectors, off_topic=off_topic)

    def vectors(self, early: Sparse, heading: Sparse) -> Sparse:
        halves = [m.tf_idf(early, self.idf[0]), m.tf_idf(heading, self.idf[1]) * _HEADING_WEIGHT]
        joined = m.unit_rows(sparse.hstack(halves, format="csr"))
        return m.unit_rows(m.at_least(joined, _SMALLEST_VALUE))

    def _off_topic(self, counts: Counts) -> Array:
        """Which documents are short and have few words that are common in the training documents.

        The re-ranker has seen no such text, and would give "forest" to a fairy tale. Translated
        texts and small corpora are exempt, because too many of their words are unknown anyway.
        So is a text that has a title, or repeats a label.
        """
        lengths, rarest = counts.lengths, self.idf[0].max(initial=0)
        familiar = counts.counts @ (self.idf[0] < _FAMILIAR_IDF).astype(np.float32) / lengths
        is_short = (lengths >= _SHORT_TEXT_TOKENS[0]) & (lengths <= _SHORT_TEXT_TOKENS[1])
        has_theme = counts.titled | (m.row_maxima(counts.whole_matches) > 1)
        judged = counts.in_pivot & is_short & ~has_theme & (rarest > _RARE_IDF)
        return judged & (familiar < _LEAST_FAMILIAR)
