"""Picks one node of each structure, so that millions of triples can be validated quickly.

Two nodes have the same structure if they have the same properties, once or several times, with
values of the same classes or datatypes, with numbers on the same side of 0 and 1, and are the
values of the same properties. Our shapes test no more, so such nodes pass or fail together.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

from eurovoc_kg.graph.namespaces import RDF
from eurovoc_kg.graph.statements import terms_of

_TYPE = str(RDF.type)
_NUMERIC = ("#integer>", "#decimal>", "#double>")

Structure = frozenset[tuple[str, object]]
Segments = Callable[[], Iterable[Iterable[str]]]
"""Gives the lines of each segment, as often as it is called."""


@dataclass(frozen=True)
class NodeSample:
    n_triples: str
    """The chosen nodes' triples, a link of each kind to them, and their values' types."""
    alike: dict[str, int]
    """How many nodes each chosen node stands for, itself included."""


def sample_nodes(segments: Segments, enumerated: Container[str]) -> NodeSample:
    """For the `enumerated` properties, each different value makes a different structure."""
    types: dict[str, tuple[str, ...]] = defaultdict(tuple)
    lines = (line for segment in segments() for line in segment if _TYPE in line)
    for subject, predicate, value in map(terms_of, lines):
        if predicate == _TYPE:
            types[subject] = tuple(sorted((*types[subject], value)))

    @cache
    def extended(structure: Structure, predicate: str, kind: object) -> Structure:
        is_repeated = predicate[0] != "^" and (predicate, "once") in structure
        return structure | {(predicate, kind), (predicate, "again" if is_repeated else "once")}

    chosen: dict[Structure, str] = {}
    alike: Counter[str] = Counter()

    def count(structures: dict[str, Structure]) -> None:
        alike.update(chosen.setdefault(structure, node) for node, structure in structures.items())

    typed: dict[str, Structure] = defaultdict(frozenset)
    for segment in segments():
        # Most nodes have no class. All their triples are in one segment, so they are not kept.
        untyped: dict[str, Structure] = defaultdict(frozenset)
        for subject, predicate, value in map(terms_of, segment):
            kind = value if predicate == _TYPE or predicate in enumerated else _kind(value, types)
            structures = typed if subject in types else untyped
            structures[subject] = extended(structures[subject], predicate, kind)
            if value[0] == "<" and value not in types:
                untyped[value] = extended(untyped[value], f"^{predicate}", None)
        count(untyped)
    count(typed)
    kept = dict.fromkeys(_triples_of(alike, chain.from_iterable(segments()), types))
    return NodeSample("".join(kept), {node[1:-1]: size for node, size in alike.items()})


def _kind(value: str, types: dict[str, tuple[str, ...]]) -> object:
    if value[0] == "<":
        return types.get(value, ())
    text, _, datatype = value[1:].rpartition('"')
    if not datatype.endswith(_NUMERIC):
        return datatype[:1] if datatype.startswith("@") else datatype
    try:
        return datatype, float(text) < 0, float(text) < 1, float(text) > 1
    except ValueError:
        return datatype, text


def _triples_of(
    chosen: Container[str], lines: Iterable[str], types: dict[str, tuple[str, ...]]
) -> Iterator[str]:
    linked = set()
    for line in lines:
        subject, predicate, value = terms_of(line)
        is_new_link = value in chosen and value not in types and (predicate, value) not in linked
        if subject in chosen or is_new_link:
            linked.add((predicate, value))
            yield line
            yield from (f"{value} {_TYPE} {kind} .\n" for kind in types.get(value, ()))
