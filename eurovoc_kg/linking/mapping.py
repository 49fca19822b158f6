"""A mapping from one of our concepts to a concept elsewhere, and which of several is kept."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self


class Relation(StrEnum):
    """As in SKOS: with `broad`, the other concept is the broader one."""

    EXACT = "exact"
    CLOSE = "close"
    BROAD = "broad"
    NARROW = "narrow"
    RELATED = "related"

    @property
    def curie(self) -> str:
        return f"skos:{self}Match"

    @property
    def inverse(self) -> "Relation":
        return {Relation.BROAD: Relation.NARROW, Relation.NARROW: Relation.BROAD}.get(self, self)


class Origin(StrEnum):
    """In rising order of authority."""

    QUEUED = "queued"
    """Computed, but too doubtful to hold until someone accepts it."""
    COMPUTED = "computed"
    DENIED = "denied"
    """A published alignment says that the mapping does not hold."""
    PUBLISHED = "published"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Mapping:
    concept: str
    other: str
    relation: Relation
    origin: Origin
    justification: str = "UnspecifiedMatching"
    """A term of the Semantic Mapping Vocabulary."""
    confidence: float | None = None
    reason: str = ""
    other_label: str = ""
    label: str = ""
    source: str = ""
    """The name of the vocabulary or alignment that it came with."""
    basis: str = ""
    """The `key` of the mapping that it was inferred from."""

    @property
    def key(self) -> str:
        return f"{self.concept} {self.other}"

    @property
    def is_computed(self) -> bool:
        return self.origin in (Origin.QUEUED, Origin.COMPUTED)

    @property
    def holds(self) -> bool:
        return self.origin not in (Origin.QUEUED, Origin.DENIED, Origin.REJECTED)

    def inverted(self) -> Self:
        """The same mapping with its subject and object exchanged."""
        return replace(
            self,
            concept=self.other,
            other=self.concept,
            label=self.other_label,
            other_label=self.label,
            relation=self.relation.inverse,
        )

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        stored = cls(**record)
        return replace(stored, relation=Relation(stored.relation), origin=Origin(stored.origin))


def most_authoritative(mappings: Iterable[Mapping]) -> list[Mapping]:
    """Each mapping once, without those that one of more authority contradicts."""
    rank = {origin: number for number, origin in enumerate(Origin)}
    highest: dict[tuple[str, str], Origin] = {}
    kept: dict[tuple[str, str, Relation], Mapping] = {}
    for mapping in sorted(mappings, key=lambda x: (-rank[x.origin], -(x.confidence or 0))):
        if highest.setdefault((mapping.concept, mapping.other), mapping.origin) == mapping.origin:
            kept.setdefault((mapping.concept, mapping.other, mapping.relation), mapping)
    # A published or accepted exact match overrules the computed mappings to the same concept.
    exact = (x for x in kept.values() if x.relation == Relation.EXACT and x.holds)
    settled = {x.other for x in exact if not x.is_computed}
    left = [
        x
        for _, x in sorted(kept.items())
        if not x.is_computed or x.other not in settled or x.relation == Relation.BROAD
    ]
    holding = {(x.key, x.relation) for x in left if x.holds}
    return [x if _has_its_basis(x, holding) else _doubted(x) for x in left]


def _has_its_basis(mapping: Mapping, holding: set[tuple[str, Relation]]) -> bool:
    fitting = Relation.EXACT, Relation.CLOSE, mapping.relation
    return not mapping.basis or any((mapping.basis, each) in holding for each in fitting)


def _doubted(mapping: Mapping) -> Mapping:
    reason = "It was inferred from a match that has since been overruled."
    return replace(mapping, origin=Origin.QUEUED, confidence=None, reason=reason, basis="")
