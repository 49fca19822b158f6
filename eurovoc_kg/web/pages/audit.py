"""The audit's proposals beside their evidence, to accept or reject, and decisions to withdraw."""

from collections import Counter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Query, Response
from fastapi.responses import HTMLResponse
from pydantic.dataclasses import dataclass

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.edits.deciding import Action, ConflictError
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.web.guards import WITH_INLINE_CODE
from eurovoc_kg.web.pages.sign_in import Writer, back_to
from eurovoc_kg.web.pages.visit import Visit, Visitor

router = APIRouter()

_PAGE = 10


@dataclass
class _Filter:
    kind: str = ""
    status: Literal["", "open", "accepted", "rejected"] = ""
    page: Annotated[int, Query(ge=1)] = 1


_Chosen = Annotated[_Filter, Depends()]


@router.get("/audit")
def audit(visit: Visitor, chosen: _Chosen) -> Response:
    return _page(visit, chosen)


@router.post("/audit")
def decide(
    visit: Writer,
    chosen: _Chosen,
    code: Annotated[str, Form()],
    decision: Annotated[Action, Form()],
    shown: Annotated[str, Form()] = "",
    offered: Annotated[str, Form()] = "",
) -> Response:
    """`shown` and `offered` are the versions of the decision and the proposal in the form."""
    try:
        now = (_card(visit, x) for x in visit.graph.catalogue.proposals if x["code"] == code)
        if decision == "accept" and offered not in ("", *(card["version"] for card in now)):
            raise InputError(f"A new audit has changed {code}. Nothing was recorded.")
        visit.graph.decide(
            decision, [code], who=visit.who, shown={code: shown}, label_language=visit.language
        )
    except ConflictError as error:
        lines = [*error.lines, "Nothing was recorded. To go ahead, withdraw an earlier decision:"]
        return _page(visit, chosen, {"code": code, "lines": lines, "earlier": error.earlier})
    except InputError as error:
        return _page(visit, chosen, {"code": code, "lines": [str(error)], "earlier": ()})
    return back_to(f"{visit.here()}#proposal-{code}")


def _page(visit: Visit, chosen: _Filter, problem: dict[str, Any] | None = None) -> Response:
    catalogue = visit.graph.catalogue
    decisions, kinds = catalogue.decisions(), Counter(x["kind"] for x in catalogue.proposals)
    kind = chosen.kind or ("merge" if "merge" in kinds else next(iter(kinds), ""))

    def status_of(proposal: dict[str, Any]) -> str:
        return decisions[proposal["code"]].status if proposal["code"] in decisions else "open"

    of_kind = [x for x in catalogue.proposals if x["kind"] == kind]
    listed = [x for x in of_kind if chosen.status in ("", status_of(x))]
    pages = -(-len(listed) // _PAGE)
    page = max(min(chosen.page, pages), 1)
    proposed = {x["code"] for x in catalogue.proposals}
    return visit.page(
        "audit",
        409 if problem else 200,
        kinds=kinds,
        kind=kind,
        statuses=Counter(map(status_of, of_kind)),
        status=chosen.status,
        proposals=[_card(visit, x) for x in listed[_PAGE * (page - 1) : _PAGE * page]],
        decisions=decisions,
        no_longer_proposed=[code for code in decisions if code not in proposed],
        problem=problem,
        page=page,
        pages=pages,
    )


def _card(visit: Visit, proposal: dict[str, Any]) -> dict[str, Any]:
    catalogue, code = visit.graph.catalogue, proposal["code"]
    evidence = catalogue.evidence(code)
    ends = proposal["concept"] or "", proposal["other"] or ""
    change = Change(code, proposal["kind"], *ends, evidence["parts"])
    return (
        proposal
        | evidence
        | {
            "change": change,
            "version": short_hash(change),
            "concepts": [catalogue.by_iri(iri, visit.language) for iri in change.named],
        }
    )


@router.get("/audit/report")
def report(visit: Visitor) -> Response:
    headers = {"Content-Security-Policy": WITH_INLINE_CODE}
    return HTMLResponse(visit.graph.report_page(), headers=headers)
