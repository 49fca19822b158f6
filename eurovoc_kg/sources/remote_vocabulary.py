"""A SKOS vocabulary read from a SPARQL endpoint, in pieces that any server will send whole."""

from collections.abc import Iterator, Sequence

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.sources.endpoint import Endpoint

_PAGE = 5000
_BATCH = 200
_PREFIXES = """PREFIX euvoc: <http://publications.europa.eu/ontology/euvoc#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX skosxl: <http://www.w3.org/2008/05/skos-xl#>
"""
# A cursor, since Virtuoso refuses to sort past an OFFSET of 10,000.
_CONCEPTS = """SELECT DISTINCT ?concept WHERE {{
  ?concept {membership} .
  FILTER(isIRI(?concept) && STR(?concept) > {after})
}} ORDER BY STR(?concept) LIMIT {page}"""
_FACTS = """SELECT DISTINCT ?concept ?property ?value WHERE {{
  VALUES ?concept {{ {concepts} }}
  {{
    ?concept ?property ?value
    FILTER(STRSTARTS(STR(?property), STR(skos:)) || ?property IN (owl:deprecated, euvoc:status))
    FILTER(!isBlank(?value))
  }}
  UNION {{ ?concept skosxl:prefLabel/skosxl:literalForm ?value BIND(skos:prefLabel AS ?property) }}
  UNION {{ ?concept skosxl:altLabel/skosxl:literalForm ?value BIND(skos:altLabel AS ?property) }}
}}"""
# Servers cap their rows without a word, so each row says how many there should be.
_COUNTED = "SELECT * WHERE {{ {{ SELECT (COUNT(*) AS ?rows) WHERE {{ {facts} }} }} {{ {facts} }} }}"
_TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_CONCEPT = NamedNode("http://www.w3.org/2004/02/skos/core#Concept")


def remote_triples(endpoint: Endpoint, scheme: NamedNode | None) -> list[Triple]:
    """What the endpoint says in SKOS of its concepts, or of those in one scheme."""
    concepts = list(_concepts(endpoint, scheme))
    if not concepts:
        raise endpoint.failure(f"it holds no SKOS concept{f' in {scheme}' if scheme else ''}")
    triples = [Triple(concept, _TYPE, _CONCEPT) for concept in concepts]
    for start in progress.track(range(0, len(concepts), _BATCH), "Reading the vocabulary"):
        triples += _facts(endpoint, concepts[start : start + _BATCH])
    return triples


def _concepts(endpoint: Endpoint, scheme: NamedNode | None) -> Iterator[NamedNode]:
    membership = f"skos:inScheme|skos:topConceptOf {scheme}" if scheme else "a skos:Concept"
    after = ""
    # Only an empty page is the last: the server may cap a page below what was asked.
    while rows := endpoint.select(
        _PREFIXES + _CONCEPTS.format(membership=membership, after=Literal(after), page=_PAGE)
    ):
        found = sorted(row["concept"].value for row in rows if "concept" in row)
        if not found or found[0] <= after:
            raise endpoint.failure("it sent a page that was not asked for")
        yield from map(NamedNode, found)
        after = found[-1]


def _facts(endpoint: Endpoint, concepts: Sequence[NamedNode]) -> list[Triple]:
    facts = _FACTS.format(concepts=" ".join(map(str, concepts)))
    rows = endpoint.select(_PREFIXES + _COUNTED.format(facts=facts))
    if not rows:
        raise endpoint.failure(f"it lists {concepts[0]} and then says nothing of it")
    if len(rows) == int(rows[0]["rows"].value):
        return [
            Triple(NamedNode(row["concept"].value), NamedNode(row["property"].value), row["value"])
            for row in rows
        ]
    if len(concepts) == 1:
        raise endpoint.failure(f"it sends only {len(rows)} rows at a time")
    half = len(concepts) // 2
    return _facts(endpoint, concepts[:half]) + _facts(endpoint, concepts[half:])
