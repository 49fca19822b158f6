"""A proposed change to the thesaurus, its stability, and which proposals are kept."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base.matrices import Array

RESAMPLES = 20
"""Stability is measured on this many random halves, which gives it in steps of 5%."""
# More than an editor will read.
_MOST_OF_A_KIND = 200
# Countries go with every subject and with each other, and would fill any list.
_MOST_PLACES = 10


class NewConcept(NamedTuple):
    """A concept that a proposal would create, alone or as one part of a split."""

    label: str
    works: Array


class Proposal(NamedTuple):
    kind: str
    concept: int | None
    other: int | None
    score: float
    stability: float
    """The share of random halves of the evidence in which it is found again."""
    reason: str
    works: Sequence[int]
    words: Sequence[str]
    parts: Sequence[NewConcept] = ()

    @property
    def label(self) -> str:
        """The label of a new concept; empty for the other kinds."""
        return self.parts[0].label if self.concept is None else ""


def best_proposals(usage: ThesaurusUsage, proposals: Iterable[Proposal]) -> list[Proposal]:
    """The best of one kind, without repeats and with only a few about places."""
    kept: dict[tuple[int | None, int | None, str], Proposal] = {}
    about_places = 0
    for proposal in sorted(proposals, key=lambda found: -found.score):
        key = (proposal.concept, proposal.other, proposal.label)
        is_place = any(usage.thesaurus.places[x] for x in key[:2] if x is not None)
        if key not in kept and not (is_place and about_places == _MOST_PLACES):
            kept[key] = proposal
            about_places += is_place
    return list(kept.values())[:_MOST_OF_A_KIND]


def stability_of(
    holds: Callable[..., bool], sets: Sequence[Array], rng: np.random.Generator
) -> float:
    """How often `holds` is true when it is called with a random half of each set."""
    halves = ([rng.permutation(x)[: (len(x) + 1) // 2] for x in sets] for _ in range(RESAMPLES))
    return float(np.mean([holds(*drawn) for drawn in halves]))
