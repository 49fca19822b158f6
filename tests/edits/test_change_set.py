"""The change set, run on the original thesaurus in rdflib."""

import csv
import shutil
import zipfile

import pytest
from rdflib import DCTERMS, SKOS, Dataset, Graph, Literal, Namespace, URIRef
from rdflib.compare import isomorphic

from eurovoc_kg import InputError, KnowledgeGraph
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.web.snapshot import Snapshot
from tests.proposals import TERM, errors_in
from tests.support import EX, write_turtle

T, XL, EUVOC = Namespace(EX), Namespace(PREFIXES["skosxl"]), Namespace(PREFIXES["euvoc"])
STATUS = "http://publications.europa.eu/resource/authority/concept-status/"
AWKWARD = '=1+1 "} ; DROP ALL # \\u0022 \\\\U <b>é'
EXTENDED = f"""
:scheme a skos:ConceptScheme .
:sea a skos:Concept ; skos:topConceptOf :scheme ; skosxl:prefLabel [ skosxl:literalForm "sea"@en-gb ] .
:fish a skos:Concept ; skos:broader :sea ; skos:broaderTransitive :sea ;
    skosxl:prefLabel :l1 ; skosxl:altLabel [ a skosxl:Label ; skosxl:literalForm "eel"@en-gb ] .
:cod a skos:Concept ; skos:broader :fish ; skos:broaderTransitive :fish, :sea ; skosxl:prefLabel :l2 ;
    owl:deprecated false ; euvoc:status <{STATUS}CURRENT> ; dct:modified "2001-01-01"^^xsd:date .
:l1 skosxl:literalForm "fish"@en-gb . :l2 skosxl:literalForm "cod"@en-gb .
"""


@pytest.fixture
def graph(fisheries, tmp_path):
    return Snapshot(shutil.copytree(fisheries, tmp_path / "kg"))


def accept(graph, *proposals):
    graph.accept(*(graph.propose(*names) for names in proposals), who="Eva")


def updated(graph, original, folder):
    """The original after the update, which must then be the revised thesaurus."""
    graph.change_set(folder / "changes")
    graph.export_revised(folder / "revised.nt")
    store = Graph().parse(original)
    store.update((folder / "changes" / "update.ru").read_text("utf-8"))
    assert isomorphic(store, Graph().parse(folder / "revised.nt"))
    return store


def test_the_update_of_every_kind_gives_the_revised_thesaurus(graph, fisheries, tmp_path):
    graph.edit(TERM, parent="food", equivalents={"de": "Schiff", "fr": "hareng"}, note="Needed.")
    graph.accept(TERM, "merge_fish_seafood", "split_catch", "move_ship_trade", who="Eva")
    own = [("related", "ship", "cod"), ("deprecate", "quota"), ("new-concept", "vessel")]
    accept(graph, *own, ("synonym", AWKWARD, "tariff"))
    original = fisheries.parent / "thesaurus.ttl"
    store, changes = updated(graph, original, tmp_path), tmp_path / "changes"
    added, removed = (Graph().parse(changes / f"{name}.ttl") for name in ("added", "removed"))
    assert set(store) == set(Graph().parse(original) - removed + added)
    assert (T.tariff, SKOS.altLabel, Literal(AWKWARD, "en")) in added
    assert (T.ship, SKOS.altLabel, Literal("vessel", "en")) in removed
    assert not list(store.objects(T.quota, SKOS.related | SKOS.broader | DCTERMS.isReplacedBy))
    assert not list(store.subjects(SKOS.related | SKOS.narrower, T.quota))
    vessel = store.value(None, SKOS.prefLabel, Literal("vessel", "en"))
    day = graph.decisions()[TERM].time[:10]
    assert (store.value(vessel, SKOS.topConceptOf), str(store.value(vessel, DCTERMS.created))) == (
        T.scheme,
        day,
    )
    note = Literal(f"{day}: Decided to merge “fish” into “seafood”.", "en")
    assert set(store.subjects(SKOS.historyNote, note)) == {T.fish, T.seafood, T.cod}
    assert not list(store.triples((None, XL.prefLabel, None)))
    assert errors_in(tmp_path / "revised.nt") == []

    sheet = list(csv.DictReader((changes / "changes.csv").read_text("utf-8-sig").splitlines()))
    assert len(sheet) == 8
    [term] = [row for row in sheet if row["code"] == TERM]
    assert (term["variants"], term["equivalents"], term["works"]) == ("BH (en)", "hareng (fr)", "1")
    assert term["notes"].endswith(": Needed.")
    page = (changes / "changes.html").read_text("utf-8")
    assert "does not get the label “Schiff”" in page
    assert "no longer a synonym of “ship”" in page
    assert "one language only (en), which leaves 1 other language without a live term" in page
    assert "a non-preferred label in one language (en)" in page
    assert "other languages</dt><dd>hareng (fr)" in page
    assert "microthesaurus" not in page
    assert "<b>é" not in page
    assert f"work-two,{EX}quota,\n" in (changes / "relabelling.csv").read_text()


