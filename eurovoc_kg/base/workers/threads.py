"""Work on every core, in threads. NumPy, SciPy, Numba and Oxigraph release the GIL.

Work that mostly holds it, such as tokenising, goes through `spread`.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from typing import TypeVar

from eurovoc_kg import progress
from eurovoc_kg.base.workers.local import cores

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Each thread holds a chunk's temporaries, and past this many they only wait for the GIL.
_MOST_THREADS = 8


def on_all_cores(
    work: Callable[[Item], Outcome], items: Sequence[Item], description: str = ""
) -> list[Outcome]:
    """The outcomes in the order of `items`, so the number of cores never changes a result."""
    if len(items) < 2:
        return list(map(work, items))
    threads = min(cores(), _MOST_THREADS)
    # One item more than there are cores would be left to run alone.
    pool = ThreadPoolExecutor(len(items) if len(items) == threads + 1 > 2 else threads)
    try:
        futures = [pool.submit(work, item) for item in items]
        tracked = progress.track(futures, description) if description else futures
        return [future.result() for future in tracked]
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def in_background(work: Callable[[], Outcome]) -> Iterator[Callable[[], Outcome]]:
    """Starts `work`, and gives a function that waits for its outcome.

    Its progress is not shown. If the block is left early, it stops when it next reports progress.
    """
    left = threading.Event()

    def advance(amount: int) -> None:
        if left.is_set():
            raise CancelledError

    def run() -> Outcome:
        with progress.shown_by(lambda description, total: nullcontext(advance)):
            return work()

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(copy_context().run, run).result
        finally:
            left.set()
