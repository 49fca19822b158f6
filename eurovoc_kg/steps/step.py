"""What a step declares, and the two ways to write a layer about documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.workers import spread
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import Layer, Recipe, Segment, digest_of
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.objects import Packed
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.graph.texts import Batch

Item = TypeVar("Item")


class Output(NamedTuple):
    """A layer's triples, and its other files by name."""

    segments: Iterable[Segment]
    files: dict[str, str] | None = None


@dataclass(frozen=True)
class Step:
    """All that the pipeline needs to know of one layer."""

    layer: str
    compute: Callable[[Contents], Output] | None
    """None if the command writes the layer from its own arguments."""
    inputs: tuple[str, ...] = ()
    """The layers that it needs. Missing ones are made first."""
    optional: tuple[str, ...] = ()
    """The layers that it reads if they are there."""
    settings: tuple[str, ...] = ()
    constants: Callable[[], dict[str, str]] = dict
    """Whatever else its results depend on, such as the releases of libraries."""
    journal: str = ""
    """The area of the journal that it reads."""
    revision: int = 1
    """Raise it when the step's results change: stored layers are then stale."""
    every_write: bool = False
    """Whether every write keeps the layer up to date, and not only `build`."""
    on_request: bool = False
    """Whether the layer is kept up to date only once its own command has made it."""
    command: str = "build"
    """What users are told to run when the layer is missing or stale."""
    about: tuple[NamedNode, ...] = (EKG.concept, EKG.document, EKG.other, EKG.inDocument)
    """Links from a node to a document or concept, without which the node is pruned."""
    learnt_from: Callable[[Contents, set[tuple[str, str]]], bool] | None = None
    """Whether the layer may hold words of these removed documents. If so, it is withheld."""
    words_in_triples: bool = False
    """Whether those words are in its triples, and not only in its other files."""
    prepare: Callable[[Draft, Contents], None] | None = None
    """Runs before it is decided whether the layer is stale."""
    after_write: Callable[[Draft], None] | None = None
    """Runs at the end of every write, while the layer exists."""

    def recipe(self, state: State) -> Recipe:
        """What the layer would be made from now."""
        entries = state.journal.length(self.journal) if self.journal else 0
        return Recipe(
            self.revision,
            {name: getattr(state.settings, name) for name in self.settings}
            | self.constants()
            | ({"journal": entries} if entries else {}),
            state.digests(*(x for x in (*self.inputs, *self.optional) if x in state.layers)),
        )

    def is_current(self, state: State) -> bool:
        return self.layer in state.layers and state.layers[self.layer].recipe == self.recipe(state)

    def stored(self, state: State) -> Layer:
        """The layer. Raises an error that names the command if it is missing or withheld."""
        if self.layer in state.withheld:
            raise InputError(
                f"The {self.layer} layer is withheld, because it had learnt from documents that "
                f"were removed. Run `eurovoc-kg {self.command}` to make it again."
            )
        if self.layer not in state.layers:
            raise InputError(
                f"The workspace has no {self.layer} layer. Run `eurovoc-kg {self.command}` first."
            )
        return state.layers[self.layer]

    def on_workers(
        self,
        contents: Contents,
        item_of: Callable[[Batch], Item],
        triples_of: Callable[[Item], Iterable[Statement]],
        before: Callable[[list[Batch]], None] = lambda batches: None,
        also: Callable[[Batch], list[object]] = lambda batch: [],
    ) -> Output:
        """A layer in which a batch's triples do not depend on the other batches.

        Only changed batches are computed: `item_of` here, and `triples_of` on the workers.
        `before` is called first, with all of those batches. `also` gives, as JSON values, whatever
        else a batch's triples depend on.
        """
        shared = (name for name in self.inputs if name not in ("documents", "subjects"))
        context = [self.revision, list(contents.state.digests(*shared).values())]
        batches = {}
        for batch in contents.texts.batches:
            subjects = contents.segments_of("subjects", batch) if "subjects" in self.inputs else []
            digest = digest_of([context, [part.file for part in subjects], *also(batch)])
            batches[f"{batch.catalogue}/{digest}"] = batch
        made: dict[str, Segment] = {}
        if held := contents.state.layers.get(self.layer):
            by_file = {segment.file: segment for segment in held.segments}
            made = {name: by_file[file] for name, file in held.files.items() if file in by_file}
        new = [name for name in batches if name not in made]
        before([batches[name] for name in new])
        items = (item_of(batches[name]) for name in new)
        packed = spread(partial(_packed, triples_of), items, f"Writing {self.layer}", len(new))
        made.update(zip(new, map(contents.objects.put_segment, packed), strict=True))
        return Output([made[x] for x in batches], {name: made[name].file for name in batches})


def segments_by_batch(
    contents: Contents, triples_of: Callable[[int], Iterable[Statement]], first: int = 0
) -> Iterator[Segment]:
    """The triples of each row from `first` on, in order, with one segment for each batch."""
    end = 0
    for batch in contents.texts.batches:
        start, end = max(end, first), end + len(batch.entries)
        if rows := range(start, end):
            yield contents.objects.put_triples(x for row in rows for x in triples_of(row))


def _packed(triples_of: Callable[[Item], Iterable[Statement]], item: Item) -> Packed:
    return Packed.of_triples(triples_of(item))
