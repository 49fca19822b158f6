"""Proposes to split a descriptor that is used in two meanings."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.divisions import Divider, Division
from eurovoc_kg.audit.proposals import NewConcept, Proposal, score_of, works_in_words
from eurovoc_kg.audit.usage import LEAST_WORKS, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

# Chosen on planted fusions, like the weights in `_second_meaning`.
_LEAST_EVIDENCE = -12.0
# More is needed from titles, which lack a label's words by chance, and for a place, which goes
# with every subject.
_TITLE_TERMS, _IN_TITLES, _OF_A_PLACE = 40, 3.5, 1.5
# A term whose excess on both sides is less than this may be there by chance.
_CHANCE_EXCESS, _CLEAR_EXCESS = 0.3, 0.6
_CLEAR_NAME = 0.5
# Any set of works can be cut into sides that are a little more alike than this.
_MOST_LIKENESS, _MOST_LIKENESS_IF_NAMED = 0.6, 0.8
# If neither side fits the descriptor's place in the thesaurus, its meaning says nothing.
_LEAST_FIT = 0.02
# To label a side, a descriptor must be on this much more of it than of the other.
_TELLING_SHARE = 0.2


def propose_splits(usage: ThesaurusUsage, language: str) -> Iterator[Proposal]:
    """The parts get labels in `language`."""
    concepts = np.flatnonzero(usage.is_judged & (usage.sizes >= 2 * LEAST_WORKS)).tolist()
    if not concepts:
        return
    divider = Divider(usage)
    for concept in concepts:
        found = [(*_evidence(usage, concept, x), x) for x in divider.divisions(concept)]
        if passing := [x for x in found if x[0] >= 0]:
            margin, why, division = max(passing, key=lambda x: x[0])
            yield _proposal(usage, concept, division, score_of(margin), why, language)


def _evidence(usage: ThesaurusUsage, concept: int, division: Division) -> tuple[float, str]:
    """By how much the evidence exceeds what is needed, and its part about meaning in words."""
    margin = _second_meaning(division) - _LEAST_EVIDENCE
    margin -= _IN_TITLES * (division.length < _TITLE_TERMS)
    margin -= _OF_A_PLACE * usage.thesaurus.places[concept]
    are_apart = division.likeness <= _MOST_LIKENESS
    if are_apart and _is_homonym(usage, concept, division):
        why = "Both use its label but share no other subject, and no link says which is meant."
        return max(margin, 0) + 1, why
    if division.second_name >= _CLEAR_NAME and division.likeness <= _MOST_LIKENESS_IF_NAMED:
        return margin, "The second set keeps naming a subject from another part of the thesaurus."
    # If both sides use its words, it is broad rather than ambiguous.
    is_broad = division.label_excess[1] >= _CLEAR_EXCESS
    if is_broad or not are_apart or division.fits[0] < _LEAST_FIT:
        return -1, ""
    return margin, "The second set seldom uses its labels, or those of the terms around it."


def _second_meaning(division: Division) -> float:
    """High if each side has a subject of its own, and the second's is foreign to the descriptor."""
    fewer, more = sorted(map(len, division.sides))
    unrelated = -0.8 * np.log(division.fits[1] + 0.02) - 10 * division.fits[1]
    unrelated += (
        3.8 * division.second_name - division.label_excess[1] - 4.4 * division.shared_excess
    )
    # Indexers who also give it kindred descriptors, or always one other, mean the same subject.
    unrelated -= 1.9 * division.field_excess + 3.5 * division.companion_share
    own_subjects = 1.8 * division.own_excess + np.log(division.cohesions + 0.02) @ (2.5, 0.5)
    uncertainty = 12.6 / fewer**0.5 + 13.6 / more**0.5 + 1.7 * division.is_by_own_label
    return float(unrelated + own_subjects - uncertainty)


def _is_homonym(usage: ThesaurusUsage, concept: int, division: Division) -> bool:
    """Whether a one-word label without links is all that two large sides have in common."""
    thesaurus, (fewer, more) = usage.thesaurus, sorted(map(len, division.sides))
    return (
        division.label_excess.min() >= _CLEAR_EXCESS
        and division.other_shared_excess <= _CHANCE_EXCESS
        and 2 * fewer >= more
        and thesaurus.label(concept).isalpha()
        and not thesaurus.places[concept]
        and not any(thesaurus.linked(link, concept) for link in ("broader", "related"))
        and concept not in thesaurus.links("broader").indices
    )


def _proposal(
    usage: ThesaurusUsage, concept: int, division: Division, score: float, why: str, language: str
) -> Proposal:
    sides = _with_the_rest(usage, concept, division.sides)
    words = [usage.keywords(sides[n], 3, unlike=sides[1 - n]) for n in (0, 1)]
    subjects = [_telling_descriptor(usage, *x) for x in (division.sides, division.sides[::-1])]
    if division.second_name >= _CLEAR_NAME:
        subjects[1] = division.named

    def name(named: int) -> str:
        return usage.thesaurus.label(named, language).partition(" (")[0]

    unlike_label = ([x for x in own if x not in name(concept).lower()][:2] for own in words)
    qualifiers = [
        ", ".join(own) if x is None else name(x)
        for x, own in zip(subjects, unlike_label, strict=True)
    ]
    parts = [
        NewConcept(f"{name(concept)} ({x})", works)
        for x, works in zip(qualifiers, sides, strict=True)
    ]
    first, second = (
        f"{works_in_words(usage, x)} ({', '.join(own)})"
        for x, own in zip(sides, words, strict=True)
    )
    reason = f"It is on two sets of works with little in common: {first}, and {second}. {why}"
    evidence = usage.typical(sides[0], 2) + usage.typical(sides[1], 2)
    return Proposal("split", concept, None, score, reason, words[0] + words[1], evidence, (), parts)


def _with_the_rest(usage: ThesaurusUsage, concept: int, sides: list[Array]) -> list[Array]:
    """Works that were not in the sample go to the side whose centroid is nearer."""
    rest = np.setdiff1d(usage.works_of(concept), np.concatenate(sides))
    totals = (m.sums(usage.vectors[side], axis=0) for side in sides)
    first, second = (total / (np.linalg.norm(total) + 1e-9) for total in totals)
    nearer = usage.vectors[rest] @ (first - second) >= 0
    return [np.append(sides[0], rest[nearer]), np.append(sides[1], rest[~nearer])]


def _telling_descriptor(usage: ThesaurusUsage, own: Array, rest: Array) -> int | None:
    """The descriptor, other than a place, that best tells the works `own` from the `rest`."""
    thesaurus, eligible = usage.thesaurus, usage.thesaurus.live & ~usage.thesaurus.places
    sides = [usage.subjects[works] for works in (own, rest)]
    # If no single descriptor does, then a parent of several, and last a top term.
    for above in (None, thesaurus.links("broader"), thesaurus.links("top_terms")):
        sides = [x if above is None else m.binary(x + x @ above) for x in sides]
        ours, theirs = (m.column_counts(x) / x.shape[0] for x in sides)
        if (lead := (ours - theirs) * eligible).max() >= _TELLING_SHARE:
            return int(lead.argmax())
    return None
