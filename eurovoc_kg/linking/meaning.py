"""Compares what the labels of two vocabularies mean, by the sentence encoder."""

from collections.abc import Sequence

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.linking.labels import Pair, without_code
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LABELS_AT_ONCE = 500
# Below this, the nearest descriptor is seldom more than related.
_LEAST_COSINE = 0.8


class EncodedLabels:
    """Encoding is slow, so only the `chosen` concepts of the other vocabulary get a vector."""

    def __init__(
        self, ours: Thesaurus, theirs: Thesaurus, chosen: Sequence[int], vectors: LabelVectors
    ) -> None:
        self._own = vectors.labels * ours.live[:, None]
        self._other: dict[int, Array] = {}
        self.nearest: list[Pair] = []
        """Each chosen concept with the descriptor that means most nearly the same, if one does."""
        for span in progress.track(m.slices(len(chosen), _LABELS_AT_ONCE), "Encoding the labels"):
            encoded = vectors.of_texts([without_code(theirs.label(x)) for x in chosen[span]])
            self._other.update(zip(chosen[span], encoded, strict=True))
            for concept, cosines in zip(chosen[span], encoded @ self._own.T, strict=True):
                if cosines.max() >= _LEAST_COSINE:
                    self.nearest.append((int(cosines.argmax()), concept))

    def cosine(self, pair: Pair) -> float:
        """NaN if either concept has no vector."""
        own, other = self._own[pair[0]], self._other.get(pair[1])
        return float(own @ other) if other is not None and own.any() else np.nan
