"""Documents to train on without a workspace. Their texts wait in a temporary file."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.texts import Entry
from eurovoc_kg.sources.merging import merged
from eurovoc_kg.text.batched_documents import BatchedDocuments


class _Stored(NamedTuple):
    entry: Entry
    record: int
    """Its index in the temporary file."""
    characters: int
    date: str


@dataclass(frozen=True)
class _Records:
    """Documents that are decoded only when they are read, which may be on a worker."""

    records: list[bytes]

    def __iter__(self) -> Iterator[Document]:
        return map(_document, self.records)


class TrainingCorpus:
    """Records of the same id and language are merged, as by `add`: a title never drops a text."""

    def __init__(self, documents: Iterable[Document], folder: Path) -> None:
        self._file, self._folder = Scratch(folder), folder
        stored: dict[tuple[str, str, str], _Stored] = {}
        for document in documents:
            key = (*document.key, document.origin)
            if earlier := stored.get(key):
                stored[key] = self._put(merged(_document(self._file[earlier.record]), document))
            else:
                stored[key] = self._put(document)
        self._stored = list(stored.values())

    def batched(self) -> BatchedDocuments:
        file, batches = self._file, list(in_batches(self._stored, lambda x: x.characters))
        return BatchedDocuments.read_by(
            lambda n, positions: _Records([file[batches[n][at].record] for at in positions]),
            [[x.entry for x in batch] for batch in batches],
            self._folder,
        )

    def entries(self) -> list[Entry]:
        return [x.entry for x in self._stored]

    def digest(self) -> str:
        return digest_of([(*entry.key, entry.digest) for entry in self.entries()])

    def newest(self, rows: Iterable[int]) -> str:
        """The latest date or year of these documents that is not in the future; empty if none."""
        dates, today = (self._stored[row].date for row in rows), date.today().isoformat()
        return max((day for day in dates if day <= today), default="")

    def _put(self, d: Document) -> _Stored:
        language, subjects = sys.intern(d.language), tuple(map(sys.intern, d.subjects))
        entry = Entry(d.id, language, d.digest, d.origin, subjects, bool(d.text), d.fingerprint)
        record = json.dumps([d.id, d.text, language, d.title, d.date, subjects, d.guessed])
        day = sys.intern(d.date or str(d.year or ""))
        return _Stored(entry, self._file.append(record.encode()), characters(d), day)


def _document(record: bytes) -> Document:
    id, text, language, title, day, subjects, guessed = json.loads(record)
    return Document(id, text, language, title, day, tuple(subjects), guessed=tuple(guessed))
