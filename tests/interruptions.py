"""Stops a command midway, and judges what it leaves. For the tests and for benchmarks/kills.py."""

import gzip
import io
import json
import re
import shutil
import zipfile
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import RdfFormat

from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps import pipeline
from tests import forking
from tests.writing_commands import STANDARD_MODEL, rows

# What differs from one run to the next: times, and runs, which are named after their inputs' times.
_PASSING = re.compile(rb"#dateTime>|/run/")
_WITH_TIMES = ("house-rules", "user-")
"""Layers whose other files hold times, or the names of files that do."""
_OUTPUTS = ("*", "changes/*", "cache/*.zip", "cache/encoders/*/encoder.json")
_AREAS = sorted({step.journal for step in pipeline.STEPS.values() if step.journal})


class State(NamedTuple):
    graph: frozenset
    decided: dict
    """The entries in each area of the journal."""
    files: dict
    """What commands wrote outside the workspace."""


def contents(workspace):
    """The quads in the store, and the names of the files with the texts, models and so on."""
    if not Workspace(workspace).manifest():
        return frozenset()
    held = Workspace(workspace).read()
    assert not any(map(held.is_damaged, held.layers)), "A layer is damaged."
    quads = held.with_store([*held.layers], lambda store: store.dump(format=RdfFormat.N_QUADS))
    lasting = (x for name, x in held.layers.items() if not name.startswith(_WITH_TIMES))
    files = (name for layer in lasting for name in layer.files.values())
    return frozenset([*filterfalse(_PASSING.search, quads.splitlines()), *files])


def state(home):
    graph, journal = contents(home / "kg"), Journal(home / "kg")
    decided = {
        area: {(x.key, json.dumps(x.content), x.who) for x in journal.entries(area)}
        for area in _AREAS
    }
    files = (x.relative_to(home) for pattern in _OUTPUTS for x in home.glob(pattern) if x.is_file())
    shown = (x for x in files if not x.name.startswith("."))
    return State(graph, decided, {x: _lasting((home / x).read_bytes()) for x in shown})


def _lasting(content):
    """A file's lines, unpacked and without digits, since it may hold a time or a random code."""
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"\n".join(map(archive.read, archive.namelist()))
    elif content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    return hash(tuple(sorted(content.translate(None, b"0123456789abcdef").splitlines())))


def litter(workspace):
    if not (manifest := Workspace(workspace).manifest()):
        return []
    needed = {*manifest.all_files, manifest.generation}
    inside = [
        x for part in ("objects", "generations", "finished") for x in (workspace / part).iterdir()
    ]
    return [entry for entry in [*inside, *workspace.glob(".*")] if entry.name not in needed]


@dataclass
class Case:
    """A command, with what it finds and what it leaves when nothing stops it."""

    name: str
    arguments: list[str]
    environment: dict[str, str]
    start: Path
    before: State
    after: State | None = None
    seconds: float = 0

    def copy_to(self, home):
        shutil.rmtree(home, ignore_errors=True)
        return shutil.copytree(self.start, home)

    def run(self, home, **obstacle):
        """See `forking.run` for obstacles."""
        cache = {"EUROVOC_KG_CACHE": str(home / "cache")} if (home / "cache").exists() else {}
        return forking.run(self.arguments, home, self.environment | cache, **obstacle)

    def check(self, home, stopped):
        """Asserts that the stopped run lost nothing, and that a second one finishes the work.

        Returns "before", "after" or "between". The last means that the graph, each area of the
        journal and each file is as before or as after, but not all the same.
        """
        before, after, found = self.before, self.after, state(home)
        assert "Traceback" not in stopped.notes and "EUROVOC_KG_DEBUG" not in stopped.notes, (
            stopped.notes
        )
        assert stopped.status or found == after, "It reported success, but is not done."
        for area, entries in found.decided.items():
            old, new = before.decided[area], after.decided[area]
            assert entries in (old, new), f"The journal's {area} are neither old nor new."
        assert found.graph in (before.graph, after.graph), "The graph is neither old nor new."
        for name in {*before.files, *after.files, *found.files}:
            assert found.files.get(name) in (before.files.get(name), after.files.get(name)), (
                f"{name} is neither old nor new."
            )
        again = self.run(home)
        # What has been done or recorded cannot always be done twice, as with `remove`.
        is_refused = again.status == 2 and found != before
        assert again.status == 0 or is_refused, f"Run again: {again.notes}"
        assert state(home) == after, "Run again, it gives another result."
        assert is_refused or not litter(home / "kg"), "Run again, it leaves litter."
        return "before" if found == before else "after" if found == after else "between"


def cases(story, inputs, folder, only=None):
    """Runs a story's commands in order, or `only` some, and yields each as a `Case`."""
    (home := folder / "home").mkdir(parents=True)
    if story is STANDARD_MODEL:
        (home / "cache").mkdir()  # Since these commands write to it.
    now = state(home)
    for number, (name, command) in enumerate(rows(story).items()):
        if only and name not in only:
            continue
        start = shutil.copytree(home, folder / str(number))
        case = Case(name, inputs.arguments(command), inputs.environment, start, now)
        ran = case.run(home)
        assert ran.status == 0, (name, ran.notes)
        case.after, case.seconds = state(home), ran.seconds
        assert case.after != case.before, f"{name} wrote nothing."
        now = state(home) if inputs.act_on(name, home) else case.after
        yield case
