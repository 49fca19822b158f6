"""Every command, Python call and endpoint at two sizes: `python benchmarks/waits.py DIR [ROW...]`.

`waits.md` has a full run's output. Cells give the wall time, and the peak memory of all the
processes at work. Growth is the larger run's figure over the smaller's. It is flagged where it
exceeds the growth of the input.

A command includes its start. A call is made in a process that has been used before, and its memory
is that whole process's. An endpoint is asked by one client, with new arguments each time: the cell
has the median of the later requests, and the first in brackets.

A ROW is a row's name, a command's, or "serve" for the endpoints. What it needs is run too. DIR
keeps the two workspaces, so that a later run of chosen rows need not make them again, unless it
names one of the rows that make them.
"""

import os
import shlex
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import clients
import httpx
import tables
import waits_calls
import waits_endpoints
import waits_inputs
from measure import DATA, command, linked_copy, quietly, watching
from waits_endpoints import ENDPOINTS, Endpoint
from waits_inputs import Inputs
from waits_rows import AFTER_SERVING, BEFORE_SERVING, MAKING, ROWS, Kind, Row

SERVE = Row("serve", Kind.ASKS, "serve", "")
_SERVE_NEEDS = {"accept", "link", "accept-link"}
LATER_REQUESTS = 3
# Growth is flagged only beyond what two runs of the same work may differ by.
_TOLERANCE, _SECONDS_OF_NOISE = 1.15, 0.1
_UNITS = {"tenth": "acts", "few": "acts", "concepts": "concepts of GEMET"}


class Wait(NamedTuple):
    seconds: float
    peak_mb: float
    first: float | None = None

    def __str__(self) -> str:
        first = f" ({tables.seconds(self.first)})" if self.first else ""
        return f"{tables.seconds(self.seconds)}{first}, {self.peak_mb:,.0f} MiB"


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


class Run:
    """One of the two sizes: its folder, its inputs and its warm Python process."""

    def __init__(self, home: Path, inputs: Inputs, limit: float) -> None:
        self.home, self.inputs, self._limit = home, inputs, limit
        self.numbers, self._environment = count(), inputs.values["environment"]
        self._start_python()

    def _start_python(self) -> None:
        self.python = new_process()
        self.python_id = self.python.submit(waits_calls.warm_up, self._environment)

    def clear(self, is_made: bool) -> None:
        """Leave only the inputs and, if it is made, the workspace as it was then."""
        kept = ("inputs", "made", "cache") if is_made else ("inputs",)
        for entry in (x for x in self.home.iterdir() if x.name not in kept):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        if is_made:
            linked_copy(self.home / "made", self.home / "kg")

    def copy_for_call(self, row: Row) -> None:
        shutil.rmtree(calls := self.home / "calls", ignore_errors=True)
        if row.workspace and (self.home / row.workspace).exists():
            linked_copy(self.home / row.workspace, calls / "kg")
        calls.mkdir(exist_ok=True)

    def command(self, row: Row) -> Wait:
        values, words = self._values(), []
        for word in shlex.split(row.command):
            several = values.get(word.strip("{}")) if word.startswith("{") else None
            words += several if isinstance(several, list) else [word.format_map(values)]
        words += ["-w", row.workspace] if row.workspace else []
        environment = os.environ | self._environment
        cost = quietly(command(*words), self.home, env=environment, limit=self._limit)
        if row.name == "propose":
            self.inputs.values["code"] = (self.home / "stdout.log").read_text().strip()
        elif row.name == "catalogue":
            sheet, few = self.home / "subjects.csv", self.inputs.counts["few"]
            waits_inputs.check_rows(sheet, Path(values["sheet"]), few)
        return Wait(cost.wall_seconds, cost.peak_mb)

    def call(self, row: Row) -> Wait:
        asks = row.kind is Kind.ASKS
        workspace = self.home / (row.workspace if asks else "calls/kg")
        try:
            for _ in range(2 if asks else 1):
                with watching(self.python_id.result(), self._limit) as peak:
                    arguments = row.call, self._values(), workspace, asks
                    seconds = self.python.submit(waits_calls.timed, *arguments).result()
        except BrokenExecutor:
            self._start_python()
            raise
        return Wait(seconds, peak())

    @contextmanager
    def serving(self) -> Iterator[tuple[Wait, Callable[[Endpoint], Wait]]]:
        """Yields the wait until the server is ready, and what times an endpoint."""
        options = {"cwd": self.home, "env": os.environ | self._environment}
        with (
            (self.home / "serve.log").open("w") as log,
            clients.serving(self.home / "kg", stderr=log, **options) as server,
            server.client() as http,
        ):
            yield Wait(server.seconds, server.peak_mb), partial(self._request, server.pid, http)

    def _request(self, server: int, http: httpx.Client, endpoint: Endpoint) -> Wait:
        with watching(server) as peak:
            first, *later = (
                waits_endpoints.timed(http, endpoint, self._values())
                for _ in range(1 + LATER_REQUESTS * endpoint.is_repeated)
            )
        return Wait(median(later), peak(), first) if later else Wait(first, peak())

    def _values(self) -> dict[str, Any]:
        return self.inputs.numbered(next(self.numbers))


