"""What every page needs of its request: the visitor, the label language and the snapshot."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated, Any
from urllib.parse import quote, unquote, urlencode

from babel import Locale, localedata
from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.evaluation.reviews import reviewer_key
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.graph.namespaces import abbreviated
from eurovoc_kg.report.page import templates_of
from eurovoc_kg.text.languages import UNDETERMINED
from eurovoc_kg.web.guards import SIGN_IN, is_admitted, write_refusal
from eurovoc_kg.web.job_worker import JOBS
from eurovoc_kg.web.problems import without_options
from eurovoc_kg.web.site import site_of
from eurovoc_kg.web.sparql.formats import GRAPHS, best_type

LANGUAGE_COOKIE = "eurovoc_kg_labels"
NAME_COOKIE = "eurovoc_kg_name"
_A_YEAR = 365 * 24 * 3600


def wants_html(request: Request) -> bool:
    return best_type([*GRAPHS, "text/html"], request.headers.get("accept", "")) == "text/html"


def link(path: str, **parameters: Any) -> str:
    given = {name: value for name, value in parameters.items() if value not in ("", None, False)}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def concept_link(iri: str) -> str:
    return f"/concept?iri={quote(iri, safe=':/')}"


def document_link(id: str, language: str, view: str = "") -> str:
    return link("/document", id=id, language=language, view=view)


def documents_link(*iris: str, year: str = "") -> str:
    """The search for the documents that people indexed with all of these concepts."""
    return link("/search", concept=iris, since=year, until=year, assigned=True)


def back_to(path: str) -> RedirectResponse:
    """A redirect to a page of this server. Any other address leads to the home page."""
    return RedirectResponse(path if re.fullmatch(r"/(\w[!-~]*)?", path) else "/", 303)


def remember(response: Response, name: str, value: str) -> None:
    response.set_cookie(name, quote(value), _A_YEAR, httponly=True, samesite="lax")


@cache
def language_name(tag: str) -> str:
    if tag == UNDETERMINED:
        return "unknown language"
    code, _, variant = tag.partition("-")
    name = (Locale(code).language_name or code) if localedata.exists(code) else code
    return f"{name} ({variant.upper()})" if variant else name


_TEMPLATES = templates_of("eurovoc_kg.web")
_LINKS = (link, concept_link, document_link, documents_link)
for helper in (*_LINKS, language_name, abbreviated, counted):
    _TEMPLATES.globals[helper.__name__] = helper
_TEMPLATES.globals |= {"without_options": without_options, "JOBS": JOBS}
_TEMPLATES.filters["language_name"] = language_name
_TEMPLATES.filters |= {"number": "{:,}".format, "score": "{:.2f}".format, "share": "{:.0%}".format}


def compile_templates() -> Iterator[None]:
    """A step for each."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)
        yield


class PageContext:
    def __init__(self, request: Request, strict: bool = True) -> None:
        """Unless `strict`, a label language that the thesaurus lacks is ignored."""
        self.request = request
        self.site = site_of(request)
        self.options = self.site.options
        self.graph = self.site.reloader.snapshot
        kept = request.cookies.get(LANGUAGE_COOKIE)
        self._remembered = (
            kept if kept and kept in self.graph.label_tags else self.graph.main_language
        )
        self.language = self._remembered
        if strict:
            self.choose_language(request.query_params.get("labels", ""))

    def choose_language(self, written: str) -> None:
        self.language = self.graph.label_language(written) if written else self.language

    @property
    def refusal(self) -> str:
        """Why the visitor may not write; empty if they may."""
        return write_refusal(self.request) or ("" if self.who else SIGN_IN)

    @property
    def who(self) -> str:
        """The visitor's name, or "". Without a token, it defaults to the server's user."""
        if not is_admitted(self.request):
            return ""
        if self.is_signed_in or self.options.token is None:
            with suppress(InputError):
                name = self.request.cookies.get(NAME_COOKIE)
                return reviewer_name(unquote(name) if name else None)
        return ""

    @property
    def is_signed_in(self) -> bool:
        return is_admitted(self.request) and bool(self.request.cookies.get(NAME_COOKIE))

    @property
    def must_sign_in(self) -> bool:
        return self.refusal == SIGN_IN

    def note_ranks_seen(self, id: str) -> None:
        """From now on, this visitor's verdicts on the work are not blind."""
        if self.who:
            self.site.ranks_seen.add((reviewer_key(self.who), id))

    def here(self, path: str = "", /, **changes: Any) -> str:
        """This page's address, with these parameters changed, and perhaps another path."""
        given = self.request.query_params
        kept = {name: given.getlist(name) for name in given if name not in ("labels", "learnt")}
        return link(path or self.request.url.path, **kept | changes)

    def render(self, template: str, status: int = 200, /, **content: Any) -> Response:
        html = _TEMPLATES.get_template(f"{template}.html").render(context=self, **content)
        return self.with_language_cookie(HTMLResponse(html, status, {"Cache-Control": "no-cache"}))

    def redirect(self, path: str) -> Response:
        return self.with_language_cookie(back_to(path))

    def with_language_cookie(self, response: Response) -> Response:
        """The response, with a cookie if the visitor has chosen another label language."""
        if self.language != self._remembered:
            remember(response, LANGUAGE_COOKIE, self.language)
        return response


async def _context(request: Request) -> PageContext:
    return PageContext(request)


async def _fields(request: Request) -> dict[str, str]:
    async with request.form() as form:
        return {name: str(value) for name, value in form.items()}


Context = Annotated[PageContext, Depends(_context)]
Fields = Annotated[dict[str, str], Depends(_fields)]
"""A form whose names are not known beforehand."""
