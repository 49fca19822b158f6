"""The graph between categories and topics, and the three metrics of Siragusa and Di Caro."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.usage import LEAST_WORKS
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

PAPER_THRESHOLDS = (0.1, 0.25, 0.35, 0.5)
_PERMUTATIONS = 20
# With shuffled labels, only one category in 100 or in 1,000 reaches these quantiles.
_NULL_QUANTILES = (0.99, 0.999)


class Metrics(NamedTuple):
    degree_error_1: float
    """The share of categories linked to more than one topic."""
    degree_error_2: float
    """The share of categories linked to none."""
    convergence: float
    """The mean of 1 / degree over the linked categories; 0 when there is none."""


def metrics(edges: Array) -> Metrics:
    """`edges` is categories by topics, true where they are linked."""
    degrees = edges.sum(axis=1)
    linked = degrees[degrees > 0]
    convergence = float(np.mean(1 / linked)) if len(linked) else 0.0
    return Metrics(float(np.mean(degrees > 1)), float(np.mean(degrees == 0)), convergence)


def word_cosines(members: Sparse, counts: Sparse, topic_words: Array) -> Array:
    """The paper's link: the cosine of a category's set of words with a topic's top words.

    `members` is documents by categories, and `counts` documents by words.
    """
    categories = m.unit_rows(m.binary(members.T.tocsr() @ counts))
    topics = m.unit_rows(m.from_rows(topic_words.tolist(), counts.shape[1]))
    return np.asarray((categories @ topics.T).toarray())


def correlations(members: Sparse, shares: Sparse) -> Array:
    """Pearson's r, over documents, of being in a category with a topic's share."""
    total, sizes = shares.shape[0], m.column_counts(members)
    means = m.sums(shares, axis=0) / max(total, 1)
    variation = np.maximum(m.sums(shares.power(2), axis=0) - total * means**2, 0)
    spread = np.sqrt(np.outer(sizes * (1 - sizes / total), variation))
    covariation = (members.T @ shares).toarray() - np.outer(sizes, means)
    return np.divide(covariation, spread, out=np.zeros_like(spread), where=spread > 1e-6)


class BipartiteGraph(NamedTuple):
    """Categories linked to topics by one method."""

    method: str
    categories: Array
    scores: Array
    """These categories by topics."""
    shuffled: Array
    """The same with the documents' labels shuffled."""
    thresholds: Sequence[float]


def paper_graph(
    members: Sparse, counts: Sparse, topic_words: Array, rng: np.random.Generator
) -> BipartiteGraph:
    used = np.flatnonzero(m.column_counts(members))
    orders = (np.arange(members.shape[0]), rng.permutation(members.shape[0]))
    real, shuffled = (word_cosines(members[x][:, used], counts, topic_words) for x in orders)
    return BipartiteGraph("cosine", used, real, shuffled, PAPER_THRESHOLDS)


def correlation_graph(members: Sparse, shares: Sparse, rng: np.random.Generator) -> BipartiteGraph:
    """Links categories that have enough works. The thresholds come from shuffling the labels."""
    used = np.flatnonzero(m.column_counts(members) >= LEAST_WORKS)
    members = members[:, used]

    def shuffled() -> Array:
        return correlations(members[rng.permutation(members.shape[0])], shares)

    null = np.concatenate([shuffled().max(axis=1) for _ in range(_PERMUTATIONS)])
    quantiles = np.quantile(null, _NULL_QUANTILES).round(4).tolist() if len(used) else []
    real, thresholds = correlations(members, shares), sorted(set(quantiles))
    return BipartiteGraph("correlation", used, real, shuffled(), thresholds)
