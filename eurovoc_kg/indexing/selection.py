"""From scores to the descriptors that a document gets."""

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method
from eurovoc_kg.indexing.associates import DESCRIPTORS_RETURNED
from eurovoc_kg.indexing.model import Model

LIKELY = 0.38
"""The threshold that maximises micro-F1 is half of the best micro-F1, which is about 0.76."""
# No descriptor is chosen below the first score. From the second, one is chosen even off topic.
_PLAUSIBLE, _SURE = 0.2, 0.5
# A document is on topic if its plausible scores add up to this.
_ON_TOPIC_TOTAL = 1.0
_USUAL_PAIR_SHARE = 0.1

Ranking = list[tuple[int, float]]


def select(model: Model, scores: Sparse) -> Sparse:
    """The cells of `scores` that the indexer would assign."""
    if model.method != Method.ENSEMBLE:
        return m.first_cells(scores, DESCRIPTORS_RETURNED)
    rows = m.cell_rows(scores)
    # A hard document has few likely descriptors. It gets as many as the sum of its scores.
    plausible = scores.data >= _PLAUSIBLE
    expected = np.bincount(rows, scores.data, scores.shape[0])
    on_topic = np.bincount(rows, scores.data * plausible, scores.shape[0]) >= _ON_TOPIC_TOTAL
    expected_best = plausible & (m.ranks(scores) < np.floor(expected)[rows])
    chosen = on_topic[rows] & (expected_best | (scores.data >= LIKELY)) | (scores.data >= _SURE)
    return _without_redundant_pairs(model, m.with_values(scores, scores.data * chosen))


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
