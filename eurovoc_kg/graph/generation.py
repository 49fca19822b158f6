"""A generation: an Oxigraph store that indexes one set of segments."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from pyoxigraph import NamedNode, Quad, RdfFormat, Store

from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.graph.manifest import Layer, Segment
from eurovoc_kg.graph.objects import Objects, unpacked
from eurovoc_kg.graph.terms import Minter

Segments = set[tuple[NamedNode, Segment]]

# Deleting a triple costs several times as much as loading one.
_DELETION_COST = 8
# A bulk load writes new files for every index, which does not pay for a few triples.
_SMALLEST_BULK_LOAD = 5_000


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


def _size(contents: Segments) -> int:
    return sum(segment.triples for _, segment in contents)


class NextGeneration:
    """The store being prepared. It starts as a copy of the published one when that saves work."""

    def __init__(self, folder: Path, objects: Objects, published: Path, contents: Segments) -> None:
        self._folder = folder
        self._objects = objects
        self._published = published
        self._held = contents
        self._store: Store | None = None

    def holding(self, wanted: Segments, replaced_graphs: set[NamedNode] | None = None) -> Store:
        """The store with all of `wanted` in it.

        Other segments are dropped from `replaced_graphs`, or from every graph if that is None.
        """
        outdated = {
            (graph, segment)
            for graph, segment in self._held - wanted
            if replaced_graphs is None or graph in replaced_graphs
        }
        worth_keeping = _size(outdated) * _DELETION_COST < _size(self._held - outdated)
        if not worth_keeping or not (self._store is not None or self._copy_published()):
            self._store, self._held, outdated = None, set(), set()
            shutil.rmtree(self._folder, ignore_errors=True)
        if self._store is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._store = Store(self._folder)
        for graph, segment in outdated:
            for quad in self._objects.quads(segment):
                self._store.remove(Quad(quad.subject, quad.predicate, quad.object, graph))
        self._held = self._held - outdated
        self._load(self._store, wanted - self._held)
        self._held |= wanted
        return self._store

    def start_afresh(self) -> None:
        self._held = set()

    def close(self, flush: bool) -> None:
        store, self._store = self._store, None
        if store is not None and flush:
            store.flush()

    def _copy_published(self) -> bool:
        if not is_intact(self._published):
            return False
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            Store.read_only(str(self._published)).backup(self._folder)
        except (OSError, RuntimeError):
            return False  # It is only an index: the segments give it back.
        return True

    def _load(self, store: Store, missing: Segments) -> None:
        def load(pair: tuple[NamedNode, Segment]) -> None:
            graph, segment = pair
            into = store.bulk_load if segment.triples >= _SMALLEST_BULK_LOAD else store.load
            file = unpacked(self._objects.content(segment.file))
            into(file, RdfFormat.N_TRIPLES, to_graph=graph, lenient=True)

        on_all_cores(load, sorted(missing, key=lambda pair: pair[1].file), "Loading the store")
