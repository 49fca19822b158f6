"""From scores to the descriptors that a document gets."""

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method
from eurovoc_kg.indexing.associates import DESCRIPTORS_RETURNED
from eurovoc_kg.indexing.model import Model

_PLAUSIBLE = 0.12
_MOST_SELECTED = 20
# Indexers also give descriptors that are not among the best candidates.
_ASSIGNED_PER_EXPECTED = 1.5
_USUAL_PAIR_SHARE = 0.1

Ranking = list[tuple[int, float]]


def select(model: Model, scores: Sparse) -> Sparse:
    """The cells of `scores` that the indexer would assign."""
    if model.method != Method.ENSEMBLE:
        return m.first_cells(scores, DESCRIPTORS_RETURNED)
    # Each document gets the number of descriptors that makes its expected F1 highest.
    best = m.first_cells(scores, _MOST_SELECTED)
    rows, ranks = m.cell_rows(best), m.ranks(best)
    ranked = np.zeros((best.shape[0], _MOST_SELECTED))
    ranked[rows, ranks] = best.data
    assigned = _ASSIGNED_PER_EXPECTED * ranked.sum(axis=1, keepdims=True)
    expected_f1 = ranked.cumsum(axis=1) / (np.arange(1, _MOST_SELECTED + 1) + assigned)
    chosen = (ranks <= expected_f1.argmax(axis=1)[rows]) & (best.data >= _PLAUSIBLE)
    return _without_redundant_pairs(model, m.with_values(best, best.data * chosen))


def padded(ranking: Ranking, limit: int, fallback: Array) -> Ranking:
    """Exactly `limit` concepts, filled up from `fallback` with a score of 0."""
    given = {concept for concept, _ in ranking}
    rest = [(concept, 0.0) for concept in fallback[:limit].tolist() if concept not in given]
    return (ranking + rest)[:limit]


def _without_redundant_pairs(model: Model, chosen: Sparse) -> Sparse:
    """Drop the weaker of a term and its broader term, unless people often assign both."""
    usage, ancestors = model.usage, model.thesaurus.links("ancestors")
    narrow, broad = m.cell_rows(ancestors), ancestors.indices
    rarer = np.minimum(usage.frequencies[narrow], usage.frequencies[broad])
    usual = m.values_at(usage.together, narrow, broad) >= np.maximum(2, _USUAL_PAIR_SHARE * rarer)
    clash = m.with_values(ancestors, ~usual & (narrow != broad))
    clash = (clash + clash.T).tocsr()
    rows, kept = m.cell_rows(chosen), np.ones(chosen.nnz, dtype=bool)
    involved = np.flatnonzero(m.values_at(chosen @ clash, rows, chosen.indices))
    given: set[tuple[int, int]] = set()
    for cell in involved[np.argsort(-chosen.data[involved], kind="stable")].tolist():
        row, concept = rows[cell], chosen.indices[cell]
        kept[cell] = given.isdisjoint((row, other) for other in clash[concept].indices)
        if kept[cell]:
            given.add((row, concept))
    return m.with_values(chosen, chosen.data * kept)
