"""One long task in another process on this machine, while this one does other work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from eurovoc_kg.base.workers.local import local_futures
from eurovoc_kg.base.workers.spreading import cluster, usable_cores

Outcome = TypeVar("Outcome")


def can_have_helper() -> bool:
    """False on one core, and with a cluster, which is meant to get such work."""
    return not cluster.get() and usable_cores() > 1


@contextmanager
def in_helper(work: Callable[[], Outcome]) -> Iterator[Callable[[], Outcome]]:
    """As `in_background`, for work that holds the GIL. Leaving the block ends the process."""
    with local_futures(1, lambda _: work()) as submit:
        future = submit(None)
        yield lambda: future.result().unwrap()
