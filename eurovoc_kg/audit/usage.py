"""How a thesaurus is used: the works, their words and their descriptors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.text.vocabulary import corpus_stop_words
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

LEAST_WORKS = 5
"""With fewer, there is not enough evidence to say anything about a category."""
RESAMPLES = 20

_TERMS_A_WORK = 80
_TERMS_A_CENTROID = 300
_PERMUTATIONS = 5
_CONCEPTS_AT_ONCE = 500
_SIZE_BANDS = (LEAST_WORKS, 10, 20)


class NewConcept(NamedTuple):
    """A concept that a proposal would create: a side of a split, or a new one."""

    label: str
    works: Array


@dataclass(frozen=True)
class Proposal:
    kind: str
    concept: int | None
    other: int | None
    score: float
    stability: float
    """The share of random halves of the evidence in which it is found again."""
    reason: str
    works: Sequence[int]
    words: Sequence[str]
    parts: Sequence[NewConcept] = field(default=())

    @property
    def label(self) -> str:
        """Of a new concept; empty for the other kinds."""
        return self.parts[0].label if self.concept is None else ""


@dataclass(frozen=True)
class ThesaurusUsage:
    """Rows are works, each in one language version, so that translations add no weight."""

    thesaurus: Thesaurus
    terms: Sequence[str]
    term_works: Array
    """In how many works each term is."""
    idf: Array
    """0 for the corpus's own stop words."""
    vectors: Sparse
    subjects: Sparse
    titles: Sequence[str]
    label_terms: Sparse
    """Concepts by terms: the words of their labels."""
    seed: int

    @classmethod
    def of(
        cls,
        thesaurus: Thesaurus,
        terms: Sequence[str],
        counts: Sparse,
        subjects: Sparse,
        titles: Sequence[str],
        label_terms: Sparse,
        seed: int,
    ) -> Self:
        works, total = m.column_counts(counts), counts.shape[0]
        idf = m.rarities(works, total) * ~corpus_stop_words(works, total)
        vectors = m.by_rows(
            lambda rows: m.unit_rows(m.top_cells(m.tf_idf(rows, idf), _TERMS_A_WORK)), counts
        )
        return cls(thesaurus, terms, works, idf, vectors, subjects, titles, label_terms, seed)

    def rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def name(self, concept: int) -> str:
        return f"“{self.thesaurus.label(concept)}”"

    def works_of(self, concept: int) -> Array:
        return self._by_concept.indices[slice(*self._by_concept.indptr[concept : concept + 2])]

    def naming(self, concept: int, works: Array) -> Array:
        """Each work's cosine with the concept's labels: 0 if it does not name the concept."""
        return (self.vectors[works] @ self.names[concept].T).toarray().ravel()

    def typical(self, works: Array, limit: int = 3) -> list[int]:
        """Those of `works` that are most like the rest."""
        vectors = self.vectors[works]
        return works[
            np.argsort(-(vectors @ m.sums(vectors, axis=0)), kind="stable")[:limit]
        ].tolist()

    def words(self, works: Array, limit: int = 5, unlike: Array | None = None) -> list[str]:
        """The words that mark `works`, and set them apart from the works `unlike`."""
        weights = m.sums(self.vectors[works], axis=0) / max(len(works), 1)
        if unlike is not None:
            weights -= m.sums(self.vectors[unlike], axis=0) / len(unlike)
        marking = np.flatnonzero((weights > 0) & self.is_word)
        return [
            self.terms[t] for t in marking[np.argsort(-weights[marking], kind="stable")[:limit]]
        ]

    @cached_property
    def is_word(self) -> Array:
        return np.array([term.isalpha() and len(term) > 2 for term in self.terms], dtype=bool)

    @cached_property
    def names(self) -> Sparse:
        """Concepts by terms: unit vectors of their labels' words."""
        return m.tf_idf(self.label_terms, self.idf * self.is_word)

    @cached_property
    def frequencies(self) -> Array:
        return m.column_counts(self.subjects)

    @cached_property
    def together(self) -> Sparse:
        """Concepts by concepts: how many works carry both."""
        return m.without_diagonal((self._by_concept @ self.subjects).tocsr())

    @cached_property
    def totals(self) -> Sparse:
        """Concepts by terms: the sum of their works' vectors."""
        return self._by_concept @ self.vectors

    @cached_property
    def centroids(self) -> Sparse:
        return m.unit_rows(m.top_cells(self.totals, _TERMS_A_CENTROID))

    @cached_property
    def companions(self) -> Sparse:
        """Concepts by concepts: unit vectors of what each is assigned with."""
        return self.company(self.together)

    def company(self, counts: Sparse) -> Sparse:
        return m.unit_rows(m.scale_columns(counts.sqrt(), self.rarity))

    @cached_property
    def rarity(self) -> Array:
        return m.inverse_frequencies(self.subjects)

    @cached_property
    def well_used(self) -> Array:
        return (self.frequencies >= LEAST_WORKS) & self.thesaurus.live

    @cached_property
    def distinctive(self) -> Array:
        """Which live descriptors mark works more alike than any does when labels are shuffled."""
        orders = (self.rng(n).permutation(self.subjects.shape[0]) for n in range(_PERMUTATIONS))
        labellings = [self.subjects, *(self.subjects[order] for order in orders)]
        real, *shuffled = on_all_cores(self._cohesion, labellings)
        null = np.max(shuffled, axis=0)
        # Chance makes a few works look alike more easily than many, so sizes are judged apart.
        bands = np.digitize(self.frequencies, _SIZE_BANDS)
        limits = np.zeros(len(_SIZE_BANDS) + 1)
        np.maximum.at(limits, bands, null)
        return self.well_used & (real > limits[bands])

    def _cohesion(self, subjects: Sparse) -> Array:
        """The sum of the centred cosines between each concept's works, per work."""
        vectors, sizes = self.vectors, m.column_counts(subjects)
        mean = m.sums(vectors, axis=0) / vectors.shape[0]
        own = m.sums(vectors.power(2), axis=1) - 2 * (vectors @ mean) + mean @ mean
        by_concept, squares = subjects.T.tocsr(), []
        for concepts in m.slices(len(sizes), _CONCEPTS_AT_ONCE):
            totals = by_concept[concepts] @ vectors
            totals.data **= 2
            squares.append(m.sums(totals, axis=1))
        whole = (
            np.concatenate(squares)
            - 2 * sizes * (by_concept @ (vectors @ mean))
            + sizes**2 * (mean @ mean)
        )
        return (whole - own @ subjects) / np.maximum(sizes, 1)

    @cached_property
    def _by_concept(self) -> Sparse:
        return self.subjects.T.tocsr()


def mean_between(gram: Array, first: Array, second: Array) -> float:
    """The mean cosine of two sets of works, in a matrix whose diagonal is 0."""
    pairs = len(first) * (len(second) - (first is second))
    return float(gram[np.ix_(first, second)].sum() / max(pairs, 1))


def likeness(gram: Array, first: Array, second: Array) -> float:
    """The cosine between two sets over that within them: 1 if they are drawn alike."""
    within = mean_between(gram, first, first) * mean_between(gram, second, second)
    return min(mean_between(gram, first, second) / max(within**0.5, 1e-6), 1.0)


def cosines(vectors: Sparse) -> Array:
    gram = (vectors @ vectors.T).toarray()
    np.fill_diagonal(gram, 0)
    return gram


def share_of_halves(
    rng: np.random.Generator, sets: Sequence[Array], holds: Callable[..., bool]
) -> float:
    """In what share of resamples, each of half of every set, a finding still holds."""
    halves = (
        [rng.permutation(one)[: (len(one) + 1) // 2] for one in sets] for _ in range(RESAMPLES)
    )
    return float(np.mean([holds(*drawn) for drawn in halves]))
