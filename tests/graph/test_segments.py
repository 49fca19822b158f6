"""What is read straight from segments, or loaded from them in parts, agrees with the store."""

import json
from collections import Counter

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, PREFIXES
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.sources.rdf import read_rdf
from tests.support import files_of, write_turtle


def in_segments(folder):
    state = Workspace(folder).read()
    return Counter(
        (state.mint.layer(name), *quad.triple)
        for name, layer in state.layers.items()
        for segment in layer.all_segments
        for quad in state.objects.quads(segment)
    )


def in_store(folder):
    found = KnowledgeGraph(folder).query("SELECT ?g ?s ?p ?o { GRAPH ?g { ?s ?p ?o } }")
    return Counter(found.terms)


@pytest.fixture
def in_small_parts(monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "2")
    monkeypatch.setattr("eurovoc_kg.importing.thesaurus._SEGMENT_SIZE", 500)
    monkeypatch.setattr("eurovoc_kg.graph.generation._SMALLEST_LOAD_AHEAD", 1)
    monkeypatch.setattr("eurovoc_kg.graph.objects._BYTES_AT_ONCE", 10_000)
    monkeypatch.setattr("eurovoc_kg.graph.loading._LARGEST_LOAD", 300)


@pytest.mark.slow
def test_a_store_that_is_loaded_ahead_holds_exactly_the_segments(in_small_parts, tmp_path):
    graph = KnowledgeGraph(folder := tmp_path / "kg")
    # The first segments are on their way in when the last file turns out to need filtering.
    ours = write_turtle(tmp_path / "ours.ttl", f":a <{PREFIXES['ekg']}level> 3 .")
    graph.load(SAMPLE_THESAURUS, ours)
    assert in_store(folder) == in_segments(folder)
    assert not graph.query("ASK { ?concept ekg:level 3 FILTER(STRENDS(STR(?concept), '/a')) }")

    before = files_of(folder)
    with pytest.raises(InputError, match="Cannot load"):
        graph.load(SAMPLE_THESAURUS, write_turtle(tmp_path / "cut.ttl", ":a :b"))
    assert files_of(folder) == before

    graph.load(SAMPLE_THESAURUS)
    assert len(Workspace(folder).require().layers["thesaurus"].segments) > 1
    assert in_store(folder) == in_segments(folder)


def test_the_groups_are_what_their_query_constructs(sample_folder):
    graph = KnowledgeGraph(sample_folder)
    stored = set(graph.query("CONSTRUCT WHERE { ?document ekg:group ?top }").terms)
    assert stored
    assert stored == set(graph.query("pipeline/groups").terms)


def test_titles_are_read_as_they_were_given(tmp_path):
    title = f'The "cod" \\ {DCT.title} rule'
    KnowledgeGraph(tmp_path / "kg").add(
        Document("a", "Cod.", "en", title), Document("b", "No\ntitle.", "en")
    )
    assert Contents(Workspace(tmp_path / "kg").read()).titles == [title, "No title."]


def test_a_label_stated_both_plainly_and_in_skos_xl_is_stored_once(tmp_path):
    xl, skos, label = PREFIXES["skosxl"], PREFIXES["skos"], json.dumps('"cod"\n') + "@en"
    text = f""":a a <{skos}Concept> ; <{skos}altLabel> {label} ; <{xl}altLabel> :b .
        :b <{xl}literalForm> {label} ."""
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(write_turtle(tmp_path / "both.ttl", text))
    assert len(graph.query("SELECT * { GRAPH ?g { ?s skos:altLabel ?label } }")) == 1
    assert [label.text for label in graph.thesaurus.texts("en")] == ['"cod"\n']


@pytest.mark.parametrize("size", [1, 50, 333])
def test_rdf_xml_gives_the_same_triples_wherever_it_is_cut(tmp_path, monkeypatch, size):
    nodes = "\n".join(
        f'<r:Description r:about="c{n}"><s:note>é &lt;/{n}</s:note></r:Description>'
        for n in range(20)
    )
    (file := tmp_path / "a.rdf").write_text(
        f'<?xml version="1.0" encoding="iso-8859-1"?><r:RDF xmlns:r="{PREFIXES["rdf"]}" '
        f'xmlns:s="{PREFIXES["skos"]}" xml:base="http://x.example/" xml:lang="fr">{nodes}</r:RDF>',
        "iso-8859-1",
    )
    monkeypatch.setattr("eurovoc_kg.sources.rdf._BYTES_AT_ONCE", size)
    [triples] = read_rdf(file, "urn:x:")
    assert [(str(x.subject), str(x.object)) for x in triples] == [
        (f"<http://x.example/c{n}>", f'"é </{n}"@fr') for n in range(20)
    ]
