"""Users' own RDF as layers to join with. A file is kept whole; its layer repeats no other."""

import logging
from itertools import chain, count
from pathlib import Path

from eurovoc_kg.base.errors import not_one_of
from eurovoc_kg.graph.manifest import Recipe, digest_of
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import named_lines
from eurovoc_kg.sources.rdf import read_rdf

logger = logging.getLogger(__name__)

PREFIX = "user-"


def attach(draft: Draft, name: str, path: Path) -> str:
    """Store a file as a layer, and return the layer's name."""
    layer = PREFIX + name.removeprefix(PREFIX)
    fresh = (draft.mint(".well-known", "genid", layer, number) for number in count())
    statements = dict.fromkeys(
        line for triples in read_rdf(path, draft.mint.base) for line in named_lines(triples, fresh)
    )
    whole = draft.objects.put_statements(statements).file
    if layer not in draft.layers or draft.layers[layer].files["whole"] != whole:
        if layer in draft.layers:
            logger.warning("This replaces the layer %s. To keep both, give --name.", layer)
        draft.put(layer, Recipe(0), [], {"whole": whole})
    return layer


def detach(draft: Draft, name: str) -> None:
    layer = PREFIX + name.removeprefix(PREFIX)
    if draft.layers.pop(layer, None) is None:
        raise not_one_of("attached layer", layer, _attached(draft))
    draft.discard_store()  # A store keeps the strings of deleted triples.


def refresh_attached(draft: Draft) -> None:
    waiting = _attached(draft)
    while waiting:
        others = [layer for name, layer in draft.layers.items() if name not in waiting]
        name = waiting.pop(0)
        segments = sorted(segment.file for layer in others for segment in layer.all_segments)
        recipe = Recipe(1, {"beside": digest_of(segments)})
        if draft.layers[name].recipe != recipe:
            _put_beside(draft, name, recipe, segments)


def _put_beside(draft: Draft, name: str, recipe: Recipe, segments: list[str]) -> None:
    """Write the file's triples that no other segment has. Each segment is compared only once."""
    objects, files = draft.objects, draft.layers[name].files
    numbers = {line: number for number, line in enumerate(objects.lines(files["whole"]))}
    is_noted = "repeated" in files and objects.is_whole(files["repeated"])
    noted = dict(objects.records(files["repeated"])) if is_noted else {}
    repeated = {
        file: noted[file]
        if file in noted
        else [numbers[line] for line in objects.lines(file) if line in numbers]
        for file in segments
    }
    said = set(chain.from_iterable(repeated.values()))
    # An export of ours describes this very layer, which its provenance will do afresh.
    own = str(draft.mint.layer(name))
    new = (
        line
        for line, number in numbers.items()
        if number not in said and not line.startswith((own, f"{own[:-1]}/"))
    )
    files = {**files, "repeated": objects.put_records(repeated.items())}
    draft.put(name, recipe, [objects.put_statements(new)], files)


def _attached(draft: Draft) -> list[str]:
    return sorted(name for name in draft.layers if name.startswith(PREFIX))
