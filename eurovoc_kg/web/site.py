"""What the routes of one server share."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from eurovoc_kg.base.workers.resident import ResidentProcess
from eurovoc_kg.evaluation.reviews import ReviewEdit
from eurovoc_kg.web.batching import Batcher
from eurovoc_kg.web.jobs import JobRunner
from eurovoc_kg.web.options import ServerOptions
from eurovoc_kg.web.page_queue import PageQueue
from eurovoc_kg.web.reloader import Reloader
from eurovoc_kg.web.snapshot import Snapshot
from eurovoc_kg.web.sparql.pool import QueryPool


@dataclass(frozen=True)
class Site:
    options: ServerOptions
    reloader: Reloader
    queries: QueryPool
    batcher: Batcher
    jobs: JobRunner
    profiles: ResidentProcess | None
    """It runs `profile_worker`."""
    pages: PageQueue = field(default_factory=PageQueue)
    ranks_seen: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a reviewer and a work whose ranks the reviewer has seen."""
    changes_sent: dict[tuple[str, str], ReviewEdit] = field(default_factory=dict)
    """The last change that a sheet without JavaScript sent, by page and field."""
    opened: dict[str, tuple[float, list[str]]] = field(default_factory=dict)
    """When each person last opened a work on the desk, and the latest works that they opened."""


def site_of(request: Request) -> Site:
    return request.app.state.site


async def answering(request: Request) -> AsyncIterator[None]:
    """A dependency: after documents were removed, a request waits for the new snapshot.

    Warming up pauses until the request is answered.
    """
    reloader = site_of(request).reloader
    while reloader.snapshot.has_withdrawn_documents:
        await run_in_threadpool(reloader.reload)
    reloader.requests += 1
    try:
        yield
    finally:
        reloader.requests -= 1


async def _snapshot(request: Request) -> Snapshot:
    return site_of(request).reloader.snapshot


Current = Annotated[Snapshot, Depends(_snapshot)]
"""The current snapshot. A request keeps the same one from start to end."""
