"""Has another process make the pages' profiles, so that an analysis uses two cores."""

import pickle
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.workers.local import cores


@contextmanager
def profile_process(workspace: Path) -> Iterator["ProfileProcess | None"]:
    """A process that loads the workspace while the server does; none if there is one core."""
    if cores() == 1:
        yield None
    else:
        with closing(ProfileProcess(workspace)) as process:
            yield process


class ProfileProcess:
    def __init__(self, workspace: Path) -> None:
        # -P: a file in the current folder must not stand in for a library.
        module = "eurovoc_kg.web.profile_worker"
        self._command = [sys.executable, "-P", "-m", module, str(workspace)]
        self._exchanges = ThreadPoolExecutor(1)
        self._process: Popen[bytes] | None = self._start()

    def submit(self, document: Document, language: str) -> Future[dict[str, Any] | None]:
        """The result of `profile_content`, or None if the server must make it itself."""
        return self._exchanges.submit(self._exchange, document, language)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            _end(process)

    def _start(self) -> Popen[bytes]:
        return Popen(self._command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def _exchange(self, *job: object) -> Any:
        if not (process := self._process):
            return None
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(job))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):  # It was killed.
            if self._process:
                _end(process)
                self._process = self._start()
            return None


def _end(process: Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
