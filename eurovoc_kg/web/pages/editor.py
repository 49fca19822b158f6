"""The SPARQL editor, with the named queries."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.concurrency import run_in_threadpool
from pyoxigraph import NamedNode

from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.graph.queries import questions
from eurovoc_kg.web.pages.visit import Visit, Visitor
from eurovoc_kg.web.site import site_of

router = APIRouter()

_FIRST = "languages"


@router.get("/query")
async def editor(visit: Visitor, name: str = "", query: str = "") -> Response:
    """A named query takes its parameters from the address, so a result can be linked to."""
    if not name:
        return await run(visit, query) if query else _page(visit, questions()[_FIRST].text)
    if name not in questions():
        raise HTTPException(404, str(not_one_of("query", name, questions())))
    named, given = questions()[name], visit.request.query_params
    asked = {x: default for x, default in named.parameters.items() if x != "labelLanguage"}
    arguments = {x: given[x] for x in asked if given.get(x)}
    if "labelLanguage" in named.parameters:
        arguments["labelLanguage"] = visit.language
    content: dict[str, Any] = {"named": named, "asked": asked}
    if not all(default or x in arguments for x, default in asked.items()):
        return _page(visit, named.text, **content)

    def find_concept(written: str) -> NamedNode:
        return NamedNode(visit.graph.thesaurus.iris[visit.graph.concept(written, visit.language)])

    try:
        bound = await run_in_threadpool(named.bound, arguments, find_concept)
    except InputError as error:
        return _page(visit, named.text, 400, problem=str(error), **content)
    return await _answered(visit, bound.text, **content)


@router.post("/query")
async def run(visit: Visitor, query: Annotated[str, Form()] = "") -> Response:
    return await _answered(visit, query)


async def _answered(visit: Visit, query: str, **content: Any) -> Response:
    request, started = visit.request, time.perf_counter()
    try:
        table = await site_of(request).queries.preview(query, request.is_disconnected)
    except HTTPException as error:
        return _page(visit, query, error.status_code, problem=error.detail, **content)
    return _page(visit, query, table=table, seconds=time.perf_counter() - started, **content)


def _page(visit: Visit, query: str, status: int = 200, **content: Any) -> Response:
    defaults = {"named": None, "problem": "", "table": None}
    return visit.page("editor", status, query=query, questions=questions(), **defaults | content)
