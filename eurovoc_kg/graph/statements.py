"""Triples as the lines of N-Triples that segments hold. Splitting one is far faster than parsing.

A node with no class, such as a suggestion, lies in one segment with the link to it. So does a node
with a score, unless it is a mapping. That lets large layers be worked on a segment at a time.
"""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Triple

from eurovoc_kg.graph.namespaces import EKG

_MAPPED = tuple(map(str, (EKG.concept, EKG.relation, EKG.other)))


def line_of(triple: Triple) -> str:
    return f"{triple} .\n"


def terms_of(line: str) -> list[str]:
    """The subject, predicate and value, each as it is written."""
    return line[:-3].split(" ", 2)


def named_lines(triples: Iterable[Triple], fresh: Iterator[NamedNode]) -> Iterator[str]:
    """The triples as lines, with `fresh` IRIs for blank nodes in the order they appear."""
    names: dict[BlankNode, NamedNode] = {}

    def named(term: Any) -> Any:
        if isinstance(term, BlankNode) and term not in names:
            names[term] = next(fresh)
        return names.get(term, term)

    for triple in triples:
        if isinstance(triple.subject, BlankNode) or isinstance(triple.object, BlankNode):
            triple = Triple(named(triple.subject), triple.predicate, named(triple.object))
        yield line_of(triple)


def stated_by(mappings: Container[str], lines: Iterable[str]) -> set[tuple[str, ...]]:
    """The terms of the SKOS triples that these ekg:Mapping nodes stand for."""
    facts: dict[str, dict[str, str]] = {}
    for subject, predicate, value in map(terms_of, lines):
        if predicate in _MAPPED and subject in mappings:
            facts.setdefault(subject, {})[predicate] = value
    return {tuple(own.get(part, "") for part in _MAPPED) for own in facts.values()}
