"""Joins concurrent suggest requests into a batch, which costs little more than one text."""

import threading
from concurrent.futures import Future
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.indexing.indexer import Indexed, Indexer

# A longer text would keep the others of its batch waiting.
_LONGEST_SHARED = 100_000


class _BatchKey(NamedTuple):
    indexer: Indexer
    limit: int
    label_language: str

    def suggest(self, documents: list[Document]) -> list[Indexed]:
        languages = [self.label_language]
        return list(self.indexer.suggest(documents, limit=self.limit, label_languages=languages))


class Batcher:
    """The thread that gets the lock also indexes the documents of all waiting threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[tuple[_BatchKey, Document, Future[Indexed]]] = []

    def suggest(
        self, indexer: Indexer, documents: list[Document], limit: int, label_language: str
    ) -> list[Indexed]:
        key = _BatchKey(indexer, limit, label_language)
        if sum(len(document.text) for document in documents) > _LONGEST_SHARED:
            return key.suggest(documents)
        jobs = [(key, document, Future[Indexed]()) for document in documents]
        self._waiting.extend(jobs)
        with self._lock:
            if not all(future.done() for *_, future in jobs):
                self._run_waiting()
        return [future.result() for *_, future in jobs]

    def _run_waiting(self) -> None:
        batches: dict[_BatchKey, dict[Future[Indexed], Document]] = {}
        for _ in range(len(self._waiting)):
            key, document, future = self._waiting.pop(0)
            batches.setdefault(key, {})[future] = document
        for key, batch in batches.items():
            try:
                for future, indexed in zip(batch, key.suggest(list(batch.values())), strict=True):
                    future.set_result(indexed)
            except Exception as error:  # Each waiting thread raises it.
                for future in batch:
                    future.set_exception(error)
