"""Kernel ridge regression over the examples: how much each one's subjects say about a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.local.examples import Described, Examples, Key

_RIDGE = 0.3
# Few examples cannot tell which n-grams are rare, so the base's terms then count more.
_LEAST_TERM_SHARE, _TERM_SHARE_FOR_FEW, _HALF_AT = 0.1, 0.4, 50
_ENCODER_SHARE = 0.2
# How fast similarity falls with the encoder's cosine, so that only near texts count.
_SHARPNESS = 3
# N-grams that many examples have say little, and would take most of the time.
_COMMON_SHARE, _FEW = 0.12, 20
_TEXTS_AT_ONCE = 500


@dataclass(frozen=True)
class Kernel:
    examples: Examples

    def similarities(self, texts: Described) -> Array:
        """Texts by examples, from 0 to 1."""
        idf, postings = self._index
        spans, unit = m.slices(len(texts), _TEXTS_AT_ONCE), m.tf_idf(texts.grams, idf)
        by_grams = np.concatenate([(unit[span] @ postings).toarray() for span in spans])
        by_terms = np.concatenate([(texts.terms[span] @ self._terms).toarray() for span in spans])
        share = _LEAST_TERM_SHARE + _TERM_SHARE_FOR_FEW / (1 + len(self.examples) / _HALF_AT)
        found = by_grams + share * (by_terms - by_grams)
        if texts.vectors.shape[1]:
            cosines = texts.vectors @ self.examples.texts.vectors.T
            found += _ENCODER_SHARE * (np.exp(_SHARPNESS * (cosines - 1)) - found)
        return np.asarray(found)

    def same_work(self, keys: Sequence[Key]) -> list[list[int]]:
        """For each key, the examples that are a version of its work or a copy of its text."""
        rows = self._rows
        return [sorted({*rows.get((work,), ()), *rows.get(text, ())}) for work, _, text in keys]

    @cached_property
    def _rows(self) -> dict[object, list[int]]:
        keys = enumerate(self.examples.keys)
        return grouped((name, row) for row, (work, _, text) in keys for name in ((work,), text))

    @cached_property
    def _terms(self) -> Sparse:
        return self.examples.texts.terms.T.tocsr()

    @cached_property
    def _index(self) -> tuple[Array, Sparse]:
        grams = self.examples.texts.grams
        common = m.column_counts(grams) > max(_FEW, _COMMON_SHARE * grams.shape[0])
        idf = m.inverse_frequencies(grams) * ~common
        return idf, m.tf_idf(grams, idf).T.tocsr()


def inverted(similarities: Array) -> Array:
    return np.linalg.inv(similarities + _RIDGE * np.eye(len(similarities), dtype=np.float32))


def votes(similarities: Array, inverse: Array, hidden: Sequence[list[int]]) -> Array:
    """Texts by examples: each example's weight, as if a text's `hidden` ones were not there."""
    weights = similarities @ inverse
    for row, own in enumerate(hidden):
        if own:
            weights[row] -= (
                np.linalg.solve(inverse[np.ix_(own, own)], weights[row, own]) @ inverse[own]
            )
            weights[row, own] = 0
    return np.asarray(weights)
