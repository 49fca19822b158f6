"""Where a series of pieces is done: here, in local processes, or on a cluster."""

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from eurovoc_kg import progress
from eurovoc_kg.base.workers.local import cores, local_crew
from eurovoc_kg.base.workers.tasks import Crew, Done, is_worker, packed, run_here

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Hiring = Callable[[bytes], AbstractContextManager[Crew]]

SECONDS_ALONE = 2.0
"""Starting processes takes about this long, so shorter work is done without them."""

cluster: ContextVar[Hiring | None] = ContextVar("cluster", default=None)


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


def _outcomes(
    work: Callable[[Item], Outcome], items: Iterator[Item], seconds_alone: float
) -> Iterator[Outcome]:
    hire = None if is_worker.get() else cluster.get()
    while not hire and seconds_alone > 0:
        if not (first := list(islice(items, 1))):
            return
        started = time.perf_counter()
        outcome = run_here(work, first.pop())
        seconds_alone -= time.perf_counter() - started
        yield outcome
    # A process of a multiprocessing pool may not start any.
    ahead = list(islice(items, 1 if hire or multiprocessing.current_process().daemon else cores()))
    count, items = len(ahead), chain(iter(ahead), items)
    del ahead
    if count < (1 if hire else 2):
        yield from (run_here(work, item) for item in items)
        return
    with (hire or partial(local_crew, count))(packed(work)) as crew:
        waiting: deque[Callable[[], Done]] = deque()
        for item in items:
            waiting.append(crew.submit(item))
            while len(waiting) > 2 * crew.size():
                yield waiting.popleft()().delivered()
        while waiting:
            yield waiting.popleft()().delivered()
