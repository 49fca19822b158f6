"""Descriptors whose labels mean what a text says, by a sentence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from eurovoc_kg import progress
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
from eurovoc_kg.text.label_matches import usable_labels
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

_MOST_TOKENS = 32
_LABELS_AT_ONCE = 500
_SYNONYM_WEIGHT, _LINKED_WEIGHT = 0.7, 0.5
# Directions in which labels vary much are shrunk by this power, so that fine differences count.
_WHITENING = 0.35


@dataclass(frozen=True)
class Meaning(IndexerPart):
    name = "meaning"
    is_slow = True
    encoder: Encoder
    centre: Array
    whitening: Array
    labels: Array
    """A unit vector for each concept of the present thesaurus; zeros if it has none."""
    thesaurus: Thesaurus

    @classmethod
    def train(cls, data: TrainingData) -> Self | None:
        if not data.settings.encoder:
            return None
        space, encoder = data.featurizer.space, Encoder.fetch(data.settings.encoder)
        means = _label_means(space.thesaurus, space.pivot, encoder)
        named = means[means.any(axis=1)]
        centre, whitening = np.zeros(encoder.width, np.float32), np.eye(encoder.width)
        if len(named) > 2 * encoder.width:
            centre = named.mean(axis=0)
            _, spreads, axes = np.linalg.svd(named - centre, full_matrices=False)
            whitening = axes.T * (spreads / spreads[0] + 0.02) ** -_WHITENING
        labels = _unit((means - centre) @ whitening) * means.any(axis=1, keepdims=True)
        halved = labels.astype(np.float16).astype(np.float32)  # As they are stored.
        return cls(encoder, centre, whitening.astype(np.float32), halved, space.thesaurus)

    @classmethod
    def load(cls, archive: Archive, featurizer: Featurizer) -> Self:
        thesaurus = featurizer.space.thesaurus
        stored, rows = archive["labels"], {iri: row for row, iri in enumerate(archive["iris"])}
        # A concept that is newer than the model gets the added row of zeros.
        padded = np.vstack([stored, np.zeros_like(stored[:1])])
        labels = padded[[rows.get(iri, -1) for iri in thesaurus.iris]].astype(np.float32)
        encoder = Encoder(*archive["encoder"])
        return cls(encoder, archive["centre"], archive["whitening"], labels, thesaurus)

    def members(self) -> dict[str, Any]:
        return {
            "encoder": [self.encoder.name, self.encoder.revision],
            "centre": self.centre,
            "whitening": self.whitening,
            "labels": self.labels.astype(np.float16),
            "iris": self.thesaurus.iris,
        }

    def evidence(self, batch: PartInput) -> Evidence:
        topics, keywords = self.vectors(batch.gists)
        of_topic, of_keywords = topics @ self.concepts.T, keywords @ self.concepts.T
        both = m.top_of_dense((of_topic + of_keywords) / 2, SCORES_A_PART)
        texts = _unit(topics + keywords)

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
        vectors = _recent(self.encoder).of(
            texts, lambda new: self.encoder.encode(new, _MOST_TOKENS)
        )
        encoded = np.array(vectors).reshape(-1, len(self.centre))
        whitened = _unit((encoded - self.centre) @ self.whitening)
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
        blend = self.labels + weight * (m.row_shares(links.tocsr()) @ self.labels)
        return _unit(blend) * self.thesaurus.live[:, None]


@lru_cache(maxsize=2)
def _recent(encoder: Encoder) -> RecentResults[str, Array]:
    """Ranking, explaining and a local layer all ask for a text's vector."""
    return RecentResults(2 * GISTS_KEPT)


def _cosines(texts: Array, concepts: Array, found: Candidates) -> Array:
    """For each candidate: the product of its document's vector and its concept's."""
    return np.einsum("ij,ij->i", texts[found.rows], concepts[found.concepts])


def _label_means(thesaurus: Thesaurus, language: str, encoder: Encoder) -> Array:
    """Concepts by dimensions. Labels in further languages were found to add nothing."""
    labels = usable_labels(thesaurus, language)
    unnamed = np.setdiff1d(np.flatnonzero(thesaurus.live), [x.concept for x in labels]).tolist()
    labels += [Label(concept, Role.PREFERRED, thesaurus.label(concept)) for concept in unnamed]
    sums = np.zeros((2, len(thesaurus), encoder.width), dtype=np.float32)
    for span in progress.track(m.slices(len(labels), _LABELS_AT_ONCE), "Encoding the labels"):
        concepts, roles, texts = zip(*labels[span], strict=True)
        cells = np.minimum(roles, 1), np.array(concepts)
        np.add.at(sums, cells, encoder.encode(texts, _MOST_TOKENS))
    return _unit(_unit(sums[0]) + _SYNONYM_WEIGHT * _unit(sums[1]))


def _unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)
