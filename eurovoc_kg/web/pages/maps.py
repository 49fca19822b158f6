"""The document map and the place map."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from eurovoc_kg.api import KnowledgeGraph
from eurovoc_kg.web.guards import WITH_INLINE_CODE
from eurovoc_kg.web.pages.sign_in import Writer, back_to
from eurovoc_kg.web.pages.visit import Visitor
from eurovoc_kg.web.site import site_of

router = APIRouter()

Kind = Literal["documents", "places"]


@router.get("/maps")
def maps(visit: Visitor, of: Kind = "documents") -> Response:
    return visit.page("maps", kind=of)


@router.get("/maps/frame")
def frame(visit: Visitor, of: Kind) -> Response:
    page = visit.graph.map_page(of, visit.language)
    return HTMLResponse(page, headers={"Content-Security-Policy": WITH_INLINE_CODE})


@router.post("/maps")
def draw(visit: Writer) -> Response:
    KnowledgeGraph(visit.options.workspace).document_map()
    site_of(visit.request).keeper.catch_up()
    return back_to("/maps")
