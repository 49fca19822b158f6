"""Editors' versions of proposals, their own ones and their notes, as the journal keeps them."""

from dataclasses import asdict, replace
from typing import Any, NamedTuple

from pyoxigraph import NamedNode

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.edits.decisions import AREA, FROM_DOCUMENTS
from eurovoc_kg.evaluation.reviews import reviewer_key
from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.graph.terms import short_hash

Entry = tuple[str, dict[str, Any]]


class ProposalEdit(NamedTuple):
    """It settles the kind and the concepts. Wording that was not `typed` follows the audit."""

    change: Change
    typed: list[str]
    is_own: bool
    """Whether an editor made the proposal, so that it needs no audit."""
    who: str = ""
    time: str = ""

    def over(self, found: Change | None) -> Change:
        untouched = [name for name in FROM_DOCUMENTS if found and name not in self.typed]
        return replace(self.change, **{name: getattr(found, name) for name in untouched})


class EditorNote(NamedTuple):
    text: str
    who: str
    time: str


def proposal_code(kind: str, concept: str, other: str, label: str = "") -> str:
    """A change has the same code in every audit and from every editor, so decisions find it."""
    ends = [str(NamedNode(iri) if iri else None) for iri in (concept, other)]
    key = {
        "new-concept": [label.lower()],
        "synonym": [ends[0], label.lower()],
        "merge": sorted(ends),
        "related": sorted(ends),
    }.get(kind, ends)
    return short_hash(kind, *key)[:10]


def standing_edits(journal: Journal) -> dict[str, ProposalEdit]:
    """By code, the latest edits that were not discarded, the oldest first."""
    return {
        x["edit"]["code"]: ProposalEdit(Change(**x["edit"]), x["typed"], x["own"], who, time)
        for _, x, who, time in journal.latest(AREA)
        if "edit" in x
    }


def standing_notes(journal: Journal) -> dict[str, list[EditorNote]]:
    """By code, each editor's latest note."""
    found = (x for x in journal.latest(AREA) if x.content.get("note"))
    return grouped((x["code"], EditorNote(x["note"], who, time)) for _, x, who, time in found)


def edit_entry(code: str, edit: ProposalEdit | None) -> Entry:
    """None discards an edit."""
    stated = edit and {"edit": asdict(edit.change), "typed": edit.typed, "own": edit.is_own}
    return f"edit/{code}", stated or {}


def note_entry(code: str, who: str, text: str) -> Entry:
    """An empty text removes that editor's note."""
    return f"note/{code}/{reviewer_key(who)}", {"code": code, "note": text}
