"""What a thesaurus's labels mean, as vectors of a sentence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.encoder import Encoder
from eurovoc_kg.text.label_matches import usable_labels
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

MOST_TOKENS = 32
_LABELS_AT_ONCE = 500
_SYNONYM_WEIGHT = 0.7
# Directions in which labels vary much are shrunk by this power, so that fine differences count.
_WHITENING = 0.35


@dataclass(frozen=True)
class LabelVectors:
    encoder: Encoder
    centre: Array
    whitening: Array
    labels: Array
    """A unit vector for each concept of the present thesaurus; zeros if it has none."""

    @classmethod
    def of(cls, thesaurus: Thesaurus, language: str, encoder: Encoder) -> Self:
        means = _label_means(thesaurus, language, encoder)
        named = means[means.any(axis=1)]
        centre, whitening = np.zeros(encoder.width, np.float32), np.eye(encoder.width)
        if len(named) > 2 * encoder.width:
            centre = named.mean(axis=0)
            _, spreads, axes = np.linalg.svd(named - centre, full_matrices=False)
            whitening = axes.T * (spreads / spreads[0] + 0.02) ** -_WHITENING
        labels = unit((means - centre) @ whitening) * means.any(axis=1, keepdims=True)
        halved = labels.astype(np.float16).astype(np.float32)  # As they are stored.
        return cls(encoder, centre, whitening.astype(np.float32), halved)

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        stored, rows = archive["labels"], {iri: row for row, iri in enumerate(archive["iris"])}
        # A concept that is newer than the model gets the added row of zeros.
        padded = np.vstack([stored, np.zeros_like(stored[:1])])
        labels = padded[[rows.get(iri, -1) for iri in thesaurus.iris]].astype(np.float32)
        return cls(Encoder(*archive["encoder"]), archive["centre"], archive["whitening"], labels)

    def members(self, thesaurus: Thesaurus) -> dict[str, Any]:
        return {
            "encoder": [self.encoder.name, self.encoder.revision],
            "centre": self.centre,
            "whitening": self.whitening,
            "labels": self.labels.astype(np.float16),
            "iris": thesaurus.iris,
        }

    def of_texts(self, texts: Sequence[str], most_tokens: int = MOST_TOKENS) -> Array:
        """A unit vector for each text, to be compared with `labels`."""
        return self.whitened(self.encoder.encode(texts, most_tokens))

    def whitened(self, encoded: Array) -> Array:
        return unit((encoded - self.centre) @ self.whitening)


def unit(vectors: Array) -> Array:
    """The rows at length 1. Rows of zeros stay so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)


def _label_means(thesaurus: Thesaurus, language: str, encoder: Encoder) -> Array:
    """Concepts by dimensions. Labels in further languages were found to add nothing."""
    labels = usable_labels(thesaurus, language)
    unnamed = np.setdiff1d(np.flatnonzero(thesaurus.live), [x.concept for x in labels]).tolist()
    labels += [Label(concept, Role.PREFERRED, thesaurus.label(concept)) for concept in unnamed]
    sums = np.zeros((2, len(thesaurus), encoder.width), dtype=np.float32)
    for span in progress.track(m.slices(len(labels), _LABELS_AT_ONCE), "Encoding the labels"):
        concepts, roles, texts = zip(*labels[span], strict=True)
        cells = np.minimum(roles, 1), np.array(concepts)
        np.add.at(sums, cells, encoder.encode(texts, MOST_TOKENS))
    return unit(unit(sums[0]) + _SYNONYM_WEIGHT * unit(sums[1]))
