"""The audit's proposals with their evidence, the decisions on them, and the report."""

import math
import threading
from collections import Counter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Query, Response
from fastapi.responses import HTMLResponse
from pydantic.dataclasses import dataclass

from eurovoc_kg.api import auditing
from eurovoc_kg.api.session import Session
from eurovoc_kg.audit.changes import Change
from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.edits.deciding import Action, ConflictError
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Manifest
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.steps.audit import AUDIT
from eurovoc_kg.web.guards import WITH_INLINE_CODE
from eurovoc_kg.web.pages.context import Context, PageContext, back_to
from eurovoc_kg.web.pages.sign_in import Writer
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

_PAGE = 10
_REPORTING = threading.Lock()


@dataclass
class _Filter:
    kind: str = ""
    status: Literal["", "open", "accepted", "rejected"] = ""
    page: Annotated[int, Query(ge=1)] = 1


_Chosen = Annotated[_Filter, Depends()]


@router.get("/audit")
def audit(context: Context, chosen: _Chosen) -> Response:
    return _page(context, chosen)


@router.post("/audit")
def decide(
    context: Writer,
    chosen: _Chosen,
    code: Annotated[str, Form()],
    decision: Annotated[Action, Form()],
    shown: Annotated[str, Form()] = "",
    offered: Annotated[str, Form()] = "",
) -> Response:
    """`shown` and `offered` are the versions of the decision and the proposal in the form."""
    try:
        now = (_card(context, x) for x in proposals(context.graph.contents) if x["code"] == code)
        if decision == "accept" and offered not in ("", *(card["version"] for card in now)):
            raise InputError(f"A new audit has changed {code}. Nothing was recorded.")
        session, seen = context.graph.session, {code: shown}
        auditing.decide(session, decision, [code], context.who, seen, context.language)
    except ConflictError as error:
        lines = [*error.lines, "Nothing was recorded. To go ahead, withdraw an earlier decision:"]
        return _page(context, chosen, {"code": code, "lines": lines, "earlier": error.earlier})
    except InputError as error:
        return _page(context, chosen, {"code": code, "lines": [str(error)], "earlier": ()})
    return back_to(f"{context.here()}#proposal-{code}")


def _page(context: PageContext, chosen: _Filter, problem: dict[str, Any] | None = None) -> Response:
    found, decisions = proposals(context.graph.contents), context.graph.decisions()
    kinds = Counter(x["kind"] for x in found)
    kind = chosen.kind or ("merge" if "merge" in kinds else next(iter(kinds), ""))

    def status_of(proposal: dict[str, Any]) -> str:
        return decisions[proposal["code"]].status if proposal["code"] in decisions else "open"

    of_kind = [x for x in found if x["kind"] == kind]
    listed = [x for x in of_kind if chosen.status in ("", status_of(x))]
    pages = math.ceil(len(listed) / _PAGE)
    page = max(min(chosen.page, pages), 1)
    proposed = {x["code"] for x in found}
    return context.render(
        "audit",
        409 if problem else 200,
        kinds=kinds,
        kind=kind,
        statuses=Counter(map(status_of, of_kind)),
        status=chosen.status,
        proposals=[_card(context, x) for x in listed[_PAGE * (page - 1) : _PAGE * page]],
        decisions=decisions,
        no_longer_proposed=[code for code in decisions if code not in proposed],
        problem=problem,
        page=page,
        pages=pages,
    )


@cached
def proposals(contents: Contents) -> list[dict[str, Any]]:
    return list(contents.ask("workbench/proposals", ["audit"]))


def _card(context: PageContext, proposal: dict[str, Any]) -> dict[str, Any]:
    """A proposal with its evidence, and the change that accepting it would make."""
    graph, code = context.graph, proposal["code"]
    evidence = _evidence(graph, code)
    ends = proposal["concept"] or "", proposal["other"] or ""
    change = Change(code, proposal["kind"], *ends, evidence["parts"])
    concepts = [graph.browser.by_iri(iri, context.language) for iri in change.named]
    return (
        proposal
        | evidence
        | {"change": change, "version": short_hash(change), "concepts": concepts}
    )


@memoized
def _evidence(graph: Snapshot, code: str) -> dict[str, list[Any]]:
    """A proposal's documents, words and topics, and the parts that it would create."""
    found: dict[str, list[Any]] = {x: [] for x in ("documents", "words", "topics", "parts")}
    proposal = graph.contents.mint("proposal", code)
    for row in graph.contents.ask("workbench/evidence", ["audit"], proposal=proposal):
        found[row["role"]].append(row["value"])
    found["documents"] = list(filter(None, map(graph.browser.document_at, found["documents"])))
    return found


@router.get("/audit/report")
def report(context: Context) -> Response:
    """The report of the newest state, since that has the decisions made after the snapshot."""
    AUDIT.stored(context.graph.contents.state)
    workspace, cache = context.graph.session.workspace, context.graph.contents.cache
    newest = (workspace.manifest() or Manifest()).generation
    with _REPORTING:
        if report not in cache or cache[report][0] != newest:
            cache[report] = newest, auditing.report(Session(workspace).read())
        return HTMLResponse(cache[report][1], headers={"Content-Security-Policy": WITH_INLINE_CODE})
