"""The whole pipeline, and the thesaurus that it starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.indexing import Indexing
from eurovoc_kg.importing.documents import add_documents
from eurovoc_kg.importing.thesaurus import load_thesaurus
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.map import MAP


@dataclass(frozen=True)
class LayerStatus:
    layer: str
    triples: int
    stale: str
    """Why the layer is out of date; empty if it is not."""


class Building(Indexing):
    def build(
        self,
        thesaurus: str | Path | None = None,
        *corpus: Source | Corpus,
        language: str | None = None,
        **settings: Any,
    ) -> Outcome:
        """Load, add, train, index, relate and audit. Without arguments, redo what is stale."""
        documents = Corpus.of(corpus, language)
        with self._writing(settings, creating=thesaurus is not None) as (draft, outcome):
            damaged = pipeline.drop_damaged(draft)
            with pipeline.changing_sources(draft):
                if thesaurus is not None:
                    load_thesaurus(draft, [thesaurus])
                if documents.sources:
                    outcome.documents = add_documents(draft, documents)
            drawn = [MAP] if MAP.layer in draft.layers else []
            if thesaurus is not None or "documents" in draft.layers:
                pipeline.refresh(draft, [*pipeline.COMPUTED, *damaged, *drawn])
        outcome.left_out = documents.left_out + self._unindexed(outcome)
        return outcome

    def load(self, *thesauri: str | Path) -> Outcome:
        """Replace the thesaurus with these SKOS files. The name "eurovoc" downloads EuroVoc."""
        with self._writing(creating=True) as (draft, outcome), pipeline.changing_sources(draft):
            load_thesaurus(draft, thesauri)
        return outcome

    def status(self) -> list[LayerStatus]:
        state = self._reading().state
        found = [
            LayerStatus(x, 0, pipeline.staleness(state, x))
            for x in sorted(state.withheld - state.layers.keys())
        ]
        return [
            LayerStatus(
                name,
                sum(s.triples for s in layer.all_segments),
                "damaged" if state.is_damaged(name) else pipeline.staleness(state, name),
            )
            for name, layer in state.layers.items()
        ] + found
