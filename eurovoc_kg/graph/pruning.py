"""Take what is said about removed documents and concepts out of computed layers."""

from dataclasses import replace

from pyoxigraph import NamedNode

from eurovoc_kg.graph.manifest import OUTDATED, Layer, Segment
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
    if segments == layer.segments:
        return
    renamed = {old.file: new.file for old, new in zip(layer.segments, segments, strict=True)}
    # A file entry that names a segment would keep the unpruned one on disk.
    files = {key: file for key, file in layer.files.items() if renamed.get(file, file) == file}
    parts = {renamed.get(part, part): inputs for part, inputs in layer.parts.items()}
    # It stays stale even if its inputs come back as they were.
    current = draft.digests(*layer.recipe.inputs)
    inputs = {
        x: made if made == current[x] else OUTDATED for x, made in layer.recipe.inputs.items()
    }
    recipe = replace(layer.recipe, inputs=inputs)
    draft.layers[name] = replace(layer, segments=segments, files=files, recipe=recipe, parts=parts)


def is_pruned(layer: Layer) -> bool:
    return OUTDATED in layer.recipe.inputs.values()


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
