"""Documents that are read a batch at a time, so that a corpus need not fit in memory."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Protocol, Self, TypeVar

import numpy as np

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.base.workers import spread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

BATCH_SIZE = 5000
BATCH_CHARACTERS = 30_000_000
# A sample of long texts has fewer of them.
_SAMPLE_CHARACTERS = 6000


class Listed(Protocol):
    """What is known of a document without reading its text."""

    @property
    def id(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def key(self) -> tuple[str, str]: ...
    @property
    def fingerprint(self) -> str: ...


def characters(document: Document) -> int:
    return len(document.title) + len(document.text)


def in_batches(
    items: Iterable[Item],
    weigh: Callable[[Item], int],
    size: int = 0,
    weight: int = BATCH_CHARACTERS,
) -> Iterator[list[Item]]:
    """A batch ends at `size` items, by default `BATCH_SIZE`, or once it has this `weight`."""
    batch, held = [], 0
    for item in items:
        batch.append(item)
        held += weigh(item)
        if len(batch) == (size or BATCH_SIZE) or held >= weight:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


@dataclass(frozen=True)
class BatchedDocuments:
    _listed: Sequence[Listed]
    _starts: Sequence[int]
    """Each batch's first row, and the end of the last."""
    _read: Callable[[int, list[int]], Iterable[Document]]
    """Some positions of one batch, in a form that can be sent to a worker."""
    _rows: Array

    @classmethod
    def read_by(
        cls,
        read: Callable[[int, list[int]], Iterable[Document]],
        batches: Sequence[Sequence[Listed]],
    ) -> Self:
        starts = [0, *accumulate(map(len, batches))]
        return cls(list(chain.from_iterable(batches)), starts, read, np.arange(starts[-1]))

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        batches = list(in_batches(documents, characters))
        return cls.read_by(lambda n, positions: [batches[n][at] for at in positions], batches)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(self.batches())

    @cached_property
    def entries(self) -> list[Listed]:
        return [self._listed[row] for row in self._rows.tolist()]

    def take(self, rows: Array | list[int]) -> Self:
        """These documents, which must be in order."""
        return replace(self, _rows=self._rows[np.asarray(rows, dtype=np.int64)])

    def batches(self) -> Iterator[Iterable[Document]]:
        for number, rows in self._by_batch:
            yield self._read(number, (rows - self._starts[number]).tolist())

    def map(
        self, work: Callable[[Iterable[Document]], Outcome], description: str
    ) -> Iterator[Outcome]:
        """`work` on each batch, on as many workers as there are."""
        return spread(work, self.batches(), description, len(self._by_batch))

    def sample(self, most: int, key: Callable[[Listed], str]) -> list[Document]:
        """Those with the lowest hashes of their keys, in order. Small corpora come whole."""
        hashes = [hashlib.sha256(key(entry).encode()).digest() for entry in self.entries]
        drawn = sorted(range(len(self)), key=hashes.__getitem__)[:most]
        place = {row: number for number, row in enumerate(drawn)}
        kept: dict[int, Document] = {}
        held, last = 0, len(drawn) - 1
        for row, document in zip(sorted(drawn), self.take(sorted(drawn)), strict=True):
            if place[row] <= last:
                kept[row] = document
                held += characters(document)
            while held > most * _SAMPLE_CHARACTERS and last:
                held -= characters(kept.pop(drawn[last])) if drawn[last] in kept else 0
                last -= 1
        return list(kept.values())

    @cached_property
    def _by_batch(self) -> list[tuple[int, Array]]:
        bounds = pairwise(np.searchsorted(self._rows, self._starts).tolist())
        return [(n, self._rows[a:b]) for n, (a, b) in enumerate(bounds) if b > a]
