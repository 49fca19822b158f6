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
from eurovoc_kg.web.pages.context import Context, Fields, PageContext, link

router = APIRouter()

_FIRST = "languages"
_LABEL_LANGUAGE = "labelLanguage"


@dataclass(frozen=True)
class Editor:
    """The state of the editor's form."""

    query: str
    named: Query | None = None
    given: dict[str, str] = field(default_factory=dict)
    unedited: str = ""
    """The hash of the text that the server put in the editor."""
    earlier: list[str] = field(default_factory=list)
    """Edited queries that were replaced by opening a named one."""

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
async def editor(context: Context, name: str = "", query: str = "") -> Response:
    """A named query takes its parameters from the address, so a result can be linked to."""
    if name:
        return await _named(
            context, Editor("", _question(name), dict(context.request.query_params))
        )
    if query:
        return await _answered(context, Editor(query))
    return _page(context, Editor("").showing(questions()[_FIRST].text))


@router.post("/query")
async def submit(
    context: Context, fields: Fields, earlier: Annotated[list[str] | None, Form()] = None
) -> Response:
    """Every button sends the whole form, so that none loses what was typed."""
    context.choose_language(fields.get("labels", ""))
    query, opened = fields.get("query", "").replace("\r\n", "\n"), fields.get("opened", "")
    form = Editor(query, questions().get(opened), fields, fields.get("unedited", ""), earlier or [])
    if "open" in fields:
        kept = [query] if form.is_edited and query.strip() else []
        form = Editor("", _question(fields.get("name", "")), earlier=[*kept, *form.earlier])
    elif "relabel" in fields and (form.is_edited or not form.named):
        return _page(context, form)
    elif "run" in fields or not form.named:
        return await _answered(context, form)
    elif form.is_edited:
        return await _bound(context, form, Query(query))
    assert form.named
    if form.earlier:  # They would not fit in the address of a redirect.
        return await _named(context, form)
    return context.redirect(link("/query", name=form.named.name, **form.arguments))


def _question(name: str) -> Query:
    if name not in questions():
        raise HTTPException(404, str(not_one_of("query", name, questions())))
    return questions()[name]


async def _named(context: PageContext, form: Editor) -> Response:
    assert form.named
    named, form = form.named, form.showing(form.named.text)
    if not all(default or x in form.arguments for x, default in form.asked.items()):
        return _page(context, form)
    return await _bound(context, form, named)


async def _bound(context: PageContext, form: Editor, query: Query) -> Response:
    """The page with the parameters set in `query`, and its result."""
    graph = context.graph

    def find_concept(written: str) -> NamedNode:
        return graph.contents.concept_nodes[graph.concept(written, context.language)]

    language = {_LABEL_LANGUAGE: context.language} if _LABEL_LANGUAGE in query.parameters else {}
    try:
        text = (await run_in_threadpool(query.bound, form.arguments | language, find_concept)).text
    except InputError as error:
        return _page(context, form, 400, problem=str(error))
    return await _answered(
        context, replace(form, query=text) if form.is_edited else form.showing(text)
    )


async def _answered(context: PageContext, form: Editor) -> Response:
    started = time.perf_counter()
    try:
        table = await context.site.queries.preview(form.query, context.request)
    except HTTPException as error:
        return _page(context, form, error.status_code, problem=error.detail)
    return _page(context, form, table=table, seconds=time.perf_counter() - started)


def _page(context: PageContext, form: Editor, status: int = 200, **content: Any) -> Response:
    defaults = {"problem": "", "table": None}
    return context.render("editor", status, form=form, questions=questions(), **defaults | content)
