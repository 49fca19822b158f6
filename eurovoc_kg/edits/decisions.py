"""Decisions on proposals as the journal keeps them.

Of what comes from documents, an entry holds only the wording and work ids of an accepted change,
and the wording that an editor typed.
"""

from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.graph.journal import Journal, JournalEntry
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import short_hash

AREA = "proposals"
"""It also holds edits and notes, whose keys have a slash."""
FROM_DOCUMENTS = ("labels", "works", "definition", "variants", "equivalents")
"""The fields of a change that the audit takes from documents."""


class Decision(NamedTuple):
    change: Change
    accepted: bool
    who: str = ""
    time: str = ""
    reason: str = ""
    """The proposal's own, which only entries of earlier releases have."""

    @property
    def status(self) -> str:
        return "accepted" if self.accepted else "rejected"

    @property
    def version(self) -> str:
        """A hash that differs from that of any other decision on the same proposal."""
        change = self.change
        return short_hash(self.accepted, self.who, self.time, change.named, change.labels)


def standing(journal: Journal) -> dict[str, Decision]:
    """By code, the latest decisions that were not withdrawn, the oldest first."""
    found = {}
    for code, content, who, time in journal.latest(AREA):
        if stored := content.get("change"):
            change = Change(**stored | {end: stored[end] or "" for end in ("concept", "other")})
            kept = change if content["accepted"] else bare(change)
            found[code] = Decision(kept, content["accepted"], who, time, content.get("reason", ""))
    return found


def bare(change: Change, but: Collection[str] = ()) -> Change:
    """The change without what comes from documents, `but` for these fields."""
    empty = Change(change.code, change.kind, change.concept, change.other, language=change.language)
    return replace(empty, **{name: getattr(change, name) for name in but})


def journal_entry(decision: Decision | None) -> dict[str, Any]:
    """The content to record. None withdraws a decision."""
    if decision is None:
        return {"withdrawn": True}
    return {"accepted": decision.accepted, "change": asdict(decision.change)}


def _without_works(
    content: dict[str, Any], removed_ids: Collection[str], is_latest: bool
) -> dict[str, Any]:
    """An entry's content without these works' ids, and without words taken from any work.

    Wording that was accepted or typed stays, unless a later entry has replaced this one.
    """
    name = "edit" if "edit" in content else "change"
    if name not in content:
        return content
    change = Change(**content[name])
    works = [[id for id in ids if id not in removed_ids] for ids in change.works]
    is_kept = is_latest and content.get("accepted", True)
    kept = replace(change, works=works) if is_kept else bare(change)
    return {key: x for key, x in content.items() if key != "reason"} | {name: asdict(kept)}


def forget_works(draft: Draft, removed_ids: Collection[str]) -> None:
    """Take removed works out of the journal. The write then makes the layer anew."""

    def cleaned(entries: list[JournalEntry]) -> Iterator[JournalEntry]:
        latest = {entry.key: entry for entry in entries}
        for entry in entries:
            content = _without_works(entry.content, removed_ids, entry is latest[entry.key])
            yield entry._replace(content=content)

    draft.journal.rewrite(AREA, cleaned)
    draft.layers.pop("decisions", None)