def test_a_thesaurus_keeps_its_own_ways_of_writing(tmp_path):
    original = write_turtle(tmp_path / "xl.ttl", EXTENDED)
    KnowledgeGraph(tmp_path / "kg").load(original)
    graph = Snapshot(tmp_path / "kg")
    accept(graph, ("merge", "cod", "fish"), ("new-concept", "Eel", "fish"))
    store = updated(graph, original, tmp_path)

    def labels(concept, role):
        return {(str(x), x.language) for x in store.objects(concept, role / XL.literalForm)}

    eel = store.value(None, SKOS.broader, T.fish)
    assert labels(eel, XL.prefLabel) == {("Eel", "en-gb")}
    assert labels(T.fish, XL.altLabel) == {("cod", "en-gb")}
    assert not list(store.subject_objects(SKOS.prefLabel | SKOS.altLabel))
    assert set(store.objects(eel, SKOS.broaderTransitive)) == {T.fish, T.sea}
    assert set(store.subjects(SKOS.broaderTransitive, T.sea)) == {T.fish, eel}
    assert list(store.objects(T.cod, EUVOC.status)) == [URIRef(f"{STATUS}DEPRECATED")]
    assert [x.value.year > 2001 for x in store.objects(T.cod, DCTERMS.modified)] == [True]


def test_the_official_skos_xl_fragment(data, tmp_path):
    original = data / "eurovoc" / "fragment-ap-eu-skosxl.rdf"
    KnowledgeGraph(tmp_path / "kg").load(original)
    graph = Snapshot(tmp_path / "kg")
    accept(graph, ("merge", "214", "5548"), ("new-concept", "trilogue", "5548"))
    store, label = updated(graph, original, tmp_path), Literal("trilogue", "en")
    new = store.value(None, SKOS.prefLabel, label)
    assert list(store.objects(new, XL.prefLabel / XL.literalForm)) == [label]
    assert store.value(new, EUVOC.status) == URIRef(f"{STATUS}CURRENT")
    old = URIRef(f"{PREFIXES['ev']}214")
    assert store.value(old, EUVOC.endDate)
    assert not store.value(old, SKOS.broader)


def test_a_zip_with_an_update_for_a_named_graph(graph, fisheries, tmp_path):
    graph.accept("move_ship_trade")
    for _ in range(2):
        graph.change_set(tmp_path / "changes.zip", graph="urn:ours", label_language="de")
    store = Dataset()
    named = store.graph(URIRef("urn:ours")).parse(fisheries.parent / "thesaurus.ttl")
    with zipfile.ZipFile(tmp_path / "changes.zip") as archive:
        store.update(archive.read("update.ru").decode())
        assert "Move “Schiff” under" in archive.read("changes.html").decode()
    assert (named.value(T.ship, SKOS.broader), named.value(T.ship, SKOS.topConceptOf)) == (
        T.trade,
        None,
    )


def test_only_a_change_set_is_replaced(graph, tmp_path):
    with pytest.raises(InputError, match="No accepted proposal"):
        graph.change_set(tmp_path / "changes")
    graph.accept("move_ship_trade")
    for name, target in (("changes.csv", tmp_path), ("a.zip", None), ("notes", None)):
        (tmp_path / name).write_text("mine")
        with pytest.raises(InputError, match=name):
            graph.change_set(target or tmp_path / name)
    assert {x.name for x in tmp_path.iterdir()} == {"kg", "changes.csv", "a.zip", "notes"}
    assert [graph.change_set(tmp_path / "changes") for _ in range(2)] == [1, 1]
