"""Proposes to split a descriptor that is on two kinds of work with nothing in common."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.concept_similarity import pairwise_cosines, set_similarity
from eurovoc_kg.audit.proposals import NewConcept, Proposal, stability_of
from eurovoc_kg.audit.usage import LEAST_WORKS, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_SAMPLE = 240
_SMALLEST_SHARE = 1 / 20
_LEAST_SCORE = 0.3


def propose_splits(usage: ThesaurusUsage) -> Iterator[Proposal]:
    weighted = m.scale_columns(usage.subjects, usage.descriptor_idf)
    large_enough = usage.frequencies >= 2 * LEAST_WORKS
    for concept in np.flatnonzero(usage.distinctive & large_enough).tolist():
        rng = usage.rng(concept)
        works = rng.permutation(usage.works_of(concept))[:_SAMPLE]
        others = m.scale_columns(weighted[works], np.arange(weighted.shape[1]) != concept)
        splitter = _Splitter(usage.vectors[works], others, usage.label_cosines(concept, works))
        score, sides = splitter.best_split(np.arange(len(works)))
        if score >= _LEAST_SCORE:
            stability = stability_of(splitter.splits_again, sides, rng)
            yield _proposal(usage, concept, [works[side] for side in sides], score, stability)


class _Splitter:
    """Divides one descriptor's works in two, by their words and their other descriptors."""

    def __init__(self, words: Sparse, descriptors: Sparse, label_cosines: Array) -> None:
        self._by_words = pairwise_cosines(words)
        self._by_descriptors = pairwise_cosines(m.unit_rows(descriptors))
        self._by_both = np.sqrt(self._by_words * (self._by_descriptors + 0.02))
        self._label_cosines = label_cosines

    def best_split(self, works: Array) -> tuple[float, list[Array]]:
        """The score and the two sides. The side that the label fits better comes first."""
        least = max(LEAST_WORKS, int(_SMALLEST_SHARE * len(works)))
        cuts = (_normalised_cut(x, works, least) for x in (self._by_words, self._by_both))
        ordered = [sorted(sides, key=lambda x: -self._label_cosines[x].mean()) for sides in cuts]
        return max(((self._score(sides), sides) for sides in ordered), key=lambda found: found[0])

    def splits_again(self, first: Array, second: Array) -> bool:
        """Whether a new cut of these works divides them in nearly the same way."""
        side, _ = _normalised_cut(self._by_both, np.concatenate([first, second]), 2)
        return bool(abs(np.isin(first, side).mean() - np.isin(second, side).mean()) >= 0.7)

    def _score(self, sides: list[Array]) -> float:
        distance = 1 - set_similarity(self._by_words, *sides)
        distance *= 1 - set_similarity(self._by_descriptors, *sides)
        # If both sides use the label's words, the descriptor is more likely broad than ambiguous.
        more, less = (self._label_cosines[side].mean() + 0.005 for side in sides)
        return float(distance * (1 - 0.8 / min(map(len, sides)) ** 0.5) * (1 - 0.3 * (less / more)))


def _normalised_cut(cosines: Array, works: Array, least: int) -> list[Array]:
    """Shi and Malik's two-way cut, with at least `least` works on each side."""
    links = cosines[np.ix_(works, works)].astype(np.float64)
    degrees = links.sum(axis=1)
    # Without the added constant, the cut would separate only a few isolated works.
    scale = 1 / np.sqrt(degrees + 0.05 * degrees.mean() + 1e-9)
    eigenvectors = np.linalg.eigh(links * np.outer(scale, scale))[1]
    order = np.argsort(eigenvectors[:, -2] * scale, kind="stable")
    volume = np.cumsum(degrees[order]) + 1e-9
    cut = volume - 2 * np.cumsum(np.tril(links[np.ix_(order, order)]).sum(axis=1))
    cost = cut / volume + cut / (volume[-1] - volume + 1e-9)
    return np.split(works[order], [least + int(np.argmin(cost[least - 1 : len(works) - least]))])


def _proposal(
    usage: ThesaurusUsage, concept: int, sides: list[Array], score: float, stability: float
) -> Proposal:
    """Works that were not in the sample go to the side whose centroid is nearer."""
    rest = np.setdiff1d(usage.works_of(concept), np.concatenate(sides))
    totals = (m.sums(usage.vectors[side], axis=0) for side in sides)
    centroids = [total / np.linalg.norm(total) for total in totals]
    nearer = usage.vectors[rest] @ (centroids[0] - centroids[1]) >= 0
    first, second = np.append(sides[0], rest[nearer]), np.append(sides[1], rest[~nearer])
    words = [usage.keywords(first, 3, unlike=second), usage.keywords(second, 3, unlike=first)]
    label, named = usage.thesaurus.label(concept), [", ".join(own) for own in words]
    parts = [NewConcept(f"{label} ({named[n]})", works) for n, works in enumerate((first, second))]
    reason = (
        f"{usage.name(concept)} marks two unrelated kinds of work: "
        f"{len(first):,} works on {named[0]}, and {len(second):,} works on {named[1]}."
    )
    evidence, keywords = usage.typical(first, 2) + usage.typical(second, 2), words[0] + words[1]
    return Proposal("split", concept, None, score, stability, reason, evidence, keywords, parts)
