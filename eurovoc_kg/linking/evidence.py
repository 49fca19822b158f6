"""What the surroundings and the meanings of two concepts say about a link between them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from eurovoc_kg.linking.candidates import Candidate, CandidateFinder
from eurovoc_kg.linking.context import ContextVectors, MappedNeighbours
from eurovoc_kg.linking.labels import Pair
from eurovoc_kg.linking.meaning import EncodedLabels
from eurovoc_kg.text.label_vectors import LabelVectors

# From this label score on, a pair is nearly always right, and so tells where its neighbours lie.
_CLEAR = 0.75
# The roots of the cosines that are usual in doubtful pairs, and those of unrelated concepts.
_USUAL_WORDS, _USUAL_NEIGHBOURS = 0.3, 0.5
_NO_WORDS, _NO_NEIGHBOURS = 0.07, 0.15
# The encoder's cosine of two labels that are merely in one field.
_SAME_FIELD = 0.5


class PairEvidence(NamedTuple):
    """Each number is above 0 if it speaks for the link, and 0 if nothing is known."""

    words: float
    """How alike the labels and notes around the two concepts are."""
    neighbours: float
    """How near to our concept the neighbours of theirs are mapped."""
    meaning: float
    """How alike the encoder finds the labels, up to 1."""
    is_alien: bool
    """Whether the two have surroundings, and those have nothing in common."""

    @property
    def remarks(self) -> list[str]:
        said = {
            "Their surroundings have nothing in common.": self.is_alien,
            "Its neighbours are mapped nearby.": self.neighbours > 0.1,
            "The labels are alike in meaning.": self.meaning > 0.6,
        }
        return [text for text, applies in said.items() if applies]


class EvidenceFinder:
    def __init__(
        self, finder: CandidateFinder, candidates: list[Candidate], vectors: LabelVectors | None
    ) -> None:
        ours, theirs = self._sides = finder.ours, finder.theirs
        clear = [each for each in candidates if each.label_score >= _CLEAR]
        self._context = ContextVectors(ours, theirs, finder.languages)
        self._neighbours = MappedNeighbours(ours, theirs, [each.pair for each in clear])
        certain = {each.theirs for each in clear if len(each.preferred) > 1}
        doubtful = [x for x in range(len(theirs)) if theirs.live[x] and x not in certain]
        self.meanings = EncodedLabels(ours, theirs, doubtful, vectors) if vectors else None

    def of(self, pairs: Sequence[Pair]) -> list[PairEvidence]:
        cosines = (each.cosines(pairs) ** 0.5 for each in (self._context, self._neighbours))
        return list(map(self._evidence, pairs, *(each.tolist() for each in cosines)))

    def _evidence(self, pair: Pair, words: float, neighbours: float) -> PairEvidence:
        ends = zip(self._sides, pair, strict=True)
        are_placed = all(side.linked("broader", concept) for side, concept in ends)
        meaning = self.meanings.cosine(pair) if self.meanings else math.nan
        return PairEvidence(
            words - _USUAL_WORDS if are_placed or words > _NO_WORDS else 0,
            0 if math.isnan(neighbours) else neighbours - _USUAL_NEIGHBOURS,
            (meaning - _SAME_FIELD) / (1 - _SAME_FIELD) if meaning > _SAME_FIELD else 0,
            are_placed and words < _NO_WORDS and not neighbours > _NO_NEIGHBOURS,
        )
