"""Measures of rankings and selections. Each function gives a value for every document."""

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

DEEPEST_RANK = 10
_BINS = 10


def hits(scores: Sparse, relevant: Sparse) -> Array:
    """Documents by ranks: whether the suggestion there is relevant. A missing one is not."""
    rows, places = m.cell_rows(scores), m.ranks(scores)
    shown = places < DEEPEST_RANK
    table = np.zeros((scores.shape[0], DEEPEST_RANK), dtype=bool)
    rows, places, concepts = rows[shown], places[shown], scores.indices[shown]
    table[rows, places] = m.values_at(relevant, rows, concepts) > 0
    return table


def precision(found: Array, rank: int) -> Array:
    return found[:, :rank].sum(axis=1) / rank


def recall(scores: Sparse, gold: Sparse, sizes: Array, rank: int, near: Sparse) -> Array:
    """The share of gold descriptors that are `near` one of the first suggestions."""
    reached = m.binary(m.first_cells(scores, rank)) @ near
    return m.sums(m.binary(reached).multiply(gold).tocsr(), axis=1) / sizes


def r_precision(found: Array, sizes: Array, rank: int) -> Array:
    """RP@k of Chalkidis et al. 2019: the hits, divided by the most hits possible at rank k."""
    return found[:, :rank].sum(axis=1) / np.minimum(sizes, rank)


def ndcg(found: Array, sizes: Array, rank: int) -> Array:
    gains = 1 / np.log2(np.arange(rank) + 2)
    return found[:, :rank] @ gains / np.cumsum(gains)[np.minimum(sizes, rank).astype(int) - 1]


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def calibration_error(probabilities: Array, outcomes: Array) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - outcomes)).sum() / max(len(bins), 1))
