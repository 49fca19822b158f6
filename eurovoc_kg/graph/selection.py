"""What an export holds: layers, streamed from their segments, or what a query constructs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, parse

from eurovoc_kg import progress
from eurovoc_kg.base.errors import not_one_of
from eurovoc_kg.graph.dataset import Description
from eurovoc_kg.graph.manifest import Segment
from eurovoc_kg.graph.namespaces import EKG, PREFIXES
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.statements import line_of, stated_by, terms_of

_LINES_AT_ONCE = 10_000
_SCORE = str(EKG.score)
_BROAD, _NARROW = (f"<{PREFIXES['skos']}{kind}Match>" for kind in ("broad", "narrow"))
_INVERSES = {_BROAD: _NARROW, _NARROW: _BROAD}


def chosen_layers(state: State, layers: Sequence[str]) -> list[str]:
    for name in layers:
        if name not in state.layers:
            raise not_one_of("layer", name, state.layers)
    return sorted(set(layers or state.layers))


def layer_quads(
    state: State,
    names: Sequence[str],
    min_score: float | None,
    description: Description,
    named: bool,
) -> Iterator[Quad]:
    """The quads of these layers. With `named`, each layer is a graph of its own."""
    total = sum(part.triples for name in names for part in state.layers[name].all_segments)
    with progress.task("Exporting", total) as advance:
        for name in names:
            lines = _chosen_lines(state, name, min_score)
            while block := list(islice(lines, _LINES_AT_ONCE)):
                description.count(block, name)
                quads = parse("".join(block), RdfFormat.N_TRIPLES, lenient=True)
                yield from in_graph(quads, state.mint.layer(name)) if named else quads
                advance(len(block))


def counted_triples(triples: Iterator[Triple], description: Description) -> Iterator[Triple]:
    while block := list(islice(triples, _LINES_AT_ONCE)):
        description.count(list(map(line_of, block)))
        yield from block


def in_graph(triples: Iterable[Triple | Quad], graph: NamedNode) -> Iterator[Quad]:
    return (Quad(triple.subject, triple.predicate, triple.object, graph) for triple in triples)


def _chosen_lines(state: State, name: str, min_score: float | None) -> Iterator[str]:
    segments = state.layers[name].all_segments
    if min_score is None:
        yield from _lines(state, segments)
    elif name == "mappings":
        yield from _strong_mappings(state, segments, min_score)
    else:
        for segment in segments:
            weak = _weak(_lines(state, [segment]), min_score)
            yield from _without(weak, _lines(state, [segment]))


def _lines(state: State, segments: Iterable[Segment]) -> Iterator[str]:
    for segment in segments:
        yield from state.objects.lines(segment.file)


def _strong_mappings(state: State, segments: list[Segment], min_score: float) -> Iterator[str]:
    """The lines without the mappings that score less, and without their SKOS triples."""
    weak = _weak(_lines(state, segments), min_score)
    withdrawn = stated_by(weak, _lines(state, segments))
    withdrawn |= {(end, _INVERSES.get(link, link), start) for start, link, end in withdrawn}
    kept = _without(weak, _lines(state, segments))
    return (line for line in kept if tuple(terms_of(line)) not in withdrawn)


def _weak(lines: Iterable[str], least: float) -> set[str]:
    return {
        subject
        for subject, predicate, value in map(terms_of, lines)
        if predicate == _SCORE and _is_below(value, least)
    }


def _without(nodes: set[str], lines: Iterable[str]) -> Iterator[str]:
    """The lines without these nodes and what they own, such as a proposal's parts."""
    for line in lines:
        subject, _, value = terms_of(line)
        owner = subject.rsplit("/", 2)[0] + ">"
        if nodes.isdisjoint((subject, value, owner)):
            yield line


def _is_below(literal: str, least: float) -> bool:
    try:
        return float(literal.split('"')[1]) < least
    except (IndexError, ValueError):  # An attached file may say anything.
        return False
