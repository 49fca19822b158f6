"""A mapping from one of our concepts to a concept elsewhere, and which of several prevails."""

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

    @property
    def holds(self) -> bool:
        return self.origin not in (Origin.DENIED, Origin.REJECTED)

    def inverted(self) -> Self:
        """The same, said from the other end."""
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
        enums: dict[str, Any] = {
            "relation": Relation(record["relation"]),
            "origin": Origin(record["origin"]),
        }
        return cls(**(record | enums))


def most_authoritative(mappings: Iterable[Mapping]) -> list[Mapping]:
    """Each mapping once, without those that one of more authority contradicts."""
    rank = {origin: number for number, origin in enumerate(Origin)}
    highest: dict[tuple[str, str], Origin] = {}
    kept: dict[tuple[str, str, Relation], Mapping] = {}
    for mapping in sorted(mappings, key=lambda x: (-rank[x.origin], -(x.confidence or 0))):
        if highest.setdefault((mapping.concept, mapping.other), mapping.origin) == mapping.origin:
            kept.setdefault((mapping.concept, mapping.other, mapping.relation), mapping)
    # Whoever names a concept's equivalent has also answered our other guesses at its place.
    settled = {
        mapping.other
        for mapping in kept.values()
        if mapping.relation == Relation.EXACT and mapping.holds and not _is_guess(mapping)
    }
    return [
        mapping
        for _, mapping in sorted(kept.items())
        if not (_is_guess(mapping) and mapping.other in settled)
        or mapping.relation == Relation.BROAD
    ]


def _is_guess(mapping: Mapping) -> bool:
    return mapping.origin == Origin.COMPUTED
