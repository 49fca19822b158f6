"""A proposed change to the thesaurus's structure, and which proposals are kept."""

from collections.abc import Iterable, Sequence
from math import exp
from typing import NamedTuple

from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.base.messages import counted

# As many as an editor reads in a morning.
_MOST_OF_A_KIND = 40


class NewConcept(NamedTuple):
    """One part of a split."""

    label: str
    works: Array


class Proposal(NamedTuple):
    kind: str
    concept: int
    other: int | None
    score: float
    reason: str
    """It names no descriptor by its label, so that it holds in any label language."""
    words: Sequence[str]
    works: Sequence[int]
    other_works: Sequence[int] = ()
    parts: Sequence[NewConcept] = ()


def best_proposals(proposals: Iterable[Proposal]) -> list[Proposal]:
    return sorted(proposals, key=lambda found: -found.score)[:_MOST_OF_A_KIND]


def score_of(margin: float) -> float:
    """A score from 0.5 to 1, for evidence that passes its kind's threshold by `margin`."""
    return 1 / (1 + exp(-margin / 2))


def works_in_words(usage: ThesaurusUsage, works: Array) -> str:
    """Such as “12 works”, or “40 works in 12 series”."""
    series = len(usage.distinct(works))
    return counted(len(works), "work") + (f" in {series:,} series" if series < len(works) else "")
