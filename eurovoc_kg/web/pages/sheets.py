"""A review sheet as a form: what it showed, what the reviewer changed, and saving that."""

import base64
import secrets
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field
from pyoxigraph import NamedNode

from eurovoc_kg.api import reviewing
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.edits.review_entries import AREA, Ties
from eurovoc_kg.evaluation.reviews import PARTS, Review, ReviewEdit
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.web.site import Site
from eurovoc_kg.web.snapshot import Snapshot

_Iri = Annotated[str, AfterValidator(lambda iri: NamedNode(iri).value)]
_DAMAGED = "The sheet that was sent is damaged. Open it again."


def field_values(review: Review) -> dict[str, str]:
    """The value of each field, by its name: `verdict IRI` or `comment IRI`."""
    return {f"{part} {x}": review.value(x, part) for x in review.judgements for part in PARTS}


def judgement_fields(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in fields.items() if name.partition(" ")[0] in PARTS}


class SheetState(BaseModel):
    """What a sheet showed. It is sent back with every change."""

    who: str
    text: str
    suggested: list[_Iri]
    assigned: list[_Iri]
    hashes: dict[str, str]
    """The hash of each field that had a value."""
    at: int
    """The earliest time that a change made on this page can have."""
    page: str = Field(default_factory=lambda: secrets.token_hex(8))

    @classmethod
    def of(cls, review: Review) -> Self:
        hashes = {name: short_hash(x) for name, x in field_values(review).items() if x}
        kept = {name: getattr(review, name) for name in ("who", "text", "suggested", "assigned")}
        return cls(**kept, hashes=hashes, at=review.next_moment())

    @classmethod
    def unpacked(cls, packed: str) -> Self:
        try:
            return cls.model_validate_json(base64.b64decode(packed))
        except ValueError as error:
            raise InputError(_DAMAGED) from error

    @property
    def packed(self) -> str:
        """The sheet in Base64, so that a blind sheet's ranks cannot be read at a glance."""
        return base64.b64encode(self.model_dump_json().encode()).decode()

    @property
    def rows(self) -> str:
        """A hash of the descriptors in their order."""
        return short_hash(*self.suggested, "", *self.assigned)

    def review(self, document: Document) -> Review:
        """The sheet without verdicts."""
        who = reviewer_name(self.who)
        return Review(*document.key, who, self.suggested, self.assigned, True, text=self.text)

    def changed(self, fields: Mapping[str, str]) -> dict[str, str]:
        """The fields that differ from what was shown, or that say `at` what time they changed."""
        return {
            name: value
            for name, value in judgement_fields(fields).items()
            if f"at {name}" in fields or (value and short_hash(value)) != self.hashes.get(name, "")
        }

    def changes(self, fields: Mapping[str, str], site: Site, now: int) -> Iterator[ReviewEdit]:
        """The changes with their times. One sent again, as after Back, keeps its first time."""
        for name, value in self.changed(fields).items():
            part, _, concept = name.partition(" ")
            if (stated := fields.get(f"at {name}")) is not None:
                if not (stated.isdecimal() and len(stated) < 16):
                    raise InputError(_DAMAGED)
                yield ReviewEdit(concept, part, value, int(stated))
                continue
            earlier = site.changes_sent.get((self.page, name))
            if not earlier or earlier.value != value:
                earlier = site.changes_sent[self.page, name] = ReviewEdit(concept, part, value, now)
            yield earlier


def stored_review(graph: Snapshot, shown: Review) -> Review:
    """The same reviewer's stored review of the document, or `shown` if there is none."""
    return reviewing.begun(graph.contents, (shown.id, shown.language), shown.who) or shown


def has_same_text(graph: Snapshot, shown: Review) -> bool:
    """Whether the document still has this sheet's text, or a correction of it."""
    key, journal = (shown.id, shown.language), graph.contents.state.journal
    text = graph.contents.fingerprints[key]
    return shown.text == text or Ties(journal.entries(AREA)).is_same(key, shown.text, text)


def save_changes(
    graph: Snapshot, shown: Review, changes: Iterable[ReviewEdit], blind: bool
) -> list[ReviewEdit]:
    """Record changes made on a sheet. Returns the later changes that overrule some of them."""
    review, new, overruling = stored_review(graph, shown), [], []
    for given in changes:
        sheet = shown if given.concept in shown.concepts else review
        change = reviewing.checked(graph.contents, sheet, given)
        stored = review.changes.get((change.concept, change.part))
        if not stored or (stored.at <= change.at and stored != change):
            new.append(change)
        elif stored.value != change.value:
            overruling.append(stored)
    reviewing.save(graph.session, review, new, blind)
    return overruling
