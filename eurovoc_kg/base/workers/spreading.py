"""Decides where tasks run: in this process, in local workers, or on a cluster."""

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import cloudpickle

from eurovoc_kg import progress
from eurovoc_kg.base.workers.local import cores, local_pool
from eurovoc_kg.base.workers.tasks import TaskResult, WorkerPool, is_worker, run_here

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
PoolFactory = Callable[[bytes], AbstractContextManager[WorkerPool]]

SECONDS_BEFORE_WORKERS = 2.0
"""Starting processes takes about this long, so shorter work is done without them."""

cluster: ContextVar[PoolFactory | None] = ContextVar("cluster", default=None)


def spread(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    description: str = "",
    total: int = 0,
    is_long: bool = False,
) -> Iterator[Outcome]:
    """Like `map`. `work` is sent once to each worker, and only a few items are held at a time.

    Local workers start at once if `is_long`, and otherwise after `SECONDS_BEFORE_WORKERS`.
    """
    total = len(items) if isinstance(items, Sized) else total
    outcomes = _outcomes(work, iter(items), 0 if is_long else SECONDS_BEFORE_WORKERS)
    return progress.track(outcomes, description, total) if description else outcomes


def _outcomes(
    work: Callable[[Item], Outcome], items: Iterator[Item], seconds_here: float
) -> Iterator[Outcome]:
    start_pool = None if is_worker.get() else cluster.get()
    while not start_pool and seconds_here > 0:
        if not (first := list(islice(items, 1))):
            return
        started = time.perf_counter()
        outcome = run_here(work, first.pop())
        seconds_here -= time.perf_counter() - started
        yield outcome
    # A process of a multiprocessing pool may not start any.
    ahead = list(
        islice(items, 1 if start_pool or multiprocessing.current_process().daemon else cores())
    )
    count, items = len(ahead), chain(iter(ahead), items)
    del ahead
    if count < (1 if start_pool else 2):
        yield from (run_here(work, item) for item in items)
        return
    with (start_pool or partial(local_pool, count))(cloudpickle.dumps(work)) as pool:
        waiting: deque[Callable[[], TaskResult]] = deque()
        for item in items:
            waiting.append(pool.submit(item))
            while len(waiting) > 2 * pool.size():
                yield waiting.popleft()().unwrap()
        while waiting:
            yield waiting.popleft()().unwrap()
