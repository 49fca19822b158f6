"""The descriptors of the acts that a heading cites by number, and of others that cite them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.counts import FIRST_NUMBER, NUMBERS
from eurovoc_kg.indexing.neighbours import votes
from eurovoc_kg.indexing.part import (
    Candidates,
    Evidence,
    IndexerPart,
    PartInput,
    Signals,
    TrainingData,
)
from eurovoc_kg.indexing.periods import contemporary

_SEARCHED, _NEIGHBOURS = 100, 10


@dataclass(frozen=True)
class Citations(IndexerPart):
    name = "citations"
    numbers: Array
    """The act numbers in the training documents' headings, in ascending order."""
    rarities: Array
    citing: Sparse
    """Numbers by training documents."""
    bearing: Sparse
    """The same, for each heading's first number, which is the act's own."""
    times: Array

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        written = m.stacked(data.counts("act_numbers"), NUMBERS)
        numbers = np.unique(written.indices)
        known = m.columns_among(written, numbers)
        rarities = m.inverse_frequencies(known)
        citing = m.unit_rows(m.scale_columns(m.binary(known), rarities))
        bearing = m.binary(m.at_least(known, FIRST_NUMBER))
        return cls(numbers, rarities, citing.T.tocsr(), bearing.T.tocsr(), data.times)

    def evidence(self, batch: PartInput) -> Evidence:
        known = m.binary(m.columns_among(batch.features.act_numbers, self.numbers))
        cited, subjects = m.scale_columns(known, self.rarities), batch.usage.subjects
        similar = m.top_products(m.unit_rows(cited), self.citing, _SEARCHED)
        nearest = m.top_cells(contemporary(similar, batch.features, self.times), _NEIGHBOURS)
        voted = votes(nearest, subjects, sharpness=4)
        inherited = m.row_shares(m.scale_columns(cited, self.rarities) @ self.bearing) @ subjects

        def signals(found: Candidates) -> Signals:
            return {
                "votes": found.at(voted),
                "nearest": m.row_maxima(nearest)[found.rows],
                "inherited": found.at(inherited),
                "cites": (np.diff(inherited.indptr) > 0)[found.rows],
            }

        return Evidence(signals, [(voted, 8), (inherited, 8)])
