"""Decides where tasks run: in this process, in local workers, or on a cluster."""

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future
from contextlib import AbstractContextManager
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

import cloudpickle

from eurovoc_kg import progress
from eurovoc_kg.base.workers.local import cores, local_futures, local_pool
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


def share(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """As `spread`, but this process takes items too, and so works while the others start.

    It suits work that this process has loaded already, in items of about a second.
    What the work logs may come out of order.
    """
    items = iter(items)
    ahead = deque(islice(items, 0 if cluster.get() else 2))
    if len(ahead) == 2:  # Counting the cores is an import that one text need not wait for.
        ahead.extend(islice(items, max(2 * usable_cores() - 3, 0)))
    helpers = (len(ahead) - 1) // 2
    if helpers < 1:
        items = chain(ahead, items)
        yield from spread(work, items) if cluster.get() else (run_here(work, x) for x in items)
        return
    with local_futures(helpers, work) as submit:
        waiting = deque([first := submit(ahead.popleft())])
        ahead.extend(islice(items, 1))
        while ahead:
            item = ahead.popleft()
            # A helper has its next item in hand, except at the end, when that would be left last.
            # The end begins an item sooner for helpers that are still starting.
            is_end = len(ahead) < helpers + (not first.done())
            is_wanted = sum(not x.done() for x in waiting) < (helpers if is_end else 2 * helpers)
            waiting.append(submit(item) if is_wanted else _done_here(work, item))
            ahead.extend(islice(items, 1))
            while waiting and (not ahead or waiting[0].done() or len(waiting) > 8 * helpers):
                yield waiting.popleft().result().unwrap()


def _done_here(work: Callable[[Item], Outcome], item: Item) -> Future[TaskResult]:
    future: Future[TaskResult] = Future()
    future.set_result(TaskResult(run_here(work, item), []))
    return future


def usable_cores() -> int:
    # A process of a multiprocessing pool may not start any.
    return 1 if multiprocessing.current_process().daemon else cores()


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
    ahead = list(islice(items, 1 if start_pool else usable_cores()))
    count, items = len(ahead), chain(iter(ahead), items)
    del ahead
    if count < (1 if start_pool else 2):
        yield from (run_here(work, item) for item in items)
        return
    with start_pool(cloudpickle.dumps(work)) if start_pool else local_pool(count, work) as pool:
        waiting: deque[Callable[[], TaskResult]] = deque()
        for item in items:
            waiting.append(pool.submit(item))
            while len(waiting) > 2 * pool.size():
                yield waiting.popleft()().unwrap()
        while waiting:
            yield waiting.popleft()().unwrap()
