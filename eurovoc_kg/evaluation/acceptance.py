"""How much of what was suggested people confirmed, and how that develops."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

_SMALLEST_GROUP = 10
_MOST_GROUPS = 20


class Settled(Protocol):
    @property
    def subjects(self) -> Sequence[str]: ...
    @property
    def suggested(self) -> Sequence[str]: ...
    @property
    def selected(self) -> Sequence[str]: ...


class Acceptance(NamedTuple):
    """The figures for the documents `first` to `last`. A share of nothing is None."""

    first: int
    last: int
    accepted: float | None
    """The share of the selected suggestions that became subjects."""
    found: float | None
    """The share of the subjects that were among the suggestions."""
    changes: float
    """How many descriptors were ticked, unticked or added, on average."""

    @classmethod
    def of(cls, group: Sequence[Settled], first: int = 1) -> "Acceptance":
        accepted = [x in each.subjects for each in group for x in each.selected]
        found = [x in each.suggested for each in group for x in each.subjects]
        changes = sum(len(set(each.subjects) ^ set(each.selected)) for each in group)
        shares = (sum(x) / len(x) if x else None for x in (accepted, found))
        return cls(first, first + len(group) - 1, next(shares), next(shares), changes / len(group))


def in_groups(documents: Sequence[Settled]) -> list[Acceptance]:
    """The figures for successive groups of equal size. The last group may be smaller."""
    size = _SMALLEST_GROUP * max(math.ceil(len(documents) / _SMALLEST_GROUP / _MOST_GROUPS), 1)
    starts = range(0, len(documents), size)
    return [Acceptance.of(documents[start : start + size], start + 1) for start in starts]
