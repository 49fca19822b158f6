"""What the routes of one server share."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from eurovoc_kg.evaluation.reviews import ReviewEdit
from eurovoc_kg.web.batching import Batcher
from eurovoc_kg.web.keeper import Keeper
from eurovoc_kg.web.options import ServerOptions
from eurovoc_kg.web.snapshot import Snapshot
from eurovoc_kg.web.sparql.pool import QueryPool


@dataclass(frozen=True)
class Site:
    options: ServerOptions
    keeper: Keeper
    queries: QueryPool
    batcher: Batcher
    ranks_seen: set[tuple[str, str]] = field(default_factory=set)
    """Each reviewer with the works whose ranks a page has shown them."""
    changes_sent: dict[tuple[str, str], ReviewEdit] = field(default_factory=dict)
    """The last change that a sheet without JavaScript sent, by page and field."""


def site_of(request: Request) -> Site:
    return request.app.state.site


async def without_withdrawn(request: Request) -> None:
    """A dependency. After a removal, a request waits for the new snapshot."""
    keeper = site_of(request).keeper
    if keeper.snapshot.has_withdrawn_documents:
        await run_in_threadpool(keeper.forget_withdrawn)


async def _snapshot(request: Request) -> Snapshot:
    return site_of(request).keeper.snapshot


Current = Annotated[Snapshot, Depends(_snapshot)]
"""A request sees one snapshot from start to end."""
