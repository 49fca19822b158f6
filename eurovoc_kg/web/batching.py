"""Joins the texts of concurrent requests into a batch, which costs far less than each alone."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from eurovoc_kg.base.document import Document

Outcome = TypeVar("Outcome")

# A longer text would keep the others of its batch waiting.
_LONGEST_SHARED = 100_000


class Batcher:
    """The first thread that wants its outcomes also does the work of all that wait."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[tuple[tuple[Any, ...], Document, Future[Any]]] = []

    def add(
        self, work: Callable[..., Sequence[Outcome]], documents: list[Document], *more: Hashable
    ) -> Callable[[], Sequence[Outcome]]:
        """A function that gives `work(documents, *more)`, which has an outcome for each."""
        if sum(len(document.text) for document in documents) > _LONGEST_SHARED:
            return partial(work, documents, *more)
        jobs = [((work, *more), document, Future[Outcome]()) for document in documents]
        self._waiting.extend(jobs)
        return partial(self._outcomes, [future for *_, future in jobs])

    def _outcomes(self, futures: list[Future[Outcome]]) -> list[Outcome]:
        if not all(future.done() for future in futures):
            with self._lock:
                if not all(future.done() for future in futures):
                    self._run_waiting()
        return [future.result() for future in futures]

    def _run_waiting(self) -> None:
        batches: dict[tuple[Any, ...], dict[Future[Any], Document]] = {}
        for _ in range(len(self._waiting)):
            key, document, future = self._waiting.pop(0)
            batches.setdefault(key, {})[future] = document
        for (work, *more), batch in batches.items():
            try:
                for future, outcome in zip(batch, work(list(batch.values()), *more), strict=True):
                    future.set_result(outcome)
            except Exception as error:  # Each waiting thread raises it.
                for future in batch:
                    future.set_exception(error)
