"""Triples as the lines of N-Triples that segments hold. Splitting one is far faster than parsing.

A node with no class, such as a suggestion, lies in one segment with the link to it. So does a node
with a score, unless it is a mapping. That lets large layers be worked on a segment at a time.
"""

from collections.abc import Container, Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import Any

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse, serialize

from eurovoc_kg.graph.namespaces import EKG

Statement = Triple | str
"""A triple, or its three terms written out with spaces between, which is faster to make."""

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
    return named_lines_in([serialize(triples, format=RdfFormat.N_TRIPLES) or b""], fresh)


def named_lines_in(blocks: Iterable[bytes], fresh: Iterator[NamedNode]) -> Iterator[str]:
    """As `named_lines`, for the N-Triples of one file."""
    names: dict[BlankNode, NamedNode] = {}

    def named(term: Any) -> Any:
        if isinstance(term, BlankNode) and term not in names:
            names[term] = next(fresh)
        return names.get(term, term)

    def renamed(line: str) -> str:
        [quad] = parse(line, RdfFormat.N_TRIPLES, lenient=True)
        return line_of(Triple(named(quad.subject), quad.predicate, named(quad.object)))

    def lines_of(block: bytes) -> Iterator[str]:
        lines = map(bytes.decode, BytesIO(block))
        return (renamed(x) if "_:" in x else x for x in lines) if b"_:" in block else lines

    return chain.from_iterable(map(lines_of, blocks))


def stated_by(mappings: Container[str], lines: Iterable[str]) -> set[tuple[str, ...]]:
    """The terms of the SKOS triples that these ekg:Mapping nodes stand for."""
    facts: dict[str, dict[str, str]] = {}
    for subject, predicate, value in map(terms_of, lines):
        if predicate in _MAPPED and subject in mappings:
            facts.setdefault(subject, {})[predicate] = value
    return {tuple(own.get(part, "") for part in _MAPPED) for own in facts.values()}
