"""Runs long jobs one after another, each in a process of its own, so that pages stay quick."""

import json
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, Popen

from eurovoc_kg.web.problems import status_and_message

_BROKEN = "It ended before it was done, perhaps for lack of memory."


@dataclass
class JobRun:
    """One run of a job, as its pages show it."""

    task: str = "Waiting for another job"
    share: float | None = None
    """How much of the task is done, where that is known."""
    problem: str = ""
    is_over: bool = False
    is_stopped: bool = False
    started: float = field(default_factory=time.monotonic)
    process: Popen[bytes] | None = None

    @property
    def clock(self) -> str:
        return "{}:{:02}".format(*divmod(int(time.monotonic() - self.started), 60))


class JobRunner:
    def __init__(self, workspace: Path, reload: Callable[[], object]) -> None:
        self._workspace = workspace
        self._reload = reload
        self._changing = threading.Lock()
        self._running = threading.Lock()
        self.runs: dict[str, JobRun] = {}
        """The latest run of each job."""

    @property
    def unfinished(self) -> list[str]:
        return [name for name, run in list(self.runs.items()) if not run.is_over]

    def start(self, name: str) -> None:
        """Start the job, unless it is running or waiting already."""
        with self._changing:
            if name not in self.unfinished:
                self.runs[name] = run = JobRun()
                threading.Thread(target=self._run, args=[name, run], daemon=True).start()

    def stop(self, *names: str) -> None:
        """End these jobs. A write that is killed changes nothing."""
        with self._changing:
            for run in (self.runs[name] for name in names if name in self.unfinished):
                run.is_stopped = run.is_over = True
                if run.process:
                    run.process.kill()

    def _run(self, name: str, run: JobRun) -> None:
        with self._running:
            try:
                self._follow(name, run)
                run.task, run.share = "Loading the result", None
                self._reload()
            except Exception as error:
                run.problem = status_and_message(error)[1]
            run.is_over = True

    def _follow(self, name: str, run: JobRun) -> None:
        # -P: a file in the current folder must not stand in for a library.
        command = [sys.executable, "-P", "-m", "eurovoc_kg.web.job_worker", self._workspace, name]
        with self._changing:
            if run.is_stopped:
                return
            run.task = ""
            run.process = process = Popen(list(map(str, command)), stdin=PIPE, stdout=PIPE)
        with process:
            for line in process.stdout or ():
                if line.startswith(b"{"):  # Libraries may print too.
                    vars(run).update(json.loads(line))
            if process.wait() and not run.is_stopped:
                run.problem = _BROKEN
