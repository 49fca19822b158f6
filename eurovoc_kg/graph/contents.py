"""What is loaded of a workspace's state: the thesaurus, the documents and their subjects."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from pyoxigraph import NamedNode

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.graph.manifest import Segment
from eurovoc_kg.graph.namespaces import DCT
from eurovoc_kg.graph.objects import lines_of
from eurovoc_kg.graph.queries import Argument, named_queries
from eurovoc_kg.graph.results import Result, run_query
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.statements import pairs_in, unescaped
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.graph.texts import Batch, Texts
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.text.languages import language_tag
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

Loaded = TypeVar("Loaded")

_OPENING = 120
_MISSING = {
    "structure": "no thesaurus. Run `eurovoc-kg load THESAURUS`",
    "documents": "no documents. Run `eurovoc-kg add SOURCE`",
}


@dataclass
class _Held:
    """Lets any value be referred to weakly."""

    value: Any


_SHARED: WeakValueDictionary[Hashable, _Held] = WeakValueDictionary()


class BatchSubjects(NamedTuple):
    """The descriptors that people assigned to one batch of documents."""

    mint: Minter
    keys: list[tuple[str, str]]
    segments: list[bytes]

    def matrix(self, concepts: Mapping[str, int]) -> Sparse:
        rows: dict[str, list[int]] = {str(self.mint.document(key)): [] for key in self.keys}
        lines = chain.from_iterable(map(lines_of, self.segments))
        for document, concept in pairs_in(lines, DCT.subject):
            rows[document].append(concepts[concept[1:-1]])
        return m.from_rows(list(rows.values()), len(concepts))


class Contents:
    """A state as plain data. Each part is read once, when it is first needed.

    Documents are numbered by row, and concepts as the thesaurus numbers them.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.mint = state.mint
        self.objects = state.objects
        self.cache: dict[object, Any] = {}

    def shared(
        self, load: Callable[..., Loaded], layers: tuple[str, ...], *more: Hashable
    ) -> Loaded:
        """`load(self, *more)`, which reads only `layers`. If another state in memory has the same
        layers and has loaded it already, that result is used. So a server's next state is quick."""
        if (own := (load, more)) not in self.cache:
            key = own, self.state.root.absolute(), *self.state.digests(*layers).values()
            self.cache[own] = _SHARED[key] = _SHARED.get(key) or _Held(load(self, *more))
        return self.cache[own].value

    def require(self, *layers: str) -> None:
        """Raise an error if `layers` names the thesaurus or the documents, and there are none."""
        for name in layers:
            if name in _MISSING and name not in self.state.layers:
                raise InputError(f"The workspace has {_MISSING[name]} first.")

    def ask(self, query: str, layers: list[str], **arguments: Argument) -> Result:
        """The answer to a named query over these layers."""
        graphs = [self.mint.layer(name) for name in layers]
        bound = named_queries()[query].bound(arguments)
        return self.state.with_store(layers, lambda store: run_query(store, bound, graphs))

    @cached_property
    def thesaurus(self) -> Thesaurus:
        self.require("structure")
        return self.shared(_thesaurus, ("structure",))

    @cached_property
    def lookup(self) -> Lookup:
        return self.shared(_lookup, ("structure",))

    def label_language(self, written: str | None, default: str = "") -> str:
        """The closest tag that the thesaurus has labels in; `default` if none is asked for."""
        return self.thesaurus.label_language(language_tag(written)) if written else default

    @cached_property
    def concept_nodes(self) -> list[NamedNode]:
        return [NamedNode(iri) for iri in self.thesaurus.iris]

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.state)

    @cached_property
    def document_nodes(self) -> list[NamedNode]:
        return [self.mint.document(entry.key) for entry in self.texts.entries()]

    @cached_property
    def fingerprints(self) -> dict[tuple[str, str], str]:
        """Of each document's text, by id and language."""
        return {entry.key: entry.fingerprint for entry in self.texts.entries()}

    @cached_property
    def versions(self) -> dict[str, dict[str, int]]:
        """Each work's rows by language."""
        found: dict[str, dict[str, int]] = {}
        for row, entry in enumerate(self.texts.entries()):
            found.setdefault(entry.id, {})[entry.language] = row
        return found

    @cached_property
    def titles(self) -> list[str]:
        """By row. A document without a title has its opening words."""
        return [title for batch in self.texts.batches for title in self._titles_of(batch)]

    def _titles_of(self, batch: Batch) -> list[str]:
        stated = dict(pairs_in(self.objects.lines(batch.segment.file), DCT.title))
        written = (stated.get(str(self.mint.document(x.key)), "") for x in batch.entries)
        titles = [unescaped(title[1:-1]) for title in written]
        untitled = [position for position, title in enumerate(titles) if not title]
        for position, document in zip(untitled, self.texts.read(batch, untitled), strict=True):
            titles[position] = one_line(document.text[:_OPENING])
        return titles

    @cached_property
    def subjects(self) -> Sparse:
        """Documents by concepts: what people assigned."""
        blocks = (self.subjects_of(x).matrix(self.thesaurus.numbers) for x in self.texts.batches)
        return m.stacked(blocks, len(self.thesaurus))

    def subjects_of(self, batch: Batch) -> BatchSubjects:
        keys = [entry.key for entry in batch.entries]
        return BatchSubjects(self.mint, keys, self.portable(self.segments_of("subjects", batch)))

    def portable(self, segments: list[Segment]) -> list[bytes]:
        """The segments' content, to be read here or on a worker."""
        return [self.objects.content(segment.file) for segment in segments]

    def segments_of(self, layer: str, batch: Batch) -> list[Segment]:
        """The segments about one batch, in a layer that is written batch by batch."""
        held = self.state.layers[layer]
        own = {file for name, file in held.files.items() if name.startswith(batch.catalogue)}
        return [segment for segment in held.segments if segment.file in own]


def _thesaurus(contents: Contents) -> Thesaurus:
    return Thesaurus(contents.objects.archive(contents.state.layers["structure"].files["view"]))


def _lookup(contents: Contents) -> Lookup:
    return Lookup(contents.thesaurus)


def cached_by(
    *layers: str,
) -> Callable[[Callable[[Contents], Loaded]], Callable[[Contents], Loaded]]:
    """Like `cached`, for a `load` that reads only `layers`: see `Contents.shared`."""
    return lambda load: lambda contents: contents.shared(load, layers)


def cached(load: Callable[[Contents], Loaded]) -> Callable[[Contents], Loaded]:
    """Run `load` once for each state. Its result must not refer to the `Contents`, or the two
    would keep the state's files until the next garbage collection."""

    def once(contents: Contents) -> Loaded:
        if once not in contents.cache:
            contents.cache[once] = load(contents)
        return contents.cache[once]

    return once
