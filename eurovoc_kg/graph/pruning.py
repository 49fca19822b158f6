"""Take what is said about removed documents and concepts out of computed layers."""

from dataclasses import replace

from pyoxigraph import NamedNode

from eurovoc_kg.graph.manifest import Layer, Segment
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.state import Draft

# A node that exists to say something about its object, or that belongs to its subject.
_ABOUT = {str(EKG.concept), str(EKG.document), str(EKG.other), str(EKG.inDocument)}
_OWNS = {str(EKG.suggestion), str(EKG.similarity), str(EKG.topicShare), str(EKG.nearDuplicate)}


def prune(draft: Draft, name: str, gone: set[NamedNode]) -> None:
    layer = draft.layers[name]
    removed = set(map(str, gone))
    dead = set(removed)
    for segment in layer.segments:
        for line in draft.objects.lines(segment.file):
            subject, predicate, value = _parts(line)
            if predicate in _ABOUT and value in removed:
                dead.add(subject)
            elif predicate in _OWNS and subject in removed:
                dead.add(value)

    def without_dead(segment: Segment) -> Segment:
        lines = draft.objects.lines(segment.file)
        return draft.objects.put_statements(line for line in lines if dead.isdisjoint(_parts(line)))

    segments = [without_dead(segment) for segment in layer.segments]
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


def _parts(line: str) -> list[str]:
    return line.removesuffix(" .\n").split(" ", 2)
