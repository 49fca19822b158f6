"""The SPARQL editor, with the named queries."""

import re
import time
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Response
from fastapi.concurrency import run_in_threadpool

from eurovoc_kg.api import querying
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.graph import queries
from eurovoc_kg.graph.namespaces import abbreviated
from eurovoc_kg.graph.syntax import POSITION
from eurovoc_kg.web.pages.context import Context, Fields, PageContext, link
from eurovoc_kg.web.sparql.completions import completions
from eurovoc_kg.web.sparql.endpoint import download

router = APIRouter()

_FIRST = "languages"
_LABEL_LANGUAGE = "labelLanguage"
_OWN_FIELDS = ("name", "query", "labels", "relabel", "open", "earlier", "download")
# Proxies commonly refuse an address of more than 8,000 characters.
_LONGEST_ADDRESS = 7000
_CONCEPTS = 12


@dataclass(frozen=True)
class Editor:
    """The state of the editor's form. Running a query never changes its text."""

    query: str
    named: queries.Query | None = None
    """The named query that was opened, though it may have been edited since."""
    given: dict[str, str] = field(default_factory=dict)
    earlier: list[str] = field(default_factory=list)
    """Edited queries that were replaced by opening a named one."""

    @property
    def is_edited(self) -> bool:
        return not self.named or self.query.strip() != self.named.text.strip()

    @property
    def parameters(self) -> dict[str, str]:
        """The parameters with their defaults, except those whose value was typed into the text."""
        defaults = self.named.parameters if self.named else {}
        declared = queries.Query(self.query).parameters.items()
        return {name: value for name, value in declared if value in ("", defaults.get(name))}

    @property
    def fields(self) -> dict[str, str]:
        """The parameters that are asked for, each with the name of its field."""
        asked = (name for name in self.parameters if name != _LABEL_LANGUAGE)
        return {name: f"${name}" if name in _OWN_FIELDS else name for name in asked}

    @property
    def arguments(self) -> dict[str, str]:
        typed = ((name, self.given.get(key, "").strip()) for name, key in self.fields.items())
        return {name: value for name, value in typed if value}

    @property
    def missing(self) -> list[str]:
        return [x for x in self.fields if not self.parameters[x] and x not in self.arguments]

    def address(self, **changes: str) -> str:
        """The address that runs this query again."""
        given = {self.fields[name]: value for name, value in (self.arguments | changes).items()}
        name, text = self.named.name if self.named else "", self.query if self.is_edited else ""
        address = link("/query", name=name, query=text, **given)
        return address if len(address) <= _LONGEST_ADDRESS else "/query"


@router.get("/query")
async def editor(context: Context, name: str = "", query: str = "") -> Response:
    """A query takes its parameters from the address, so a result can be linked to."""
    named = _question(name or _FIRST) if name or not query else None
    text = query or (named.text if named else "")
    return await _opened(context, Editor(text, named, dict(context.request.query_params)))


@router.post("/query")
async def submit(
    context: Context, fields: Fields, earlier: Annotated[list[str] | None, Form()] = None
) -> Response:
    """Every button sends the whole form, so that none loses what was typed."""
    context.choose_language(fields.get("labels", ""))
    text = fields.get("query", "").replace("\r\n", "\n")
    form = Editor(text, queries.questions().get(fields.get("name", "")), fields, earlier or [])
    if "open" in fields:
        named, kept = _question(fields["open"]), [text] if form.is_edited and text.strip() else []
        same = {x: value for x, value in fields.items() if x in ("concept", "id")}
        return await _opened(context, Editor(named.text, named, same, [*kept, *form.earlier]))
    if "relabel" in fields:
        return await _opened(context, form)
    if form.missing:
        needed = " and ".join(form.missing)
        return _page(context, form, 400, problem=f"Fill in {needed}, above the query.")
    return await _answered(context, form, fields.get("download", ""))


@router.get("/query/terms")
def terms() -> dict[str, Any]:
    return completions()


@router.get("/query/concepts")
def concepts(context: Context, q: Annotated[str, Query(max_length=300)]) -> list[dict[str, str]]:
    """The concepts whose label fits what was typed, each with the term that a query needs."""
    found = context.graph.concepts_like(q, context.language, _CONCEPTS)
    return [{"label": hit.label, "term": _term(hit.uri)} for hit in found]


def _term(iri: str) -> str:
    return short if re.fullmatch(r"\w+:\w+", short := abbreviated(iri)) else f"<{iri}>"


def _question(name: str) -> queries.Query:
    if name not in queries.questions():
        raise HTTPException(404, str(not_one_of("query", name, queries.questions())))
    return queries.questions()[name]


async def _opened(context: PageContext, form: Editor) -> Response:
    return _page(context, form) if form.missing else await _answered(context, form)


async def _answered(context: PageContext, form: Editor, suffix: str = "") -> Response:
    """The page with the result or the reason for none; with a `suffix`, the result as a file."""
    contents, started = context.graph.contents, time.perf_counter()
    query = queries.Query(form.query, form.named.name if form.named else "")
    language = {_LABEL_LANGUAGE: context.language} if _LABEL_LANGUAGE in form.parameters else {}
    arguments, text = form.arguments | language, form.query
    try:
        bound = await run_in_threadpool(
            querying.bound_query, contents, query, arguments, context.language
        )
        text = bound.query.text
        if suffix:
            return await download(context.request, text, suffix)
        table = await context.site.queries.preview(text, context.request)
    except InputError as error:
        return _page(context, form, 400, problem=str(error))
    except HTTPException as error:
        return _page(context, form, error.status_code, problem=_placed(error.detail, text, form))
    hints = [] if table["rows"] else _hints(context, query, form.arguments)
    seconds = time.perf_counter() - started
    return _page(context, form, table=table, seconds=seconds, bound=bound, hints=hints)


def _hints(context: PageContext, query: queries.Query, arguments: dict[str, str]) -> list[str]:
    """Why there may be no rows."""
    return querying.reasons_for_nothing(context.graph.contents, query, arguments) or [
        f"Nothing was found with {value!r} as {name}. Is that the right value?"
        for name, value in arguments.items()
        if name not in ("concept", "id")
    ]


def _placed(problem: str, sent: str, form: Editor) -> str:
    """The message with its column as in the editor, where a parameter's line is shorter."""

    def moved(found: re.Match[str]) -> str:
        line, column = int(found[1]), int(found[2])
        run, typed = (text.split("\n")[line - 1] for text in (sent, form.query))
        shift = 0 if run[:column] == typed[:column] else len(run) - len(typed)
        return f"line {line}, column {max(column - shift, 1)}"

    return POSITION.sub(moved, problem)


def _page(
    context: PageContext, form: Editor, status: int = 200, problem: str = "", **content: Any
) -> Response:
    position = found.groups() if (found := POSITION.search(problem)) else ()
    shown = {"table": None, "problem": problem, "position": position} | content
    return context.render("editor", status, form=form, questions=queries.questions(), **shown)
