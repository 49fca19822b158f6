"""Distinguishing a translation from another text on the same subject.

A translation says the same things in the same order, at about the same length, with the same
figures. These three signs do not depend on how good the lexicon is, unlike word overlap.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.similarity.vectors import BLOCK_WIDTH, LAST_PLACE, Block, Vectors

# A word that is this share of the text away from its counterpart counts 1/e.
_DRIFT = 0.1
_LENGTH_SPREAD = 0.7
_MOST_LENGTH_RATIO = 1.45
_LEAST_OVERLAP_IN_ORDER = 0.135
_LEAST_IN_ORDER = 0.62
_LEAST_SHARED_FIGURES = 0.6
_LEAST_SHARED_CELLS = 10
_FIGURES_TO_JUDGE = 3
_PAIRS_AT_ONCE = 2500


def translation_scores(vectors: Vectors, firsts: Array, seconds: Array) -> Array:
    """For each pair of rows, how much it looks like a translation; 0 where it cannot be one."""
    blocks = on_all_cores(
        lambda span: _scores(vectors[firsts[span]], vectors[seconds[span]]),
        m.slices(len(firsts), _PAIRS_AT_ONCE),
    )
    return np.concatenate([np.empty(0), *blocks])


def _scores(ours: Vectors, theirs: Vectors) -> Array:
    shared = _placed(ours).multiply(_placed(theirs).conj()).tocsr()
    rows, size = m.cell_rows(shared), np.abs(shared.data)
    overlap = np.bincount(rows, size, len(ours))
    in_order = np.bincount(rows, size * np.exp(-np.abs(np.angle(shared.data)) / _DRIFT), len(ours))
    stretch = np.abs(np.log((ours.lengths + 1) / (theirs.lengths + 1)))
    own, other = _figures(ours.weights), _figures(theirs.weights)
    few_figures = np.minimum(np.diff(own.indptr), np.diff(other.indptr)) < _FIGURES_TO_JUDGE
    possible = (
        (in_order >= _LEAST_OVERLAP_IN_ORDER)
        & (np.diff(shared.indptr) >= _LEAST_SHARED_CELLS)
        & (in_order >= _LEAST_IN_ORDER * overlap)
        & (stretch <= np.log(_MOST_LENGTH_RATIO))
        & (few_figures | (m.sums(own.multiply(other), axis=1) >= _LEAST_SHARED_FIGURES))
    )
    return possible * in_order * np.exp(-((stretch / _LENGTH_SPREAD) ** 2))


def _placed(vectors: Vectors) -> Sparse:
    """Each cell as a complex number whose angle is its place, so a product gives distances."""
    # Flatter weights: many small agreements say more here than a few on the subject.
    flat = m.unit_rows(vectors.weights.sqrt())
    turns = np.exp(1j * np.arange(LAST_PLACE + 1) / LAST_PLACE).astype(np.complex64)
    return Sparse((flat.data * turns[vectors.places], flat.indices, flat.indptr), flat.shape)


def _figures(weights: Sparse) -> Sparse:
    return m.unit_rows(weights[:, Block.FIGURES * BLOCK_WIDTH :])


class Works:
    """Which rows are versions of one work. A work has at most one version in a language."""

    def __init__(self, keys: Sequence[tuple[str, str]]) -> None:
        by_id: dict[str, dict[str, int]] = {}
        for row, (work, language) in enumerate(keys):
            by_id.setdefault(work, {})[language] = row
        self._versions = [by_id[work] for work, _ in keys]

    def versions(self, row: int) -> dict[str, int]:
        """The rows of this row's work by language, itself among them."""
        return self._versions[row]

    def number(self, row: int) -> int:
        """The same number for every version of a work."""
        return min(self._versions[row].values())

    def join(self, pairs: Iterable[Sequence[int]]) -> list[tuple[int, int]]:
        """Make each pair one work, unless their works share a language. Return those joined."""
        joined = []
        for first, second in pairs:
            ours, theirs = self._versions[first], self._versions[second]
            if ours.keys().isdisjoint(theirs):
                ours.update(theirs)
                for row in theirs.values():
                    self._versions[row] = ours
                joined.append((first, second))
        return joined
