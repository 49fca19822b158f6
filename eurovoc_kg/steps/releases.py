"""The `release` layer: what the latest `load` changed in the thesaurus."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base.messages import counted
from eurovoc_kg.edits.confirmations import confirmations
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter, describe, short_hash
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.releases import (
    AffectedDocument,
    ReleaseChange,
    affected_documents,
    changes_between,
    summary,
)
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

logger = logging.getLogger(__name__)

_LAYER = "release"
# With fewer concepts in common, it is another vocabulary and not another release.
_SHARED_CONCEPTS = 0.5


def keep_earlier_release(draft: Draft) -> None:
    """If the thesaurus was just replaced, keep the earlier one for the step to compare with."""
    before = draft.published
    is_replaced = before.digests("thesaurus") != draft.digests("thesaurus")
    if is_replaced and "structure" in before.layers:
        draft.layers.pop(_LAYER, None)
        if draft.objects.is_whole(view := before.layers["structure"].files["view"]):
            draft.put(_LAYER, Recipe(0), [], {"earlier": view})


def affected_in(
    contents: Contents, old: Thesaurus, new: Thesaurus, changes: Sequence[ReleaseChange]
) -> list[AffectedDocument]:
    """The workspace's documents that these changes affect."""
    if "documents" not in contents.state.layers:
        return []
    final = {key: found.subjects for key, found in confirmations(contents).items()}
    subjects = ((x.key, final.get(x.key, x.subjects)) for x in contents.texts.entries())
    return list(affected_documents(old, new, changes, subjects))


def change_node(mint: Minter, change: ReleaseChange) -> NamedNode:
    return mint("release-change", short_hash(*change))


def change_triples(
    changes: Iterable[ReleaseChange], old: Thesaurus, mint: Minter
) -> Iterator[Triple]:
    for change in changes:
        kind, concept, other, language, text, former = change
        # The graph no longer has a name for a concept that has gone.
        text = old.label(old.numbers[concept]) if kind in ("removed", "field-removed") else text
        yield from describe(
            change_node(mint, change),
            EKG.ReleaseChange,
            (EKG.kind, kind),
            (EKG.concept, concept and NamedNode(concept)),
            (EKG.other, other and NamedNode(other)),
            (EKG.labelLanguage, language),
            (RDFS.label, text and Literal(text, language=language or None)),
            (EKG.formerParent, NamedNode(former))
            if kind == "moved"
            else (EKG.formerLabel, former and Literal(former, language=language or None)),
        )


def _compare(contents: Contents) -> Output:
    if _LAYER not in contents.state.layers:  # It was damaged, and the earlier release went with it.
        return Output([])
    files = contents.state.layers[_LAYER].files
    old, new = Thesaurus(contents.objects.archive(files["earlier"])), contents.thesaurus
    if len(old.numbers.keys() & new.numbers.keys()) < _SHARED_CONCEPTS * min(len(old), len(new)):
        return Output([])
    changes = changes_between(old, new)
    listing = " `eurovoc-kg query release-changes` lists them." if changes else ""
    logger.info("Changes from the earlier thesaurus: %s.%s", summary(changes), listing)
    if keys := {x[:2] for x in affected_in(contents, old, new, changes)}:
        number = counted(len(keys), "document")
        logger.info("They affect %s: see `eurovoc-kg query affected-documents`.", number)
    return Output(
        [contents.objects.put_triples(change_triples(changes, old, contents.mint))], files
    )


def _drop_if_empty(draft: Draft) -> None:
    if not draft.layers[_LAYER].segments:
        del draft.layers[_LAYER]


RELEASE = Step(
    _LAYER,
    _compare,
    inputs=("structure",),
    every_write=True,
    on_request=True,
    after_write=_drop_if_empty,
)
