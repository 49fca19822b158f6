"""/sparql: the query operation of the SPARQL 1.1 Protocol."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.web.pages.context import wants_html
from eurovoc_kg.web.site import site_of
from eurovoc_kg.web.sparql.formats import SPREADSHEET

router = APIRouter(tags=["SPARQL"])

DOWNLOADS = {
    "csv": SPREADSHEET,
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "ttl": "text/turtle",
    "nt": "application/n-triples",
    "jsonld": "application/ld+json",
    "rdf": "application/rdf+xml",
}
_FORM = "application/x-www-form-urlencoded"
_DIRECT = "application/sparql-query"
# What rdflib sends when it means no graph in particular.
_RDFLIB_DEFAULT = "urn:x-rdflib:default"
_READ_ONLY = "This endpoint only reads. Change the graph with load, add and remove."
_BODIES: dict[str, Any] = {
    _DIRECT: {"schema": {"type": "string"}, "example": "SELECT * { ?s ?p ?o } LIMIT 3"},
    _FORM: {"schema": {"type": "object", "properties": {"query": {"type": "string"}}}},
}


@router.get("/sparql", summary="Run a query")
async def get_query(request: Request, query: Annotated[str | None, Query()] = None) -> Response:
    """Also takes `default-graph-uri` and `named-graph-uri`. The format follows `Accept`."""
    if query is None and wants_html(request):
        return RedirectResponse("/query", 303)
    return await _answer(request, request.query_params.multi_items())


@router.post(
    "/sparql", summary="Run a long query", openapi_extra={"requestBody": {"content": _BODIES}}
)
async def post_query(request: Request) -> Response:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    fields = request.query_params.multi_items()
    if media_type == _FORM:
        async with request.form() as form:
            fields += [(name, str(value)) for name, value in form.multi_items()]
    elif media_type == _DIRECT:
        try:
            fields.append(("query", (await request.body()).decode()))
        except UnicodeDecodeError as error:
            raise InputError("A query must be sent as UTF-8.") from error
    elif media_type == "application/sparql-update":
        raise HTTPException(403, _READ_ONLY)
    else:
        raise HTTPException(415, f"Send a query as {_DIRECT} or {_FORM}.")
    return await _answer(request, fields)


async def download(request: Request, query: str, suffix: str) -> Response:
    """The whole result as a file to save."""
    return await _answer(request, [("query", query), ("download", suffix)])


async def _answer(request: Request, fields: list[tuple[str, str]]) -> Response:
    def values(name: str) -> list[str]:
        return [value for key, value in fields if key == name]

    if values("update"):
        raise HTTPException(403, _READ_ONLY)
    if len(values("query")) != 1:
        raise InputError("A request must have exactly one query.")
    accept, headers = request.headers.get("accept", ""), {}
    for suffix in values("download"):
        if suffix not in DOWNLOADS:
            raise not_one_of("format", suffix, DOWNLOADS)
        accept = DOWNLOADS[suffix]
        headers["Content-Disposition"] = f'attachment; filename="result.{suffix}"'
    reply = await site_of(request).queries.answer(
        values("query")[0],
        accept,
        request,
        [iri for iri in values("default-graph-uri") if iri != _RDFLIB_DEFAULT],
        values("named-graph-uri"),
    )
    reply.headers.update(headers)
    return reply
