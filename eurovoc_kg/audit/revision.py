"""The thesaurus as it would be after the proposals that editors accepted."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from eurovoc_kg.thesaurus.thesaurus import Kind, Thesaurus

logger = logging.getLogger(__name__)

Pair = tuple[str, str]


@dataclass(frozen=True)
class Change:
    """An accepted proposal. It names concepts by IRI, so that it outlives the audit."""

    code: str
    kind: str
    concept: str | None
    other: str | None
    labels: list[str] = field(default_factory=list)
    """Of the new concept, or of each part of a split."""
    works: list[list[str]] = field(default_factory=list)
    """The ids of the works that go to each of those."""
    language: str = "en"


def _pairs(thesaurus: Thesaurus, link: str) -> set[Pair]:
    iris = thesaurus.iris
    return {(iris[a], iris[b]) for a, b in zip(*thesaurus.links(link).nonzero(), strict=True)}


class Revision:
    """Changes apply in the order they were accepted. One that cannot is named and skipped."""

    def __init__(
        self, thesaurus: Thesaurus, changes: Iterable[Change], mint: Callable[[str], str]
    ) -> None:
        self.broader_before, self.related_before = (
            _pairs(thesaurus, "broader"),
            _pairs(thesaurus, "related"),
        )
        self.broader, self.related = set(self.broader_before), set(self.related_before)
        self.successors: dict[str, list[str]] = {}
        self.created: dict[str, tuple[str, str]] = {}
        """A new concept's provisional label, and that label's language."""
        self.merged: dict[str, str] = {}
        self.moved: set[str] = set()
        self.takes_place_of: dict[str, str] = {}
        self.applied: list[Change] = []
        self._works: dict[str, set[str]] = defaultdict(set)
        self._additions: list[str] = []
        self._mint = mint
        self._live = {thesaurus.iris[n] for n in np.flatnonzero(thesaurus.kinds == Kind.DESCRIPTOR)}
        for change in changes:
            if obstacle := self._apply(change):
                logger.warning(
                    "The accepted %s %s is not applied: %s.", change.kind, change.code, obstacle
                )
            else:
                self.applied.append(change)
        self._drop_links_within_a_line()

    def relabelled(self, work: str, subjects: Iterable[str]) -> list[tuple[str | None, str]]:
        """A work's old and new descriptors, where they differ. An added one has no old."""
        changed = [
            (old, new)
            for old in subjects
            if old in self.successors
            for new in self._heirs(old, work)
        ]
        return [*changed, *((None, new) for new in self._additions if work in self._works[new])]

    def parents(self) -> defaultdict[str, list[str]]:
        found = defaultdict(list)
        for child, parent in sorted(self.broader):
            found[child].append(parent)
        return found

    def _apply(self, change: Change) -> str | None:
        # What was merged away since is stood in for by its twin.
        concept, other = (iri and self._survivor(iri) for iri in (change.concept, change.other))
        if any(iri and iri not in self._live for iri in (concept, other)):
            return "it names a concept that is gone or obsolete"
        if concept == other and concept is not None:
            return "its two concepts are one already"
        if None in (concept, other) and not change.labels:
            return "it was decided on when its documents were gone"
        if concept is None:
            self._additions += self._create(change, [other] if other else [])
        elif other is None:
            parts = self._create(change, self._parents(concept))
            self.takes_place_of.update(dict.fromkeys(parts, concept))
            self._retire(concept, parts)
        elif change.kind == "related":
            self.related |= {(concept, other), (other, concept)}
        elif change.kind == "move":
            if concept in ancestors(other, self.parents()):
                return "it would make a cycle"
            self._hang(concept, [other])
        else:
            if concept in ancestors(other, self.parents()):
                self._hang(other, self._parents(concept))
                self.takes_place_of[other] = concept
            if change.kind == "merge":
                self.merged[concept] = other
            self._retire(concept, [other])
        return None

    def _create(self, change: Change, parents: list[str]) -> list[str]:
        iris = [self._mint(f"{change.code}-{n}") for n in range(1, len(change.labels) + 1)]
        for iri, label, works in zip(iris, change.labels, change.works, strict=True):
            self.created[iri] = (label, change.language)
            self._works[iri] = set(works)
            self._hang(iri, parents)
        self._live.update(iris)
        return iris

    def _hang(self, concept: str, parents: list[str]) -> None:
        self.broader = {pair for pair in self.broader if pair[0] != concept} | {
            (concept, p) for p in parents
        }
        self.moved.add(concept)

    def _retire(self, concept: str, heirs: list[str]) -> None:
        """The first heir takes over its children and related terms."""
        heir = heirs[0]
        for child in [child for child, parent in self.broader if parent == concept]:
            others = [parent for parent in self._parents(child) if parent != concept]
            # A child that is above the heir by another line cannot also go below it.
            self._hang(
                child,
                others + ([] if child in (heir, *ancestors(heir, self.parents())) else [heir]),
            )
        self._hang(concept, [])
        self.related = {
            (heir if a == concept else a, heir if b == concept else b) for a, b in self.related
        }
        self.successors[concept] = heirs
        self._live.remove(concept)

    def _drop_links_within_a_line(self) -> None:
        """SKOS forbids RT between a concept and its ancestor, which a change can bring about."""
        parents = self.parents()
        for concept, other in list(self.related):
            line = {concept} | ancestors(concept, parents)
            touched = (concept, other) not in self.related_before or not self.moved.isdisjoint(line)
            if other in line and touched:
                self.related -= {(concept, other), (other, concept)}

    def _parents(self, concept: str) -> list[str]:
        return sorted(parent for child, parent in self.broader if child == concept)

    def _survivor(self, concept: str) -> str:
        return self._survivor(self.merged[concept]) if concept in self.merged else concept

    def _heirs(self, concept: str, work: str) -> list[str]:
        if concept not in self.successors:
            return [concept]
        # A work that came after a split was accepted belongs to neither part, and gets both.
        heirs = [heir for heir in self.successors[concept] if work in self._works[heir]]
        return [
            last for heir in heirs or self.successors[concept] for last in self._heirs(heir, work)
        ]


def ancestors(concept: str, parents: Mapping[str, list[str]]) -> set[str]:
    found: set[str] = set()
    edge = {concept}
    while edge := {parent for child in edge for parent in parents.get(child, ())} - found:
        found |= edge
    return found
