import gzip

import pytest
import rdflib

from eurovoc_kg import Document, EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.graph.namespaces import PREFIXES
from tests.support import EX

SYNTAXES = {
    "ttl": "turtle",
    "nt": "nt",
    "nq": "nquads",
    "trig": "trig",
    "jsonld": "json-ld",
    "rdf": "xml",
}
BASE = "https://example.org/kg/"
DATASET, VOID = rdflib.URIRef(f"{BASE}dataset"), rdflib.VOID
EKG = rdflib.Namespace(PREFIXES["ekg"])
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
    written = graph.export(file, described=False)
    content = gzip.decompress(file.read_bytes()) if suffix.endswith("gz") else file.read_bytes()
    dataset = rdflib.Dataset()
    dataset.parse(data=content, format=SYNTAXES[suffix.removesuffix(".gz")])
    expected = set(graph.query("CONSTRUCT WHERE { ?s ?p ?o }").to_rdflib())
    assert {quad[:3] for quad in dataset.quads()} == expected
    assert written == len(expected)


def exported(graph, file, **options):
    written = graph.export(file, **options)
    triples = rdflib.Graph().parse(file)
    assert written == len(triples)
    return triples


@pytest.mark.parametrize("suffix", SYNTAXES)
def test_the_default_export_is_the_graph_and_its_description(small, tmp_path, suffix):
    small.export(tmp_path / f"out.{suffix}")
    dataset = rdflib.Dataset()
    dataset.parse(tmp_path / f"out.{suffix}", format=SYNTAXES[suffix])
    written = {quad[:3] for quad in dataset.quads()}
    expected = set(small.query("CONSTRUCT WHERE { ?s ?p ?o }").to_rdflib())
    assert written > expected
    assert all(str(s).startswith((str(DATASET), f"{BASE}layer/")) for s, _, _ in written - expected)
    assert (DATASET, VOID.triples, rdflib.Literal(len(expected))) in written


@pytest.mark.slow
def test_the_description_counts_link_sets_and_names_the_licence(copy, tmp_path):
    graph, licence = KnowledgeGraph(copy), "https://creativecommons.org/licenses/by/4.0/"
    graph.accept_link("pay", "http://www.wikidata.org/entity/Q1")
    first, second = (exported(graph, tmp_path / "out.ttl", licence=licence) for _ in range(2))
    assert set(first) == set(second)
    assert str(first.value(DATASET, rdflib.DCTERMS.license)) == licence
    assert (DATASET, rdflib.PROV.wasDerivedFrom, rdflib.URIRef(f"{BASE}layer/mappings")) in first
    sizes = {first.value(x, VOID.linkPredicate): x for x in first.subjects(None, VOID.Linkset)}
    assert {rdflib.SKOS.exactMatch, rdflib.DCTERMS.subject, rdflib.DCTERMS.language} <= {*sizes}
    for predicate, linkset in sizes.items():
        assert first.value(linkset, VOID.triples).value == len(list(first[:predicate:]))
    target = first.value(sizes[rdflib.SKOS.exactMatch], VOID.objectsTarget)
    assert str(first.value(target, VOID.uriSpace)) == PREFIXES["wd"]
    assert "@prefix skos:" in (tmp_path / "out.ttl").read_text("utf-8")


@pytest.mark.slow
def test_a_minimum_score_drops_weak_nodes_whole_and_nothing_else(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    (tmp_path / "links.tsv").write_text(
        "subject_id\tpredicate_id\tobject_id\tconfidence\n"
        f"urn:weak\tskos:broadMatch\t{graph.thesaurus.iris[0]}\t0.2\n"
        f"urn:strong\tskos:exactMatch\t{graph.thesaurus.iris[0]}\t0.5\n"
    )
    graph.link(tmp_path / "links.tsv")
    whole = exported(graph, tmp_path / "all.nt", described=False)
    strong = exported(graph, tmp_path / "strong.nt", min_score=0.5, described=False)
    scores = dict(whole.subject_objects(EKG.score))
    weak = {node for node, score in scores.items() if score.value < 0.5}
    assert 0 < len(weak) < len(scores)
    assert weak.isdisjoint(strong.all_nodes())
    assert scores.keys() - weak <= set(strong.subjects())
    parts = {part for node in weak for part in whole[node : EKG.part]}
    assert parts.isdisjoint(strong.all_nodes())
    others = {p for s, p, o in whole - strong if (weak | parts).isdisjoint((s, o))}
    assert others == {rdflib.SKOS.broadMatch, rdflib.SKOS.narrowMatch}


def test_an_export_loaded_as_a_thesaurus_leaves_its_description_behind(small, tmp_path):
    small.export(tmp_path / "out.ttl")
    again = KnowledgeGraph(tmp_path / "kg")
    again.load(tmp_path / "out.ttl")
    assert len(again.thesaurus) == len(small.thesaurus)
    assert not again.query(f'ASK {{ ?s ?p ?o FILTER(STRSTARTS(STR(?s), "{DATASET}")) }}')


def test_a_query_chooses_what_is_exported(small, tmp_path):
    query = "CONSTRUCT { ?c skos:narrower ?n } { ?c skos:narrower ?n ; ?any ?thing }"
    options = {"query": query, "parameters": {"c": EX + "fish"}, "described": False}
    found = exported(small, tmp_path / "out.ttl", **options)
    assert set(map(str, found.objects())) == {EX + "cod", EX + "salmon"}
    assert not exported(small, tmp_path / "out.ttl", layers=["thesaurus"], **options)
    for wrong, message in (("levels", "CONSTRUCT"), ("CONSTRUCT {", "not valid SPARQL")):
        with pytest.raises(InputError, match=message):
            small.export(tmp_path / "no.ttl", query=wrong)
    assert not (tmp_path / "no.ttl").exists()


def test_a_layer_is_exported_with_its_provenance(small, tmp_path):
    small.export(tmp_path / "out.nq", layers=["groups"], described=False)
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
    with pytest.raises(EurovocKgError, match="missing or damaged"):
        graph.export(target)
    assert target.read_text() == "old"
    assert not list(tmp_path.glob(".*"))
