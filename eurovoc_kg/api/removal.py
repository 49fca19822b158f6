"""Taking all that is said about removed documents out of the workspace."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from eurovoc_kg.graph.clearing import discard_note, notes
from eurovoc_kg.graph.manifest import OUTDATED
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.importing.documents import remove_documents
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.decisions import forget_works
from eurovoc_kg.steps.step import Contents, Step

logger = logging.getLogger(__name__)


def remove(draft: Draft, ids: Iterable[str], language: str | None) -> int:
    """Remove documents, prune what can be pruned and withhold the rest. Returns how many."""
    before = {entry.key for entry in Texts(draft).entries()}
    with pipeline.changing_sources(draft):
        remove_documents(draft, ids, language)
    inputs = Contents(draft)
    removed = before - {entry.key for entry in inputs.texts.entries()}
    for name, step in pipeline.STEPS.items():
        is_held = name in draft.layers and name not in draft.withheld
        if is_held and step.learnt_from and step.learnt_from(inputs, removed):
            _withhold(draft, step)
    if "profiles" in draft.layers and not any(x.triples for x in draft.layers["profiles"].segments):
        del draft.layers["profiles"]  # Nothing is left in it that could be stale.
    if "documents" not in draft.layers:  # Nothing is left to make them from.
        while draft.withheld:
            draft.layers.pop(draft.withheld.pop(), None)
    if withheld := sorted(draft.withheld - set(draft.manifest.withheld)):
        logger.info(
            "Withheld what had learnt from these documents: %s. `eurovoc-kg build` makes it "
            "again, and so does a command that needs it.",
            ", ".join(withheld),
        )
    for note in notes(draft.root):
        discard_note(note)
    forget_works(draft, {id for id, _ in removed} - {entry.id for entry in inputs.texts.entries()})
    draft.discard_store()  # A store keeps the strings of deleted triples.
    return len(removed)


def _withhold(draft: Draft, step: Step) -> None:
    layer = draft.layers.pop(step.layer)
    if layer.segments and not step.words_in_triples:
        recipe = replace(layer.recipe, inputs={**layer.recipe.inputs, "documents": OUTDATED})
        draft.layers[step.layer] = replace(layer, files={}, recipe=recipe)
    draft.withheld.add(step.layer)
