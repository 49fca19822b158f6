"""Reads a vocabulary and its mappings from SKOS triples."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.thesaurus.thesaurus import LINKS, Kind, Role, TextColumns, Thesaurus

SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_STATUS = "http://publications.europa.eu/ontology/euvoc#status"
_ROLES = {
    "prefLabel": Role.PREFERRED,
    "altLabel": Role.ALTERNATIVE,
    "hiddenLabel": Role.HIDDEN,
    "definition": Role.NOTE,
    "scopeNote": Role.NOTE,
}


class Statements:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._by_property: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        for triple in triples:
            self._by_property[triple.predicate.value].append((triple.subject, triple.object))

    def mappings(self) -> list[Mapping]:
        """The stated mappings, in their stated direction, whichever end is our concept."""
        return [
            Mapping(subject, value, relation, Origin.PUBLISHED)
            for relation in Relation
            for subject, value in sorted(set(self._links(f"{SKOS}{relation}Match")))
        ]

    def vocabulary(self, without: Container[str]) -> Thesaurus:
        texts = list(self._texts())
        kinds = {iri: Kind.DESCRIPTOR for iri in self._concepts(texts) if iri not in without}
        kinds |= dict.fromkeys(self._obsolete() & kinds.keys(), Kind.OBSOLETE)
        links: dict[str, list[tuple[str, str]]] = {name: [] for name in LINKS}
        for name, inverse in (("broader", "narrower"), ("related", "related")):
            backwards = ((b, a) for a, b in self._links(SKOS + inverse))
            links[name] = [*self._links(SKOS + name), *backwards]
        return Thesaurus.of(kinds, links, [], TextColumns.of(texts))

    def _concepts(self, texts: list[tuple[str, Role, str, str]]) -> set[str]:
        """The IRIs typed as concepts, and those with a preferred label that are not containers."""
        types = list(self._links(_TYPE))
        containers = {f"{SKOS}{x}" for x in ("ConceptScheme", "Collection", "OrderedCollection")}
        labelled = {iri for iri, role, _, _ in texts if role == Role.PREFERRED}
        typed = {iri for iri, kind in types if kind == f"{SKOS}Concept"}
        return typed | (labelled - {iri for iri, kind in types if kind in containers})

    def _obsolete(self) -> set[str]:
        flagged = {x.value for x, flag in self._pairs(_DEPRECATED) if flag.value in ("true", "1")}
        return flagged | {x for x, status in self._links(_STATUS) if status.endswith("/DEPRECATED")}

    def _texts(self) -> Iterator[tuple[str, Role, str, str]]:
        forms = dict(self._by_property[f"{_XL}literalForm"])
        stated = [(Role.ALTERNATIVE, *pair) for pair in self._pairs(f"{_RDFS}label")]
        for name, role in _ROLES.items():
            stated += ((role, *pair) for pair in self._pairs(SKOS + name))
            stated += ((role, x, forms.get(label)) for x, label in self._pairs(_XL + name))
        for role, concept, text in stated:
            if isinstance(text, Literal):
                yield concept.value, role, text.language or "", text.value

    def _pairs(self, iri: str) -> Iterator[tuple[NamedNode, Any]]:
        return (pair for pair in self._by_property[iri] if isinstance(pair[0], NamedNode))

    def _links(self, iri: str) -> Iterator[tuple[str, str]]:
        return ((a.value, b.value) for a, b in self._pairs(iri) if isinstance(b, NamedNode))
