"""The graph between categories and topics, and the three metrics of Siragusa and Di Caro."""

from typing import NamedTuple

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.matrices import Array, Sparse

PAPER_THRESHOLDS = (0.1, 0.25, 0.35, 0.5)
PAPER_TOPIC_WORDS = 100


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
    categories = m.unit_rows(m.binary((members.T @ counts).tocsr()))
    topics = m.unit_rows(m.from_rows(topic_words.tolist(), counts.shape[1]))
    return np.asarray((categories @ topics.T).toarray())


def correlations(members: Sparse, shares: Array) -> Array:
    """Pearson's r, over documents, of being in a category with a topic's share."""
    centred = shares - shares.mean(axis=0)
    sizes = m.column_counts(members)
    spread = np.outer(np.sqrt(sizes * (1 - sizes / len(shares))), np.linalg.norm(centred, axis=0))
    return np.asarray(members.T @ centred / np.maximum(spread, 1e-12))
