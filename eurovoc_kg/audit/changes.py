"""A change to the thesaurus that an editor accepts or rejects."""

from dataclasses import dataclass, field

from eurovoc_kg.thesaurus.thesaurus import Thesaurus, local_name


@dataclass(frozen=True)
class Change:
    """Concepts are IRIs, so that it stays valid after the audit. An absent one is empty."""

    code: str
    kind: str
    concept: str
    other: str
    labels: list[str] = field(default_factory=list)
    """The label of the new concept, or of each part of a split."""
    works: list[list[str]] = field(default_factory=list)
    """For each of those labels, the ids of its works."""
    language: str = "en"

    @property
    def creates(self) -> bool:
        return self.kind in ("split", "new-concept")

    @property
    def joins(self) -> bool:
        """Whether `other` replaces `concept`."""
        return self.kind in ("merge", "rarely-used")

    @property
    def deprecates(self) -> bool:
        return self.joins or self.kind == "split"

    @property
    def named(self) -> list[str]:
        return [iri for iri in (self.concept, self.other) if iri]

    def in_words(self, thesaurus: Thesaurus | None, language: str = "en") -> str:
        """Describes the change, such as: merge “pay” into “wages”."""
        concept, other = (name_of(iri, thesaurus, language) for iri in (self.concept, self.other))
        new = " and ".join(f"“{label}”" for label in self.labels)
        return {
            "merge": f"merge {concept} into {other}",
            "split": f"split {concept}" + (f" into {new}" if new else ""),
            "move": f"move {concept} under {other}",
            "related": f"link {concept} and {other} as related",
            "new-concept": f"add {new or 'a concept'}" + (f" under {other}" if self.other else ""),
            "rarely-used": f"deprecate {concept} for {other}",
        }[self.kind]


def name_of(iri: str, thesaurus: Thesaurus | None, language: str = "en") -> str:
    """A concept's label in quotation marks, or its id if the thesaurus lacks it."""
    if thesaurus is None or iri not in thesaurus.numbers:
        return f"“{local_name(iri)}”"
    return f"“{thesaurus.label(thesaurus.numbers[iri], language)}”"
