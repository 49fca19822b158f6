"""Assigning descriptors."""

from typing import Any

from eurovoc_kg.api.access import Access, Outcome
from eurovoc_kg.steps.index import INDEX
from eurovoc_kg.steps.train import TRAIN


class Indexing(Access):
    def train(self, **settings: Any) -> Outcome:
        """Learn from the documents that have descriptors."""
        return self._refresh([TRAIN], settings)

    def index(self) -> Outcome:
        """Write suggestions for every document, each from a model that did not see it."""
        trained = "model" in self._reading().state.layers
        return self._refresh([INDEX] if trained else [TRAIN, INDEX], {})
