"""Series of near-identical works, such as the daily acts that fix one price."""

from collections.abc import Sequence

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

# Acts that fill one template with other figures, or another name, reach this cosine.
_LEAST_COSINE = 0.5
_TERMS_PER_WORK = 40
_WORKS_AT_ONCE = 2000
# A term leads only to the first works where it weighs most, or time would grow as the square.
_LONGEST_POSTING = 300
_CANDIDATES = 5


def series_of(counts: Sparse, terms: Sequence[str]) -> Array:
    """For each work, the row of the first work of its series: its own if it is in none.

    `counts` is works by `terms`.
    A work is compared only with first works, so that a chain of similar works is no series.
    """
    idf = m.inverse_frequencies(counts) * is_wording(terms)
    vectors = m.by_rows(
        lambda rows: m.unit_rows(m.top_cells(m.tf_idf(rows, idf), _TERMS_PER_WORK)), counts
    )
    series, postings = np.arange(counts.shape[0]), Sparse(counts.shape[::-1], dtype=np.float32)
    for span in m.slices(len(series), _WORKS_AT_ONCE):
        near = m.top_products(vectors[span], postings, _CANDIDATES)
        products = vectors[span.start + m.cell_rows(near)].multiply(vectors[near.indices])
        alike = m.at_least(m.with_values(near, m.sums(Sparse(products), axis=1)), _LEAST_COSINE)
        nearest = m.first_cells(alike, 1)
        series[span.start + m.cell_rows(nearest)] = nearest.indices
        rest = span.start + np.flatnonzero(nearest.getnnz(axis=1) == 0)
        series[rest] = rest[_first_alike(vectors[rest])]
        new = vectors[firsts := np.unique(series[rest])]
        postings += m.from_cells(new.indices, firsts[m.cell_rows(new)], postings.shape, new.data)
        postings = m.first_cells(postings, _LONGEST_POSTING)
    return series


def is_wording(terms: Sequence[str]) -> Array:
    """Which terms have no figure. The others are dates and the numbers of acts."""
    return np.array([not any(map(str.isdigit, term)) for term in terms], dtype=bool)


def _first_alike(vectors: Sparse) -> Array:
    """`series_of` for a few works, by comparing all of them."""
    alike = (vectors @ vectors.T).toarray() >= _LEAST_COSINE
    series = np.full(len(alike), -1)
    for work in range(len(alike)):
        if series[work] < 0:
            series[alike[work] & (series < 0)] = series[work] = work
    return series
