"""Compares texts with labels by their sequences of letters."""

from collections.abc import Set
from functools import lru_cache
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.label_tables import label_tables
from eurovoc_kg.text.tokens import Tokens

_LENGTHS = (4, 5)
_HASHES = 1 << 21


class LabelSequences:
    def __init__(self, labels: Tokens, stop_words: Set[str]) -> None:
        self._stop_words = stop_words

        def tables() -> dict[str, Any]:
            hashes = np.unique(self._by_word(labels).indices)
            counts = self._counts(labels, hashes)
            idf = m.inverse_frequencies(counts)
            return {"hashes": hashes, "idf": idf, "vectors": m.tf_idf(counts, idf).T.tocsr()}

        sources = [*labels.words, labels.numbers.tobytes().hex(), labels.starts.tobytes().hex()]
        self._tables = label_tables(f"sequences {sorted(stop_words)}", sources, tables)

    def cosines(self, texts: Tokens, limit: int) -> Sparse:
        """Texts by labels: the cosines of the `limit` labels that are most alike."""
        vectors = m.tf_idf(self._counts(texts, self._tables["hashes"]), self._tables["idf"])
        return m.top_products(vectors, self._tables["vectors"], limit)

    def _counts(self, texts: Tokens, hashes: Array) -> Sparse:
        """Texts by the sequences that have these hashes."""
        return texts.counts() @ m.binary(m.columns_among(self._by_word(texts), hashes))

    def _by_word(self, texts: Tokens) -> Sparse:
        found = [() if word in self._stop_words else _hashes(word) for word in texts.words]
        hashes = np.fromiter(chain.from_iterable(found), np.int32)
        cells = np.ones(len(hashes), np.float32), hashes, np.cumsum([0, *map(len, found)])
        return Sparse(cells, (len(found), _HASHES))


@lru_cache(maxsize=1 << 16)
def _hashes(word: str) -> tuple[int, ...]:
    padded = f" {folded(word)} "
    spans = ((at, at + length) for length in _LENGTHS for at in range(len(padded) - length + 1))
    return tuple(crc32(padded[a:b].encode()) % _HASHES for a, b in spans)
