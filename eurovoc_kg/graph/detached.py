"""A writer's state as another process on this machine can read it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from pyoxigraph import Store

from eurovoc_kg.graph.state import Draft, State


class DetachedState(State):
    """A draft's files without its store. They are there for as long as the write lasts."""

    @classmethod
    def of(cls, draft: Draft) -> Self:
        return cls(
            draft.root, replace(draft.manifest, settings=draft.settings, layers=draft.layers)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.root, self.manifest)

    def discard_store(self) -> None:
        raise NotImplementedError("Only the writer may change the store.")

    def _store_with(self, names: Sequence[str]) -> Store:
        raise NotImplementedError("Only the writer may open the store.")
