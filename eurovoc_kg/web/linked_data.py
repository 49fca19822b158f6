"""Resolves the graph's IRIs: to a page for browsers, and to RDF for programs."""

from urllib.parse import urlsplit

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pyoxigraph import NamedNode

from eurovoc_kg.graph.queries import named_queries
from eurovoc_kg.web.pages.context import PageContext, concept_link, document_link, wants_html
from eurovoc_kg.web.site import Current, site_of

router = APIRouter()


@router.get("/resource")
async def resource(request: Request, graph: Current, iri: str, facts: bool = False) -> Response:
    """Describe an IRI. With `facts`, show its triples even if it has a page of its own."""
    is_html, headers = wants_html(request), {"Vary": "Accept"}
    if is_html and not facts:
        if document := graph.browser.document_at(iri):
            return RedirectResponse(document_link(document.id, document.language), 303, headers)
        if iri in graph.thesaurus.numbers:
            return RedirectResponse(concept_link(iri), 303, headers)
    unknown = HTTPException(404, "There is no such page, and no such IRI in the graph.")
    try:
        query = named_queries()["workbench/describe"].bound({"resource": NamedNode(iri)}).text
    except ValueError:
        raise unknown from None
    queries = site_of(request).queries
    table = await queries.preview(query, request)
    if not table["rows"]:
        raise unknown
    if not is_html:
        return await queries.answer(query, request.headers.get("accept", ""), request)
    response = PageContext(request).render("resource", iri=iri, table=table)
    response.headers.update(headers)
    return response


@router.get("/{path:path}")
async def minted(request: Request, graph: Current, path: str) -> Response:
    """Describe the IRI that is the base IRI plus this path. The base's own path is optional."""
    # The raw path, since an escaped slash is part of an id.
    sent = request.scope["raw_path"].decode("latin-1")
    rest = sent.removeprefix(urlsplit(graph.base_iri).path).removeprefix("/")
    return await resource(request, graph, graph.base_iri + rest)
