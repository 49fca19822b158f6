"""The SPARQL editor, with the named queries."""

import time
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.concurrency import run_in_threadpool
from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.graph.queries import Query, questions
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.web.pages.sign_in import back_to
from eurovoc_kg.web.pages.visit import Fields, Visit, Visitor, link
from eurovoc_kg.web.site import site_of

router = APIRouter()

_FIRST = "languages"
_LABEL_LANGUAGE = "labelLanguage"


@dataclass(frozen=True)
class Editor:
    """All that is in the editor's form."""

    query: str
    named: Query | None = None
    given: dict[str, str] = field(default_factory=dict)
    unedited: str = ""
    """The hash of the text that the server put in the editor."""
    earlier: list[str] = field(default_factory=list)
    """Edited queries that a named one took the place of."""

    @property
    def asked(self) -> dict[str, str]:
        """The parameters that have a field, with their defaults."""
        parameters = self.named.parameters if self.named else {}
        return {x: default for x, default in parameters.items() if x != _LABEL_LANGUAGE}

    @property
    def arguments(self) -> dict[str, str]:
        return {x: self.given[x] for x in self.asked if self.given.get(x)}

    @property
    def is_edited(self) -> bool:
        return short_hash(self.query) != self.unedited

    def showing(self, query: str) -> "Editor":
        return replace(self, query=query, unedited=short_hash(query))


@router.get("/query")
async def editor(visit: Visitor, name: str = "", query: str = "") -> Response:
    """A named query takes its parameters from the address, so a result can be linked to."""
    if name:
        return await _named(visit, Editor("", _question(name), dict(visit.request.query_params)))
    if query:
        return await _answered(visit, Editor(query))
    return _page(visit, Editor("").showing(questions()[_FIRST].text))


@router.post("/query")
async def submit(
    visit: Visitor, fields: Fields, earlier: Annotated[list[str] | None, Form()] = None
) -> Response:
    """Every button sends the whole form, so that none loses what was typed."""
    visit.choose_language(fields.get("labels", ""))
    query, opened = fields.get("query", "").replace("\r\n", "\n"), fields.get("opened", "")
    form = Editor(query, questions().get(opened), fields, fields.get("unedited", ""), earlier or [])
    if "open" in fields:
        kept = [query] if form.is_edited and query.strip() else []
        form = Editor("", _question(fields.get("name", "")), earlier=[*kept, *form.earlier])
    elif "relabel" in fields and (form.is_edited or not form.named):
        return _page(visit, form)
    elif "run" in fields or not form.named:
        return await _answered(visit, form)
    elif form.is_edited:
        return await _bound(visit, form, Query(query))
    assert form.named
    if form.earlier:  # An address has no room for them.
        return await _named(visit, form)
    return visit.keeping_language(back_to(link("/query", name=form.named.name, **form.arguments)))


def _question(name: str) -> Query:
    if name not in questions():
        raise HTTPException(404, str(not_one_of("query", name, questions())))
    return questions()[name]


async def _named(visit: Visit, form: Editor) -> Response:
    assert form.named
    named, form = form.named, form.showing(form.named.text)
    if not all(default or x in form.arguments for x, default in form.asked.items()):
        return _page(visit, form)
    return await _bound(visit, form, named)


async def _bound(visit: Visit, form: Editor, query: Query) -> Response:
    """The page with the parameters set in `query`, and its result."""

    def find_concept(written: str) -> NamedNode:
        return NamedNode(visit.graph.thesaurus.iris[visit.graph.concept(written, visit.language)])

    language = {_LABEL_LANGUAGE: visit.language} if _LABEL_LANGUAGE in query.parameters else {}
    try:
        text = (await run_in_threadpool(query.bound, form.arguments | language, find_concept)).text
    except InputError as error:
        return _page(visit, form, 400, problem=str(error))
    return await _answered(
        visit, replace(form, query=text) if form.is_edited else form.showing(text)
    )


async def _answered(visit: Visit, form: Editor) -> Response:
    request, started = visit.request, time.perf_counter()
    try:
        table = await site_of(request).queries.preview(form.query, request.is_disconnected)
    except HTTPException as error:
        return _page(visit, form, error.status_code, problem=error.detail)
    return _page(visit, form, table=table, seconds=time.perf_counter() - started)


def _page(visit: Visit, form: Editor, status: int = 200, **content: Any) -> Response:
    defaults = {"problem": "", "table": None}
    return visit.page("editor", status, form=form, questions=questions(), **defaults | content)
