"""Runs one task, in the same way in this process and in a worker."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache, lru_cache
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

import cloudpickle
from threadpoolctl import ThreadpoolController

is_worker = ContextVar("is_worker", default=False)
# A Dask worker may have many threads, and PDFium and spaCy are not safe on two.
_one_at_a_time = threading.Lock()


class TaskResult(NamedTuple):
    outcome: Any
    messages: list[tuple[str, int, str]]
    """What the work logged: the logger, the level and the message."""

    def unwrap(self) -> Any:
        """Log the worker's messages in this process, and return the outcome."""
        for name, level, message in self.messages:
            logging.getLogger(name).log(level, "%s", message)
        return self.outcome


class WorkerPool(NamedTuple):
    """Workers that all run the same function."""

    submit: Callable[[Any], Callable[[], TaskResult]]
    """Sends an item, and returns a function that waits for its result."""
    size: Callable[[], int]


# Two functions are cached, since reading documents runs at the same time as other work.
_unpickled = lru_cache(maxsize=2)(cloudpickle.loads)


def run_here(work: Callable[[Any], Any], item: Any) -> Any:
    with _one_blas_thread:
        return work(item)


def run_as_worker(work: bytes, item: Any) -> TaskResult:
    logger, notes = logging.getLogger("eurovoc_kg"), BufferingHandler(capacity=1 << 62)
    with _one_at_a_time, ExitStack() as undo:
        undo.callback(is_worker.reset, is_worker.set(True))
        undo.callback(logger.removeHandler, notes)
        logger.addHandler(notes)
        logger.setLevel(logging.INFO)
        outcome = run_here(_unpickled(work), item)
    return TaskResult(outcome, [(x.name, x.levelno, x.getMessage()) for x in notes.buffer])


class _BlasLimit:
    """Keeps BLAS on one thread while any task runs, so that sums are added in one order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


_one_blas_thread = _BlasLimit()


@cache
def _libraries() -> ThreadpoolController:
    import numpy  # noqa: F401  # Only a library that is loaded can be found.

    return ThreadpoolController()
