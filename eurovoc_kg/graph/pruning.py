"""Take what is said about removed documents and concepts out of computed layers."""

from dataclasses import replace

from pyoxigraph import NamedNode

from eurovoc_kg.graph.manifest import Layer, Segment
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.objects import Objects
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import terms_of

# A node that exists to say something about its object, or that belongs to its subject.
_ABOUT = {str(EKG.concept), str(EKG.document), str(EKG.other), str(EKG.inDocument)}
_OWNS = {str(EKG.suggestion), str(EKG.similarity), str(EKG.topicShare), str(EKG.nearDuplicate)}


def prune(draft: Draft, name: str, gone: set[NamedNode]) -> None:
    layer = draft.layers[name]
    removed = set(map(str, gone))
    segments = [_without(removed, segment, draft.objects) for segment in layer.segments]
    if segments != layer.segments:
        # It stays stale even if its inputs come back as they were.
        current = {used: held.digest for used, held in draft.layers.items()}
        inputs = {
            x: made if made == current.get(x) else "" for x, made in layer.recipe.inputs.items()
        }
        recipe = replace(layer.recipe, inputs=inputs)
        draft.layers[name] = replace(layer, segments=segments, recipe=recipe)


def is_pruned(layer: Layer) -> bool:
    return "" in layer.recipe.inputs.values()


def _without(removed: set[str], segment: Segment, objects: Objects) -> Segment:
    dead: set[str] = set()
    for subject, predicate, value in map(terms_of, objects.lines(segment.file)):
        if subject in removed:
            dead.update((subject, value) if predicate in _OWNS else (subject,))
        if value in removed:
            dead.update((subject, value) if predicate in _ABOUT else (value,))
    if not dead:
        return segment
    lines = objects.lines(segment.file)
    return objects.put_statements(line for line in lines if dead.isdisjoint(terms_of(line)))
