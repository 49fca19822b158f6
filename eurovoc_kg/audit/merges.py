"""Twins: two descriptors that mark the same kind of work, and seldom the same work."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.usage import (
    LEAST_WORKS,
    Proposal,
    ThesaurusUsage,
    cosines,
    likeness,
    share_of_halves,
)
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

_CANDIDATES = 6
_MOST_OVERLAP = 0.3
_TWINS_EACH = 2
_SAMPLE = 100
_NEAREST = 3
_LEAST_SCORE = 0.4


def propose_merges(usage: ThesaurusUsage) -> Iterator[Proposal]:
    judged = filter(None, (_judged(usage, pair) for pair in _candidates(usage)))
    # A template of acts makes all of its descriptors look alike; each gets only its best twins.
    named: Counter[int | None] = Counter()
    for proposal in sorted(judged, key=lambda found: -found.score):
        if max(named[proposal.concept], named[proposal.other]) < _TWINS_EACH:
            named.update((proposal.concept, proposal.other))
            yield proposal


def _candidates(usage: ThesaurusUsage) -> list[tuple[int, int]]:
    """For each descriptor, the likest few of those that it is seldom assigned with."""
    used = np.flatnonzero(usage.well_used)
    sizes = usage.frequencies[used]
    # A small sample's centroid is mostly noise; this is how much of it is not.
    squares = m.sums(usage.totals[used].power(2), axis=1)
    reliability = np.sqrt(np.clip(1 - sizes / np.maximum(squares, 1e-6), 0.05, 1))
    centroids = m.scale_rows(usage.centroids[used], 1 / reliability)
    alike = m.without_diagonal(m.top_products(centroids, centroids.T.tocsr(), 10 * _CANDIDATES))
    rows, columns = m.cell_rows(alike), alike.indices
    shared = m.values_at(usage.together, used[rows], used[columns])
    apart = shared <= _MOST_OVERLAP * np.minimum(sizes[rows], sizes[columns])
    telling = usage.distinctive[used[rows]] | usage.distinctive[used[columns]]
    best = m.top_cells(
        m.with_values(alike, alike.data * (apart & telling & (alike.data > 0.5))), _CANDIDATES
    )
    pairs = np.sort(np.column_stack([used[m.cell_rows(best)], used[best.indices]]), axis=1)
    return sorted(set(map(tuple, pairs.tolist())))


def _judged(usage: ThesaurusUsage, pair: tuple[int, int]) -> Proposal | None:
    # The less used would give way to the more used.
    concept, other = sorted(pair, key=lambda c: (usage.frequencies[c], -c))
    ours, theirs = usage.works_of(concept), usage.works_of(other)
    only = [np.setdiff1d(ours, theirs), np.setdiff1d(theirs, ours)]
    if min(map(len, only)) < LEAST_WORKS or _differ_in_place(usage, [concept, other], only):
        return None
    rng = usage.rng(concept, other)
    ours, theirs = (rng.permutation(works)[:_SAMPLE] for works in only)
    works = np.concatenate([ours, theirs])
    gram = cosines(usage.vectors[works])
    sides = np.split(np.arange(len(works)), [len(ours)])
    exclusive = len(only[0]) / usage.frequencies[concept]
    score = exclusive * (1 - 0.9 / len(ours) ** 0.5) * _interchangeability(gram, *sides)
    if score < _LEAST_SCORE:
        return None
    words = usage.words(works)
    shared = usage.frequencies[concept] - len(only[0])
    reason = (
        f"The {usage.frequencies[concept]:,} works under {usage.name(concept)} read like the "
        f"{usage.frequencies[other]:,} under {usage.name(other)} ({', '.join(words[:3])}), "
        f"yet {shared or 'none'} {'carry' if shared > 1 else 'carries'} both."
    )
    stability = share_of_halves(
        rng, sides, lambda a, b: exclusive * _interchangeability(gram, a, b) >= _LEAST_SCORE
    )
    evidence = usage.typical(ours, 2) + usage.typical(theirs, 2)
    return Proposal("merge", concept, other, score, stability, reason, evidence, words)


def _differ_in_place(usage: ThesaurusUsage, pair: list[int], works: list[Array]) -> bool:
    """Acts on two regions read alike but for the name, and the name is what a place is for."""
    places = usage.thesaurus.places[pair]
    if not places.all():
        return bool(places.any())
    return any(
        np.mean(usage.naming(place, theirs) > 0) < np.mean(usage.naming(place, own) > 0) / 2
        for place, own, theirs in zip(pair, works, works[::-1], strict=True)
    )


def _interchangeability(gram: Array, first: Array, second: Array) -> float:
    """1 if a work's nearest works are under the other descriptor as often as chance has it."""
    both = np.concatenate([first, second])
    within = gram[np.ix_(both, both)] - np.eye(len(both))
    in_second = np.argsort(-within, axis=1, kind="stable")[:, :_NEAREST] >= len(first)
    crossing = in_second[: len(first)].mean() / len(second) + (
        ~in_second[len(first) :]
    ).mean() / len(first)
    return float(min(crossing * (len(both) - 1) / 2, 1) * likeness(gram, first, second))
