"""Pages take turns. Threads share one interpreter, so eight at once would all finish last."""

import asyncio
from collections.abc import AsyncIterator

_LONGEST_TURN = 0.1


class Turns:
    """A dependency. A slow page goes on after its turn, and keeps no other waiting."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def __call__(self) -> AsyncIterator[None]:
        await self._lock.acquire()
        turn = asyncio.create_task(asyncio.sleep(_LONGEST_TURN))
        turn.add_done_callback(lambda _: self._lock.release())
        try:
            yield
        finally:
            turn.cancel()
