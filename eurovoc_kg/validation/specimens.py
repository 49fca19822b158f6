"""One node for each way in which nodes are built, so that millions of triples validate quickly.

Two nodes are built alike if they have the same properties, once or several times, with values of
the same classes or datatypes, with numbers on the same side of 0 and 1, and are the values of the
same properties. Shapes that ask no more than that pass or fail such nodes together.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_NUMERIC = ("#integer>", "#decimal>", "#double>")

Build = frozenset[tuple[str, object]]
Lines = Callable[[], Iterable[str]]
"""Gives the lines of N-Triples, as often as it is called."""


@dataclass(frozen=True)
class Specimens:
    n_triples: str
    """All that is said of the specimens, a link of each kind to them, and their values' types."""
    alike: dict[str, int]
    """How many nodes each specimen stands for, itself included."""


def specimens(lines: Lines, enumerated: Container[str]) -> Specimens:
    """The very values of the `enumerated` properties count, as shapes list those allowed."""
    types: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for subject, _, value in _split(line for line in lines() if _TYPE in line):
        types[subject] = tuple(sorted((*types[subject], value)))

    @cache
    def grown(build: Build, predicate: str, kind: object) -> Build:
        is_repeated = predicate[0] != "^" and (predicate, "once") in build
        return build | {(predicate, kind), (predicate, "again" if is_repeated else "once")}

    builds: dict[str, Build] = defaultdict(frozenset)
    for subject, predicate, value in _split(lines()):
        kind = value if predicate == _TYPE or predicate in enumerated else _kind(value, types)
        builds[subject] = grown(builds[subject], predicate, kind)
        if value[0] == "<" and value not in types:
            builds[value] = grown(builds[value], f"^{predicate}", None)
    chosen = set({build: node for node, build in reversed(builds.items())}.values())
    sizes = Counter(builds.values())
    kept = dict.fromkeys(_about(chosen, lines(), types))
    return Specimens("".join(kept), {node[1:-1]: sizes[builds[node]] for node in chosen})


def _split(lines: Iterable[str]) -> Iterator[list[str]]:
    return (line[:-3].split(" ", 2) for line in lines)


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


def _about(
    chosen: set[str], lines: Iterable[str], types: dict[str, tuple[str, ...]]
) -> Iterator[str]:
    linked = set()
    for subject, predicate, value in _split(lines):
        is_new_link = value in chosen and value not in types and (predicate, value) not in linked
        if subject in chosen or is_new_link:
            linked.add((predicate, value))
            yield f"{subject} {predicate} {value} .\n"
            yield from (f"{value} {_TYPE} {kind} .\n" for kind in types.get(value, ()))
