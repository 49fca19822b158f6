"""A generation: an Oxigraph store that indexes one set of segments."""

import gc
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from pyoxigraph import NamedNode, Store

from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.graph.loading import SMALLEST_BULK_LOAD, Segments, StoreLoader, size_of
from eurovoc_kg.graph.manifest import Layer
from eurovoc_kg.graph.objects import Objects
from eurovoc_kg.graph.terms import Minter

# Deleting a triple costs several times as much as loading one.
_DELETION_COST = 8
# New segments are compared with those that they replace only up to this ratio of sizes.
_MOST_GROWTH = 4
# After each bulk load the store merges its files, so loads should be few.
_SMALLEST_LOAD_AHEAD = 150_000


def contents_of(layers: Mapping[str, Layer], mint: Minter) -> Segments:
    return {
        (mint.layer(name), segment)
        for name, layer in layers.items()
        for segment in layer.all_segments
    }


def note_files(store: Path) -> None:
    """List the finished store's files, so that `is_intact` can notice a lost or cut one."""
    write_file(store.with_suffix(".json"), _inventory(store))


def is_intact(store: Path) -> bool:
    note = store.with_suffix(".json")
    return note.is_file() and note.read_bytes() == _inventory(store)


def _inventory(store: Path) -> bytes:
    # Opening a store, even to read, may add to its log.
    files = sorted(file for file in store.glob("*") if not file.name.startswith("LOG"))
    return json.dumps({file.name: file.stat().st_size for file in files}).encode()


class NextGeneration:
    """The store being prepared. It starts as a copy of the published one when that saves work."""

    def __init__(self, folder: Path, objects: Objects, published: Path, contents: Segments) -> None:
        self._folder = folder
        self._objects = objects
        self._published = published
        self._held = contents
        self._store: Store | None = None
        self._loader = StoreLoader(objects)

    def holding(self, wanted: Segments, replaced_graphs: set[NamedNode] | None = None) -> Store:
        """The store with all of `wanted` in it.

        Other segments are dropped from `replaced_graphs`, or from every graph if that is None.
        """
        store = self._start_loading(wanted, self._outdated(wanted, replaced_graphs))
        self._finish_loading()
        return store

    def load_ahead(self, wanted: Segments, replaced_graphs: set[NamedNode], shared: bool) -> None:
        """Begin the work of `holding` in the background, if there is enough of it."""
        outdated = self._outdated(wanted, replaced_graphs)
        kept = self._held if self._is_worth_keeping(outdated) else set()
        # Slow deletions wait, since later steps may replace so much that none is needed.
        if size_of(outdated & kept) < SMALLEST_BULK_LOAD and (
            size_of(wanted - kept) >= _SMALLEST_LOAD_AHEAD
        ):
            self._start_loading(wanted, outdated, shared)

    def start_afresh(self) -> None:
        self._held = set()

    def close(self, flush: bool) -> None:
        self._loader.cancel()
        store, self._store = self._store, None
        if store is not None and flush:
            store.flush()

    def _outdated(self, wanted: Segments, graphs: set[NamedNode] | None) -> Segments:
        return {pair for pair in self._held - wanted if graphs is None or pair[0] in graphs}

    def _is_worth_keeping(self, outdated: Segments) -> bool:
        return size_of(outdated) * _DELETION_COST < size_of(self._held - outdated)

    def _start_loading(self, wanted: Segments, outdated: Segments, shared: bool = True) -> Store:
        worth_keeping = self._is_worth_keeping(outdated)
        if not worth_keeping or not (self._store is not None or self._copy_published()):
            self.close(flush=False)
            self._held, outdated = set(), set()
            if self._folder.exists():
                gc.collect()  # The error of a failed load refers to the store, and keeps it open.
                shutil.rmtree(self._folder)
        if self._store is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._store = Store(self._folder)
        if outdated:
            self._finish_loading()  # They may still be on their way in.
            graphs = {graph for graph, _ in outdated}
            new = {pair for pair in wanted - self._held if pair[0] in graphs}
            new = new if size_of(new) <= _MOST_GROWTH * size_of(outdated) else set()
            self._loader.exchange(self._store, outdated, new)
            self._held = self._held - outdated | new
        self._loader.start(self._store, wanted - self._held, shared)
        self._held |= wanted
        return self._store

    def _finish_loading(self) -> None:
        held, self._held = self._held, set()  # After a failure there is no telling what it holds.
        self._loader.finish()
        self._held = held

    def _copy_published(self) -> bool:
        if not is_intact(self._published):
            return False
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            Store.read_only(str(self._published)).backup(self._folder)
        except (OSError, RuntimeError):
            return False  # It is only an index: the segments give it back.
        return True
