"""The routes put together, and errors as replies."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.web import annif, linked_data, reconcile
from eurovoc_kg.web.batching import Batcher
from eurovoc_kg.web.guards import Guard
from eurovoc_kg.web.keeper import Keeper
from eurovoc_kg.web.options import LARGEST_BODY, ServerOptions
from eurovoc_kg.web.pages import audit, concepts, documents, editor, maps, reviews, sign_in
from eurovoc_kg.web.pages.visit import Visit, wants_html
from eurovoc_kg.web.problems import described
from eurovoc_kg.web.site import Site, without_withdrawn
from eurovoc_kg.web.sparql import endpoint
from eurovoc_kg.web.sparql.pool import QueryPool
from eurovoc_kg.web.turns import Turns


def create_app(options: ServerOptions) -> FastAPI:
    keeper = Keeper(options.workspace, may_write=not options.read_only and options.is_writable)
    site = Site(options, keeper, QueryPool(options), Batcher())

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        keeper.start()
        async with site.queries:
            yield
        keeper.stop()

    app = FastAPIOffline(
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
    app.include_router(endpoint.router)  # Its workers look for a new state before each query.
    current = [Depends(without_withdrawn)]
    for api in (annif, reconcile):
        app.include_router(api.router, dependencies=current)
    in_turn = [*current, Depends(Turns())]
    for part in (documents, concepts, audit, reviews):
        app.include_router(part.router, include_in_schema=False, dependencies=in_turn)
    # The last takes every path that is left.
    for part in (maps, editor, sign_in, linked_data):
        app.include_router(part.router, include_in_schema=False, dependencies=current)
    return app


async def _error_reply(request: Request, error: Exception) -> Response:
    status, detail = described(error)
    title = HTTPStatus(status).phrase
    if wants_html(request):
        return Visit(request, strict=False).page("error", status, title=title, detail=detail)
    problem = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    headers = error.headers if isinstance(error, HTTPException) else None
    return JSONResponse(problem, status, headers, "application/problem+json")
