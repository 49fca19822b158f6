"""The ontology, the shapes, and the export in other engines, on a graph with every layer."""

import re
import shutil
from pathlib import Path

import pytest
from rdflib import OWL, RDF, RDFS, SH, Literal, URIRef

from benchmarks.engines import answers, has_jena
from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.validation.consistency import contradictions
from eurovoc_kg.validation.sampling import sample_nodes
from eurovoc_kg.validation.shapes import enumerated_in, ontology_graph, shapes_of, violations
from tests.support import SAMPLE, cli, column

ROOT, EKG = Path(__file__).parents[2], PREFIXES["ekg"]
needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")


def named_in(*patterns):
    files = (file for pattern in patterns for file in ROOT.glob(pattern))
    return {
        x for file in files for x in re.findall(r"\b(?:EKG\.|ekg:)(\w+)", file.read_text("utf-8"))
    }


def defined():
    terms = ontology_graph()
    described = (x for x in terms.subjects(RDF.type) if terms.value(x, RDFS.label))
    return {x.removeprefix(EKG) for x in described if terms.value(x, RDFS.comment)} - {""}


def test_every_term_written_or_asked_for_is_defined(full):
    terms = full.query("SELECT DISTINCT ?t { { ?s ?t ?o } UNION { ?s ?p ?t FILTER(isIRI(?t)) } }")
    written = {x.removeprefix(EKG) for x in column(terms, "t") if x.startswith(EKG)}
    assert len(written) > 80
    assert written | named_in("queries/**/*.rq", "ontologies/**/*.ttl") <= defined()


def test_every_term_defined_is_used_by_a_step_or_a_rule():
    assert defined() <= named_in("eurovoc_kg/**/*.py", "queries/pipeline/*.rq")


def test_the_manual_lists_every_term():
    manual = (ROOT / "docs" / "ontology.md").read_text("utf-8")
    assert set(re.findall(r"^\| `ekg:(\w+)`", manual, re.MULTILINE)) == defined()


def test_the_shapes_ask_only_what_specimens_can_answer():
    shapes = shapes_of(ontology_graph())
    allowed = "class datatype in maxCount maxInclusive minCount minInclusive nodeKind path property"
    asked = {x.removeprefix(str(SH)) for x in shapes.predicates() if x in SH}
    assert asked <= {*allowed.split(), "targetClass", "targetObjectsOf", "targetSubjectsOf"}
    for bound in (SH.minCount, SH.maxCount, SH.minInclusive, SH.maxInclusive):
        assert set(shapes.objects(None, bound)) <= {Literal(0), Literal(1)}


@pytest.mark.parametrize(("value", "is_valid"), [('"A sentence."@en', True), ("<urn:x>", False)])
def test_an_example_may_be_any_literal(value, is_valid):
    shapes, lines = shapes_of(ontology_graph()), [f"<urn:p> <{EKG}example> {value} .\n"]
    sample = sample_nodes(lambda: [lines], enumerated_in(shapes))
    assert (not list(violations(sample, shapes))) == is_valid


@needs_java
def test_what_we_write_is_valid(full):
    assert full.validate() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("score", "message"),
    [
        ('"1.5"^^<{xsd}decimal>', "not <="),
        ('"-0.5"^^<{xsd}decimal>', "not >="),
        ('"high"', "datatype"),
        ('"0.5"^^<{xsd}decimal>|"0.6"^^<{xsd}decimal>', "More than 1"),
        ("", "Less than 1"),
    ],
)
def test_one_bad_node_among_many_is_found(score, message):
    def suggestion(number, scores):
        yield f"<urn:d> <{EKG}suggestion> <urn:{number}> .\n"
        yield f"<urn:{number}> <{EKG}concept> <urn:c> .\n"
        for each in filter(None, scores.format(**PREFIXES).split("|")):
            yield f"<urn:{number}> <{EKG}score> {each} .\n"

    lines = [f"<urn:c> <{RDF.type}> <{EKG}Descriptor> .\n"]
    for number in range(1000):
        lines += suggestion(number, score if number == 700 else f'"0.{number}"^^<{{xsd}}decimal>')
    shapes = shapes_of(ontology_graph())
    sample = sample_nodes(lambda: [lines[:301], lines[301:]], enumerated_in(shapes))
    found = [x for x in violations(sample, shapes) if x.node not in ("urn:c", "urn:d")]
    assert len(sample.alike) < 6
    assert {(x.node, x.alike) for x in found} == {("urn:700", 1)}
    assert any(message in x.message for x in found)


@pytest.mark.slow
@needs_java
def test_check_fails_on_a_broken_graph_by_shapes_and_by_reasoning(copy):
    [document] = column(KnowledgeGraph(copy).query("SELECT ?d { ?d a ekg:Document } LIMIT 1"), "d")
    with Workspace(copy).write() as draft:
        # Only descriptors have top terms, and a document is no top term.
        lines = [f"<{document}> <{EKG}topTerm> <{document}> .\n"]
        draft.put("broken", Recipe(1), [draft.objects.put_statements(lines)])
    failed = cli("check", "-w", copy)
    assert failed.returncode == 1
    assert re.search(rf"error +shape +{re.escape(document)}", failed.stdout)
    assert re.search(r"error +consistency", failed.stdout)


@pytest.mark.slow
@needs_java
def test_a_class_that_can_have_no_member_is_named():
    terms = ontology_graph().add((URIRef(f"{EKG}Topic"), RDFS.subClassOf, URIRef(f"{EKG}Document")))
    assert (URIRef(f"{EKG}Document"), OWL.disjointWith, URIRef(f"{EKG}Topic")) in terms
    assert contradictions(terms, "") == [f"Nothing can be of the class {EKG}Topic."]


@pytest.mark.skipif(not has_jena(), reason="needs Jena, a JDK")
def test_named_queries_answer_the_same_in_an_oxigraph_server_and_in_jena(full):
    work = column(full.query("documents-about", concept="pay"), "id")[0]
    found = answers(full, {"concept": f"{SAMPLE}1010", "id": work, "other": "money"})
    assert [name for name, (own, *others) in found.items() if others != [own, own]] == []
    assert sum(bool(own) for own, _, _ in found.values()) > 30


def test_a_text_that_quotes_rdf_type_gives_its_node_no_class():
    lines = [f'<urn:a> <urn:title> "On <{RDF.type}>" .\n', "<urn:b> <urn:cites> <urn:a> .\n"]
    assert sample_nodes(lambda: [lines], ()).n_triples == "".join(lines)


def test_no_term_is_defined_twice():
    terms = ontology_graph()
    comments = [term for term, _ in terms.subject_objects(RDFS.comment)]
    assert len(comments) == len(set(comments))
