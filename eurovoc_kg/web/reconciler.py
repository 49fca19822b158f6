"""Finds the concepts that a table's cell may mean, also if it is misspelt."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from eurovoc_kg.base.language_tags import matching
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.thesaurus.lookup import By, Lookup, name_keys
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind

_LEAST_RESEMBLANCE = 60
# Scores out of 100. The weakest exact match still beats the closest resemblance.
_EXACT, _RESEMBLING = 100, 90
# Points taken off: for a match's penalty, for an obsolete concept, and for a loose match.
_PER_PENALTY, _OBSOLETE, _LOOSE = 0.5, 1, 7
_LONGEST_NAME = 300


class ScoredMatch(NamedTuple):
    concept: int
    score: float
    certain: bool
    """The name is its label or id, and fits no other concept as well."""


def scored_matches(
    lookup: Lookup, name: str, language: str, limit: int, allowed: Array | None = None
) -> list[ScoredMatch]:
    """Exact matches in any language, then labels in `language` that resemble the name.

    An obsolete concept is replaced by its successors.
    """
    thesaurus, name = lookup.thesaurus, name.strip()[:_LONGEST_NAME]
    scores: dict[int, float] = {}

    def offered(concept: int) -> list[int]:
        return [x for x in thesaurus.in_use(concept) if allowed is None or allowed[x]]

    def offer(concept: int, score: float) -> None:
        score -= _OBSOLETE * bool(thesaurus.kinds[concept] == Kind.OBSOLETE)
        scores.update({x: max(scores.get(x, 0), score) for x in offered(concept)})

    matches = [x for x in lookup.matches(name, language) if offered(x.concept)]
    best = lookup.best(matches)
    for match in matches:
        loss = _PER_PENALTY * match.penalty + _LOOSE * (match.by > By.LABEL)
        offer(match.concept, _EXACT - loss)
    # A filter may remove most of the closest labels, so then all labels are compared.
    depth = None if allowed is not None else 5 * limit
    for concept, resemblance in _resembling(lookup, name, language, depth):
        offer(concept, _RESEMBLING * resemblance / 100)
    meant = {x for concept in best for x in offered(concept)}
    top = min((scores[x] for x in meant), default=_EXACT)
    scores = {x: s if x in meant else min(s, top - _PER_PENALTY) for x, s in scores.items()}
    ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    return [ScoredMatch(x, round(score, 1), meant == {x}) for x, score in ranked[:limit]]


def _resembling(
    lookup: Lookup, name: str, language: str, depth: int | None
) -> Iterator[tuple[int, float]]:
    [key] = name_keys([name])
    for tag in (*matching(language, lookup.thesaurus.languages), UNTAGGED):
        labels, _, positions = lookup.labels(tag)
        for near, resemblance, _ in process.extract(
            key,
            positions.keys(),
            scorer=fuzz.token_sort_ratio,
            limit=depth,
            score_cutoff=_LEAST_RESEMBLANCE,
        ):
            yield from ((labels[at].concept, resemblance) for at in positions[near])