class Table:
    def __init__(self, runs: list[Run], slow_calls: int) -> None:
        self._runs, self._slow_calls = runs, slow_calls
        self.flagged: list[str] = []

    def add(self, row: Row) -> None:
        """The command, and then the call."""
        self._align()
        runs = self._runs[:1] if row.kind is Kind.FIXED else self._runs
        called = runs[: self._slow_calls] if row.kind in (Kind.SLOW, Kind.FIXED) else runs
        for run in called if row.call and row.kind is not Kind.ASKS else ():
            run.copy_for_call(row)
        if row.command:
            self._print(row.name, row.grows, [partial(x.command, row) for x in runs])
        if row.call and called:
            self._print(f"{row.name}, in Python", row.grows, [partial(x.call, row) for x in called])

    def add_endpoints(self) -> None:
        """One server at a time, so that the other's work in the background does not count."""
        self._align()
        small, large = self._runs
        with small.serving() as (ready, time_of):
            earlier = [_outcome(partial(time_of, endpoint)) for endpoint in ENDPOINTS]
        with large.serving() as (ready_later, time_of):
            self._print("serve, until ready", "acts", [lambda: ready, lambda: ready_later])
            for endpoint, wait in zip(ENDPOINTS, earlier, strict=True):
                measures = [lambda wait=wait: wait, partial(time_of, endpoint)]
                self._print(f"`{endpoint.request}`", "acts", measures)

    def _align(self) -> None:
        """Both sizes go on with the same concept, as the time depends on how much it is used."""
        number = max(next(run.numbers) for run in self._runs)
        for run in self._runs:
            run.numbers = count(number)

    def _print(self, name: str, grows: str, measures: list[Callable[[], Wait | str]]) -> None:
        waits = [*map(_outcome, measures), ""][:2]
        counts = [run.inputs.counts.get(grows) for run in self._runs]
        sizes = " and ".join(f"{x:,}" for x in counts[: len(measures)] if x)
        growth = ""
        if any(isinstance(x, str) and x for x in waits):
            tables.failed.append(name)
        elif len(measures) == 2:
            acts = [run.inputs.counts["acts"] for run in self._runs]
            (small, large), allowed = waits, _TOLERANCE * acts[1] / acts[0]
            time_ratio, memory_ratio = large.seconds / small.seconds, large.peak_mb / small.peak_mb
            growth = f"{time_ratio:.1f}×, {memory_ratio:.1f}×"
            if (
                memory_ratio > allowed
                or large.seconds > allowed * small.seconds + _SECONDS_OF_NOISE
            ):
                growth += " **faster than the input**"
                self.flagged.append(name)
        tables.row(name, sizes and f"{sizes} {_UNITS.get(grows, grows)}", *waits, growth)


