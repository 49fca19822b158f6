import re

import pytest
import rdflib

from eurovoc_kg import InputError
from eurovoc_kg.graph.queries import named_queries, questions
from tests.support import EX, column, rows

ANSWERS = [
    ("levels", {}, [(3, 2, 2), (4, 3, 3), (5, 1, 2)]),
    (
        "concept",
        {"concept": "cod"},
        [
            ("domain", "d56", "56 FOOD"),
            ("microthesaurus", "m5641", "5641 produce"),
            ("top term", "fisheries", "fisheries"),
            ("broader", "fish", "fish"),
            ("related", "wheat", "wheat"),
        ],
    ),
    (
        "labels",
        {"concept": "pêche"},
        [
            ("en", "preferred", "fisheries"),
            ("en", "alternative", "fishing"),
            ("fr", "preferred", "pêche"),
        ],
    ),
    (
        "subtree",
        {"concept": "fisheries", "labelLanguage": "fr"},
        [("salmon", "salmon", 4), ("fish", "poisson", 4), ("cod", "cod", 5)],
    ),
    ("polyhierarchy", {}, [("salmon", "salmon", 2)]),
    ("obsolete-descriptors", {}, [("corn", "corn", "wheat", "wheat")]),
    ("descriptor-usage", {}, [("cod", "cod", 2), ("salmon", "salmon", 1), ("wheat", "wheat", 1)]),
    ("descriptor-usage", {"least": "2"}, [("cod", "cod", 2)]),
    (
        "unused-descriptors",
        {},
        [("farming", "farming"), ("fish", "fish"), ("fisheries", "fisheries")],
    ),
    ("groups", {}, [("fisheries", "fisheries", 3), ("farming", "farming", 2)]),
    ("domains", {}, [("d56", "56 FOOD", 4)]),
    (
        "documents-about",
        {"concept": "farming"},
        [("b", "en", 2021, "Trawlers"), ("c", "en", 2021, "Harvest")],
    ),
    ("documents-about", {"concept": "corn"}, [("c", "en", 2021, "Harvest")]),
    ("co-occurrence", {"concept": EX + "cod"}, [("salmon", "salmon", 1)]),
    ("usage-by-year", {"concept": "cod"}, [(2020, 1), (2021, 1)]),
    ("languages", {}, [("en", 4, 3), ("fr", 1, 1)]),
    ("document", {"id": "c"}, [("en", "2021-06", "Harvest", "wheat", "wheat")]),
    ("document", {"id": "d"}, [("en", None, "Silos", None, None)]),
    ("unknown-subjects", {}, [("whales", 1)]),
    ("unlabelled-documents", {}, [("d", "en", "Silos")]),
]
# The full sample has nothing for these. The tests of the steps that write their triples ask them.
NO_ROWS = {"waiting-rows", "likely-translations", "news"}
NO_ROWS |= {"release-changes", "affected-documents", "trends", "rarely-used"}
EMPTY_COLUMNS = {
    "evaluations": {"stale"},
    "findings": {"detail"},
    "models": {"encoder", "revision", "base"},
}


@pytest.mark.parametrize(("name", "parameters", "expected"), ANSWERS, ids=[a[0] for a in ANSWERS])
def test_answers(small, name, parameters, expected):
    assert sorted(rows(small.query(name, **parameters)), key=str) == sorted(expected, key=str)


def test_similar_documents(small):
    found = rows(small.query("similar-documents", id="a"), "id", "language", "translation")
    assert found[:2] == [("a", "fr", True), ("b", "en", False)]
    assert column(small.query("similar-documents", id="a", inLanguage="fr"), "id") == ["a"]


def test_provenance(small):
    assert ("similarity", "neighbours=5") in rows(small.query("provenance"), "layer", "setting")


def test_every_query_opens_with_a_comment():
    for name, query in named_queries().items():
        assert re.match(r"# \w.+[.?]\n", query.text), name


@pytest.mark.parametrize("name", sorted(questions().keys() - {x[0] for x in ANSWERS} - NO_ROWS))
def test_every_other_question_fills_each_of_its_columns(full, name):
    """A misspelt property gives no rows, or in an OPTIONAL an empty column."""
    id = {"mentions": "note", "summaries": "demo-089"}.get(name, "demo-001")
    values = {"concept": "pay", "id": id, "other": "money"}
    needed = (x for x, default in questions()[name].parameters.items() if not default)
    found = full.query(name, **{x: values[x] for x in needed})
    empty = {x for x in found.columns if set(column(found, x)) <= {None}}
    assert empty == EMPTY_COLUMNS.get(name, set())


def test_a_parameter_stays_one_value(small):
    assert not small.query("document", id='c" "d')
    assert not small.query("document", id='" } UNION { ?s ?p ?o } #')


@pytest.mark.parametrize(
    "text",
    [
        "SELECT ?t { ?d dct:identifier ?name ; dct:title ?t }",
        '# { a comment\nSELECT (CONCAT(?title, "") AS ?t) WHERE { ?d dct:identifier ?name ; dct:title ?title }',
        'SELECT ?t { VALUES ?name { "a" "}" } ?d dct:identifier ?name ; dct:title ?t }',
    ],
)
def test_parameters_of_a_users_own_query(small, tmp_path, text):
    (tmp_path / "q.rq").write_text(text, "utf-8-sig")
    assert (
        rows(small.query(text, name="c"))
        == rows(small.query(tmp_path / "q.rq", name="c"))
        == [("Harvest",)]
    )


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("level", {}, "Did you mean levels"),
        ("subtree", {}, "needs --param concept"),
        ("subtree", {"concept": "whales"}, "no concept"),
        ("levels", {"x": "1"}, "no parameter 'x'"),
        ("descriptor-usage", {"least": "many"}, "takes a number"),
        ("SELECT { ", {}, "not valid SPARQL"),
        ("INSERT DATA { <a:a> <a:b> 1 }", {}, "only read"),
    ],
)
def test_mistakes_are_named(small, query, parameters, message):
    with pytest.raises(InputError, match=message):
        small.query(query, **parameters)


def test_from_limits_a_query_to_a_layer(small):
    query = "ASK FROM <https://example.org/kg/layer/{}> {{ ?a skos:narrower ?b }}"
    assert (
        bool(small.query(query.format("thesaurus"))),
        bool(small.query(query.format("structure"))),
    ) == (False, True)


def test_results_as_a_data_frame_and_a_graph(small):
    assert small.query("levels").to_dataframe()["reached"].sum() == 7
    graph = small.query(
        "CONSTRUCT { ?c skos:broader ?p } { ?c skos:broader ?p }", c=EX + "cod"
    ).to_rdflib()
    assert set(graph) == {
        (rdflib.URIRef(EX + "cod"), rdflib.SKOS.broader, rdflib.URIRef(EX + "fish"))
    }


def test_a_parameter_of_describe(small):
    assert set(column(small.query("DESCRIBE ?concept", concept="cod"), "subject")) == {"cod"}
