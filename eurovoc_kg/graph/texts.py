"""The documents that people added, kept as they gave them, in immutable batches."""

import sys
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple, Self

import orjson

from eurovoc_kg.base.document import Document
from eurovoc_kg.graph.manifest import Segment
from eurovoc_kg.graph.objects import RECORDS, Objects, Packed, unpacked
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.graph.statements import Statement
from eurovoc_kg.text.batched_documents import BatchedDocuments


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


class NewBatch(NamedTuple):
    """A batch that is ready to be stored."""

    entries: list[Entry]
    texts: Packed
    triples: Packed

    @classmethod
    def of(cls, documents: Sequence[Document], triples: Iterable[Statement]) -> Self:
        entries = [
            Entry(d.id, d.language, d.digest, d.origin, d.subjects, bool(d.text), d.fingerprint)
            for d in documents
        ]
        return cls(entries, Packed.of_texts(map(_record, documents)), Packed.of_triples(triples))


@dataclass(frozen=True)
class _PackedDocuments:
    """Documents that stay compressed until they are read, which may be on a worker."""

    content: bytes
    positions: Set[int]

    def __iter__(self) -> Iterator[Document]:
        with unpacked(self.content) as lines:
            for position, line in enumerate(islice(lines, max(self.positions) + 1)):
                if position in self.positions:
                    yield _document(orjson.loads(line))


def _read(objects: Objects, batch: Batch, wanted: Set[int]) -> Iterable[Document]:
    return _PackedDocuments(objects.content(batch.texts), wanted) if wanted else []


def _record(document: Document) -> dict[str, object]:
    omitted = ("clears_subjects",) if document.work else ("clears_subjects", "work")
    return {name: value for name, value in vars(document).items() if name not in omitted}


def _document(record: dict[str, Any]) -> Document:
    # Older records do not list what was guessed. For a file, it was always these three.
    always = ["title", "date", "language"] if record.get("origin") else []
    guessed = record.get("guessed", always)
    record.update(subjects=tuple(record["subjects"]), guessed=tuple(guessed))
    return Document(**record)


class Texts:
    """The batches of the `documents` layer. Batch n has its segment n and the files `*/n`."""

    def __init__(self, state: State) -> None:
        self._objects = state.objects
        # A reader may have no right to write in the workspace.
        self._scratch_folder = state.root if isinstance(state, Draft) else None
        self.batches: list[Batch] = []
        if layer := state.layers.get("documents"):
            for number, segment in enumerate(layer.segments):
                catalogue = layer.files[f"catalogue/{number}"]
                entries = list(map(_interned, self._objects.records(catalogue)))
                texts = layer.files[f"texts/{number}"]
                self.batches.append(Batch(entries, catalogue, texts, segment))

    def entries(self) -> Iterator[Entry]:
        return (entry for batch in self.batches for entry in batch.entries)

    @cached_property
    def documents(self) -> BatchedDocuments:
        """All documents. The steps of a write share this object, and so its tokens."""
        # Without a reference to `self`, so that the temporary file goes as soon as `self` does.
        objects, batches = self._objects, self.batches
        return BatchedDocuments.read_by(
            lambda number, positions: _read(objects, batches[number], set(positions)),
            [batch.entries for batch in batches],
            self._scratch_folder,
        )

    def rows(self, batch: Batch, positions: Iterable[int]) -> list[int]:
        """The rows in `documents` of these positions of a batch."""
        first = sum(len(x.entries) for x in takewhile(lambda x: x is not batch, self.batches))
        return [first + position for position in positions]

    def with_ids(self, ids: Set[str]) -> Iterator[Document]:
        for batch in self.batches:
            if positions := [at for at, entry in enumerate(batch.entries) if entry.id in ids]:
                yield from self.read(batch, positions)

    def read(self, batch: Batch, positions: Iterable[int] | None = None) -> Iterable[Document]:
        wanted = range(len(batch.entries)) if positions is None else positions
        return _read(self._objects, batch, set(wanted))

    def write(self, new: NewBatch) -> Batch:
        return Batch(
            list(map(_interned, new.entries)),
            self._objects.put_content(Packed.of_texts(map(tuple, new.entries)).content, RECORDS),
            self._objects.put_content(new.texts.content, RECORDS),
            self._objects.put_segment(new.triples),
        )

    def files(self) -> dict[str, str]:
        return {
            f"{kind}/{number}": getattr(batch, kind)
            for number, batch in enumerate(self.batches)
            for kind in ("catalogue", "texts")
        }


def _interned(fields: Sequence[Any]) -> Entry:
    """An entry with shared strings: a million entries have only a few thousand subjects."""
    id, language, digest, origin, subjects, *rest = fields
    return Entry(id, sys.intern(language), digest, origin, tuple(map(sys.intern, subjects)), *rest)
