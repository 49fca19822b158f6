"""What a catalogue says about one document, whatever its format."""

from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from eurovoc_kg.base.document import Document

_OPENING, _LONGEST_TITLE = 120, 2000  # A MARC field holds 9,999 bytes.


class Heading(NamedTuple):
    iri: str
    label: str
    is_place: bool = False
    score: float | None = None
    """Only a suggestion that nobody has confirmed has one."""
    was_suggested: bool = False
    """Whether a person confirmed it after the indexer had offered it."""


@dataclass(frozen=True)
class CatalogueEntry:
    document: Document
    """Of its text, only the opening is needed."""
    fingerprint: str
    label_language: str
    headings: Sequence[Heading]
    """People's subjects or, if there are none and they were asked for, suggestions."""
    other_suggestions: Sequence[Heading] = ()
    who: str = ""
    day: str = ""
    """Of the confirmation, in ISO 8601; empty if there is none."""
    dropped: Set[str] = frozenset()
    """The IRIs that it once had, and that a person has taken away."""
    is_translation: bool = False
    """Whether another language version of the work is stored before it."""
    is_held: bool = True
    file: str = ""

    @property
    def status(self) -> str:
        if self.day or not self.headings:
            return "confirmed" if self.day else "open"
        return "assigned" if self.subjects else "suggested"

    @property
    def subjects(self) -> list[str]:
        """The IRIs that people chose."""
        return [heading.iri for heading in self.headings if heading.score is None]

    @property
    def title(self) -> str:
        """The title or, in brackets as cataloguers write a supplied one, the opening words."""
        opening = " ".join(self.document.text[:_OPENING].split())
        return self.document.title[:_LONGEST_TITLE] or f"[{opening}…]"

    def is_dropped(self, iris: Collection[str]) -> bool:
        """Whether a record's heading, which names these descriptors, must go."""
        return bool(iris) and self.dropped >= set(iris)

    def missing_from(self, present: Iterable[Collection[str]]) -> list[Heading]:
        """The headings to add to a record that has these. Suggestions go only where none is."""
        iris = {iri for found in present for iri in found}
        return [x for x in self.headings if x.iri not in iris and (x.score is None or not iris)]
