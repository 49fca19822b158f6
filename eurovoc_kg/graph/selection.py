"""What an export holds: layers, streamed from their segments, or what a query constructs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Triple, parse

from eurovoc_kg import progress
from eurovoc_kg.errors import not_one_of
from eurovoc_kg.graph.dataset import Description
from eurovoc_kg.graph.namespaces import EKG, PREFIXES
from eurovoc_kg.graph.state import State

_LINES_AT_ONCE = 10_000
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
    """With `named`, each layer is a graph of its own."""
    total = sum(part.triples for name in names for part in state.layers[name].all_segments)
    with progress.task("Exporting", total) as advance:
        for name in names:
            lines = _lines(state, name) if min_score is None else _strong(state, name, min_score)
            while block := list(islice(lines, _LINES_AT_ONCE)):
                description.count(block, name)
                quads = parse("".join(block), RdfFormat.N_TRIPLES, lenient=True)
                yield from in_graph(quads, state.mint.layer(name)) if named else quads
                advance(len(block))


def counted_triples(triples: Iterator[Triple], description: Description) -> Iterator[Quad]:
    while block := list(islice(triples, _LINES_AT_ONCE)):
        description.count([f"{triple} .\n" for triple in block])
        yield from (Quad(triple.subject, triple.predicate, triple.object) for triple in block)


def in_graph(triples: Iterable[Triple | Quad], graph: NamedNode | DefaultGraph) -> Iterator[Quad]:
    return (Quad(triple.subject, triple.predicate, triple.object, graph) for triple in triples)


def _lines(state: State, name: str) -> Iterator[str]:
    for segment in state.layers[name].all_segments:
        yield from state.objects.lines(segment.file)


def _strong(state: State, name: str, min_score: float) -> Iterator[str]:
    """Without the nodes that score less, what belongs to them, and the mappings they stand for."""
    score, mapped = str(EKG.score), [str(EKG.concept), str(EKG.relation), str(EKG.other)]
    weak, mappings = set(), dict[str, dict[str, str]]()
    for line in _lines(state, name):
        subject, predicate, value = line[:-3].split(" ", 2)
        if predicate == score and _is_below(value, min_score):
            weak.add(subject)
        elif name == "mappings" and predicate in mapped:
            mappings.setdefault(subject, {})[predicate] = value
    withdrawn = set()
    for node in weak & mappings.keys():
        concept, relation, other = map(mappings[node].__getitem__, mapped)
        inverse = _INVERSES.get(relation, relation)
        withdrawn |= {f"{concept} {relation} {other} .\n", f"{other} {inverse} {concept} .\n"}
    for line in _lines(state, name):
        subject, _, value = line[:-3].split(" ", 2)
        owner = subject.rsplit("/", 2)[0] + ">"
        if weak.isdisjoint((subject, value, owner)) and line not in withdrawn:
            yield line


def _is_below(literal: str, least: float) -> bool:
    try:
        return float(literal.split('"')[1]) < least
    except (IndexError, ValueError):  # An attached file may say anything.
        return False
