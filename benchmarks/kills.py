"""Kills and full disks, over every command that writes: `python benchmarks/kills.py [COMMAND...]`.

Each kill is a SIGKILL at a random moment between the start of a command's `main()` and its end.
Afterwards the workspace must open, no decision may be lost, the graph, the journal and each output
file must be as before or as after, and running the command again must finish the work.

The full disk is a real, small tmpfs, which needs Linux and `unshare`. The script mounts it in a
namespace of its own, so that nothing stays mounted. `--full-disks 0` does without.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.forking import Ran
from tests.interruptions import Case, cases, state
from tests.writing_commands import DEMO, OWN_MODEL, STANDARD_MODEL, VARIANTS, inputs_in

JOBS = 2
_IN_NAMESPACE = "EUROVOC_KG_OWN_MOUNTS"
_PAGE, _PLENTY = 4096, 1 << 30
_MOST_TRIES = 30

Stopped = Iterator[tuple[str, Path, Ran]]
"""Runs that were stopped: what stopped each, its folder, and how it ended."""


def killed(case: Case, count: int, folder: Path) -> Stopped:
    """A kill that comes too late does not count. Its moment is drawn again."""
    chance, seconds = random.Random(), case.seconds
    for _ in range(count):
        while True:
            home, moment = case.copy_to(folder / "home"), chance.uniform(0, 1.1 * seconds)
            if (ran := case.run(home, kill_after=moment)).status == -signal.SIGKILL:
                break
            assert ran.status == 0, ran.notes
            seconds = ran.seconds
        yield f"killed after {moment:.3f} s", home, ran


def out_of_room(case: Case, count: int, folder: Path) -> Stopped:
    """A run that finds enough room does not count. The next ones get less."""
    chance, enough = random.Random(), 4 << 20
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    case = replace(case, environment=case.environment | {"TMPDIR": str(folder)})

    def resize(size: int) -> None:
        subprocess.run(["mount", "-o", f"remount,size={size}", folder], check=True)

    try:
        for _ in range(count):
            for _ in range(_MOST_TRIES):
                home = case.copy_to(folder / "home")
                # Small amounts are likelier, since the first writes are small.
                room = int(enough * chance.random() ** 2) // _PAGE * _PAGE
                resize(max(shutil.disk_usage(folder).used + room, _PAGE))
                ran = case.run(home)
                resize(_PLENTY)
                if ran.status:
                    yield f"{room:,} bytes free", home, ran
                    break
                assert state(home) == case.after, "It reported success, but is not done."
                enough = room
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def tally(stop, scratch: Path, case: Case, count: int) -> Counter[str]:
    """How often each outcome came about. Prints the row, and each fault."""
    outcomes = Counter[str]()
    with TemporaryDirectory(dir=scratch) as folder:
        try:
            for cause, home, ran in stop(case, count, Path(folder)):
                try:
                    outcomes[case.check(home, ran)] += 1
                except Exception as error:
                    outcomes["FAULT"] += 1
                    print(f"FAULT in {case.name}, {cause}: {error!r}", flush=True)
        except AssertionError as error:
            outcomes["FAULT"] += 1
            print(f"FAULT in {case.name}, which was not stopped: {error!r}", flush=True)
    print(row(case.name, outcomes), flush=True)
    return outcomes


def row(name: str, outcomes: Counter[str]) -> str:
    cells = [outcomes.total(), *(outcomes[x] for x in ("before", "between", "after", "FAULT"))]
    return f"| {name} | {' | '.join(map(str, cells))} |"


def shares(chosen: list[Case], total: int) -> list[int]:
    """Evenly, except that slow commands get fewer. Each gets at least one."""
    weights = [case.seconds**-0.5 for case in chosen]
    counts = [max(int(total * weight / sum(weights)), 1) for weight in weights]
    return [n + (at < total - sum(counts)) for at, n in enumerate(counts)]


def main(commands: list[str], kills: int, full_disks: int) -> int:
    if full_disks and not os.environ.get(_IN_NAMESPACE):
        os.environ[_IN_NAMESPACE] = "1"
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", *sys.orig_argv])
    # Two commands run at a time, so threads that spin as they wait would only cost.
    os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_THREAD_TIMEOUT="4")
    faults, started = 0, time.monotonic()
    with (
        TemporaryDirectory() as name,
        inputs_in(Path(name, "inputs")) as inputs,
        ThreadPoolExecutor(JOBS) as pool,
    ):
        every: list[Case] = []
        for number, story in enumerate([DEMO, STANDARD_MODEL, OWN_MODEL + VARIANTS]):
            try:
                every.extend(cases(story, inputs, Path(name, str(number))))
            except AssertionError as error:
                faults += 1
                print(f"FAULT without a kill, so later commands are left out: {error}", flush=True)
        chosen = [x for x in every if not commands or x.arguments[0] in commands]
        for title, stop, total in ("Kills", killed, kills), ("Full disks", out_of_room, full_disks):
            if total:
                print(f"\n| {title} | Stopped | As before | Between | As after | Faults |")
                print("|---" * 6 + "|", flush=True)
                rows = pool.map(partial(tally, stop, Path(name)), chosen, shares(chosen, total))
                outcomes = sum(rows, Counter[str]())
                print(row(f"All, after {time.monotonic() - started:.0f} s", outcomes))
                faults += outcomes["FAULT"]
    return bool(faults)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", metavar="COMMAND", help="only these")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--full-disks", type=int, default=110)
    sys.exit(main(**vars(parser.parse_args())))
