"""The documents that people added, kept as they gave them, in immutable batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eurovoc_kg.document import Document
from eurovoc_kg.graph.manifest import Segment
from eurovoc_kg.graph.state import State

BATCH_SIZE = 5000


class Entry(NamedTuple):
    """What is known of a document without reading its text."""

    id: str
    language: str
    digest: str
    origin: str
    subjects: Sequence[str]
    has_text: bool
    """False for a title alone, as a search export gives it."""
    fingerprint: str

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.language


@dataclass(frozen=True)
class Batch:
    entries: list[Entry]
    catalogue: str
    texts: str
    segment: Segment


class Texts:
    """The batches of the `documents` layer. Batch n has its segment n and the files `*/n`."""

    def __init__(self, state: State) -> None:
        self._objects = state.objects
        self.batches: list[Batch] = []
        if layer := state.layers.get("documents"):
            for number, segment in enumerate(layer.segments):
                catalogue = layer.files[f"catalogue/{number}"]
                entries = [Entry(*record) for record in self._objects.records(catalogue)]
                self.batches.append(
                    Batch(entries, catalogue, layer.files[f"texts/{number}"], segment)
                )

    def entries(self) -> Iterator[Entry]:
        return (entry for batch in self.batches for entry in batch.entries)

    def documents(self) -> Iterator[Document]:
        return (document for batch in self.batches for document in self.read(batch))

    def with_ids(self, ids: set[str]) -> Iterator[Document]:
        for batch in self.batches:
            if any(entry.id in ids for entry in batch.entries):
                yield from (document for document in self.read(batch) if document.id in ids)

    def read(self, batch: Batch) -> Iterator[Document]:
        for record in self._objects.records(batch.texts):
            yield Document(**{**record, "subjects": tuple(record["subjects"])})

    def write(self, documents: Sequence[Document], segment: Segment) -> Batch:
        entries = [
            Entry(d.id, d.language, d.digest, d.origin, d.subjects, bool(d.text), d.fingerprint)
            for d in documents
        ]
        texts = self._objects.put_records(map(vars, documents))
        return Batch(entries, self._objects.put_records(entries), texts, segment)

    def files(self) -> dict[str, str]:
        return {
            f"{kind}/{number}": getattr(batch, kind)
            for number, batch in enumerate(self.batches)
            for kind in ("catalogue", "texts")
        }
