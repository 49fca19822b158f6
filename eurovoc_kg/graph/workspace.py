"""A workspace folder: one writer at a time, and readers that never wait."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import portalocker
from pyoxigraph import NamedNode

from eurovoc_kg.errors import BusyError, InputError
from eurovoc_kg.graph.generation import is_intact
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI, Layer, Manifest
from eurovoc_kg.graph.state import FINISHED, GENERATIONS, MANIFEST, OBJECTS, Draft, Snapshot

_LOCK = "writer.lock"
_SECONDS_NOTES_WAIT = 7 * 24 * 3600
# Long enough for a server to publish a verdict.
_SECONDS_FOR_LOCK = 3
_FOLDERS = (FINISHED, GENERATIONS, OBJECTS)


class Workspace:
    def __init__(self, root: Path, base_iri: str | None = None) -> None:
        self.root = root
        self._base_iri = base_iri and _checked_base(base_iri)

    def manifest(self) -> Manifest | None:
        try:
            return Manifest.from_bytes((self.root / MANIFEST).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def require(self) -> Manifest:
        if manifest := self.manifest():
            return manifest
        raise InputError(
            f"There is no workspace in {self.root}. Make one with "
            "`eurovoc-kg build THESAURUS CORPUS`, or name another with -w."
        )

    def read(self) -> Snapshot:
        while True:
            manifest = self.require()
            lease = self.root / GENERATIONS / manifest.generation / MANIFEST
            held = _try_lock(lease, "rb", portalocker.LockFlags.SHARED)
            if self.manifest() != manifest:
                continue  # A writer published in between, and may have cleared this state.
            if held and is_intact(lease.with_name("store")):
                return Snapshot(self.root, manifest, held, self._rebuilt)
            if held:
                held.close()
            self._rebuild_store()

    def _rebuilt(self) -> Snapshot:
        self._rebuild_store()
        return self.read()

    def _rebuild_store(self) -> None:
        with self.write() as draft:
            draft.discard_store()

    @contextmanager
    def write(self) -> Iterator[Draft]:
        """A draft that is published if the block ends well.

        Bad input leaves the folder as it was. Any other failure also keeps the steps that
        were finished, out of sight, for the next run.
        """
        existed = self.root.exists()
        with self._writer_lock():
            before = self._entries()
            draft = Draft(self.root, self._starting_manifest())
            for folder in _FOLDERS:
                (self.root / folder).mkdir(exist_ok=True)
            try:
                yield draft
                draft.publish()
            except InputError:
                draft.close()
                for entry in self._entries() - before:
                    _delete(entry)
                if not any((self.root / OBJECTS).iterdir()):
                    self._undo_creation(keep_folder=existed)
                raise
            finally:
                draft.close()
                if (self.manifest() or Manifest()).generation != draft.generation:
                    shutil.rmtree(self.root / GENERATIONS / draft.generation, ignore_errors=True)
            self._clear_unused(draft.spent_notes)

    def _starting_manifest(self) -> Manifest:
        manifest = self.manifest() or Manifest(self._base_iri or DEFAULT_BASE_IRI)
        if self._base_iri not in (None, manifest.base_iri):
            raise InputError(
                f"This workspace mints IRIs under {manifest.base_iri}. "
                "To use another base, build a new workspace."
            )
        return manifest

    def _writer_lock(self) -> IO[bytes]:
        is_ours = self.manifest() or (self.root / _LOCK).exists()
        if not is_ours and (self.root.is_file() or any(self.root.glob("*"))):
            raise InputError(
                f"{self.root} holds something other than a workspace. "
                "Name a new or empty folder with -w."
            )
        self.root.mkdir(parents=True, exist_ok=True)
        deadline = time.monotonic() + _SECONDS_FOR_LOCK
        while not (lock := _try_lock(self.root / _LOCK, "ab", portalocker.LockFlags.EXCLUSIVE)):
            if time.monotonic() > deadline:
                raise BusyError(
                    f"Another command is writing to {self.root}. Try again when it has finished."
                )
            time.sleep(0.05)
        return lock

    def _entries(self) -> set[Path]:
        return {entry for folder in _FOLDERS for entry in (self.root / folder).glob("*")}

    def _undo_creation(self, keep_folder: bool) -> None:
        with suppress(OSError):  # Windows cannot delete the lock while it is held.
            for name in (*_FOLDERS, _LOCK):
                _delete(self.root / name)
            if not keep_folder:
                self.root.rmdir()

    def _clear_unused(self, spent_notes: set[Path]) -> None:
        manifest = self.manifest() or Manifest()
        needed = manifest.all_files
        for generation in (self.root / GENERATIONS).iterdir():
            if generation.name == manifest.generation:
                continue
            lease = generation / MANIFEST
            free = _try_lock(lease, "rb", portalocker.LockFlags.EXCLUSIVE)
            if free:
                free.close()
            if free or not lease.exists():
                _delete(generation)
            else:
                needed |= Manifest.from_bytes(lease.read_bytes()).all_files
        # Notes go first, so that none ever names a deleted file. Those of another command, which
        # was interrupted, wait a while for it to be run again.
        for note in [*(self.root / FINISHED).iterdir(), *self.root.glob(".*.partial")]:
            is_old = time.time() - note.stat().st_mtime > _SECONDS_NOTES_WAIT
            if note in spent_notes or note.suffix == ".partial" or is_old:
                note.unlink()
            elif note.suffix == ".layer":
                needed |= Layer.from_json(json.loads(note.read_bytes())).all_files
        for entry in (self.root / OBJECTS).iterdir():
            if entry.name not in needed:
                entry.unlink()


def _try_lock(path: Path, mode: str, kind: portalocker.LockFlags) -> IO[bytes] | None:
    try:
        file = path.open(mode)
    except FileNotFoundError:
        return None
    try:
        portalocker.lock(file, kind | portalocker.LockFlags.NON_BLOCKING)
    except portalocker.LockException:
        file.close()
        return None
    return file


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _checked_base(iri: str) -> str:
    try:
        NamedNode(iri)
    except ValueError as error:
        raise InputError(f"The base {iri!r} is not an absolute IRI: {error}.") from error
    return iri if iri.endswith(("/", "#", ":")) else f"{iri}/"
