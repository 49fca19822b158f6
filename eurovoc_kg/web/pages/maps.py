"""The document map and the place map."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.maps.page import page
from eurovoc_kg.steps.positions import MAP
from eurovoc_kg.web.guards import WITH_INLINE_CODE
from eurovoc_kg.web.pages.context import Context
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

Kind = Literal["documents", "places"]
_MAPS_KEPT = 4


@router.get("/maps")
def maps(context: Context, of: Kind = "documents") -> Response:
    return context.render(
        "maps", kind=of, is_drawn=of == "places" or _has_document_map(context.graph)
    )


@router.get("/maps/frame")
def frame(context: Context, of: Kind) -> Response:
    graph, key = context.graph, (of, context.language)
    kept = graph.contents.cache.get(frame, {})
    if (html := kept.get(key)) is None:
        if of == "documents" and not _has_document_map(graph):
            raise InputError("The document map has not been drawn for these documents.")
        make = graph.document_map if of == "documents" else graph.place_map
        html = page(make(label_language=context.language))
        graph.contents.cache[frame] = dict([*kept.items(), (key, html)][-_MAPS_KEPT:])
    return HTMLResponse(html, headers={"Content-Security-Policy": WITH_INLINE_CODE})


def _has_document_map(graph: Snapshot) -> bool:
    return bool(len(graph.browser)) and MAP.is_current(graph.contents.state)
