"""Users' own RDF as layers to join with. A file is kept whole; its layer repeats no other."""

import logging
from itertools import count
from pathlib import Path

from eurovoc_kg.errors import not_one_of
from eurovoc_kg.graph.manifest import Recipe, digest_of
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import named_lines
from eurovoc_kg.sources.rdf import read_rdf

logger = logging.getLogger(__name__)

PREFIX = "user-"


def attach(draft: Draft, name: str, path: Path) -> str:
    """Return the layer's name."""
    layer = PREFIX + name.removeprefix(PREFIX)
    fresh = (draft.mint(".well-known", "genid", layer, number) for number in count())
    statements = dict.fromkeys(
        line for triples in read_rdf(path, draft.mint.base) for line in named_lines(triples, fresh)
    )
    files = {"whole": draft.objects.put_statements(statements).file}
    if layer not in draft.layers or draft.layers[layer].files != files:
        if layer in draft.layers:
            logger.warning("This replaces the layer %s. To keep both, give --name.", layer)
        draft.put(layer, Recipe(0), [], files)
    return layer


def detach(draft: Draft, name: str) -> None:
    layer = PREFIX + name.removeprefix(PREFIX)
    if draft.layers.pop(layer, None) is None:
        raise not_one_of("attached layer", layer, _attached(draft))


def refresh_attached(draft: Draft) -> None:
    waiting = _attached(draft)
    while waiting:
        others = [layer for name, layer in draft.layers.items() if name not in waiting]
        name = waiting.pop(0)
        segments = sorted(segment.file for layer in others for segment in layer.all_segments)
        recipe, held = Recipe(1, {"beside": digest_of(segments)}), draft.layers[name]
        if held.recipe != recipe:
            # An export of ours describes this very layer, which its provenance will do afresh.
            own = str(draft.mint.layer(name))
            lines = draft.objects.lines(held.files["whole"])
            new = dict.fromkeys(x for x in lines if not x.startswith((own, f"{own[:-1]}/")))
            for line in (line for file in segments for line in draft.objects.lines(file)):
                new.pop(line, None)
            draft.put(name, recipe, [draft.objects.put_statements(new)], held.files)


def _attached(draft: Draft) -> list[str]:
    return sorted(name for name in draft.layers if name.startswith(PREFIX))
