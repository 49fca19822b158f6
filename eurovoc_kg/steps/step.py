"""What a step is, and what it can read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

from pyoxigraph import NamedNode, Triple

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.graph.inference import Inference
from eurovoc_kg.graph.manifest import Recipe, Segment, digest_of
from eurovoc_kg.graph.queries import Argument, named_queries
from eurovoc_kg.graph.results import Result, run_query
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.texts import Batch, Texts
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_REMEDIES = {
    "structure": "no thesaurus. Run `eurovoc-kg load THESAURUS`",
    "documents": "no documents. Run `eurovoc-kg add SOURCE`",
    "model": "no model. Run `eurovoc-kg train`",
    "similarity": "no similarity edges. Run `eurovoc-kg relate`",
    "audit": "no audit. Run `eurovoc-kg audit`",
}


class Counted(NamedTuple):
    space: TermSpace
    counts: Sparse


class Inputs:
    """A workspace's content as plain data. Each part is read once, when a step first needs it."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.mint = state.mint
        self.objects = state.objects

    def require(self, *layers: str) -> None:
        for name in layers:
            if name not in self.state.layers:
                raise InputError(f"The workspace has {_REMEDIES[name]} first.")

    def ask(self, query: str, layers: list[str], **arguments: Argument) -> Result:
        graphs = [self.mint.layer(name) for name in layers]
        bound = named_queries()[query].bound(arguments)
        return run_query(self.state.store_with(layers), bound, graphs)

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
    def documents(self) -> list[Document]:
        return list(self.texts.documents())

    @cached_property
    def document_nodes(self) -> list[NamedNode]:
        return [self.mint.document(entry.key) for entry in self.texts.entries()]

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis.of(self.documents)

    @cached_property
    def counted(self) -> Counted:
        space = TermSpace.fit(self.analysis, self.thesaurus, self.documents)
        return Counted(space, space.count(self.analysis))

    @cached_property
    def model(self) -> Model:
        self.require("model")
        return Model.load(
            self.objects.archive(self.state.layers["model"].files["model"]), self.thesaurus
        )

    @cached_property
    def subjects(self) -> Sparse:
        """Documents by concepts: what people assigned."""
        return m.stacked(list(map(self.subjects_of, self.texts.batches)), len(self.thesaurus))

    def subjects_of(self, batch: Batch) -> Sparse:
        rows: dict[NamedNode, list[int]] = {self.mint.document(e.key): [] for e in batch.entries}
        scratch = Inference(self.objects, self.segments_of("subjects", batch))
        for document, concept in scratch.ask(
            "pipeline/document-values", property="dct:subject"
        ).terms:
            rows[document].append(self.thesaurus.numbers[concept.value])
        return m.from_rows(list(rows.values()), len(self.thesaurus))

    def batchwise(
        self, step: "Step", shared: Sequence[str], about: Callable[[Batch], Iterable[Triple]]
    ) -> "Output":
        """A layer in which each batch's triples follow from that batch and the `shared` layers.

        Only batches that are new under these inputs are computed.
        """
        context = [step.revision, [self.state.layers[name].digest for name in shared]]
        held = self.state.layers.get(step.layer)
        segments, files = [], {}
        for batch in progress.track(self.texts.batches, f"Writing {step.layer}"):
            subjects = self.segments_of("subjects", batch) if "subjects" in step.inputs else []
            name = f"{batch.catalogue}/{digest_of([context, [part.file for part in subjects]])}"
            kept = [s for s in held.segments if s.file == held.files.get(name)] if held else []
            segments += kept or [self.objects.put_triples(about(batch))]
            files[name] = segments[-1].file
        return Output(segments, files)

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


class Output(NamedTuple):
    segments: Iterable[Segment]
    files: dict[str, str] | None = None


@dataclass(frozen=True)
class Step:
    layer: str
    compute: Callable[[Inputs], Output]
    inputs: tuple[str, ...]
    settings: tuple[str, ...] = field(default=())
    revision: int = 1
    """Raise it when the step's results change: stored layers then count as stale."""
    optional: tuple[str, ...] = ()
    """Layers that it reads if they are there."""
    libraries: tuple[str, ...] = ()
    """Those whose release its results depend on."""
    journal: str = ""
    """The area of the journal that the step reads, if any."""

    def recipe(self, state: State) -> Recipe:
        entries = state.journal.length(self.journal) if self.journal else 0
        return Recipe(
            self.revision,
            {name: getattr(state.settings, name) for name in self.settings}
            | {name: version(name) for name in self.libraries}
            | ({"journal": entries} if entries else {}),
            {
                name: state.layers[name].digest
                for name in (*self.inputs, *self.optional)
                if name in state.layers
            },
        )
