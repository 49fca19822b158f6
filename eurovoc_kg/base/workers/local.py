"""Worker processes on this machine."""

import gc
import io
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import cloudpickle

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.imports import defer_numpy_tools
from eurovoc_kg.base.mapped import array_by_reference
from eurovoc_kg.base.workers.tasks import TaskResult, WorkerPool, is_worker, run_as_worker

_BYTES_PER_WORKER = 3 << 29
_SECONDS_IDLE, _SECONDS_TO_END = 600, 1
# Otherwise loky mistakes each loaded lexicon for a memory leak, and restarts the worker.
_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}

_own_work = b""


def cores() -> int:
    """How many cores this process should use."""
    if is_worker.get():
        return 1
    if written := os.environ.get("EUROVOC_KG_WORKERS", "").strip():
        if not written.isdecimal() or not int(written):
            raise InputError(f"EUROVOC_KG_WORKERS must be a whole number from 1, not {written!r}.")
        return int(written)
    return _cores_within_memory()


class _LocalPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Sends only the path of what is in a file. Workers then share its memory."""

    def reducer_override(self, value: Any) -> Any:
        is_in_file = hasattr(type(value), "by_reference")
        reduced = value.by_reference() if is_in_file else array_by_reference(value)
        return reduced or super().reducer_override(value)


@contextmanager
def local_pool(size: int, work: Callable[[Any], Any]) -> Iterator[WorkerPool]:
    with local_futures(size, work) as submit:
        yield WorkerPool(lambda item: submit(item).result, lambda: size)


@contextmanager
def local_futures(
    size: int, work: Callable[[Any], Any]
) -> Iterator[Callable[[Any], Future[TaskResult]]]:
    # Unlike multiprocessing, loky does not run the user's script again in each process.
    import loky
    from loky.backend.context import LokyContext

    _LocalPickler(pickled := io.BytesIO()).dump(work)
    pool = loky.ProcessPoolExecutor(
        size,
        context=LokyContext(),  # By name, it could be the copy of loky inside joblib.
        timeout=_SECONDS_IDLE,
        initializer=_start,
        initargs=(os.getpid(), pickled.getvalue()),
        env=_ENVIRONMENT,
    )
    try:
        yield partial(pool.submit, _run)
    except loky.BrokenProcessPool as error:
        raise EurovocKgError(
            "A worker process was killed, most likely for lack of memory. "
            "Run again with fewer of them, such as EUROVOC_KG_WORKERS=1."
        ) from error
    finally:
        queue = pool._call_queue
        pool.shutdown(kill_workers=True)
        # loky leaves this thread running. If Python exits first, a leaked semaphore is reported.
        if queue._thread:
            queue._thread.join(_SECONDS_TO_END)


@cache
def _cores_within_memory() -> int:
    import loky
    import psutil

    return max(min(loky.cpu_count(), psutil.virtual_memory().total // _BYTES_PER_WORKER - 1), 1)


def _start(parent: int, work: bytes) -> None:
    global _own_work
    _own_work = work
    defer_numpy_tools()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C for all workers.
    gc.set_threshold(100_000)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    import psutil

    try:
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)


def _run(item: Any) -> TaskResult:
    return run_as_worker(_own_work, item)
