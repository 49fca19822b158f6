"""A process that stays beside a server with what it has loaded, and does one job at a time.

Jobs and their results are pickled, and pass through its standard input and output.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

_SECONDS_IDLE = 0.25


class ResidentProcess:
    def __init__(self, module: str, *arguments: str) -> None:
        """Starts a module that calls `answer_jobs`."""
        # -P: a file in the current folder must not stand in for a library.
        self._command = [sys.executable, "-P", "-m", module, *arguments]
        self._exchanges = ThreadPoolExecutor(1)
        self._process: Popen[bytes] | None = self._start()

    def submit(self, *job: object) -> Future[Any]:
        """The result is None if the process has ended. Another is started for the next job."""
        return self._exchanges.submit(self._exchange, job)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            _end(process)

    def _start(self) -> Popen[bytes]:
        return Popen(self._command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def _exchange(self, job: object) -> Any:
        if not (process := self._process):
            return None
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(job))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            if self._process:
                _end(process)
                self._process = self._start()
            return None


def _end(process: Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def answer_jobs(reply: Callable[..., object], when_idle: Callable[[], None]) -> None:
    """The resident process's own side. It ends when the process that started it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # Libraries may print.
    jobs = queue.SimpleQueue[Any]()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    while True:
        when_idle()
        with suppress(queue.Empty):
            while True:
                output.write(pickle.dumps(reply(*jobs.get(timeout=_SECONDS_IDLE))))
                output.flush()


def _listen(jobs: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
