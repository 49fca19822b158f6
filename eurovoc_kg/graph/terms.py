"""IRIs that we mint or people type, and Python values as RDF."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.namespaces import RDF, XSD

Value = NamedNode | Literal | str | bool | int | float | None

_TERMS = NamedNode, Literal
_PLAIN_NAME = re.compile(r"\w[\w.~-]*", re.ASCII)


def checked_iri(written: str) -> NamedNode:
    try:
        return NamedNode(written.strip().removeprefix("<").removesuffix(">"))
    except ValueError as error:
        raise InputError(f"{written!r} is not an IRI such as https://example.org/a.") from error


def path_segment(name: object) -> str:
    if _PLAIN_NAME.fullmatch(written := str(name)):
        return written
    segment = quote(written, safe="")
    # A segment of dots would be resolved away by anything that normalises IRIs.
    return segment if segment.strip(".") else f"{segment}!"


def short_hash(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Minter:
    """Makes IRIs under a base. The same names give the same IRI, and different ones never do."""

    base: str

    def __call__(self, *names: object) -> NamedNode:
        return NamedNode(self.base + "/".join(map(path_segment, names)))

    def document(self, key: tuple[str, str]) -> NamedNode:
        return self("document", *key)

    def layer(self, name: str) -> NamedNode:
        return self("layer", name)


def below(node: NamedNode, kind: str, name: int | str) -> NamedNode:
    return NamedNode(f"{node.value}/{kind}/{name}")


def as_term(value: NamedNode | Literal | str | bool | int | float) -> NamedNode | Literal:
    if isinstance(value, _TERMS):
        return value
    if isinstance(value, float):
        # The store's own spelling of a decimal, so that files and query results agree.
        digits = f"{round(value, 4) + 0.0:.4f}".rstrip("0").rstrip(".")
        return Literal(digits, datatype=XSD.decimal)
    return Literal(value)


def describe(
    subject: NamedNode, kind: NamedNode | None, *facts: tuple[NamedNode, Value]
) -> Iterator[Triple]:
    """The triples about one node. Facts without a value are left out."""
    return (Triple(subject, predicate, value) for predicate, value in _given(kind, facts))


def stated(
    subject: NamedNode, kind: NamedNode | None, *facts: tuple[NamedNode, Value]
) -> list[str]:
    """As `describe`, but written out for a segment, which takes a third of the time."""
    start = str(subject)
    return [f"{start} {predicate!s} {value!s}" for predicate, value in _given(kind, facts)]


def _given(
    kind: NamedNode | None, facts: Iterable[tuple[NamedNode, Value]]
) -> Iterator[tuple[NamedNode, NamedNode | Literal]]:
    for predicate, value in ((RDF.type, kind), *facts):
        if value is not None and value != "":
            yield predicate, as_term(value)


def owned(
    owner: NamedNode, predicate: NamedNode, node: NamedNode, *facts: tuple[NamedNode, Value]
) -> list[str]:
    """The link to a node that belongs to `owner`, such as a suggestion, and that node's facts."""
    return [f"{owner!s} {predicate!s} {node!s}", *stated(node, None, *facts)]
