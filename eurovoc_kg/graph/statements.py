"""Triples as the lines of N-Triples that segments hold. Splitting one is far faster than parsing.

A node with no class, such as a suggestion, lies in one segment with the link to it. So does a node
with a score, unless it is a mapping. That lets large layers be worked on a segment at a time.
"""

from collections.abc import Container, Iterable, Iterator
from io import BytesIO
from itertools import islice
from typing import Any

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse, serialize

from eurovoc_kg.graph.namespaces import EKG

Statement = Triple | str
"""A triple, or its three terms written out with spaces between, which is faster to make."""

_TRIPLES_AT_ONCE = 2000
_MAPPED = tuple(map(str, (EKG.concept, EKG.relation, EKG.other)))


def line_of(triple: Statement) -> str:
    return f"{triple!s} .\n"


def terms_of(line: str) -> list[str]:
    """The subject, predicate and value, each as it is written."""
    return line[:-3].split(" ", 2)


def pairs_in(lines: Iterable[str], predicate: NamedNode) -> Iterator[tuple[str, str]]:
    """The subject and value of each line with this predicate, as they are written."""
    between = f" {predicate} "
    for line in lines:
        subject, found, value = line.partition(between)
        if found and " " not in subject:  # Or it was found inside a text.
            yield subject, value[:-3]


def unescaped(text: str) -> str:
    """The text that stands between a literal's quotation marks."""
    if "\\" not in text:
        return text
    quad: Any = next(parse(f'<a:> <a:> "{text}" .', RdfFormat.N_TRIPLES))
    return str(quad.object.value)


def named_lines(triples: Iterable[Triple], fresh: Iterator[NamedNode]) -> Iterator[str]:
    """The triples as lines, with `fresh` IRIs for blank nodes in the order they appear."""
    names: dict[BlankNode, NamedNode] = {}

    def named(term: Any) -> Any:
        if isinstance(term, BlankNode) and term not in names:
            names[term] = next(fresh)
        return names.get(term, term)

    rest = iter(triples)
    while some := list(islice(rest, _TRIPLES_AT_ONCE)):
        written = serialize(some, format=RdfFormat.N_TRIPLES) or b""
        if b"_:" in written:
            yield from (f"{named(x.subject)} {x.predicate} {named(x.object)} .\n" for x in some)
        else:
            yield from map(bytes.decode, BytesIO(written))


def stated_by(mappings: Container[str], lines: Iterable[str]) -> set[tuple[str, ...]]:
    """The terms of the SKOS triples that these ekg:Mapping nodes stand for."""
    facts: dict[str, dict[str, str]] = {}
    for subject, predicate, value in map(terms_of, lines):
        if predicate in _MAPPED and subject in mappings:
            facts.setdefault(subject, {})[predicate] = value
    return {tuple(own.get(part, "") for part in _MAPPED) for own in facts.values()}
