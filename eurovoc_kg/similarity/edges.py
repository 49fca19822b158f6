"""Each document's most similar documents, and its translations."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.similarity.nearest import nearest
from eurovoc_kg.text.vocabulary import corpus_stop_words


class Edge(NamedTuple):
    source: int
    target: int
    score: float
    translation: bool


def similarity_edges(counts: Sparse, works: Sequence[str], neighbours: int) -> Iterator[Edge]:
    """A work's own versions are its translations, and use up none of its `neighbours`."""
    vectors = m.tf_idf(counts, m.inverse_frequencies(counts) * ~corpus_stop_words(counts))
    versions: dict[str, list[int]] = {}
    for row, work in enumerate(works):
        versions.setdefault(work, []).append(row)
    found = nearest(vectors, vectors.T.tocsr(), neighbours + max(map(len, versions.values())))
    for row, work in enumerate(works):
        translations = [other for other in versions[work] if other != row]
        if translations:
            scores = np.ravel((vectors[translations] @ vectors[row].T).toarray()).tolist()
            yield from (Edge(row, *pair, True) for pair in zip(translations, scores, strict=True))
        others = [pair for pair in m.ranked_row(found, row) if works[pair[0]] != work]
        yield from (Edge(row, *pair, False) for pair in others[:neighbours])
