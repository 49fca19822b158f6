"""A workspace folder: one writer at a time, and readers that never wait."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from pyoxigraph import NamedNode

from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.clearing import clear_unused, delete
from eurovoc_kg.graph.generation import is_intact
from eurovoc_kg.graph.layout import FINISHED, GENERATIONS, MANIFEST, OBJECTS
from eurovoc_kg.graph.locks import try_lock, wait_for_lock
from eurovoc_kg.graph.manifest import DEFAULT_BASE_IRI, Manifest
from eurovoc_kg.graph.recovery import check_accounted, recovered_manifest
from eurovoc_kg.graph.state import Draft, PublishedState

_LOCK = "writer.lock"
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
            return recovered_manifest(self.root)

    def require(self) -> Manifest:
        if manifest := self.manifest():
            return manifest
        check_accounted(self.root, None)
        raise InputError(
            f"There is no workspace in {self.root}. Make one with "
            "`eurovoc-kg build THESAURUS CORPUS`, or name another with -w."
        )

    def read(self) -> PublishedState:
        self.clear_unused()
        while True:
            manifest = self.require()
            lease = self.root / GENERATIONS / manifest.generation / MANIFEST
            held = try_lock(lease, "rb", shared=True)
            if self.manifest() != manifest:
                continue  # A writer published in between, and may have cleared this state.
            if held and is_intact(lease.with_name("store")):
                return PublishedState(self.root, manifest, held, self._rebuilt)
            if held:
                held.close()
            return self._rebuilt()

    def has_old_states(self) -> bool:
        return len(list((self.root / GENERATIONS).glob(f"*/{MANIFEST}"))) > 1

    def clear_unused(self) -> None:
        """Delete the old states that readers have let go of since the last write."""
        if not self.has_old_states():
            return
        with suppress(OSError):  # A reader may have no right to write.
            if lock := try_lock(self.root / _LOCK, "ab"):
                with lock:
                    manifest = self.require()
                    check_accounted(self.root, manifest)
                    clear_unused(self.root, manifest)

    def _rebuilt(self) -> PublishedState:
        with self.write() as draft:
            draft.discard_store()
        return self.read()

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
                    delete(entry)
                if not any((self.root / OBJECTS).iterdir()):
                    self._undo_creation(keep_folder=existed)
                raise
            finally:
                draft.close()
                if (self.manifest() or Manifest()).generation != draft.generation:
                    shutil.rmtree(self.root / GENERATIONS / draft.generation, ignore_errors=True)
            for work in dict.fromkeys(draft.afterwards):  # Several places may ask for the same.
                work(draft)
            clear_unused(self.root, self.manifest() or Manifest(), draft.spent_notes)

    def _starting_manifest(self) -> Manifest:
        found = self.manifest()
        check_accounted(self.root, found)
        if found and not (self.root / MANIFEST).exists():
            write_file(self.root / MANIFEST, found.to_bytes())
        manifest = found or Manifest(self._base_iri or DEFAULT_BASE_IRI)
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
        busy = f"Another command is writing to {self.root}. Try again when it has finished."
        return wait_for_lock(self.root / _LOCK, _SECONDS_FOR_LOCK, busy)

    def _entries(self) -> set[Path]:
        return {entry for folder in _FOLDERS for entry in (self.root / folder).glob("*")}

    def _undo_creation(self, keep_folder: bool) -> None:
        with suppress(OSError):  # Windows cannot delete the lock while it is held.
            for name in (*_FOLDERS, _LOCK):
                delete(self.root / name)
            if not keep_folder:
                self.root.rmdir()


def _checked_base(iri: str) -> str:
    try:
        NamedNode(iri)
    except ValueError as error:
        raise InputError(f"The base {iri!r} is not an absolute IRI: {error}.") from error
    return iri if iri.endswith(("/", "#", ":")) else f"{iri}/"
