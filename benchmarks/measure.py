"""What the benchmarks share: where the real data is, and what a command costs."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

CHECKOUT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("EUROVOC_KG_DATA") or CHECKOUT / "../shared/data").resolve()
EUROVOC = DATA / "eurovoc" / "eurovoc-4.5-skos.zip"

# Or each start would compile the sources again, as no user's does.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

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
    stderr: IO[Any] | int | None = None,
    limit: float | None = None,
) -> Cost:
    """Run a command and return its cost. It is killed after `limit` seconds.

    Raises CalledProcessError if it fails.
    """
    if subprocess.PIPE in (stdout, stderr):
        raise ValueError("nothing would read the pipe: pass a file")
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=stdout, stderr=stderr) as process:
        with watching(process.pid, limit) as peak:
            _, status, usage = os.wait4(process.pid, 0)
            wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 3):  # With 3, the work was done without a few records.
        raise subprocess.CalledProcessError(process.returncode, list(map(str, command[:6])))
    peak_mb = max(usage.ru_maxrss / _MAXRSS_PER_MB, peak())
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, peak_mb)


def quietly(command: Sequence[str | Path], cwd: Path, **options: Any) -> Cost:
    """`measure`, with stdout.log and stderr.log in `cwd`. An error quotes the latter's end."""
    with (cwd / "stdout.log").open("w") as output, (cwd / "stderr.log").open("w") as notes:
        try:
            return measure(command, cwd=cwd, stdout=output, stderr=notes, **options)
        except subprocess.CalledProcessError as error:
            last = " ".join((cwd / "stderr.log").read_text(errors="replace")[-300:].split())
            raise RuntimeError(f"status {error.returncode}: {last}") from error


@contextmanager
def watching(pid: int, limit: float | None = None) -> Iterator[Callable[[], float]]:
    """Yields what gives, after the block, the peak MiB of a process with its descendants.

    The process is killed if the block lasts over `limit` seconds.
    """
    process, ended, start = psutil.Process(pid), threading.Event(), time.monotonic()

    def together() -> int:
        with suppress(psutil.Error):
            if limit and time.monotonic() > start + limit:
                process.kill()
            family = [process, *process.children(recursive=True)]
            return sum(member.memory_info().rss for member in family)
        return 0

    def peak() -> float:
        sizes = [together() for _ in iter(lambda: ended.wait(0.2), True)]
        return max([*sizes, together()]) / 2**20

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(peak).result
        finally:
            ended.set()


def linked_copy(source: Path, target: Path) -> Path:
    """Replace `target` with a copy that shares the workspaces' files that never change."""

    def copy(file: str, to: str) -> None:
        is_fixed = Path(file).parent.name == "objects" or file.endswith(".sst")
        (os.link if is_fixed else shutil.copy2)(file, to)

    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(source, target, copy_function=copy)
