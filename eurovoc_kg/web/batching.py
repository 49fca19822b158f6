"""Suggesting for several callers at once, which costs little more than for one."""

import threading
from concurrent.futures import Future
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.indexing.indexer import Indexed, Indexer

# A longer text would keep the others of its batch waiting.
_LONGEST_SHARED = 100_000


class _Terms(NamedTuple):
    indexer: Indexer
    limit: int
    label_language: str

    def suggest(self, documents: list[Document]) -> list[Indexed]:
        languages = [self.label_language]
        return list(self.indexer.suggest(documents, limit=self.limit, label_languages=languages))


class Batcher:
    """Whoever gets the turn also does the work of those who queued up meanwhile."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._waiting: list[tuple[_Terms, Document, Future[Indexed]]] = []

    def suggest(
        self, indexer: Indexer, documents: list[Document], limit: int, label_language: str
    ) -> list[Indexed]:
        terms = _Terms(indexer, limit, label_language)
        if sum(len(document.text) for document in documents) > _LONGEST_SHARED:
            return terms.suggest(documents)
        jobs = [(terms, document, Future[Indexed]()) for document in documents]
        self._waiting.extend(jobs)
        with self._turn:
            if not all(future.done() for *_, future in jobs):
                self._work_off()
        return [future.result() for *_, future in jobs]

    def _work_off(self) -> None:
        batches: dict[_Terms, dict[Future[Indexed], Document]] = {}
        for _ in range(len(self._waiting)):
            terms, document, future = self._waiting.pop(0)
            batches.setdefault(terms, {})[future] = document
        for terms, batch in batches.items():
            try:
                for future, indexed in zip(batch, terms.suggest(list(batch.values())), strict=True):
                    future.set_result(indexed)
            except Exception as error:  # Each caller raises it for itself.
                for future in batch:
                    future.set_exception(error)
