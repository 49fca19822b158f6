"""Renders one page at a time. Threads share one core, so pages rendered together are all slow."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from anyio import from_thread
from fastapi import Request

_LONGEST_WAIT = 0.25


class PageQueue:
    """A dependency. The next page starts when this one is done or gives way, or after a while."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        request.state.give_way = await self._enter()
        try:
            yield
        finally:
            give_way(request)

    @contextmanager
    def turn(self, request: Request) -> Iterator[None]:
        """In place of the dependency, for a route that has work to begin before it waits."""
        request.state.give_way = from_thread.run(self._enter)
        try:
            yield
        finally:
            give_way(request)

    async def _enter(self) -> Callable[[], object]:
        await self._lock.acquire()
        timer = asyncio.create_task(asyncio.sleep(_LONGEST_WAIT))
        timer.add_done_callback(lambda _: self._lock.release())
        return partial(timer.get_loop().call_soon_threadsafe, timer.cancel)


def give_way(request: Request) -> None:
    """Let the next page start."""
    request.state.give_way()
