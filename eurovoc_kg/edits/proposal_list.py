"""Every proposal as it now stands: the audit's, with the journal's edits, notes and decisions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from eurovoc_kg.audit.changes import KINDS, Change
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.edits.decisions import Decision, standing
from eurovoc_kg.edits.proposal_edits import (
    EditorNote,
    ProposalEdit,
    standing_edits,
    standing_notes,
)
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Layer
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

AUDIT_LAYERS = ("audit", "terms")
"""The layers in which the audit stores proposals."""


class AuditProposal(NamedTuple):
    change: Change
    score: float
    reason: str


class ListedProposal(NamedTuple):
    """It has at least one of the first three."""

    found: AuditProposal | None
    edit: ProposalEdit | None
    decision: Decision | None
    notes: list[EditorNote]

    @property
    def offered(self) -> Change:
        """The change that accepting would record."""
        source = self.found or self.decision
        if self.edit:
            return self.edit.over(source.change if source else None)
        assert source
        return source.change

    @property
    def change(self) -> Change:
        """As it was accepted, whatever a later audit made of it. Or else as it is offered."""
        return self.decision.change if self.decision and self.decision.accepted else self.offered

    @property
    def status(self) -> str:
        return self.decision.status if self.decision else "open"

    @property
    def is_own(self) -> bool:
        return bool(self.edit and self.edit.is_own)

    @property
    def version(self) -> str:
        """A hash that changes with the decision or the change."""
        return short_hash(self.decision and self.decision.version, self.change)

    def reason(self, thesaurus: Thesaurus, language: str) -> str:
        """Why it is proposed. The audit's reason is for its own version, so that is named."""
        if not self.found:
            return "An editor’s own proposal." if self.is_own else "No present audit proposes this."
        found, change = self.found.change, self.change
        if (found.kind, found.named) == (change.kind, change.named):
            return self.found.reason
        return f"The audit proposed to {found.in_words(thesaurus, language)}: {self.found.reason}"


def listed_proposals(contents: Contents) -> dict[str, ListedProposal]:
    """By code and in order of kind: editors' own, the audit's from the best, then earlier ones."""
    journal, found = contents.state.journal, audit_proposals(contents)
    edits, decisions, notes = standing_edits(journal), standing(journal), standing_notes(journal)
    own = sorted(code for code, edit in edits.items() if edit.is_own and code not in found)
    listed = {
        code: ListedProposal(
            found.get(code), edits.get(code), decisions.get(code), notes.get(code, [])
        )
        for code in (*own, *found, *edits, *decisions)
    }
    return dict(sorted(listed.items(), key=lambda item: KINDS.index(kind_of(item[1].change))))


def kind_of(change: Change) -> str:
    """The one of `KINDS` under which a change is listed."""
    return change.kind if change.kind in KINDS else "deprecate"


def audit_layers(layers: Mapping[str, Layer]) -> dict[str, Layer]:
    return {name: layers[name] for name in AUDIT_LAYERS if name in layers}


@cached
def audit_proposals(contents: Contents) -> dict[str, AuditProposal]:
    """By code, the best of each kind first."""
    if not (layers := list(audit_layers(contents.state.layers))):
        return {}
    # With ORDER BY, the store would read each part's IRI from disk at every comparison.
    rows = sorted(
        contents.ask("pipeline/changes", [*layers, "documents"]),
        key=lambda row: [row[name] or "" for name in ("part", "work", "language", "text")],
    )
    wording = grouped(((row["code"], row["role"]), row) for row in rows)

    def proposal(code: str, kind: str, ends: tuple[str, str]) -> Change:
        parts = wording.get((code, "part"), [])
        works = grouped((row["text"], row["work"]) for row in parts)
        definitions, variants, equivalents = (
            wording.get((code, role), []) for role in ("definition", "variant", "equivalent")
        )
        change = Change(
            code, kind, *ends, list(works), [[*filter(None, x)] for x in works.values()]
        )
        return replace(
            change,
            language=parts[0]["language"] if parts else change.language,
            definition=definitions[0]["text"] if definitions else "",
            variants=[row["text"] for row in variants],
            equivalents={row["language"]: row["text"] for row in equivalents if row["language"]},
        )

    return {
        x["code"]: AuditProposal(
            proposal(x["code"], x["kind"], (x["concept"] or "", x["other"] or "")),
            x["score"],
            x["reason"],
        )
        for x in contents.ask("workbench/proposals", layers)
    }
