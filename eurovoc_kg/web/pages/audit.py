"""The audit's proposals beside their evidence, to accept or reject."""

from collections import Counter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import HTMLResponse

from eurovoc_kg.web.guards import WITH_INLINE_CODE
from eurovoc_kg.web.pages.sign_in import Writer, back_to
from eurovoc_kg.web.pages.visit import Visitor

router = APIRouter()

_PAGE = 10


@router.get("/audit")
def audit(
    visit: Visitor,
    kind: str = "",
    status: Literal["", "open", "accepted", "rejected"] = "",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    catalogue = visit.graph.catalogue
    decisions, kinds = catalogue.decisions(), Counter(x["kind"] for x in catalogue.proposals)
    kind = kind or ("merge" if "merge" in kinds else next(iter(kinds), ""))

    def status_of(proposal: dict[str, Any]) -> str:
        decision = decisions.get(proposal["code"])
        return "open" if not decision else "accepted" if decision["accepted"] else "rejected"

    of_kind = [x for x in catalogue.proposals if x["kind"] == kind]
    chosen = [x for x in of_kind if status in ("", status_of(x))]
    pages = -(-len(chosen) // _PAGE)
    page = max(min(page, pages), 1)
    proposals = [
        x
        | catalogue.evidence(x["code"])
        | {
            "status": status_of(x),
            "decision": decisions.get(x["code"]),
            "concepts": [
                catalogue.by_iri(iri, visit.language) for iri in (x["concept"], x["other"]) if iri
            ],
        }
        for x in chosen[_PAGE * (page - 1) : _PAGE * page]
    ]
    return visit.page(
        "audit",
        kinds=kinds,
        kind=kind,
        statuses=Counter(map(status_of, of_kind)),
        status=status,
        proposals=proposals,
        page=page,
        pages=pages,
    )


@router.post("/audit")
def decide(
    visit: Writer,
    code: Annotated[str, Form()],
    decision: Annotated[Literal["accept", "reject"], Form()],
) -> Response:
    (visit.graph.accept if decision == "accept" else visit.graph.reject)(code, who=visit.who)
    return back_to(f"{visit.here()}#proposal-{code}")


@router.get("/audit/report")
def report(visit: Visitor) -> Response:
    headers = {"Content-Security-Policy": WITH_INLINE_CODE}
    return HTMLResponse(visit.graph.report_page(), headers=headers)
