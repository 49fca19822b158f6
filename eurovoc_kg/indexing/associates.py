"""The JRC's associative indexer (Steinberger et al. 2003), with JEX's published settings.

A descriptor's associates are the keywords of the documents that carry it. A text gets the
descriptors whose associate lists it resembles.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Formula, Method
from eurovoc_kg.indexing.features import Featurizer
from eurovoc_kg.indexing.part import (
    SCORES_A_PART,
    Evidence,
    IndexerPart,
    PartInput,
    TrainingData,
)
from eurovoc_kg.text.keyness import keyness
from eurovoc_kg.text.vocabulary import corpus_stop_words

LEAST_KEYNESS = 5
LEAST_WORD_FREQUENCY = 4
LEAST_DOCUMENTS = 4
DESCRIPTORS_RETURNED = 6

_LONGEST_LIST = 300
# These follow from the frequencies, and are stored so that a start need not compute them.
_READY = ("idf", "unit_lists")
_MIX = {Formula.COSINE: 0.61, Formula.OKAPI: 0.21, Formula.SUM_TFIDF: 0.18}


def keywords_of(blocks: Callable[[], Iterable[Sparse]]) -> Sparse:
    """Which terms each document uses markedly more than the whole corpus does.

    `blocks` gives the documents' counts, and is called twice.
    """
    figures, documents = np.zeros((2, 1)), 0
    for counts in blocks():
        figures = figures + np.array([m.sums(counts, axis=0), m.column_counts(counts)])
        documents += counts.shape[0]
    reference, frequencies = figures
    usable = (reference >= LEAST_WORD_FREQUENCY) & ~corpus_stop_words(frequencies, documents)

    def of_block(counts: Sparse) -> Sparse:
        scores = keyness(m.scale_columns(counts, usable), reference, m.sums(counts, axis=1))
        return m.with_values(scores, scores.data >= LEAST_KEYNESS)

    return m.stacked(map(of_block, blocks()), len(usable))


@dataclass(frozen=True)
class AssociateLists(IndexerPart):
    name = "associates"
    frequencies: Sparse
    """Descriptors by terms: the term frequency (TF) of each associate in each list."""

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return cls.fit(data.keywords, data.subjects)

    @classmethod
    def fit(cls, keywords: Sparse, subjects: Sparse) -> Self:
        """`keywords` is documents by terms, and `subjects` documents by descriptors."""
        # A document with many descriptors says less about each of them.
        shares = m.scale_rows(subjects, 1 / np.maximum(m.sums(subjects, axis=1), 1))
        shares = m.scale_columns(shares, m.column_counts(subjects) >= LEAST_DOCUMENTS)
        return cls(m.top_cells(shares.T.tocsr() @ keywords, _LONGEST_LIST))

    @classmethod
    def load(cls, archive: Archive, featurizer: Featurizer) -> Self:
        lists = cls(archive["frequencies"])
        vars(lists).update({f"_{name}": archive[name] for name in _READY if name in archive})
        return lists

    def members(self) -> dict[str, Any]:
        return {"frequencies": self.frequencies} | {x: getattr(self, f"_{x}") for x in _READY}

    @cached_property
    def weights(self) -> Sparse:
        """The weighted lists: TF.IDF, where IDF falls with the number of lists a term is in."""
        return m.scale_columns(self.frequencies, self._idf)

    def evidence(self, batch: PartInput) -> Evidence:
        # Only each text's weightiest terms are compared, which is much faster.
        text = m.at_least(m.unit_rows(m.scale_columns(batch.features.counts, self._idf)), 0.05)
        scores = batch.projected(m.top_products(text, self._unit_lists, SCORES_A_PART))
        return Evidence(
            lambda found: {"score": found.at(scores), "relative": found.relative(scores)},
            [(scores, 4)],
        )

    def scores(self, batch: PartInput, limit: int) -> Sparse:
        similar = self.similarities(batch.features.counts, batch.formula)
        return batch.projected(m.top_cells(similar, limit))

    def term_weights(self, batch: PartInput, concept: int) -> Sparse | None:
        if batch.method != Method.ASSOCIATES:
            return None
        lists = m.unit_rows(self.weights[batch.trained_as(concept)])
        return lists.multiply(m.unit_rows(batch.features.counts))

    def similarities(self, counts: Sparse, formula: Formula) -> Sparse:
        """Documents by descriptors. It is nearly dense, so pass only a few thousand documents."""
        if formula == Formula.MIX:
            parts = {one: self.similarities(counts, one) for one in _MIX}
            best = {one: np.maximum(m.row_maxima(part), 1e-12) for one, part in parts.items()}
            return sum(m.scale_rows(parts[one], _MIX[one] / best[one]) for one in _MIX)
        if formula == Formula.OKAPI:
            return m.binary(counts) @ self._okapi_lists
        text = m.scale_columns(counts, self._idf)
        if formula == Formula.COSINE:
            return m.unit_rows(text) @ self._unit_lists
        return text @ self.weights.T

    @cached_property
    def _sizes(self) -> Array:
        return np.diff(self.frequencies.indptr)

    @cached_property
    def _list_count(self) -> int:
        return max(int(np.count_nonzero(self._sizes)), 1)

    @cached_property
    def _idf(self) -> Array:
        lists = m.column_counts(self.frequencies)
        ratio = self._list_count / np.maximum(lists, 1)
        return np.where(lists > 0, np.log2(ratio) + 1, 0)

    @cached_property
    def _unit_lists(self) -> Sparse:
        return m.unit_rows(self.weights).T.tocsr()

    @cached_property
    def _okapi_lists(self) -> Sparse:
        total = self._list_count
        lists = m.column_counts(self.frequencies)[self.frequencies.indices]
        # A term in every list would have the logarithm of zero.
        rarity = np.log(np.maximum(total - lists, 0.5) / lists)
        length = self._sizes[m.cell_rows(self.frequencies)] / max(self._sizes.sum() / total, 1)
        tf = self.frequencies.data
        return m.with_values(self.frequencies, rarity * tf / (tf + length)).T.tocsr()
