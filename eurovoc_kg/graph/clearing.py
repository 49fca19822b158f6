"""Deleting what a workspace no longer needs.

An object is deleted only if it is listed as released: a manifest has dropped it, or a run wrote
it and has not published it. So a lost or outdated manifest never costs a file.
"""

import json
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.graph.layout import FINISHED, GENERATIONS, MANIFEST, OBJECTS
from eurovoc_kg.graph.locks import try_lock
from eurovoc_kg.graph.manifest import Layer, Manifest

_SECONDS_NOTES_WAIT = 7 * 24 * 3600


class Released:
    """The list of objects that may be deleted once nothing needs them."""

    def __init__(self, root: Path) -> None:
        self.file = root / FINISHED / "released.txt"

    def names(self) -> set[str]:
        return set(self.file.read_text("ascii").split()) if self.file.exists() else set()

    def add(self, names: Iterable[str]) -> None:
        with self.file.open("a", encoding="ascii") as file:
            # The leading line break ends a name that a kill cut short.
            file.write("".join(f"\n{name}" for name in names))

    def replace(self, names: set[str]) -> None:
        if not names:
            self.file.unlink(missing_ok=True)
            return
        write_file(self.file, "\n".join(sorted(names)).encode())


def clear_unused(root: Path, manifest: Manifest, spent_notes: Iterable[Path] = ()) -> None:
    """Delete old generations, old notes and released objects. Needs the writer's lock."""
    released, needed = Released(root), manifest.all_files
    for generation in (root / GENERATIONS).iterdir():
        if generation.name == manifest.generation:
            continue
        lease = generation / MANIFEST
        free = try_lock(lease, "rb")
        if free:
            free.close()
        files = Manifest.from_bytes(lease.read_bytes()).all_files if lease.exists() else set()
        if free or not lease.exists():
            released.add(files)
            delete(generation)
        else:
            needed |= files
    # Notes go first, so that none ever names a deleted file. Those of another command, which
    # was interrupted, wait a while for it to be run again.
    spent = set(spent_notes)
    for note in [*notes(root), *root.glob(".*.partial")]:
        is_old = time.time() - note.stat().st_mtime > _SECONDS_NOTES_WAIT
        if note in spent or note.suffix == ".partial" or is_old:
            discard_note(note)
        else:
            needed |= _files_of(note)
    names = released.names()
    for entry in (root / OBJECTS).iterdir():
        if entry.name.startswith(".") or (entry.name in names and entry.name not in needed):
            entry.unlink()
    released.replace(names & needed - manifest.all_files)


def notes(root: Path) -> list[Path]:
    """What interrupted runs have left for the next one to take up."""
    return [entry for entry in (root / FINISHED).glob("*") if entry != Released(root).file]


def discard_note(note: Path) -> None:
    if files := _files_of(note):
        Released(note.parents[1]).add(files)
    delete(note)


def _files_of(note: Path) -> set[str]:
    if note.suffix != ".layer":
        return set()
    return Layer.from_json(json.loads(note.read_bytes())).all_files


def delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
