import gzip

import pytest
import rdflib
from pyoxigraph import NamedNode

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.graph.namespaces import PREFIXES
from tests.support import column

SYNTAXES = {
    "ttl": "turtle",
    "nt": "nt",
    "nq": "nquads",
    "trig": "trig",
    "jsonld": "json-ld",
    "rdf": "xml",
}
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "t.ttl").write_text(
        f"""<http://eurovoc.europa.eu/08133> a <{rdflib.SKOS.Concept}> ;
        <{rdflib.SKOS.note}> " two\\r\\nlines\\t"@en-GB, "", " ", [ <{rdflib.RDF.value}> 1.5 ] ."""
    )
    graph = KnowledgeGraph(folder / "kg")
    graph.build(
        folder / "t.ttl", Document("32019H1115(01)", "a\0", "el", 'Ώ <&> "\\ \x0b\ud800]]>', "1999")
    )
    return graph


@pytest.mark.parametrize("suffix", [*SYNTAXES, "ttl.gz"])
@pytest.mark.parametrize("name", ["small", "awkward"])
def test_rdflib_reads_back_the_triples_of_the_store(request, tmp_path, name, suffix):
    graph, file = request.getfixturevalue(name), tmp_path / f"out.{suffix}"
    written = graph.export(file)
    content = gzip.decompress(file.read_bytes()) if suffix.endswith("gz") else file.read_bytes()
    dataset = rdflib.Dataset()
    dataset.parse(data=content, format=SYNTAXES[suffix.removesuffix(".gz")])
    expected = set(graph.query("CONSTRUCT WHERE { ?s ?p ?o }").to_rdflib())
    assert {quad[:3] for quad in dataset.quads()} == expected
    assert written == len(expected)


def test_a_layer_is_exported_with_its_provenance(small, tmp_path):
    small.export(tmp_path / "out.nq", layers=["groups"])
    quads = list(rdflib.Dataset().parse(tmp_path / "out.nq").quads())
    assert {str(quad[3]) for quad in quads} == {"https://example.org/kg/layer/groups"}
    assert {rdflib.PROV.used, rdflib.URIRef(PREFIXES["ekg"] + "group")} <= {q[1] for q in quads}


def test_a_failed_export_keeps_the_old_file(copy, tmp_path):
    target = tmp_path / "out.ttl"
    target.write_text("old")
    graph = KnowledgeGraph(copy)
    with pytest.raises(InputError, match="Did you mean audit"):
        graph.export(target, layers=["audi"])
    max(copy.glob("objects/*.nt.gz"), key=lambda path: path.stat().st_size).write_bytes(b"junk")
    with pytest.raises(Exception, match="missing or damaged"):
        graph.export(target)
    assert target.read_text() == "old"
    assert not list(tmp_path.glob(".*"))


def test_every_term_written_is_labelled_and_commented(sample, small):
    for graph in (sample, small):
        terms = graph.query(
            "SELECT DISTINCT ?t { { ?s ?t ?o } UNION { ?s ?p ?t FILTER(isIRI(?t)) } }"
        )
        ours = [term for term in column(terms, "t") if term.startswith(PREFIXES["ekg"])]
        assert len(ours) > 25
        for term in ours:
            assert graph.query("ASK { ?t rdfs:label ?l ; rdfs:comment ?c }", t=NamedNode(term)), (
                term
            )
