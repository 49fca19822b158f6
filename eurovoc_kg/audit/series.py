"""Series of near-identical works, such as the daily acts that fix one price."""

from collections.abc import Sequence

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

# Acts that fill one template with other figures, or another name, reach this cosine.
_LEAST_COSINE = 0.5
_TERMS_PER_WORK = 40
_WORKS_AT_ONCE = 2000


def series_of(counts: Sparse, terms: Sequence[str]) -> Array:
    """For each work, the row of the first work of its series: its own if it is in none.

    `counts` is works by `terms`.
    A work is compared only with first works, so that a chain of similar works is no series.
    """
    idf = m.inverse_frequencies(counts) * is_wording(terms)
    series, firsts = np.arange(counts.shape[0]), np.empty(0, dtype=np.int64)
    first_vectors = m.stacked([], len(terms))
    for span in m.slices(len(series), _WORKS_AT_ONCE):
        vectors = m.unit_rows(m.top_cells(m.tf_idf(counts[span], idf), _TERMS_PER_WORK))
        nearest = m.at_least(m.top_products(vectors, first_vectors.T.tocsr(), 1), _LEAST_COSINE)
        series[span.start + m.cell_rows(nearest)] = firsts[nearest.indices]
        rest = np.flatnonzero(nearest.getnnz(axis=1) == 0)
        among_rest = _first_alike(vectors[rest])
        series[span.start + rest] = span.start + rest[among_rest]
        new = rest[np.unique(among_rest)]
        firsts = np.append(firsts, span.start + new)
        first_vectors = m.stacked([first_vectors, vectors[new]], len(terms))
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
