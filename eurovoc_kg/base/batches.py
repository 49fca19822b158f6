"""Cutting a stream of documents into batches that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from eurovoc_kg.base.document import Document

Item = TypeVar("Item")

BATCH_SIZE = 5000
BATCH_CHARACTERS = 30_000_000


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
