"""A SKOS vocabulary read from a SPARQL endpoint, in pieces that any server will send whole."""

from collections.abc import Sequence
from functools import partial

from pyoxigraph import NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.net.sparql import Endpoint, Row, paged_values

_PAGE = 5000
_BATCH = 200
_PREFIXES = """PREFIX euvoc: <http://publications.europa.eu/ontology/euvoc#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX skosxl: <http://www.w3.org/2008/05/skos-xl#>
"""
_CONCEPTS = """SELECT DISTINCT ?concept WHERE {{
  {membership}
  FILTER(isIRI(?concept) && STR(?concept) > {after})
}} ORDER BY STR(?concept) LIMIT {page}"""
# The same concepts as in a file: those with a type, a label or a mapping.
_DESCRIBED = """{ ?concept a skos:Concept } UNION {
    VALUES ?property {
      skos:prefLabel skosxl:prefLabel
      skos:exactMatch skos:closeMatch skos:broadMatch skos:narrowMatch skos:relatedMatch
    }
    ?concept ?property ?value
  }"""
_MEMBERS = "?concept skos:inScheme|skos:topConceptOf|^skos:hasTopConcept {scheme} ."
_FACTS = """SELECT DISTINCT ?concept ?property ?value WHERE {{
  VALUES ?concept {{ {concepts} }}
  {{
    ?concept ?property ?value
    FILTER(STRSTARTS(STR(?property), STR(skos:))
      || ?property IN (rdf:type, rdfs:label, owl:deprecated, euvoc:status))
    FILTER(!isBlank(?value))
  }}
  UNION {{
    VALUES (?link ?property) {{
      (skosxl:prefLabel skos:prefLabel) (skosxl:altLabel skos:altLabel)
      (skosxl:hiddenLabel skos:hiddenLabel)
    }}
    ?concept ?link ?label . ?label skosxl:literalForm ?value
  }}
}}"""
# Servers cut results off silently, so each row carries the expected number of rows.
_COUNTED = "SELECT * WHERE {{ {{ SELECT (COUNT(*) AS ?rows) WHERE {{ {facts} }} }} {{ {facts} }} }}"
_ORDER = " ORDER BY ?property STR(?value) LANG(?value) OFFSET {offset}"


def remote_triples(endpoint: Endpoint, scheme: NamedNode | None) -> list[Triple]:
    """What the endpoint says of its concepts, or of those in one scheme, as a file would."""
    membership = _MEMBERS.format(scheme=scheme) if scheme else _DESCRIBED
    query = partial(_CONCEPTS.format, membership=membership, page=_PAGE)
    fault = endpoint.failure("it sent a page that was not asked for")
    iris = paged_values(lambda x: endpoint.select(_PREFIXES + query(after=x)), "concept", fault)
    concepts = list(map(NamedNode, iris))
    if not concepts:
        raise endpoint.failure(f"it holds no SKOS concept{f' in {scheme}' if scheme else ''}")
    triples = []
    for start in progress.track(range(0, len(concepts), _BATCH), "Reading the vocabulary"):
        triples += _facts(endpoint, concepts[start : start + _BATCH])
    return triples


def _facts(endpoint: Endpoint, concepts: Sequence[NamedNode]) -> list[Triple]:
    facts = _FACTS.format(concepts=" ".join(map(str, concepts)))
    rows = endpoint.select(_PREFIXES + _COUNTED.format(facts=facts))
    if not rows:
        raise endpoint.failure(f"it lists {concepts[0]} and then says nothing of it")
    count = int(rows[0]["rows"].value)
    if len(rows) < count and len(concepts) > 1:
        half = len(concepts) // 2
        return _facts(endpoint, concepts[:half]) + _facts(endpoint, concepts[half:])
    if len(rows) < count:
        rows = _paged(endpoint, facts, count)
    return [
        Triple(NamedNode(row["concept"].value), NamedNode(row["property"].value), row["value"])
        for row in rows
    ]


def _paged(endpoint: Endpoint, facts: str, count: int) -> list[Row]:
    """The rows of one concept, when they are more than the server sends at once."""
    rows: list[Row] = []
    while len(rows) < count:
        if not (page := endpoint.select(_PREFIXES + facts + _ORDER.format(offset=len(rows)))):
            raise endpoint.failure(f"it sends only {len(rows)} of {count} rows")
        rows += page
    return rows
