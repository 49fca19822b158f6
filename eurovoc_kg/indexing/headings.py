"""A label tree and nearest neighbours that read only headings, as most records are bare titles."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Featurizer
from eurovoc_kg.indexing.neighbours import POSTINGS_KEPT, votes
from eurovoc_kg.indexing.part import (
    SCORES_A_PART,
    Candidates,
    Evidence,
    IndexerPart,
    PartInput,
    Signals,
    TrainingData,
)
from eurovoc_kg.indexing.periods import contemporary
from eurovoc_kg.indexing.tree import LabelTree

_NEIGHBOURS = 12
# A heading's commonest words make a search slow, and say little.
_SMALLEST_VALUE = 0.1


@dataclass(frozen=True)
class Headings(IndexerPart):
    name = "headings"
    tree: LabelTree
    postings: Sparse
    """Terms by training documents."""
    times: Array

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        idf, width = data.featurizer.idf[1], len(data.featurizer.space)
        vectors = m.stacked((m.tf_idf(x, idf) for x in data.counts("heading_counts")), width)
        kept = data.weights > 0
        tree = LabelTree.fit(vectors[kept], data.subjects[kept], data.settings.seed + 1)
        postings = m.at_least(m.scale_rows(vectors, kept), _SMALLEST_VALUE).T.tocsr()
        return cls(tree, m.first_cells(postings, POSTINGS_KEPT), data.times)

    @classmethod
    def load(cls, archive: Archive, featurizer: Featurizer) -> Self:
        tree = LabelTree.load(archive.under("tree"), featurizer)
        return cls(tree, archive["postings"], archive["times"])

    def members(self) -> dict[str, Any]:
        own = {"postings": self.postings, "times": self.times}
        return own | prefixed("tree", self.tree.members())

    def evidence(self, batch: PartInput) -> Evidence:
        vectors = m.tf_idf(batch.features.heading_counts, batch.featurizer.idf[1])
        width, subjects = batch.projection.shape[0], batch.usage.subjects
        scores = batch.projected(self.tree.predict(vectors, width, SCORES_A_PART))
        similar = m.top_products(m.at_least(vectors, _SMALLEST_VALUE), self.postings, SCORES_A_PART)
        nearest = m.top_cells(contemporary(similar, batch.features, self.times), _NEIGHBOURS)
        voted = votes(nearest, subjects, sharpness=6)
        # Nearly the cosine of the most similar heading that has the descriptor.
        closest = m.with_values(similar, similar.data**8) @ subjects

        def signals(found: Candidates) -> Signals:
            return {
                "score": found.at(scores),
                "log_score": np.log(found.at(scores) + 1e-3),
                "votes": found.at(voted),
                "closest": found.at(closest) ** (1 / 8),
                "nearest": m.row_maxima(similar)[found.rows],
            }

        return Evidence(signals, [(scores, 10), (voted, 10)])
