"""Worker processes on this machine."""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.workers.tasks import TaskResult, WorkerPool, is_worker, run_as_worker

_BYTES_PER_WORKER = 3 << 29
_SECONDS_IDLE = 600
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


@contextmanager
def local_pool(size: int, work: bytes) -> Iterator[WorkerPool]:
    # Unlike multiprocessing, loky does not run the user's script again in each process.
    import loky
    from loky.backend.context import LokyContext

    pool = loky.ProcessPoolExecutor(
        size,
        context=LokyContext(),  # By name, it could be the copy of loky inside joblib.
        timeout=_SECONDS_IDLE,
        initializer=_start,
        initargs=(os.getpid(), work),
        env=_ENVIRONMENT,
    )
    try:
        yield WorkerPool(lambda item: pool.submit(_run, item).result, lambda: size)
    except loky.BrokenProcessPool as error:
        raise EurovocKgError(
            "A worker process was killed, most likely for lack of memory. "
            "Run again with fewer of them, such as EUROVOC_KG_WORKERS=1."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


@cache
def _cores_within_memory() -> int:
    import loky
    import psutil

    return max(min(loky.cpu_count(), psutil.virtual_memory().total // _BYTES_PER_WORKER - 1), 1)


def _start(parent: int, work: bytes) -> None:
    global _own_work
    _own_work = work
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
