"""The document map and the place map."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.maps.data import DocumentMap, PlaceMap
from eurovoc_kg.maps.page import markup, page
from eurovoc_kg.steps.positions import is_drawn, stored_map
from eurovoc_kg.web.pages.context import Context, PageContext

router = APIRouter()

Kind = Literal["documents", "places"]
_MAPS_KEPT = 4


@router.get("/maps")
def maps(context: Context, of: Kind = "documents") -> Response:
    cache, key = context.graph.contents.cache, (of, context.language)
    kept = cache.get(maps, {})
    if (html := kept.get(key)) is None and _is_ready(context, of):
        html = Markup(markup(_map(context, of), is_served=True))
        cache[maps] = dict([*kept.items(), (key, html)][-_MAPS_KEPT:])
    return context.render("maps", kind=of, map=html)


@router.get("/maps/file")
def file(context: Context, of: Kind) -> Response:
    if not _is_ready(context, of):
        raise InputError("The map has not been drawn for these documents.")
    headers = {"Content-Disposition": f'attachment; filename="{of}.html"'}
    return HTMLResponse(page(_map(context, of)), headers=headers)


def _is_ready(context: PageContext, of: Kind) -> bool:
    graph = context.graph
    return bool(len(graph.browser)) and (of == "places" or is_drawn(graph.contents.state))


def _map(context: PageContext, of: Kind) -> DocumentMap | PlaceMap:
    if of == "documents":
        return stored_map(context.graph.contents, context.language)
    return context.graph.place_map(label_language=context.language)
