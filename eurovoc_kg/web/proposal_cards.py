"""What a card of the Audit page shows of a proposal, and what its form asks for."""

from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import Any, NamedTuple

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.edits.amending import Amendment, equivalents_in
from eurovoc_kg.edits.proposal_list import ListedProposal, audit_layers
from eurovoc_kg.evaluation.reviews import reviewer_key
from eurovoc_kg.web.browsing import DocumentEntry
from eurovoc_kg.web.snapshot import Snapshot

_DOCUMENTS = 3
_YEARS = 12


class Side(NamedTuple):
    heading: str
    documents: list[DocumentEntry]


def card_of(graph: Snapshot, listed: ListedProposal, language: str, who: str) -> dict[str, Any]:
    change, thesaurus = listed.change, graph.thesaurus
    evidence = _evidence(graph, change.code) if listed.found else {}
    return {
        "code": change.code,
        "listed": listed,
        "change": change,
        "words": change.in_words(thesaurus, language),
        "effect": change.effect(graph.contents.lookup, language),
        "reason": listed.reason(thesaurus, language),
        "concepts": [graph.browser.by_iri(iri, language) for iri in change.named],
        "sides": [side for side in _sides(graph, listed, evidence, language) if side.documents],
        "keywords": [row["value"] for row in evidence.get("words", ())],
        "examples": [row["value"] for row in evidence.get("examples", ())],
        "years": _years(evidence.get("years", [])),
        "fields": _fields(graph, listed, language, who),
    }


def amendment_of(typed: Mapping[str, str], fields: Mapping[str, str]) -> Amendment:
    """`typed` has the fields that the editor changed, and `fields` has them all."""

    def lines(name: str) -> list[str] | None:
        return typed[name].splitlines() if name in typed else None

    labels = [fields[name] for name in ("label", "second_label") if name in fields]
    # The role is a choice between two readings of the one descriptor field.
    named = fields.get("descriptor") if typed.keys() & {"role", "descriptor"} else None
    is_synonym = fields.get("role") == "synonym"
    wording = Amendment(
        definition=typed.get("definition"),
        variants=lines("variants"),
        equivalents=None if (pairs := lines("equivalents")) is None else equivalents_in(pairs),
    )
    return wording._replace(
        labels=labels if typed.keys() & {"label", "second_label"} else None,
        parent=None if is_synonym else named,
        synonym_of=named if is_synonym else None,
    )


def _fields(graph: Snapshot, listed: ListedProposal, language: str, who: str) -> dict[str, str]:
    """The text in each field of the form. A rejected proposal takes only a note."""
    change = listed.change
    notes = (x.text for x in listed.notes if reviewer_key(x.who) == reviewer_key(who))
    fields = {"note": next(notes, "")}
    if listed.status == "rejected":
        return fields
    if change.adds_labels:
        names = ("label", "second_label") if change.kind == "split" else ("label",)
        fields |= dict(zip(names, [*change.labels, "", ""], strict=False))
    if change.is_term or change.kind == "move":
        fields["descriptor"] = _name(graph, change.other or change.concept, language)
    if change.is_term:
        fields["role"] = change.kind
    if change.kind == "new-concept":
        fields["definition"] = change.definition
        fields["variants"] = "\n".join(change.variants)
        fields["equivalents"] = "\n".join(map("=".join, change.equivalents.items()))
    return fields


def _name(graph: Snapshot, iri: str, language: str) -> str:
    """The label, or the IRI where the label would not lead back to the concept."""
    label = graph.browser.by_iri(iri, language).label
    found = graph.contents.lookup.candidates(label, language) if iri else []
    return label if found == [graph.thesaurus.numbers.get(iri)] else iri


def _sides(
    graph: Snapshot, listed: ListedProposal, evidence: dict[str, list[Any]], language: str
) -> list[Side]:
    browser, change = graph.browser, listed.change

    def documents(role: str) -> list[DocumentEntry]:
        return _newest(browser.document_at(row["value"]) for row in evidence.get(role, ()))

    if change.is_term:
        return [Side("Documents that use it", documents("documents"))]
    if change.kind == "split" and any(change.works):
        return _parts(graph, change, language)
    # An editor may have turned the change round. Older audits did not keep the sides apart.
    ends = listed.found.change.named if listed.found and "other documents" in evidence else []
    roles = dict(zip(ends, ("documents", "other documents"), strict=False))
    sides = []
    for iri in filter(graph.thesaurus.numbers.__contains__, change.named):
        rows = graph.contents.subjects[:, graph.thesaurus.numbers[iri]].nonzero()[0].tolist()
        shown = documents(roles.get(iri, "")) or _newest(map(browser.document_entry, rows))
        label = browser.by_iri(iri, language).label
        sides.append(Side(f"Documents on “{label}”", shown))
    return sides


def _parts(graph: Snapshot, change: Change, language: str) -> list[Side]:
    sides = []
    for label, works in zip(change.labels, change.works, strict=True):
        held = [work for work in works if work in graph.contents.versions]
        entries = _newest(graph.browser.work_entry(work, language) for work in held)
        sides.append(Side(f"Documents for “{label}” ({len(held):,})", entries))
    return sides


def _newest(entries: Iterable[DocumentEntry | None]) -> list[DocumentEntry]:
    return nlargest(_DOCUMENTS, filter(None, entries), key=lambda entry: entry.date)


def _years(rows: list[Any]) -> list[dict[str, Any]]:
    """The last years, without gaps. `height` is a year's share against the greatest."""
    by_year = {int(row["value"]): row for row in rows}
    last = max(by_year, default=0)
    years = range(max(min(by_year, default=1), last - _YEARS + 1), last + 1)
    shown = [{"year": x, "count": 0, "share": 0.0} | by_year.get(x, {}) for x in years]
    greatest = max((row["share"] for row in shown), default=0) or 1
    return [row | {"height": row["share"] / greatest} for row in shown]


@memoized
def _evidence(graph: Snapshot, code: str) -> dict[str, list[Any]]:
    proposal = graph.contents.mint("proposal", code)
    rows = graph.contents.ask(
        "workbench/evidence", list(audit_layers(graph.layers)), proposal=proposal
    )
    return grouped((row["role"], row) for row in rows)
