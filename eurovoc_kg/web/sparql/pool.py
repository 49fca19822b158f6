"""The pool of query workers. It kills one that passes the time or memory limit."""

import asyncio
import json
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil
from fastapi import HTTPException, Request, Response

from eurovoc_kg.web.options import LONGEST_QUERY, ServerOptions
from eurovoc_kg.web.sparql.formats import PREVIEW

# Each is a process that may use memory up to the limit.
_QUERIES_AT_ONCE = 8
_POLL_SECONDS = 0.05
# A worker above this share of the memory limit is not reused: the next query would have too little.
_REUSED_UP_TO = 0.5


class QueryPool:
    def __init__(self, options: ServerOptions) -> None:
        self._options = options
        self._slots = asyncio.Semaphore(_QUERIES_AT_ONCE)
        self._idle: list[asyncio.Task[Process]] = []
        """The last is used first. Some may still be starting."""

    async def __aenter__(self) -> None:
        self._keep_one_spare()

    async def __aexit__(self, *_: object) -> None:
        for worker in await asyncio.gather(*self._idle):
            await _kill(worker)

    async def answer(
        self,
        query: str,
        accept: str,
        request: Request,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> Response:
        """The whole answer, or an HTTPException. The query stops if the client leaves."""
        if len(query) > LONGEST_QUERY:
            raise HTTPException(413, f"A query may have {LONGEST_QUERY:,} characters at most.")
        job = {"query": query, "accept": accept}
        graphs = {"default_graphs": default_graphs, "named_graphs": named_graphs}
        try:
            await asyncio.wait_for(self._slots.acquire(), self._options.query_seconds)
        except TimeoutError:
            raise HTTPException(503, "Too many queries are running. Try again later.") from None
        try:
            reply = await self._run(job | graphs, request)
        finally:
            self._slots.release()
        if reply.status_code != 200:
            raise HTTPException(reply.status_code, str(reply.body, "utf-8"))
        return reply

    async def preview(self, query: str, request: Request) -> Any:
        return json.loads(bytes((await self.answer(query, PREVIEW, request)).body))

    async def _run(self, job: dict[str, Any], request: Request) -> Response:
        worker = await self._take()
        seconds, megabytes = self._options.query_seconds, self._options.query_megabytes
        exchange = asyncio.create_task(_exchange(worker, job))
        deadline, is_reusable = time.monotonic() + seconds, False
        try:
            while not (await asyncio.wait([exchange], timeout=_POLL_SECONDS))[0]:
                if time.monotonic() > deadline:
                    raise HTTPException(500, f"The query passed the time limit of {seconds:g} s.")
                if _megabytes(worker) > megabytes:
                    raise HTTPException(
                        500, f"The query passed the memory limit of {megabytes} MB."
                    )
                if await request.is_disconnected():
                    raise HTTPException(400, "The client has left.")
            outcome = exchange.result()
            is_reusable = _megabytes(worker) < _REUSED_UP_TO * megabytes
        except (EOFError, OSError, psutil.Error) as error:
            raise HTTPException(500, "The query ended its process. Is it nested deeply?") from error
        finally:
            exchange.cancel()
            if is_reusable:
                self._idle.append(asyncio.create_task(asyncio.sleep(0, worker)))
            else:
                await _kill(worker)
        return outcome

    async def _take(self) -> Process:
        while True:
            self._keep_one_spare()
            starting = self._idle.pop()
            self._keep_one_spare()
            if (worker := await starting).returncode is None:
                return worker

    def _keep_one_spare(self) -> None:
        """Start a worker ahead of time, so that the next query need not wait for one."""
        if not self._idle:
            self._idle.append(asyncio.create_task(self._start()))

    async def _start(self) -> Process:
        options = self._options
        # -P: a file in the current folder must not stand in for a library.
        command = ["-P", "-m", "eurovoc_kg.web.sparql.worker", options.workspace, *options.services]
        worker = await asyncio.create_subprocess_exec(
            sys.executable, *map(str, command), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        assert worker.stdout
        if not await worker.stdout.readline():
            raise HTTPException(503, "The process that answers queries does not start.")
        return worker


async def _exchange(worker: Process, job: dict[str, Any]) -> Response:
    assert worker.stdin and worker.stdout
    worker.stdin.write(json.dumps(job).encode() + b"\n")
    await worker.stdin.drain()
    status, media_type, length = json.loads(await worker.stdout.readuntil())
    return Response(await worker.stdout.readexactly(length), status, {"Vary": "Accept"}, media_type)


def _megabytes(worker: Process) -> float:
    return psutil.Process(worker.pid).memory_info().rss / 10**6


async def _kill(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()
