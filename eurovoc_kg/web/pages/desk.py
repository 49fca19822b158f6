"""The desk: its inbox and queue, the catalogue to download, and how the suggestions develop."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from eurovoc_kg.api.cataloguing import MEDIA_TYPES, catalogue_content
from eurovoc_kg.api.final_subjects import CatalogueChoice
from eurovoc_kg.api.queue import Order, waiting_works
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.edits.confirmations import Confirmation
from eurovoc_kg.evaluation.acceptance import Acceptance, in_groups
from eurovoc_kg.web import keeping
from eurovoc_kg.web.options import LARGEST_UPLOAD, UPLOADS, too_large
from eurovoc_kg.web.pages.context import Context, PageContext, wants_html
from eurovoc_kg.web.pages.sign_in import Writer
from eurovoc_kg.web.problems import without_options
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

_LISTED = 25
_CORRECTIONS = 10
_FORMATS = {
    ".xlsx": "Excel",
    ".csv": "CSV",
    ".mrc": "MARC 21",
    ".xml": "MARCXML",
    ".ttl": "ELI (Turtle)",
}
_Page = Annotated[int, Query(ge=1, le=100_000)]


@router.get("/desk")
def queue(context: Context, order: Order = "oldest", page: _Page = 1) -> Response:
    return _queue(context, order, page)


@router.post(UPLOADS)
async def upload(context: Writer) -> Response:
    """Add the form's files. It is read only now, so that no stranger can send so much."""
    async with context.request.form() as form:
        files = [x for x in form.getlist("file") if not isinstance(x, str) and x.filename]
        counts, problems = Counter[str](), ["Choose some files first."]
        try:
            if files:
                given = context.site.reloader, files, str(form.get("language", "")), context.who
                counts, problems = await run_in_threadpool(keeping.add_files, *given)
        except InputError as error:
            problems = [str(error)]
    problems = list(map(without_options, problems))
    if not wants_html(context.request):
        return JSONResponse({"counts": counts, "problems": problems})
    newest = PageContext(context.request)
    return await run_in_threadpool(_queue, newest, "oldest", 1, counts, problems)


@router.get("/desk/confirmed")
def confirmed(context: Context, page: _Page = 1) -> Response:
    graph = context.graph
    found = sorted(_by_work(graph), key=lambda x: x.time)[::-1]
    listed = [
        (
            graph.browser.work_entry(x.id, x.language),
            x,
            [graph.browser.by_iri(iri, context.language) for iri in x.subjects],
        )
        for x in found[_LISTED * (page - 1) : _LISTED * page]
    ]
    pages = math.ceil(len(found) / _LISTED)
    return context.render(
        "desk_confirmed", formats=_FORMATS, listed=listed, total=len(found), page=page, pages=pages
    )


@router.get("/desk/catalogue")
def catalogue(
    context: Context,
    ending: str = ".xlsx",
    since: str = "",
    with_suggestions: bool = False,
    label_language: str = "",
) -> Response:
    if ending not in _FORMATS:
        raise not_one_of("format", ending, _FORMATS)
    choice = CatalogueChoice(since or None, with_suggestions, label_language or None)
    content = catalogue_content(context.graph.contents, ending, choice)
    headers = {"Content-Disposition": f'attachment; filename="catalogue-{date.today()}{ending}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[ending])


@router.get("/desk/progress")
def progress(context: Context) -> Response:
    graph = context.graph
    found = _by_work(graph)
    corrections = {
        name: [
            (graph.browser.by_iri(iri, context.language), count)
            for iri, count in Counter(iri for x in found for iri in getattr(x, name)).most_common(
                _CORRECTIONS
            )
        ]
        for name in ("added", "rejected")
    }
    return context.render(
        "desk_progress",
        total=Acceptance.of(found) if found else None,
        groups=in_groups(found),
        corrections=corrections,
    )


def _by_work(graph: Snapshot) -> list[Confirmation]:
    """One confirmation for each work, in the order in which they were first made."""
    return list({x.id: x for x in graph.confirmations()}.values())


def _queue(
    context: PageContext,
    order: Order,
    page: int,
    counts: Counter[str] | None = None,
    problems: Sequence[str] = (),
) -> Response:
    works, browser = waiting_works(context.graph.contents, order), context.graph.browser
    shown = works[_LISTED * (page - 1) : _LISTED * page]
    return context.render(
        "desk",
        order=order,
        waiting=len(works),
        listed=[browser.work_entry(work, context.language) for work in shown],
        page=page,
        pages=math.ceil(len(works) / _LISTED),
        counts=counts or {},
        problems=problems,
        largest=LARGEST_UPLOAD,
        too_large=too_large(LARGEST_UPLOAD),
    )
