"""Per-document work in other processes: this machine's, or those of a Dask cluster.

Pieces are cut before it is known where they run, and come back in order. So neither the number
of workers nor their place changes a result.
"""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import cloudpickle
from threadpoolctl import ThreadpoolController

from eurovoc_kg import progress
from eurovoc_kg.errors import EurovocKgError, InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

SECONDS_ALONE = 2.0
"""Starting processes takes about this long, so shorter work is done without them."""
_BYTES_A_WORKER = 3 << 29


class Crew(NamedTuple):
    """Workers that have been given one kind of work."""

    submit: Callable[[Any], Callable[[], Any]]
    """Hands over an item, and returns what waits for its outcome."""
    size: Callable[[], int]


Hiring = Callable[[bytes], AbstractContextManager[Crew]]

cluster: ContextVar[Hiring | None] = ContextVar("cluster", default=None)
_is_worker = ContextVar("is_worker", default=False)
# A Dask worker may have many threads, and PDFium and spaCy are not safe on two.
_one_at_a_time = threading.Lock()
_own_work = b""


def spread(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    description: str = "",
    total: int = 0,
    is_long: bool = False,
) -> Iterator[Outcome]:
    """Like `map`. `work` is sent once to each worker, and only a few items are held at a time.

    Unless the work is known to be long, local workers are started only once it proves so.
    """
    total = len(items) if isinstance(items, Sized) else total
    outcomes = _outcomes(work, iter(items), 0 if is_long else SECONDS_ALONE)
    return progress.track(outcomes, description, total) if description else outcomes


def cores() -> int:
    """How many this process should keep busy."""
    if _is_worker.get():
        return 1
    if written := os.environ.get("EUROVOC_KG_WORKERS", "").strip():
        if not written.isdecimal() or not int(written):
            raise InputError(f"EUROVOC_KG_WORKERS must be a whole number from 1, not {written!r}.")
        return int(written)
    return _affordable_cores()


def packed(value: object) -> bytes:
    """For the way to a worker. Nothing is ever stored in this form."""
    return cloudpickle.dumps(value)


def unpacked(content: bytes) -> Any:
    return cloudpickle.loads(content)


# Two are kept, since reading feeds other work while it runs.
_unpacked_work = lru_cache(maxsize=2)(unpacked)


def run_packed(work: bytes, item: Any) -> Any:
    """What a worker does with an item."""
    with _one_at_a_time:
        token = _is_worker.set(True)
        try:
            return _run(_unpacked_work(work), item)
        finally:
            _is_worker.reset(token)


def _outcomes(
    work: Callable[[Item], Outcome], items: Iterator[Item], seconds_alone: float
) -> Iterator[Outcome]:
    hire = None if _is_worker.get() else cluster.get()
    spent = 0.0
    while not hire and (spent < seconds_alone or cores() == 1):
        if not (first := list(islice(items, 1))):
            return
        started = time.perf_counter()
        outcome = _run(work, first.pop())
        spent += time.perf_counter() - started
        yield outcome
    ahead = list(islice(items, 2))
    if len(ahead) < (1 if hire else 2):
        yield from (_run(work, item) for item in ahead)
        return
    items = chain(iter(ahead), items)
    del ahead
    with (hire or _local_crew)(packed(work)) as crew:
        waiting: deque[Callable[[], Outcome]] = deque()
        for item in items:
            waiting.append(crew.submit(item))
            while len(waiting) > 2 * crew.size():
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


def _run(work: Callable[[Item], Outcome], item: Item) -> Outcome:
    # With one thread, BLAS takes sums in one order wherever this runs.
    with _libraries().limit(limits=1):
        return work(item)


@cache
def _libraries() -> ThreadpoolController:
    import numpy  # noqa: F401  # Only libraries that are loaded can be found.

    return ThreadpoolController()


@cache
def _affordable_cores() -> int:
    import loky
    import psutil

    return max(min(loky.cpu_count(), psutil.virtual_memory().total // _BYTES_A_WORKER - 1), 1)


@contextmanager
def _local_crew(work: bytes) -> Iterator[Crew]:
    # Unlike multiprocessing, loky does not run the user's script again in each process.
    import loky

    size = cores()
    pool = loky.ProcessPoolExecutor(size, initializer=_start, initargs=(os.getpid(), work))
    try:
        yield Crew(lambda item: pool.submit(_run_own, item).result, lambda: size)
    except loky.BrokenProcessPool as error:
        raise EurovocKgError(
            "A worker process was killed, most likely for lack of memory. "
            "Run again with fewer of them, such as EUROVOC_KG_WORKERS=1."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _start(parent: int, work: bytes) -> None:
    global _own_work
    _own_work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    gc.set_threshold(100_000)
    threading.Thread(target=partial(_end_with, parent), daemon=True).start()


def _end_with(parent: int) -> None:
    import psutil

    try:
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)


def _run_own(item: Any) -> Any:
    return run_packed(_own_work, item)
