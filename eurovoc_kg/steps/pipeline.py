"""The order of the steps, and bringing layers up to date."""

import logging
import time
from collections.abc import Collection
from dataclasses import replace

from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import OUTDATED
from eurovoc_kg.graph.pruning import prune
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.steps import (
    attached,
    audit,
    checks,
    confirmations,
    decisions,
    duplicates,
    evaluations,
    house_rules,
    links,
    mappings,
    model,
    news,
    ontology,
    positions,
    profiles,
    releases,
    reviews,
    search,
    similarity,
    structure,
    subjects,
    suggestions,
    terms,
    word_counts,
)
from eurovoc_kg.steps.step import Step

logger = logging.getLogger(__name__)

# Each step comes after its inputs.
_ORDER = (
    *(ontology.ONTOLOGY, structure.STRUCTURE, subjects.SUBJECTS, subjects.GROUPS),
    releases.RELEASE,
    *(confirmations.CONFIRMATIONS, decisions.DECISIONS, reviews.REVIEWS),
    *(checks.CHECKS, search.SEARCH, word_counts.WORDS),
    *(confirmations.SHEETS, house_rules.HOUSE_RULES),
    *(links.LINKS, mappings.MAPPINGS, model.MODEL, suggestions.SUGGESTIONS),
    *(similarity.SIMILARITY, duplicates.DUPLICATES, audit.AUDIT, terms.TERMS, positions.MAP),
    *(evaluations.EVALUATIONS, news.NEWS, profiles.PROFILES),
)
STEPS = {step.layer: step for step in _ORDER}


def due(state: State, every_write: bool) -> list[Step]:
    """The steps that every write keeps up to date in this workspace, or else only `build`."""
    steps = (x for x in _ORDER if x.compute and x.every_write == every_write)
    return [x for x in steps if x.layer in state.layers or not x.on_request]


def update(draft: Draft, wanted: Collection[Step] = ()) -> None:
    """Finish a write: run the steps of every write, prune what is gone, then run `wanted`."""
    require_whole_journal(draft)
    contents, recorded = Contents(draft), []
    draft.load_ahead("thesaurus", "documents")
    for step in due(draft, every_write=True):
        if not draft.layers.keys() >= set(step.inputs):
            draft.layers.pop(step.layer, None)
        elif step.inputs or not step.journal:
            _run(step, draft, contents)
        elif draft.journal.length(step.journal):
            recorded.append(step)
    _forget_what_is_gone(draft, contents)
    while draft.withheld and "documents" not in draft.layers:  # Nothing is left to make them from.
        draft.layers.pop(draft.withheld.pop(), None)
    # The journal's steps may change it for good, so they wait until pruning has succeeded.
    with audit.started_early(draft, wanted) as early:
        for step in sorted([*recorded, *wanted], key=_ORDER.index):
            _run(early if step is audit.AUDIT else step, draft, contents)
    for step in _ORDER:
        if step.after_write and step.layer in draft.layers:
            step.after_write(draft)
    attached.refresh_attached(draft)


def require_whole_journal(state: State) -> None:
    """Raise an error if the journal has lost entries: their layers are then the only copy."""
    for step in _ORDER:
        layer = state.layers.get(step.layer) if step.journal else None
        if layer and state.journal.length(step.journal) < layer.recipe.parameters.get("journal", 0):
            raise EurovocKgError(
                f"journal.sqlite lacks entries that the {step.layer} layer was made from. "
                f"Restore it from a backup into {state.root}."
            )


def drop_damaged(draft: Draft) -> list[Step]:
    """Drop the computed layers that have a damaged file, and return their steps."""
    held = (step for step in _ORDER if step.compute and step.layer in draft.layers)
    damaged = [step for step in held if draft.is_damaged(step.layer)]
    for step in damaged:
        logger.warning("The %s layer is damaged, and is made again.", step.layer)
        del draft.layers[step.layer]
        draft.discard_store()  # Its triples cannot be read to take them out.
    return damaged


def staleness(state: State, name: str) -> str:
    """Why a layer is out of date; empty if it is not."""
    if name in state.withheld:
        return "withheld, as documents were removed"
    if name not in STEPS or name not in state.layers:
        return ""
    step = STEPS[name]
    made, now = state.layers[name].recipe, step.recipe(state)
    reasons = ["made by an earlier release"] if made.revision != now.revision else []
    reasons += [f"{x} changed" for x, v in now.parameters.items() if made.parameters.get(x) != v]
    if not step.compute:
        reasons += state.changes_since(made.inputs)
    for used in (*step.inputs, *step.optional):
        if made.inputs.get(used) != now.inputs.get(used):
            reasons.append(f"{used} changed")
        elif staleness(state, used):
            reasons.append(f"{used} is stale")
    return ", ".join(reasons)


def _run(step: Step, draft: Draft, contents: Contents) -> None:
    """Write the step's layer, unless it is current."""
    contents.require(*step.inputs)
    for name in step.inputs:
        if name not in draft.layers:
            _run(STEPS[name], draft, contents)
    if step.prepare:
        step.prepare(draft, contents)
    recipe = step.recipe(draft)
    if step.compute and not (step.is_current(draft) or draft.resume(step.layer, recipe)):
        started = time.perf_counter()
        draft.put(step.layer, recipe, *step.compute(contents))
        draft.keep_finished(step.layer)
        if step is not ontology.ONTOLOGY:
            logger.info("Wrote the %s layer in %.1f s.", step.layer, time.perf_counter() - started)
    draft.load_ahead(step.layer)


def _forget_what_is_gone(draft: Draft, contents: Contents) -> None:
    """Afterwards no layer speaks of a text or a descriptor that the write took away."""
    # A layer whose step this release lacks is pruned too.
    derived = (
        x for x in draft.layers if not x.startswith(("thesaurus", "documents", attached.PREFIX))
    )
    steps = [step for x in derived if not (step := STEPS.get(x, Step(x, None))).every_write]
    sources = ("documents", "structure")
    if not steps or draft.published.digests(*sources) == draft.digests(*sources):
        return
    gone = {node for node, _ in _existing(Contents(draft.published)) - _existing(contents)}
    for step in steps if gone else ():
        prune(draft, step.layer, gone, step.about)
        is_open = draft.removed and step.layer not in draft.withheld
        if is_open and step.learnt_from and step.learnt_from(contents, draft.removed):
            _withhold(draft, step)


def _existing(contents: Contents) -> set[tuple[NamedNode, str]]:
    """Documents with the fingerprint of their text, and concepts with their kind."""
    found = set(zip(contents.document_nodes, contents.fingerprints.values(), strict=True))
    if "structure" in contents.state.layers and not contents.state.is_damaged("structure"):
        found.update(zip(contents.concept_nodes, map(str, contents.thesaurus.kinds), strict=True))
    return found


def _withhold(draft: Draft, step: Step) -> None:
    layer = draft.layers.pop(step.layer)
    if layer.segments and not step.words_in_triples:
        recipe = replace(layer.recipe, inputs={**layer.recipe.inputs, "documents": OUTDATED})
        draft.layers[step.layer] = replace(layer, files={}, recipe=recipe)
    draft.withheld.add(step.layer)