def _outcome(measure: Callable[[], Wait | str]) -> Wait | str:
    try:
        return measure()
    except Exception as error:
        return f"FAILED: {error!r:.300}"


def chosen_rows(names: list[str]) -> set[str]:
    """The names of the rows that these mean, and of those that they need."""
    rows = {row.name: row for row in (*ROWS, SERVE)}
    if unknown := set(names) - {*rows, *(x.partition(",")[0] for x in rows)}:
        raise SystemExit(f"There is no row {min(unknown)!r}. The rows are: {'; '.join(rows)}.")
    chosen = {x for x in rows if not names or {x, x.partition(",")[0]} & set(names)}
    chosen |= _SERVE_NEEDS if SERVE.name in chosen else set()
    while needed := {rows[x].after for x in chosen} - {"", *chosen}:
        chosen |= needed
    return chosen


def lacking(run: Run, has_server: bool) -> list[str]:
    commands, calls = [x.command for x in (*ROWS, SERVE)], [x.call for x in ROWS]
    found = run.python.submit(waits_calls.without_row, commands, calls).result()
    if has_server:
        requests = [(x.method, x.path) for x in ENDPOINTS]
        found += run.python.submit(
            waits_calls.routes_without_row, run.home / "kg", requests
        ).result()
    return found


def main(given: Namespace) -> int:
    started, chosen = time.monotonic(), chosen_rows(given.rows)
    sizes, recipe = {"small": given.small, "large": given.large}, given.folder / "made.txt"
    made_of = repr([sizes, given.corpus])
    is_made = recipe.exists() and recipe.read_text() == made_of
    is_made = is_made and not set(given.rows or chosen) & {x.name for x in MAKING}
    with ExitStack() as stack:
        host = stack.enter_context(new_process())
        stack.callback(host.submit, waits_inputs.stop_servers)
        inputs = host.submit(waits_inputs.prepare, given.folder, sizes, given.corpus).result()
        runs = [Run(given.folder / name, x, given.limit) for name, x in inputs.items()]
        for run in runs:
            stack.callback(lambda run=run: run.python.shutdown())
            run.python_id.result()
            run.clear(is_made)
        table = Table(runs, given.slow_calls)
        tables.header("Wait", "Input", "Small", "Large", "Growth of time, memory")
        if not is_made:
            recipe.unlink(missing_ok=True)
            for row in MAKING:
                table.add(row)
            for run in runs:
                linked_copy(run.home / "kg", run.home / "made")
            recipe.write_text("" if tables.failed else made_of)
        for row in (x for x in (*BEFORE_SERVING, SERVE) if x.name in chosen):
            with tables.going_on(row.name):
                table.add_endpoints() if row is SERVE else table.add(row)
        with tables.going_on("looking for what has no row"):
            if missing := lacking(runs[0], SERVE.name in chosen):
                raise LookupError(f"These have no row: {', '.join(missing)}")
        for row in (x for x in AFTER_SERVING if x.name in chosen):
            with tables.going_on(row.name):
                table.add(row)
    print(f"\nIt took {(time.monotonic() - started) / 60:.1f} minutes.")
    print(f"Growing faster than their input: {'; '.join(table.flagged) or 'none'}.")
    return tables.exit_status()


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda x: Path(x).resolve(), metavar="DIR")
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--small", type=int, default=5_000, help="acts")
    parser.add_argument("--large", type=int, default=50_000, help="acts; beyond 50,000, synthetic")
    parser.add_argument(
        "--slow-calls",
        type=int,
        choices=range(3),
        default=1,
        help="at how many of the sizes a slow command's Python call is made too [default: 1]",
    )
    parser.add_argument("--limit", type=float, default=300, help="seconds for one measurement")
    parser.add_argument(
        "--corpus",
        type=Path,
        nargs="+",
        default=[DATA / "eurlex57k" / f"{name}.jsonl.gz" for name in ("train", "dev")],
        help="the files that the acts are drawn from [default: EURLEX57K train and dev]",
    )
    sys.exit(main(parser.parse_intermixed_args()))
