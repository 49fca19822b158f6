"""Renders one page at a time. Threads share one core, so pages rendered together are all slow."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from fastapi import Request

_LONGEST_WAIT = 0.2


class PageQueue:
    """A dependency. The next page starts when this one is done or gives way, or after a while."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        await self._lock.acquire()
        timer = asyncio.create_task(asyncio.sleep(_LONGEST_WAIT))
        timer.add_done_callback(lambda _: self._lock.release())
        request.state.give_way = partial(timer.get_loop().call_soon_threadsafe, timer.cancel)
        try:
            yield
        finally:
            timer.cancel()


def give_way(request: Request) -> None:
    """Let the next page start, as this one now waits for another process."""
    request.state.give_way()
