"""What a step is, and what it can read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import version
from typing import NamedTuple, TypeVar

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.base.workers import spread
from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.manifest import Recipe, Segment, digest_of
from eurovoc_kg.graph.objects import Carried, Packed
from eurovoc_kg.graph.queries import Argument, named_queries
from eurovoc_kg.graph.results import Result, run_query
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.graph.texts import Batch, Texts
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

Item = TypeVar("Item")

_REMEDIES = {
    "structure": "no thesaurus. Run `eurovoc-kg load THESAURUS`",
    "documents": "no documents. Run `eurovoc-kg add SOURCE`",
    "model": "no model. Run `eurovoc-kg train`",
    "similarity": "no similarity edges. Run `eurovoc-kg relate`",
    "audit": "no audit. Run `eurovoc-kg audit`",
}


class Statements(NamedTuple):
    """Some segments with their content, for a worker to query."""

    files: Carried
    segments: list[Segment]

    def ask(self, query: str, **arguments: Argument) -> Result:
        return Inference(self.files, self.segments).ask(query, **arguments)


class Assigned(NamedTuple):
    """What the `subjects` layer says of a batch."""

    mint: Minter
    keys: list[tuple[str, str]]
    statements: Statements

    def matrix(self, concepts: Mapping[str, int]) -> Sparse:
        rows: dict[NamedNode, list[int]] = {self.mint.document(key): [] for key in self.keys}
        found = self.statements.ask("pipeline/document-values", property="dct:subject")
        for document, concept in found.terms:
            rows[document].append(concepts[concept.value])
        return m.from_rows(list(rows.values()), len(concepts))


class Contents:
    """A workspace's content as plain data. Each part is read once, when a step first needs it."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.mint = state.mint
        self.objects = state.objects

    def require(self, *layers: str) -> None:
        for name in layers:
            if name in self.state.withheld:
                raise InputError(
                    f"The {name} layer is withheld, because it had learnt from documents that "
                    "were removed. Run `eurovoc-kg build` to make it again."
                )
            if name not in self.state.layers:
                raise InputError(f"The workspace has {_REMEDIES[name]} first.")

    def ask(self, query: str, layers: list[str], **arguments: Argument) -> Result:
        graphs = [self.mint.layer(name) for name in layers]
        bound = named_queries()[query].bound(arguments)
        return self.state.with_store(layers, lambda store: run_query(store, bound, graphs))

    @cached_property
    def thesaurus(self) -> Thesaurus:
        self.require("structure")
        return Thesaurus(self.objects.archive(self.state.layers["structure"].files["view"]))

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
    def model(self) -> Model:
        self.require("model")
        return Model.load(
            self.objects.archive(self.state.layers["model"].files["model"]), self.thesaurus
        )

    @cached_property
    def subjects(self) -> Sparse:
        """Documents by concepts: what people assigned."""
        as_matrix = partial(Assigned.matrix, concepts=self.thesaurus.numbers)
        blocks = spread(as_matrix, map(self.assigned, self.texts.batches))
        return m.stacked(blocks, len(self.thesaurus))

    def assigned(self, batch: Batch) -> Assigned:
        keys = [entry.key for entry in batch.entries]
        return Assigned(self.mint, keys, self.statements(self.segments_of("subjects", batch)))

    def statements(self, segments: list[Segment]) -> Statements:
        return Statements(self.objects.carried(segment.file for segment in segments), segments)

    def batchwise(
        self,
        step: "Step",
        shared: Sequence[str],
        given: Callable[[Batch], Item],
        about: Callable[[Item], Iterable[Triple]],
    ) -> "Output":
        """A layer in which each batch's triples follow from that batch and the `shared` layers.

        Only batches that are new under these inputs are computed: `given` here, and `about` on
        the workers.
        """
        context = [step.revision, [self.state.layers[name].digest for name in shared]]
        batches = {}
        for batch in self.texts.batches:
            subjects = self.segments_of("subjects", batch) if "subjects" in step.inputs else []
            digest = digest_of([context, [part.file for part in subjects]])
            batches[f"{batch.catalogue}/{digest}"] = batch
        made: dict[str, Segment] = {}
        if held := self.state.layers.get(step.layer):
            # A segment that was pruned is no longer the one that its name stands for.
            by_file = {segment.file: segment for segment in held.segments}
            made = {name: by_file[file] for name, file in held.files.items() if file in by_file}
        new = [name for name in batches if name not in made]
        items = (given(batches[name]) for name in new)
        packed = spread(partial(_packed, about), items, f"Writing {step.layer}", len(new))
        made.update(zip(new, map(self.objects.put_segment, packed), strict=True))
        return Output([made[x] for x in batches], {name: made[name].file for name in batches})

    def segments_of(self, layer: str, batch: Batch) -> list[Segment]:
        """What a batchwise layer says of a batch."""
        held = self.state.layers[layer]
        own = {file for name, file in held.files.items() if name.startswith(batch.catalogue)}
        return [segment for segment in held.segments if segment.file in own]

    def segments_by_batch(self, about: Callable[[int], Iterable[Triple]]) -> Iterator[Segment]:
        """A segment for each batch of documents, so that new ones leave the others unchanged."""
        start = 0
        for batch in self.texts.batches:
            rows = range(start, start + len(batch.entries))
            yield self.objects.put_triples(triple for row in rows for triple in about(row))
            start = rows.stop


def _packed(about: Callable[[Item], Iterable[Triple]], item: Item) -> Packed:
    return Packed.of_triples(about(item))


class Output(NamedTuple):
    segments: Iterable[Segment]
    files: dict[str, str] | None = None


@dataclass(frozen=True)
class Step:
    layer: str
    compute: Callable[[Contents], Output]
    inputs: tuple[str, ...]
    settings: tuple[str, ...] = field(default=())
    revision: int = 1
    """Raise it when the step's results change: stored layers then count as stale."""
    optional: tuple[str, ...] = ()
    """Layers that it reads if they are there."""
    libraries: tuple[str, ...] = ()
    """Those whose release its results depend on."""
    constants: tuple[tuple[str, str], ...] = ()
    """Names and values of whatever else its results depend on."""
    journal: str = ""
    """The area of the journal that the step reads, if any."""
    learnt_from: Callable[[Contents, set[tuple[str, str]]], bool] | None = None
    """For a layer that keeps words of the texts: whether it may have some of these documents'."""
    words_in_triples: bool = False
    """Whether those words are in its triples, and not only in its files."""

    def recipe(self, state: State) -> Recipe:
        entries = state.journal.length(self.journal) if self.journal else 0
        return Recipe(
            self.revision,
            {name: getattr(state.settings, name) for name in self.settings}
            | {name: version(name) for name in self.libraries}
            | dict(self.constants)
            | ({"journal": entries} if entries else {}),
            {
                name: state.layers[name].digest
                for name in (*self.inputs, *self.optional)
                if name in state.layers
            },
        )
