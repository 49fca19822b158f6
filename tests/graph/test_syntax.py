"""A mistake in a query is found where it is, and named in plain words."""

import pytest

from eurovoc_kg.graph.queries import Query
from eurovoc_kg.graph.syntax import POSITION, syntax_message

# ^ stands before the token that the message must point at.
MISTAKES = {
    "^SELCT * { ?s ?p ?o }": "Did you mean SELECT?",
    "SELECT * ^{ ?s ?p ?o": "This { is never closed",
    "SELECT * { ?s ?p ?o }^}": "closes nothing",
    "SELECT * { ?s ?p ?o FILTER^(STRLEN(?o > 3) }": "This ( is never closed",
    "SELECT * {\n ?s ^skso:broader ?o }": "skso: is not declared. Did you mean skos:?",
    "SELECT * { # a { comment\n ?s a ?o\n ^?s a ?x }": "full stop or a semicolon",
    'SELECT * { ?s ?p """a\nb"""@en . ?s ?p ^}': "Something is missing before this }",
    'SELECT * { ?s ?p ^"open }\nLIMIT 3': "not closed on its line",
    "SELECT * { ?s ?p ^“cod” }": "straight quotation marks",
    "SELECT ^*\u00a0{ ?s ?p ?o }": "no-break space",
    "SELECT * { ?s ?p ^http://example.org/a }": "angle brackets",
    "SELECT * { ?s ?p ^<cod> }": "not a whole IRI",
    "SELECT * { ?s ?p ?o FILTER(?o<3 && ?o ^== 2) }": "Write = to compare",
    "SELECT ?s ^COUNT(?o) { ?s ?p ?o }": "(COUNT(…) AS ?name)",
    "SELECT * { { ^SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o } } }": "must be in GROUP BY",
    "SELECT * { ?s ?p ?o ^BIND(1 AS ?o) }": "has not used before",
    "SELECT * { ?s ?p ?o } LIMIT 3 ^ORDER BY ?s": "GROUP BY, HAVING, ORDER BY, LIMIT",
    "SELECT * { ?s ?p ?o } LIMIT ^ten": "takes a whole number",
    "SELECT * { ?s ?p ?o } ORDER ^BY": "ends too soon",
}


@pytest.mark.parametrize(("marked", "words"), MISTAKES.items())
def test_a_mistake_is_placed_and_named(marked, words):
    message = syntax_message(Query(marked.replace("^", "")))
    before = marked.partition("^")[0].split("\n")
    assert POSITION.search(message).groups() == (str(len(before)), str(len(before[-1]) + 1))
    assert words in message and "expected" not in message


def test_a_parameter_leaves_the_lines_as_they_are_numbered():
    query = Query("SELECT * {\nVALUES ?x {\n}\n?s ?p }").bound({"x": 1})
    assert "line 4" in syntax_message(query)
