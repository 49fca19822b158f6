"""Merges and splits, read off the correlations of categories with topics."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.matrices import Array, Sparse

_LEAST_CORRELATION = 0.3
_LEAST_DOCUMENTS = 5


class Proposal(NamedTuple):
    kind: str
    category: int
    other: int | None
    score: float
    reason: str


def propose(
    members: Sparse,
    correlations: Array,
    category_name: Callable[[int], str],
    topic_name: Callable[[int], str],
) -> Iterator[Proposal]:
    strong = np.where(correlations > _LEAST_CORRELATION, correlations, 0)
    strong[m.column_counts(members) < _LEAST_DOCUMENTS] = 0
    linked = np.flatnonzero(strong.any(axis=1)).tolist()
    best = strong.argmax(axis=1)
    for category in linked:
        name = category_name(category)
        for other in linked:
            if category < other and best[category] == best[other]:
                score = float(min(strong[category].max(), strong[other].max()))
                reason = (
                    f"“{name}” and “{category_name(other)}” both follow the topic "
                    f"“{topic_name(best[other])}”."
                )
                yield Proposal("merge", category, other, score, reason)
        if np.count_nonzero(strong[category]) > 1:
            first, second = np.argsort(-strong[category])[:2]
            reason = f"“{name}” follows both “{topic_name(first)}” and “{topic_name(second)}”."
            yield Proposal("split", category, None, float(strong[category, second]), reason)
