"""Proposes to merge two descriptors that are on the same kind of work, but seldom the same work."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.concept_similarity import pairwise_cosines, set_similarity
from eurovoc_kg.audit.proposals import Proposal, stability_of
from eurovoc_kg.audit.usage import LEAST_WORKS, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

_CANDIDATES = 6
_MOST_OVERLAP = 0.3
# Acts written from one template make all of their descriptors look alike.
_MERGES_PER_DESCRIPTOR = 2
_SAMPLE = 100
_NEAREST = 3
_LEAST_SCORE = 0.4


def propose_merges(usage: ThesaurusUsage) -> Iterator[Proposal]:
    proposals = filter(None, (_proposal(usage, pair) for pair in _candidates(usage)))
    named: Counter[int | None] = Counter()
    for proposal in sorted(proposals, key=lambda found: -found.score):
        if max(named[proposal.concept], named[proposal.other]) < _MERGES_PER_DESCRIPTOR:
            named.update((proposal.concept, proposal.other))
            yield proposal


def _candidates(usage: ThesaurusUsage) -> list[tuple[int, int]]:
    """Pairs each descriptor with the most similar of those that it is seldom assigned with."""
    used = np.flatnonzero(usage.well_used)
    sizes = usage.frequencies[used]
    # The centroid of a few works is mostly noise, which lowers its cosines. Correct for that.
    squares = m.sums(usage.totals[used].power(2), axis=1)
    reliability = np.sqrt(np.clip(1 - sizes / np.maximum(squares, 1e-6), 0.05, 1))
    centroids = m.scale_rows(usage.centroids[used], 1 / reliability)
    alike = m.without_diagonal(m.top_products(centroids, centroids.T.tocsr(), 10 * _CANDIDATES))
    rows, columns = m.cell_rows(alike), alike.indices
    shared = m.values_at(usage.cooccurrences, used[rows], used[columns])
    allowed = (shared <= _MOST_OVERLAP * np.minimum(sizes[rows], sizes[columns])) & (
        usage.distinctive[used[rows]] | usage.distinctive[used[columns]]
    )
    best = m.top_cells(m.with_values(alike, alike.data * allowed * (alike.data > 0.5)), _CANDIDATES)
    pairs = np.sort(np.column_stack([used[m.cell_rows(best)], used[best.indices]]), axis=1)
    return sorted(set(map(tuple, pairs.tolist())))


def _proposal(usage: ThesaurusUsage, pair: tuple[int, int]) -> Proposal | None:
    # The less used descriptor is merged into the more used one.
    concept, other = sorted(pair, key=lambda c: (usage.frequencies[c], -c))
    ours, theirs = usage.works_of(concept), usage.works_of(other)
    only = [np.setdiff1d(ours, theirs), np.setdiff1d(theirs, ours)]
    if min(map(len, only)) < LEAST_WORKS or _differ_in_place(usage, [concept, other], only):
        return None
    rng = usage.rng(concept, other)
    ours, theirs = (rng.permutation(works)[:_SAMPLE] for works in only)
    works = np.concatenate([ours, theirs])
    cosines = pairwise_cosines(usage.vectors[works])
    sides = np.split(np.arange(len(works)), [len(ours)])
    exclusive = len(only[0]) / usage.frequencies[concept]
    score = exclusive * (1 - 0.9 / len(ours) ** 0.5) * _interchangeability(cosines, *sides)
    if score < _LEAST_SCORE:
        return None
    words = usage.keywords(works)
    shared = usage.frequencies[concept] - len(only[0])
    reason = (
        f"The {usage.frequencies[concept]:,} works under {usage.name(concept)} read like the "
        f"{usage.frequencies[other]:,} under {usage.name(other)} ({', '.join(words[:3])}), "
        f"yet {shared or 'none'} {'carry' if shared > 1 else 'carries'} both."
    )
    stability = stability_of(
        lambda a, b: exclusive * _interchangeability(cosines, a, b) >= _LEAST_SCORE, sides, rng
    )
    evidence = usage.typical(ours, 2) + usage.typical(theirs, 2)
    return Proposal("merge", concept, other, score, stability, reason, evidence, words)


def _differ_in_place(usage: ThesaurusUsage, pair: list[int], works: list[Array]) -> bool:
    """Whether only one is a place, or one place's name is much rarer in the other's works."""
    places = usage.thesaurus.places[pair]
    if not places.all():
        return bool(places.any())
    return any(
        np.mean(usage.label_cosines(place, theirs) > 0)
        < np.mean(usage.label_cosines(place, own) > 0) / 2
        for place, own, theirs in zip(pair, works, works[::-1], strict=True)
    )


def _interchangeability(cosines: Array, first: Array, second: Array) -> float:
    """1 if a work's nearest works have the other descriptor as often as they would by chance."""
    both, size = np.concatenate([first, second]), len(first)
    within = cosines[np.ix_(both, both)] - np.eye(len(both))
    in_second = np.argsort(-within, axis=1, kind="stable")[:, :_NEAREST] >= size
    crossing = in_second[:size].mean() / len(second) + (~in_second[size:]).mean() / size
    return float(min(crossing * (len(both) - 1) / 2, 1) * set_similarity(cosines, first, second))
