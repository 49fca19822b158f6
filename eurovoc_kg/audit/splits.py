"""Fusions: one descriptor that marks two kinds of work with nothing in common."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.usage import (
    LEAST_WORKS,
    NewConcept,
    Proposal,
    ThesaurusUsage,
    cosines,
    likeness,
    share_of_halves,
)
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

_SAMPLE = 240
_SMALLEST_SHARE = 1 / 20
_LEAST_SCORE = 0.3


def propose_splits(usage: ThesaurusUsage) -> Iterator[Proposal]:
    weighted = m.scale_columns(usage.subjects, usage.rarity)
    for concept in np.flatnonzero(
        usage.distinctive & (usage.frequencies >= 2 * LEAST_WORKS)
    ).tolist():
        rng = usage.rng(concept)
        works = rng.permutation(usage.works_of(concept))[:_SAMPLE]
        company = m.unit_rows(
            m.scale_columns(weighted[works], np.arange(weighted.shape[1]) != concept)
        )
        evidence = _Evidence(
            cosines(usage.vectors[works]), cosines(company), usage.naming(concept, works)
        )
        score, sides = evidence.best_split(np.arange(len(works)))
        if score >= _LEAST_SCORE:
            stability = share_of_halves(rng, sides, evidence.splits_again)
            yield _proposal(usage, concept, [works[side] for side in sides], score, stability)


class _Evidence:
    def __init__(self, by_text: Array, by_company: Array, naming: Array) -> None:
        """Cosines between works by their words and their other descriptors, and with the label."""
        self._by_text = by_text
        self._by_company = by_company
        self._by_both = np.sqrt(by_text * (by_company + 0.02))
        self._naming = naming

    def best_split(self, works: Array) -> tuple[float, list[Array]]:
        """The score, and the two sides: first the one that the label fits better."""
        least = max(LEAST_WORKS, int(_SMALLEST_SHARE * len(works)))
        cuts = (_normalised_cut(gram, works, least) for gram in (self._by_text, self._by_both))
        ordered = [sorted(sides, key=lambda side: -self._naming[side].mean()) for sides in cuts]
        return max(((self._score(*sides), sides) for sides in ordered), key=lambda found: found[0])

    def splits_again(self, first: Array, second: Array) -> bool:
        """Whether a fresh cut of these works parts them in much the same way."""
        side, _ = _normalised_cut(self._by_both, np.concatenate([first, second]), 2)
        return bool(abs(np.isin(first, side).mean() - np.isin(second, side).mean()) >= 0.7)

    def _score(self, named: Array, unnamed: Array) -> float:
        apart = (1 - likeness(self._by_text, named, unnamed)) * (
            1 - likeness(self._by_company, named, unnamed)
        )
        # A broad term is named in all of its uses; a use that it does not name is the odd one.
        equally_named = (self._naming[unnamed].mean() + 0.005) / (
            self._naming[named].mean() + 0.005
        )
        return float(
            apart * (1 - 0.8 / min(len(named), len(unnamed)) ** 0.5) * (1 - 0.3 * equally_named)
        )


def _normalised_cut(gram: Array, works: Array, least: int) -> list[Array]:
    """Shi and Malik's two-way cut, with at least `least` works on each side."""
    links = gram[np.ix_(works, works)].astype(np.float64)
    degrees = links.sum(axis=1)
    # Without the added constant, the cut would only shave off a few isolated works.
    scale = 1 / np.sqrt(degrees + 0.05 * degrees.mean() + 1e-9)
    order = np.argsort(
        np.linalg.eigh(links * np.outer(scale, scale))[1][:, -2] * scale, kind="stable"
    )
    volume = np.cumsum(degrees[order]) + 1e-9
    cut = volume - 2 * np.cumsum(np.tril(links[np.ix_(order, order)]).sum(axis=1))
    cost = cut / volume + cut / (volume[-1] - volume + 1e-9)
    return np.split(works[order], [least + int(np.argmin(cost[least - 1 : len(works) - least]))])


def _proposal(
    usage: ThesaurusUsage, concept: int, sides: list[Array], score: float, stability: float
) -> Proposal:
    first, second = sides
    rest = np.setdiff1d(usage.works_of(concept), np.concatenate(sides))
    centres = [m.sums(usage.vectors[side], axis=0) for side in sides]
    nearer = (
        usage.vectors[rest]
        @ (centres[0] / np.linalg.norm(centres[0]) - centres[1] / np.linalg.norm(centres[1]))
        >= 0
    )
    first, second = np.append(first, rest[nearer]), np.append(second, rest[~nearer])
    words = [usage.words(first, 3, unlike=second), usage.words(second, 3, unlike=first)]
    label = usage.thesaurus.label(concept)
    parts = [
        NewConcept(f"{label} ({', '.join(words[n])})", works)
        for n, works in enumerate((first, second))
    ]
    uses = [f"{len(part.works):,} works on {', '.join(words[n])}" for n, part in enumerate(parts)]
    reason = f"{usage.name(concept)} marks two unrelated kinds of work: {uses[0]}, and {uses[1]}."
    evidence = usage.typical(first, 2) + usage.typical(second, 2)
    return Proposal(
        "split", concept, None, score, stability, reason, evidence, words[0] + words[1], parts
    )
