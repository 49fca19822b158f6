"""How a thesaurus is used: the works, their words and their descriptors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from eurovoc_kg.audit.series import series_of
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.text.vocabulary import corpus_stop_words
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

LEAST_WORKS = 5
"""With fewer, there is not enough evidence to say anything about a category."""

_TERMS_PER_WORK = 80
_TERMS_PER_CENTROID = 300
_PERMUTATIONS = 5
_CONCEPTS_AT_ONCE = 500
_SIZE_BANDS = (LEAST_WORKS, 10, 20)


class ThesaurusUsage:
    """Statistics of a corpus's works. Each is in one language, so translations add no weight."""

    def __init__(
        self,
        thesaurus: Thesaurus,
        terms: Sequence[str],
        counts: Sparse,
        subjects: Sparse,
        titles: Sequence[str],
        label_terms: tuple[Sparse, Sparse],
        seed: int,
    ) -> None:
        """`counts` is works by terms, and `label_terms` are as in `TermSpace`."""
        self.thesaurus, self.terms = thesaurus, terms
        self.preferred_terms, self.label_terms = label_terms[0], 2 * label_terms[0] + label_terms[1]
        self.has_term = counts.astype(bool)
        self.subjects, self.titles, self.seed = subjects, titles, seed
        self.series = series_of(counts, terms)
        """For each work, the first work of its series."""
        self.term_works, total = m.column_counts(counts), counts.shape[0]
        self.idf = m.rarities(self.term_works, total) * ~corpus_stop_words(self.term_works, total)
        self.vectors = m.by_rows(
            lambda rows: m.unit_rows(m.top_cells(m.tf_idf(rows, self.idf), _TERMS_PER_WORK)), counts
        )

    def rng(self, *keys: int) -> np.random.Generator:
        """A random generator that depends only on the seed and `keys`."""
        return np.random.default_rng([self.seed, *keys])

    def works_of(self, concept: int) -> Array:
        return self._by_concept.indices[slice(*self._by_concept.indptr[concept : concept + 2])]

    def distinct(self, works: Array) -> Array:
        """`works` with only the first of each series."""
        return works[np.sort(np.unique(self.series[works], return_index=True)[1])]

    def sample(self, works: Array, limit: int, *keys: int) -> Array:
        """At most `limit` of the `distinct` works, in random order."""
        return self.rng(*keys).permutation(self.distinct(works))[:limit]

    def naming(self, concept: int, works: Array) -> Array:
        """For each work, the share of the words of the concept's labels that it has, by weight."""
        return self.has_term[works] @ self.label_vectors[concept].power(2).toarray().ravel()

    def companions(self, works: Array, *without: int) -> Sparse:
        """The works' other descriptors as unit vectors, in which rare ones weigh more."""
        weights = self.descriptor_idf.copy()
        weights[list(without)] = 0
        return m.unit_rows(m.scale_columns(self.subjects[works], weights))

    def typical(self, works: Array, limit: int = 3) -> list[int]:
        """Those of `works` that are most like the rest, each of another series."""
        works = self.distinct(works)
        vectors = self.vectors[works]
        order = np.argsort(-(vectors @ m.sums(vectors, axis=0)), kind="stable")
        return works[order[:limit]].tolist()

    def keywords(self, works: Array, limit: int = 5, unlike: Array | None = None) -> list[str]:
        """The words with the highest mean weight in `works`, less that in the works `unlike`."""
        works = self.distinct(works)
        weights = m.sums(self.vectors[works], axis=0) / max(len(works), 1)
        if unlike is not None:
            weights -= m.sums(self.vectors[unlike], axis=0) / len(unlike)
        found = np.flatnonzero((weights > 0) & self.is_word)
        return [self.terms[t] for t in found[np.argsort(-weights[found], kind="stable")[:limit]]]

    @cached_property
    def is_word(self) -> Array:
        return np.array([term.isalpha() and len(term) > 2 for term in self.terms], dtype=bool)

    @cached_property
    def label_vectors(self) -> Sparse:
        """Concepts by terms: unit vectors of their labels' words."""
        return m.tf_idf(self.label_terms, self.idf * self.is_word)

    @cached_property
    def frequencies(self) -> Array:
        return m.column_counts(self.subjects)

    @cached_property
    def distinct_works(self) -> Sparse:
        """Concepts by works: each one's works, with only the first of each series."""
        rows = [self.distinct(self.works_of(concept)) for concept in range(len(self.thesaurus))]
        return m.from_rows(rows, len(self.series))

    @cached_property
    def sizes(self) -> Array:
        """Like `frequencies`, but a series counts once."""
        return np.diff(self.distinct_works.indptr)

    @cached_property
    def cooccurrences(self) -> Sparse:
        """Concepts by concepts: how many of the first one's `distinct_works` have the second."""
        return m.without_diagonal(self.distinct_works @ self.subjects)

    @cached_property
    def totals(self) -> Sparse:
        """Concepts by terms: the sum of the vectors of their `distinct_works`."""
        return self.distinct_works @ self.vectors

    @cached_property
    def centroids(self) -> Sparse:
        return m.unit_rows(m.top_cells(self.totals, _TERMS_PER_CENTROID))

    @cached_property
    def cooccurrence_vectors(self) -> Sparse:
        """The rows of `cooccurrences` as unit vectors, in which rare descriptors weigh more."""
        return m.unit_rows(m.scale_columns(self.cooccurrences.sqrt(), self.descriptor_idf))

    @cached_property
    def descriptor_idf(self) -> Array:
        return m.inverse_frequencies(self.subjects)

    @cached_property
    def is_judged(self) -> Array:
        """Which descriptors are `distinctive`, and on enough series to propose a change."""
        return self.distinctive & (self.sizes >= LEAST_WORKS)

    @cached_property
    def well_used(self) -> Array:
        return (self.frequencies >= LEAST_WORKS) & self.thesaurus.live

    @cached_property
    def distinctive(self) -> Array:
        """Which well-used descriptors have works that are more alike than with shuffled labels."""
        orders = (self.rng(n).permutation(self.subjects.shape[0]) for n in range(_PERMUTATIONS))
        labellings = [self.subjects, *(self.subjects[order] for order in orders)]
        real, *shuffled = on_all_cores(self._cohesion, labellings)
        # A few works look alike by chance more often than many, so each size has its own limit.
        bands = np.digitize(self.frequencies, _SIZE_BANDS)
        limits = np.zeros(len(_SIZE_BANDS) + 1)
        np.maximum.at(limits, bands, np.max(shuffled, axis=0))
        return self.well_used & (real > limits[bands])

    def _cohesion(self, subjects: Sparse) -> Array:
        """The sum of the centred cosines between each concept's works, per work."""
        vectors, sizes = self.vectors, m.column_counts(subjects)
        mean = m.sums(vectors, axis=0) / vectors.shape[0]
        with_mean, by_concept, squares = vectors @ mean, subjects.T.tocsr(), []
        own = m.sums(vectors.power(2), axis=1) - 2 * with_mean + mean @ mean
        for concepts in m.slices(len(sizes), _CONCEPTS_AT_ONCE):
            totals = by_concept[concepts] @ vectors
            totals.data **= 2
            squares.append(m.sums(totals, axis=1))
        whole = np.concatenate(squares) - 2 * sizes * (by_concept @ with_mean)
        return (whole + sizes**2 * (mean @ mean) - own @ subjects) / np.maximum(sizes, 1)

    @cached_property
    def _by_concept(self) -> Sparse:
        return self.subjects.T.tocsr()
