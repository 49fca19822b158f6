"""Independent pieces of work on every core. NumPy, SciPy and Numba let go of the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from eurovoc_kg import progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Each worker holds a chunk's temporaries, and past this many they only wait for the GIL.
_MOST_WORKERS = 8


def on_all_cores(
    work: Callable[[Item], Outcome], items: Sequence[Item], description: str
) -> list[Outcome]:
    """The outcomes in the order of `items`, so the number of cores never changes a result."""
    if len(items) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS))
    try:
        futures = [pool.submit(work, item) for item in items]
        return [future.result() for future in progress.track(futures, description)]
    finally:
        pool.shutdown(cancel_futures=True)
