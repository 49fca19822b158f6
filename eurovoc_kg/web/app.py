"""The FastAPI application: its routes and its error replies."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.workers.resident import ResidentProcess
from eurovoc_kg.web import annif, linked_data, reconcile
from eurovoc_kg.web.batching import Batcher
from eurovoc_kg.web.guards import Guard
from eurovoc_kg.web.jobs import JobRunner
from eurovoc_kg.web.options import LARGEST_BODY, ServerOptions
from eurovoc_kg.web.pages import (
    audit,
    comparison,
    concepts,
    confirming,
    descriptors,
    desk,
    documents,
    editor,
    jobs,
    links,
    maps,
    reviews,
    search,
    sign_in,
    trends,
)
from eurovoc_kg.web.pages.context import PageContext, wants_html
from eurovoc_kg.web.problems import status_and_message, without_options
from eurovoc_kg.web.reloader import Reloader
from eurovoc_kg.web.site import Site, answering
from eurovoc_kg.web.sparql import endpoint
from eurovoc_kg.web.sparql.pool import QueryPool
from eurovoc_kg.web.warm_up import warm_up


def create_app(options: ServerOptions, profiles: ResidentProcess | None = None) -> FastAPI:
    """Without `profiles`, the server makes them itself."""
    may_write = not options.read_only and options.is_writable
    reloader = Reloader(options.workspace, may_write, partial(warm_up, with_profiles=not profiles))
    runner = JobRunner(options.workspace, reloader.reload)
    site = Site(options, reloader, QueryPool(options), Batcher(), runner, profiles)

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        reloader.start()
        async with site.queries:
            yield
        runner.stop(*runner.unfinished)
        reloader.stop()

    app = FastAPIOffline(  # Plain FastAPI would load the scripts of /docs from another host.
        redoc_url=None,
        title="eurovoc-kg",
        version=version("eurovoc-kg"),
        summary="SPARQL, Annif's REST API and the Reconciliation API for one workspace.",
        lifespan=running,
        form_limits={"max_part_size": LARGEST_BODY},
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    app.state.site = site
    app.add_middleware(Guard, options=options)
    for kind in (EurovocKgError, OSError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _error_reply)
    app.mount("/static", StaticFiles(packages=[("eurovoc_kg.web", "static")]))
    app.mount("/maps/assets", StaticFiles(packages=[("eurovoc_kg.maps", "assets")]))
    app.include_router(endpoint.router)  # Its workers look for a new state before each query.
    current = [Depends(answering)]
    for api in (annif, reconcile):
        app.include_router(api.router, dependencies=current)
    queued = [*current, Depends(site.pages)]
    for part in (documents, search, comparison, concepts, audit, reviews, trends, links):
        app.include_router(part.router, include_in_schema=False, dependencies=queued)
    app.include_router(documents.unqueued, include_in_schema=False, dependencies=current)
    # linked_data comes last, since it matches every path.
    for part in (desk, confirming, descriptors, maps, editor, jobs, sign_in, linked_data):
        app.include_router(part.router, include_in_schema=False, dependencies=current)
    return app


async def _error_reply(request: Request, error: Exception) -> Response:
    status, detail = status_and_message(error)
    title = HTTPStatus(status).phrase
    if wants_html(request):
        return PageContext(request, strict=False).render(
            "error", status, title=title, detail=detail
        )
    if request.headers.get("x-requested-with") == "workbench":  # A page's script shows it.
        detail = without_options(detail)
    problem = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    headers = error.headers if isinstance(error, HTTPException) else None
    return JSONResponse(problem, status, headers, "application/problem+json")
