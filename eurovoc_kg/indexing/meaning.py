"""Descriptors whose labels mean what a text says, by a sentence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.dicts import RecentResults
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Featurizer
from eurovoc_kg.indexing.gists import GISTS_KEPT, Gist
from eurovoc_kg.indexing.part import (
    SCORES_A_PART,
    Candidates,
    Evidence,
    IndexerPart,
    PartInput,
    Signals,
    TrainingData,
)
from eurovoc_kg.text.encoder import Encoder
from eurovoc_kg.text.label_vectors import MOST_TOKENS, LabelVectors, unit
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LINKED_WEIGHT = 0.5


@dataclass(frozen=True)
class Meaning(IndexerPart):
    name = "meaning"
    is_slow = True
    label_vectors: LabelVectors
    thesaurus: Thesaurus

    @classmethod
    def train(cls, data: TrainingData) -> Self | None:
        if not data.settings.encoder:
            return None
        space, encoder = data.featurizer.space, Encoder.fetch(data.settings.encoder)
        return cls(LabelVectors.of(space.thesaurus, space.pivot, encoder), space.thesaurus)

    @classmethod
    def load(cls, archive: Archive, featurizer: Featurizer) -> Self:
        thesaurus = featurizer.space.thesaurus
        return cls(LabelVectors.load(archive, thesaurus), thesaurus)

    def members(self) -> dict[str, Any]:
        return self.label_vectors.members(self.thesaurus)

    @property
    def encoder(self) -> Encoder:
        return self.label_vectors.encoder

    def evidence(self, batch: PartInput) -> Evidence:
        topics, keywords = self.vectors(batch.gists)
        of_topic, of_keywords = topics @ self.concepts.T, keywords @ self.concepts.T
        both = m.top_of_dense((of_topic + of_keywords) / 2, SCORES_A_PART)
        texts = unit(topics + keywords)

        def signals(found: Candidates) -> Signals:
            cells = found.rows, found.concepts
            return {
                "topic": of_topic[cells],
                "keywords": of_keywords[cells],
                "relative_topic": of_topic[cells] - of_topic.max(axis=1)[found.rows],
                "relative_keywords": of_keywords[cells] - of_keywords.max(axis=1)[found.rows],
                "branch": _cosines(texts, self.branches, found),
            }

        return Evidence(signals, [(both, 20)])

    def vectors(self, gists: Sequence[Gist]) -> tuple[Array, Array]:
        """Unit vectors of the topics, and of the keywords or else the topics again."""
        texts = [*(x.topic for x in gists), *(x.keywords or x.topic for x in gists)]
        vectors = _recent(self.encoder).of(texts, lambda new: self.encoder.encode(new, MOST_TOKENS))
        width = len(self.label_vectors.centre)
        whitened = self.label_vectors.whitened(np.array(vectors).reshape(-1, width))
        return whitened[: len(gists)], whitened[len(gists) :]

    @cached_property
    def concepts(self) -> Array:
        """A unit vector for each descriptor: of its labels, and less of its BT, NT and RT."""
        broader = self.thesaurus.links("broader")
        return self._blended(broader + broader.T + self.thesaurus.links("related"), _LINKED_WEIGHT)

    @cached_property
    def branches(self) -> Array:
        """A unit vector for each descriptor together with all its narrower terms."""
        return self._blended(m.without_diagonal(self.thesaurus.links("ancestors")).T, 1)

    def _blended(self, links: Sparse, weight: float) -> Array:
        labels = self.label_vectors.labels
        blend = labels + weight * (m.row_shares(links.tocsr()) @ labels)
        return unit(blend) * self.thesaurus.live[:, None]


@lru_cache(maxsize=2)
def _recent(encoder: Encoder) -> RecentResults[str, Array]:
    """Ranking, explaining and a local layer all ask for a text's vector."""
    return RecentResults(2 * GISTS_KEPT)


def _cosines(texts: Array, concepts: Array, found: Candidates) -> Array:
    """For each candidate: the product of its document's vector and its concept's."""
    return np.einsum("ij,ij->i", texts[found.rows], concepts[found.concepts])
