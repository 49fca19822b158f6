"""The order of the steps, and bringing layers up to date."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.edits.sealing import seal_reviews
from eurovoc_kg.graph.pruning import prune
from eurovoc_kg.graph.state import Draft, State
from eurovoc_kg.steps.attached import refresh_attached
from eurovoc_kg.steps.audit import AUDIT
from eurovoc_kg.steps.checks import CHECKS
from eurovoc_kg.steps.decisions import DECISIONS
from eurovoc_kg.steps.duplicates import DUPLICATES
from eurovoc_kg.steps.evaluations import mark_stale_evaluations
from eurovoc_kg.steps.map import MAP
from eurovoc_kg.steps.mappings import MAPPINGS
from eurovoc_kg.steps.model import TRAIN
from eurovoc_kg.steps.ontology import ONTOLOGY
from eurovoc_kg.steps.reviews import REVIEWS
from eurovoc_kg.steps.search import SEARCH
from eurovoc_kg.steps.similarity import RELATE
from eurovoc_kg.steps.step import Contents, Step
from eurovoc_kg.steps.structure import STRUCTURE
from eurovoc_kg.steps.subjects import GROUPS, SUBJECTS
from eurovoc_kg.steps.suggestions import INDEX

logger = logging.getLogger(__name__)

FOUNDATION = (ONTOLOGY, STRUCTURE, SUBJECTS, GROUPS)
"""Cheap, and so never left stale: they follow every change of thesaurus or documents."""
RECORDED = (DECISIONS, REVIEWS)
"""The journal as layers. Every write brings them up to date."""
COMPUTED = (TRAIN, INDEX, RELATE, DUPLICATES, AUDIT)
ON_REQUEST = (CHECKS, SEARCH, MAPPINGS)
"""Made by their own commands, and from then on kept as current as the foundation."""
STEPS = {step.layer: step for step in (*FOUNDATION, *RECORDED, *COMPUTED, *ON_REQUEST, MAP)}
REDONE_BY = {
    "evaluations": "evaluate",
    "links": "link",
    "news": "monitor",
    "profiles": "store-profiles",
}
"""The command for each derived layer that `build` cannot make, for lack of its arguments."""

_PRUNED = (*(step.layer for step in COMPUTED), MAP.layer, "profiles")


def refresh(draft: Draft, steps: Iterable[Step]) -> None:
    """Run those of `steps` whose layer is missing or stale."""
    inputs = Contents(draft)
    require_whole_journal(draft)
    requested = [step for step in ON_REQUEST if step.layer in draft.layers]
    for step in dict.fromkeys((*FOUNDATION, *RECORDED, *requested, *steps)):
        if step in RECORDED and not draft.journal.length(step.journal):
            continue
        if step in (*FOUNDATION, *requested) and not draft.layers.keys() >= set(step.inputs):
            draft.layers.pop(step.layer, None)
            continue
        inputs.require(*step.inputs)
        recipe, held = step.recipe(draft), draft.layers.get(step.layer)
        if (held and held.recipe == recipe) or draft.resume(step.layer, recipe):
            continue
        started = time.perf_counter()
        draft.put(step.layer, recipe, *step.compute(inputs))
        draft.keep_finished(step.layer)
        level = logging.DEBUG if step is ONTOLOGY else logging.INFO
        logger.log(
            level, "Wrote the %s layer in %.1f s.", step.layer, time.perf_counter() - started
        )
    mark_stale_evaluations(draft)
    refresh_attached(draft)


def require_whole_journal(state: State) -> None:
    """If the journal lost entries, their layers are the only copy, and must not be rewritten."""
    for name, layer in state.layers.items():
        area = STEPS[name].journal if name in STEPS else ""
        if area and state.journal.length(area) < layer.recipe.parameters.get("journal", 0):
            raise EurovocKgError(
                f"journal.sqlite lacks entries that the {name} layer was made from. "
                f"Restore it from a backup into {state.root}."
            )


def drop_damaged(draft: Draft) -> list[Step]:
    """Forget the computed layers that have a damaged file, and return their steps."""
    steps = [
        step for name, step in STEPS.items() if name in draft.layers and draft.is_damaged(name)
    ]
    for step in steps:
        logger.warning("The %s layer is damaged, and is made again.", step.layer)
        del draft.layers[step.layer]
        draft.discard_store()  # Its triples cannot be read to take them out.
    return steps


@contextmanager
def changing_sources(draft: Draft) -> Iterator[None]:
    """Afterwards, no layer speaks of a document or descriptor that the block took away."""
    computed = [name for name in _PRUNED if name in draft.layers]
    before = _existing(draft) if computed else set()
    yield
    refresh(draft, ())
    draft.afterwards.append(seal_reviews)
    gone = {node for node, _ in before - _existing(draft)} if computed else set()
    for name in computed if gone else ():
        prune(draft, name, gone)


def staleness(state: State, name: str) -> str:
    """Why a layer is out of date; empty if it is not."""
    if name in state.withheld:
        return "withheld, as documents were removed"
    if name not in STEPS:
        made = state.layers[name].recipe
        # Revision 1 of these layers did not note its inputs.
        is_unknown = name in ("evaluations", "profiles") and made.revision == 1
        return (
            "made by an earlier release"
            if is_unknown
            else ", ".join(state.changes_since(made.inputs))
        )
    made, due = state.layers[name].recipe, STEPS[name].recipe(state)
    reasons = ["made by an earlier release"] if made.revision != due.revision else []
    reasons += [
        f"{key} changed" for key, v in due.parameters.items() if made.parameters.get(key) != v
    ]
    for used in (*STEPS[name].inputs, *STEPS[name].optional):
        if made.inputs.get(used) != due.inputs.get(used):
            reasons.append(f"{used} changed")
        elif used in state.layers and staleness(state, used):
            reasons.append(f"{used} is stale")
    return ", ".join(reasons)


def _existing(state: State) -> set[tuple[NamedNode, str]]:
    """Documents with a fingerprint of their text, and concepts with their kind."""
    inputs = Contents(state)
    found = {
        (state.mint.document(entry.key), entry.fingerprint) for entry in inputs.texts.entries()
    }
    if "structure" in state.layers:
        found.update(zip(inputs.concept_nodes, map(str, inputs.thesaurus.kinds), strict=True))
    return found
