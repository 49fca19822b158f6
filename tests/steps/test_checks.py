import random

import pytest

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.steps.checks import checks
from tests.support import cli, json_lines, rows, write_turtle

SOUND = """
:scheme a skos:ConceptScheme .
:top a skos:Concept ; skos:topConceptOf :scheme ; skos:prefLabel "top"@en .
:a a skos:Concept ; skos:broader :top ; skos:prefLabel "a"@en .
:b a skos:Concept ; skos:broader :a ; skos:prefLabel "b"@en .
:c a skos:Concept ; skos:broader :top ; skos:related :b ; skos:prefLabel "c"@en .
"""
X = ':x a skos:Concept ; skos:prefLabel "x"@en'
Y = ':y a skos:Concept ; skos:prefLabel "y"@en'
ROOTLESS = "under no top concept"
FAULTS = [
    ("class-clash", ":a a skos:Collection .", [("a", None, "collection and concept")]),
    ("label-clash", ':a skos:altLabel "a"@en, "a"@fr .', [("a", None, '"a"@en')]),
    (
        "label-clash",
        ':a skosxl:hiddenLabel [ skosxl:literalForm "a"@en ] .',
        [("a", None, '"a"@en')],
    ),
    ("several-preferred-labels", ':a skos:prefLabel "A"@en .', [("a", None, "en")]),
    ("related-ancestor", ":top skos:related :b .", [("b", "top", None)]),
    (
        "mapping-clash",
        ":a skos:exactMatch :far ; skos:broadMatch :farther . :farther skos:exactMatch :far .",
        [("a", "farther", None)],
    ),
    ("cycle", ":b skos:narrower :a .", [("a", "b", None), ("b", "a", None)]),
    ("cycle", ":a skos:broader :a .", [("a", "a", None)]),
    (
        "cycle",
        f"{X} ; skos:broader :y . {Y} ; skos:broader :x .",
        [("x", "y", ROOTLESS), ("y", "x", ROOTLESS)],
    ),
    ("redundant-broader", f"{X} ; skos:broader :b, :top .", [("x", "top", None)]),
    ("missing-type", ':x skos:broader :top ; skos:prefLabel "x"@en .', [("x", None, None)]),
    ("related-to-itself", ":a skos:related :a .", [("a", None, None)]),
    ("related-siblings", ":c skos:related :a .", [("a", "c", None)]),
    ("orphan", f"{X} ; skos:topConceptOf :scheme .", [("x", None, None)]),
    ("undeclared-top-concept", f"{X} ; skos:related :a .", [("x", None, None)]),
    ("top-concept-with-parent", ":b skos:topConceptOf :scheme .", [("b", "a", None)]),
    ("dangling-link", ":a skos:broader :gone .", [("a", "gone", "broader")]),
    (
        "link-to-obsolete",
        f"{X} ; owl:deprecated true ; dct:isReplacedBy :b ; skos:related :a .",
        [("a", "x", "related")],
    ),
    ("obsolete-without-successor", f"{X} ; owl:deprecated true .", [("x", None, None)]),
    (
        "duplicate-label",
        ':x a skos:Concept ; skos:broader :top ; skos:prefLabel "a"@en .',
        [("x", "a", '"a"@en')],
    ),
    ("duplicate-notation", ':a skos:notation "1" . :b skos:notation "1" .', [("b", "a", "1")]),
    (
        "malformed-label",
        ':a skos:altLabel "one "@en, "two" .',
        [("a", None, '"one "@en'), ("a", None, "two")],
    ),
    ("language-coverage", ':a skos:prefLabel "ah"@fr .', [(None, None, "fr: 3 of 4 missing")]),
    (
        "mapping-within-scheme",
        ":a skos:inScheme :scheme ; skos:closeMatch :c . :c skos:inScheme :scheme .",
        [("a", "c", None)],
    ),
    (
        "unknown-skos-term",
        ':a skos:prefLable "a"@en .',
        [(None, None, "http://www.w3.org/2004/02/skos/core#prefLable")],
    ),
]


def found(graph):
    graph.check()
    return rows(graph.query("findings"), "check", "concept", "other", "detail")


def test_a_sound_thesaurus_has_no_finding(loaded):
    assert loaded(SOUND).check().findings == []


@pytest.mark.parametrize(("check", "fault", "expected"), FAULTS, ids=[f[0] for f in FAULTS])
def test_a_fault_is_found_by_its_check_and_no_other(loaded, check, fault, expected):
    assert found(loaded(SOUND + fault)) == [(check, *row) for row in expected]


def test_missing_label(loaded):
    graph = loaded(SOUND + ":x a skos:Concept ; skos:broader :top .")
    assert ("missing-label", "x", None, None) in found(graph)


def test_every_check_is_tested():
    assert {check for check, _, _ in FAULTS} | {"missing-label"} == set(checks())


def test_the_layer_does_not_depend_on_the_order_of_triples(loaded, tmp_path):
    graph = loaded(SOUND + "\n".join(fault for _, fault, _ in FAULTS))
    graph.export(tmp_path / "all.nt", layers=["thesaurus"])
    lines = (tmp_path / "all.nt").read_text("utf-8").splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    (tmp_path / "shuffled.nt").write_text("".join(lines), "utf-8")
    shuffled = KnowledgeGraph(tmp_path / "other")
    shuffled.load(tmp_path / "shuffled.nt")
    assert len(graph.check().errors) > 5
    assert shuffled.check() == graph.check()
    everything = "SELECT * { ?finding a ekg:Finding ; ?p ?o } ORDER BY ?finding ?p"
    assert rows(shuffled.query(everything)) == rows(graph.query(everything))


def test_findings_follow_a_new_thesaurus(loaded, tmp_path):
    graph = loaded(SOUND + ":top skos:related :b .")
    assert [error.check for error in graph.check().errors] == ["related-ancestor"]
    graph.load(write_turtle(tmp_path / "mended.ttl", SOUND))
    assert not graph.query("findings")


@pytest.mark.slow
def test_only_strict_fails_on_an_error(loaded, tmp_path):
    loaded(SOUND + ":top skos:related :b .")
    [finding] = json_lines(
        cli("check", "-w", tmp_path / "kg", "--format", "jsonl", "--thesaurus-only")
    )
    assert (finding["severity"], finding["label"], finding["other_label"]) == ("error", "b", "top")
    assert cli("check", "-w", tmp_path / "kg", "--strict").returncode == 1
