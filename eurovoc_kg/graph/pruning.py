"""Take what is said about removed documents and concepts out of computed layers."""

from collections.abc import Iterable
from dataclasses import replace

from pyoxigraph import NamedNode

from eurovoc_kg.graph.manifest import OUTDATED, Layer, Segment
from eurovoc_kg.graph.objects import Objects
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import terms_of


def prune(draft: Draft, name: str, gone: set[NamedNode], about: Iterable[NamedNode]) -> None:
    """Drop the triples about `gone`, the nodes below their IRIs, and the nodes `about` them."""
    layer, removed, links = draft.layers[name], set(map(str, gone)), set(map(str, about))
    segments = [_without(segment, draft.objects, removed, links) for segment in layer.segments]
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


def _without(segment: Segment, objects: Objects, removed: set[str], about: set[str]) -> Segment:
    dead: set[str] = set()
    for subject, predicate, value in map(terms_of, objects.lines(segment.file)):
        if subject in removed or subject in dead:
            dead.update((subject, value) if value.startswith(f"{subject[:-1]}/") else (subject,))
        if value in removed:
            dead.update((subject, value) if predicate in about else (value,))
    if not dead:
        return segment
    lines = objects.lines(segment.file)
    return objects.put_statements(line for line in lines if dead.isdisjoint(terms_of(line)))
