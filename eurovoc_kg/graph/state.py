"""A workspace at one moment: what readers see, and what a writer prepares."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import IO, TypeVar

from pyoxigraph import Literal, NamedNode, Store, Triple

from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.graph.clearing import Released
from eurovoc_kg.graph.generation import NextGeneration, contents_of, note_files
from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.graph.layout import FINISHED, GENERATIONS, MANIFEST
from eurovoc_kg.graph.loading import Segments
from eurovoc_kg.graph.manifest import ABSENT, Digests, Layer, Manifest, Recipe, Segment, digest_of
from eurovoc_kg.graph.namespaces import EKG, PROV, RDFS, XSD
from eurovoc_kg.graph.objects import Objects
from eurovoc_kg.graph.terms import Minter, below, describe

Outcome = TypeVar("Outcome")


class State(ABC):
    def __init__(self, root: Path, manifest: Manifest) -> None:
        self.root = root
        self.manifest = manifest
        self.layers = dict(manifest.layers)
        self.withheld = set(manifest.withheld)
        self.settings = manifest.settings
        self.mint = Minter(manifest.base_iri)
        self.objects = Objects(root, self.layers)
        self.journal = Journal(root)

    def digests(self, *names: str) -> Digests:
        return {x: self.layers[x].digest if x in self.layers else ABSENT for x in names}

    def changes_since(self, made_from: Digests) -> list[str]:
        """A phrase such as "model changed" for each input that is no longer as it was."""
        now = self.digests(*made_from)
        return [f"{name} changed" for name in made_from if made_from[name] != now[name]]

    def is_damaged(self, name: str) -> bool:
        return not all(map(self.objects.is_whole, self.layers[name].all_files))

    def with_store(self, names: Sequence[str], work: Callable[[Store], Outcome]) -> Outcome:
        """The result of `work` on a store in which the layers of these names are current."""
        return self._retrying_on_damage(lambda: work(self._store_with(names)))

    def _retrying_on_damage(self, work: Callable[[], Outcome]) -> Outcome:
        """The result of `work`. If it meets a damaged store, that is rebuilt and it runs again."""
        try:
            return work()
        except (OSError, RuntimeError) as error:
            if not str(error).startswith("Corruption: "):  # RocksDB's word for it.
                raise
        self.discard_store()
        return work()

    @abstractmethod
    def discard_store(self) -> None:
        """Load the store afresh from the segments, and reuse nothing of the published one."""

    @abstractmethod
    def _store_with(self, names: Sequence[str]) -> Store: ...

    def _store_folder(self, generation: str) -> Path:
        return self.root / GENERATIONS / generation / "store"


class PublishedState(State):
    """A state for reading. No writer deletes its files while this object exists."""

    def __init__(
        self,
        root: Path,
        manifest: Manifest,
        lease: IO[bytes],
        rebuilt: Callable[[], "PublishedState"],
    ) -> None:
        super().__init__(root, manifest)
        self._lease = lease
        self._rebuilt = rebuilt
        self._replacement: PublishedState | None = None

    def __del__(self) -> None:
        self._lease.close()

    def discard_store(self) -> None:
        self._replacement = self._rebuilt()

    def _store_with(self, names: Sequence[str]) -> Store:
        try:
            return (self._replacement or self)._store
        except (OSError, RuntimeError):
            self.discard_store()
            return (self._replacement or self)._store

    @cached_property
    def _store(self) -> Store:
        return Store.read_only(str(self._store_folder(self.manifest.generation)))


class Draft(State):
    """The next state. Nothing of it shows until `publish`."""

    def __init__(self, root: Path, manifest: Manifest) -> None:
        super().__init__(root, manifest)
        self.generation = secrets.token_hex(6)
        self.spent_notes: set[Path] = set()
        """Notes of finished work that publishing this draft makes needless."""
        self.removed: set[tuple[str, str]] = set()
        """The id and language of each document that `remove` takes out."""
        self.afterwards: list[Callable[[State], None]] = []
        """Work that is right only once this draft is published. It is done under the same lock."""
        self._needs_new_store = False
        self._settled: set[str] = set()
        self._next = NextGeneration(
            self._store_folder(self.generation),
            self.objects,
            self._store_folder(manifest.generation),
            contents_of(manifest.layers, self.mint),
        )

    @property
    def published(self) -> State:
        """The state that this draft started from, for reading its files."""
        state = copy(self)
        state.layers = dict(self.manifest.layers)
        return state

    def _store_with(self, names: Sequence[str]) -> Store:
        return self._next.holding(*self._segments_and_graphs(names))

    def load_ahead(self, *names: str) -> None:
        """Let the store take in these layers beside later work. They are unlikely to change."""
        self._settled.update(names)
        wanted, graphs = self._segments_and_graphs(self._settled)
        self._retrying_on_damage(lambda: self._next.load_ahead(wanted, graphs, shared=True))

    def load_opening(self, name: str, segments: Iterable[Segment]) -> None:
        """As `load_ahead`, for the first segments of a layer that is still being written."""
        graph = self.mint.layer(name)
        wanted = {(graph, segment) for segment in segments}
        self._retrying_on_damage(lambda: self._next.load_ahead(wanted, {graph}, shared=False))

    def _segments_and_graphs(self, names: Collection[str]) -> tuple[Segments, set[NamedNode]]:
        layers = {name: self.layers[name] for name in names if name in self.layers}
        return contents_of(layers, self.mint), {self.mint.layer(name) for name in names}

    def put(
        self,
        name: str,
        recipe: Recipe,
        segments: Iterable[Segment],
        files: Mapping[str, str] | None = None,
        parts: Mapping[str, Digests] | None = None,
    ) -> None:
        kept = [segment for segment in segments if segment.triples]
        provenance = self.objects.put_triples(self._provenance(name, recipe))
        self.layers[name] = Layer(kept, dict(files or {}), recipe, provenance, dict(parts or {}))
        self.withheld.discard(name)

    def keep_finished(self, name: str) -> None:
        """Note a layer on disk, so that a run that is killed need not compute it again."""
        layer = self.layers[name]
        write_file(self._finished(name, layer.recipe), json.dumps(asdict(layer)).encode())

    def resume(self, name: str, recipe: Recipe) -> bool:
        """Take the layer that an interrupted run made by this recipe, if there is one."""
        note = self._finished(name, recipe)
        if note.exists():
            self.layers[name] = Layer.from_json(json.loads(note.read_bytes()))
            self.withheld.discard(name)
        return note.exists()

    def discard_store(self) -> None:
        self._needs_new_store = True
        self._next.start_afresh()

    def publish(self) -> None:
        self.spent_notes |= {self._finished(name, x.recipe) for name, x in self.layers.items()}
        # A layer written now also supersedes what an interrupted run made of it.
        written = {name for name, x in self.layers.items() if x != self.manifest.layers.get(name)}
        notes = (self.root / FINISHED).glob("*.layer")
        self.spent_notes.update(note for note in notes if note.name.split(".")[0] in written)
        manifest = replace(
            self.manifest,
            settings=self.settings,
            layers=self.layers,
            withheld=sorted(self.withheld),
        )
        if manifest == self.manifest and not self._needs_new_store:
            return
        manifest = replace(manifest, generation=self.generation)
        self._retrying_on_damage(lambda: self._next.holding(contents_of(self.layers, self.mint)))
        self._next.close(flush=True)
        note_files(self._store_folder(self.generation))
        Released(self.root).add(self.manifest.all_files - manifest.all_files)
        for folder in (self.root / GENERATIONS / self.generation, self.root):
            write_file(folder / MANIFEST, manifest.to_bytes())

    def close(self) -> None:
        self._next.close(flush=False)

    def _finished(self, name: str, recipe: Recipe) -> Path:
        return self.root / FINISHED / f"{name}.{digest_of([self.mint.base, asdict(recipe)])}.layer"

    def _provenance(self, name: str, recipe: Recipe) -> Iterator[Triple]:
        layer = self.mint.layer(name)
        run = below(layer, "run", digest_of(asdict(recipe))[:16])
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        yield from describe(
            layer,
            EKG.Layer,
            (RDFS.label, name),
            (PROV.wasGeneratedBy, run),
            (PROV.generatedAtTime, Literal(now, datatype=XSD.dateTime)),
        )
        yield from describe(
            run,
            EKG.Run,
            (EKG.version, version("eurovoc-kg")),
            *((EKG.parameter, f"{key}={value}") for key, value in recipe.parameters.items()),
            *(
                (PROV.used, self.mint.layer(x))
                for x, made in recipe.inputs.items()
                if made != ABSENT
            ),
        )
