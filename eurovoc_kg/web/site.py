"""What the routes of one server share."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from eurovoc_kg.api.edition import Edition
from eurovoc_kg.web.batching import Batcher
from eurovoc_kg.web.keeper import Keeper
from eurovoc_kg.web.options import ServerOptions
from eurovoc_kg.web.sparql.pool import QueryPool


@dataclass(frozen=True)
class Site:
    options: ServerOptions
    keeper: Keeper
    queries: QueryPool
    batcher: Batcher


def site_of(request: Request) -> Site:
    return request.app.state.site


async def _edition(request: Request) -> Edition:
    return site_of(request).keeper.edition


Current = Annotated[Edition, Depends(_edition)]
"""A request sees one edition from start to end."""
