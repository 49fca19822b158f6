"""Indexing practice changes. A text is judged by that of its time, an undated one by the latest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.part import (
    Candidates,
    Evidence,
    IndexerPart,
    PartInput,
    Signals,
    TrainingData,
)

# A neighbour's extra weight, and a use's weight, fall to 1/e over this many years.
_NEIGHBOUR_YEARS, _USE_YEARS = 3.5, 2
_WEIGHT_OF_ANY_AGE = 0.3
# A period's shares are drawn towards those of all years, as by this many more documents.
_SMOOTHING = 300
_MOST_YEARS = 40


def contemporary(similarities: Sparse, features: Features, times: Array) -> Sparse:
    """Similarities to the training documents of these `times`, higher for those close in time."""
    own = _within(features, times)[m.cell_rows(similarities)]
    closeness = np.exp(-np.abs(own - times[similarities.indices]) / _NEIGHBOUR_YEARS)
    return m.with_values(similarities, similarities.data * (_WEIGHT_OF_ANY_AGE + closeness))


@dataclass(frozen=True)
class Periods(IndexerPart):
    name = "periods"
    years: Array
    sizes: Array
    """How many documents each year has."""
    uses: Sparse
    """Years by concepts."""

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        whole = np.floor(data.times)
        years, year = np.unique(whole.clip(whole.max(initial=0) - _MOST_YEARS), return_inverse=True)
        kept = np.flatnonzero(data.weights)
        members = m.from_cells(year[kept], kept, (len(years), len(year)))
        return cls(years, m.sums(members, axis=1), members @ data.subjects)

    def evidence(self, batch: PartInput) -> Evidence:
        own, row = np.unique(np.floor(_within(batch.features, self.years)), return_inverse=True)
        closeness = np.exp(-np.abs(own[:, None] - self.years) / _USE_YEARS)
        uses = self.uses @ batch.projection
        overall = (m.sums(uses, axis=0) + 0.5) / (self.sizes.sum() + 1)
        sizes = (closeness @ self.sizes)[:, None] + _SMOOTHING
        shares = (closeness @ uses + _SMOOTHING * overall) / sizes

        def signals(found: Candidates) -> Signals:
            share = shares[row[found.rows], found.concepts]
            age = self.years.max(initial=0) - own[row[found.rows]]
            return {
                "share": np.log(share),
                "lift": np.log(share / overall[found.concepts]),
                "age": np.log1p(age),
            }

        return Evidence(signals)


def _within(features: Features, times: Array) -> Array:
    """Each document's time; the latest of `times` if it is later, or not known."""
    latest = times.max(initial=0)
    return np.where(features.times > 0, np.minimum(features.times, latest), latest)
