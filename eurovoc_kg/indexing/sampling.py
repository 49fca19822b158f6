"""Weights, samples and folds of training documents. Recent outweighs old, and varied routine."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.counts import in_years

# The newest twentieth of the documents is recent. Before that, recency falls to 1/e in these years.
_RECENT_SHARE, _DECAY_YEARS = 0.05, 1.5
_IMPORTANCE_OF_ANY_AGE = 0.08
# Of a series of n acts in one year, the parts learn from this many times the root of n.
_SERIES_KEPT = 2


@dataclass(frozen=True)
class Importance:
    times: Array
    """In years. An undated document has the time of the latest."""
    recency: Array
    """From 0 to 1."""
    series_sizes: Array
    """How many documents of its year have a document's wording and subjects."""
    weights: Array
    """For the parts: from 1 to 2 by recency, and 0 for one too many of a series."""
    newest: str
    """The latest date that is not in the future, as precise as it is known; empty if none is."""

    @classmethod
    def of(cls, days: Array, wordings: Array, subjects: Sparse) -> Self:
        days = days * (days <= int(date.today().strftime("%Y%m%d")))
        times = in_years(days)
        dated = times[times > 0] if times.any() else np.zeros(1)
        times[times == 0] = dated.max()
        age = np.quantile(dated, 1 - _RECENT_SHARE) - times
        recency = np.exp(-np.maximum(age, 0) / _DECAY_YEARS)
        codes = np.random.default_rng(0).integers(1 << 40, size=subjects.shape[1])
        keys = np.column_stack([days // 10_000, wordings, subjects.astype(np.int64) @ codes])
        _, series, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        order = np.lexsort((-times, series))
        places = np.empty(len(order), dtype=np.int64)
        places[order] = np.arange(len(order)) - np.searchsorted(series[order], series[order])
        weights = (1 + recency) * (places < _SERIES_KEPT * np.sqrt(sizes[series]))
        digits = f"{days.max(initial=0):08}"
        newest = "-".join(part for part in (digits[:4], digits[4:6], digits[6:]) if int(part))
        return cls(times, recency, sizes[series], weights, newest)

    @property
    def for_reranker(self) -> Array:
        return (_IMPORTANCE_OF_ANY_AGE + self.recency) / np.sqrt(self.series_sizes)

    def for_second_pass(self, subjects: Sparse) -> Array:
        """Highest for documents on unusual subjects, as the texts that need that pass are."""
        rarity = m.row_shares(subjects) @ (m.column_counts(subjects) + 1.0) ** -0.5
        return self.for_reranker * rarity**2


def drawn(weights: Array, most: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Up to `most` positions, likelier by weight, and the weights that make the sample unbiased."""
    priorities = weights / (1 - rng.random(len(weights)))
    order = np.argsort(-priorities, kind="stable")
    chosen = np.sort(order[:most])
    return chosen, np.maximum(weights[chosen], priorities[order[most:][:1]].max(initial=0))


def folds_by_work(documents: Sequence[Listed], count: int, seed: int) -> Array:
    """Each document's fold. The versions of a work share theirs, and so do copies of a text."""
    from scipy.sparse.csgraph import connected_components

    names = [*(f"id {d.id}" for d in documents), *(d.fingerprint for d in documents)]
    distinct, numbers = np.unique(names, return_inverse=True)
    works, texts = np.split(numbers, 2)
    groups, group = connected_components(
        m.from_cells(works, texts, (len(distinct),) * 2), directed=False
    )
    return np.random.default_rng(seed).permutation(groups)[group[works]] % count
