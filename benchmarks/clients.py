"""Starting `serve`, and eight clients that send it requests."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import quantiles
from typing import Any, NamedTuple

import httpx
from measure import command, watching

CLIENTS = 8
_SECONDS_TO_START = 300


class Request(NamedTuple):
    kind: str
    path: str
    form: dict[str, str] | None = None
    """If it is to be posted."""


class Server(NamedTuple):
    address: str
    pid: int
    seconds: float
    """Until it printed its address."""
    peak_mb: float

    def client(self, **options: Any) -> httpx.Client:
        return httpx.Client(base_url=self.address, timeout=120, trust_env=False, **options)


@contextmanager
def serving(workspace: Path, *options: str, **popen: Any) -> Iterator[Server]:
    serve, start = command("serve", "-w", workspace, "--port", "0", *options), time.perf_counter()
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, **popen) as process:
        try:
            with watching(process.pid, _SECONDS_TO_START) as peak:
                line, seconds = process.stdout.readline(), time.perf_counter() - start
            if not line:
                raise RuntimeError("The server did not start.")
            yield Server(line.split()[-1].rstrip("/"), process.pid, seconds, peak())
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


def send(http: httpx.Client, request: Request) -> None:
    http.request(
        "POST" if request.form else "GET", request.path, data=request.form
    ).raise_for_status()


def load(
    server: Server, requests: Callable[[], Request | None]
) -> tuple[dict[str, list[float]], list[str]]:
    """The seconds of each kind of request, and the errors. Each client sends the next request as
    soon as its last is answered, until there is none."""
    times, errors = defaultdict(list), []

    def run(http: httpx.Client) -> None:
        with http:
            while request := requests():
                sent = time.perf_counter()
                try:
                    send(http, request)
                except httpx.HTTPError as error:
                    errors.append(f"{request.path}: {error}")
                times[request.kind].append(time.perf_counter() - sent)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(run, [server.client() for _ in range(CLIENTS)]))
    return dict(sorted(times.items())), errors


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
