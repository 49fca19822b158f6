"""Which documents to index first, so that the others have an indexed neighbour to learn from."""

from collections.abc import Iterable

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.words import LETTERS

_OPENING = 1500
_TITLE_WEIGHT = 3
# A word's first letters stand for all its forms, in any language.
_LETTERS_KEPT = 6
_NEIGHBOURS = 30


class Coverage:
    """How alike the documents of a collection are. They are known by their position in it."""

    def __init__(self, documents: Iterable[Document]) -> None:
        columns: dict[str, int] = {}
        words = [[columns.setdefault(x, len(columns)) for x in _words(d)] for d in documents]
        rows = np.repeat(np.arange(len(words)), list(map(len, words)))
        cells = [column for found in words for column in found]
        counts = m.from_cells(rows, cells, (len(words), len(columns)))
        vectors = m.tf_idf(counts, m.inverse_frequencies(counts))
        self._near: Sparse = m.top_products(vectors, vectors.T.tocsr(), _NEIGHBOURS)

    def most_instructive(self, waiting: Array, limit: int) -> list[int]:
        """Up to `limit` of the documents that `waiting` marks. The others count as indexed.

        Each is the one that brings the rest closest to an indexed document.
        """
        near, waiting, chosen = self._near, waiting.copy(), list[int]()
        rows = m.cell_rows(near)
        reached = m.row_maxima(m.scale_columns(near, ~waiting))
        while len(chosen) < limit and waiting.any():
            closer = np.maximum(near.data - reached[rows], 0) * waiting[rows]
            gains = np.bincount(near.indices, closer * (rows != near.indices), len(waiting))
            chosen.append(best := int(np.argmax(np.where(waiting, gains, -1))))
            waiting[best] = False
            own = near.indices == best
            reached[rows[own]] = np.maximum(reached[rows[own]], near.data[own])
        return chosen


def _words(document: Document) -> list[str]:
    text = f"{document.title[:_OPENING]} " * _TITLE_WEIGHT + document.text[:_OPENING]
    return [word[:_LETTERS_KEPT] for word in LETTERS.findall(folded(text))]
