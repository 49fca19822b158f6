"""Renders one page at a time. Threads share one core, so pages rendered together are all slow."""

import asyncio
from collections.abc import AsyncIterator

_LONGEST_WAIT = 0.1


class PageQueue:
    """A dependency. The next page starts when this one is done, or after a short time."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def __call__(self) -> AsyncIterator[None]:
        await self._lock.acquire()
        timer = asyncio.create_task(asyncio.sleep(_LONGEST_WAIT))
        timer.add_done_callback(lambda _: self._lock.release())
        try:
            yield
        finally:
            timer.cancel()
