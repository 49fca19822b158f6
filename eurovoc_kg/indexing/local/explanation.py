"""Explanations that also name the house's synonyms, and its documents that voted."""

from dataclasses import replace

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.indexing.explanation import Explainer, Explanation, Neighbour
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.local.examples import key_of
from eurovoc_kg.indexing.local.model import HouseModel
from eurovoc_kg.indexing.model import Model

_VOTERS = 3


def explainer_of(
    model: Model, document: Document, features: Features, is_stored: bool = False
) -> Explainer:
    """The explainer for any model. A stored document's own work is not named as a voter."""
    if isinstance(model, HouseModel):
        return _HouseExplainer(model, document, features, is_stored)
    return Explainer(model, document, features)


class _HouseExplainer(Explainer):
    def __init__(
        self, model: HouseModel, document: Document, features: Features, is_stored: bool
    ) -> None:
        super().__init__(model.base, document, features)
        self._synonyms = grouped(model.rules.mentions(document))
        self._voters: dict[int, list[Neighbour]] = {}
        if layer := model.active_layer:
            text = model.describe(features, m.from_rows([[]], len(model.thesaurus)))
            near = layer.voters(text, [key_of(document)] if is_stored else [])
            examples = layer.examples
            self._voters = grouped(
                (concept, Neighbour(*examples.keys[row][:2], round(similarity, 4)))
                for row, similarity in near
                for concept in examples.subjects[row].indices.tolist()
            )

    def explain(self, concept: int) -> Explanation:
        found = super().explain(concept)
        spans = dict.fromkeys([*self._synonyms.get(concept, ()), *found.label_matches])
        similar = [*self._voters.get(concept, [])[:_VOTERS], *found.similar_documents]
        return replace(found, label_matches=list(spans), similar_documents=similar)
