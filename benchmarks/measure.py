"""What the benchmarks share: where the real data is, and what a command costs."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

_CHECKOUT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("EUROVOC_KG_DATA") or _CHECKOUT / "../shared/data").resolve()
EUROVOC = DATA / "eurovoc" / "eurovoc-4.5-skos.zip"

_MAXRSS_PER_MB = 1024 * 1024 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    """The resources used by a command and by the child processes it waited for.

    `peak_mb` is the peak resident size, in MiB, of them all together, sampled five times a second.
    It is at least the caller's own peak on Linux, so measure from a small process.
    """

    wall_seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return (
            f"{self.wall_seconds:.2f} s wall, {self.cpu_seconds:.2f} s CPU, "
            f"{self.peak_mb:,.0f} MiB peak"
        )


def command(*arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", "eurovoc_kg", *arguments]


def measure(
    command: Sequence[str | Path],
    *,
    cwd: str | Path | None = None,
    env: Mapping[str, str] | None = None,
    stdout: IO[Any] | int | None = None,
) -> Cost:
    """Run a command and return its cost; raise CalledProcessError if it fails."""
    if stdout == subprocess.PIPE:
        raise ValueError("nothing would read the pipe: pass a file as stdout")
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=stdout) as process:
        ended = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            together = pool.submit(_peak_together, psutil.Process(process.pid), ended)
            try:
                _, status, usage = os.wait4(process.pid, 0)
            finally:
                ended.set()
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 3):  # With 3, the work was done without a few records.
        raise subprocess.CalledProcessError(process.returncode, command)
    peak_mb = max(usage.ru_maxrss / _MAXRSS_PER_MB, together.result())
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, peak_mb)


def _peak_together(process: psutil.Process, ended: threading.Event) -> float:
    peak = 0
    while not ended.wait(0.2):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
    return peak / 2**20
