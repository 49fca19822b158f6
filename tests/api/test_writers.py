"""No writer replaces a file of another format, and what it writes can be read."""

import zipfile

import pytest
import rdflib

from eurovoc_kg import InputError
from tests.support import write_turtle

WRITERS = {
    "export": lambda graph, file: graph.export(file),
    "export-model": lambda graph, file: graph.export_model(file),
    "report": lambda graph, file: graph.report(file),
    "mappings": lambda graph, file: graph.mappings(output=file),
    "map-places": lambda graph, file: graph.write_map(graph.place_map(), file),
}


@pytest.mark.parametrize(
    "writer", [pytest.param(x, marks=[pytest.mark.slow] * (x == "map-places")) for x in WRITERS]
)
@pytest.mark.parametrize(
    "name", ["corpus.jsonl", "keep.txt", "notes", "corpus.zip", "corpus.tsv", "act.html"]
)
def test_a_file_of_another_format_is_not_replaced(small, tmp_path, writer, name):
    file = tmp_path / name
    file.write_text("A text\t<http://example.org/t/cod>\n")
    if name.endswith(".zip"):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("a.txt", "A text")
    before = file.read_bytes()
    with pytest.raises(InputError, match=f"must end in|no RDF format|{name}"):
        WRITERS[writer](small, file)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        ("export-model", "m.zip"),
        ("mappings", "m.tsv"),
        ("report", "r.html"),
        ("map-places", "p.html"),
    ],
)
def test_a_writer_replaces_its_own_file(small, tmp_path, writer, name):
    WRITERS[writer](small, tmp_path / name)
    first = (tmp_path / name).stat().st_ino
    WRITERS[writer](small, tmp_path / name)
    assert (tmp_path / name).stat().st_ino != first


@pytest.mark.parametrize("ending", ["rdf", "ttl", "jsonld", "nt"])
def test_control_characters_leave_an_export_readable(loaded, tmp_path, ending):
    graph = loaded(r':a a skos:Concept ; skos:prefLabel "sea\u000Bfish\uFFFF"@en .')
    graph.export(tmp_path / f"out.{ending}")
    labels = rdflib.Graph().parse(tmp_path / f"out.{ending}").objects(None, rdflib.SKOS.prefLabel)
    assert list(map(str, labels)) == ["sea fish " if ending == "rdf" else "sea\vfish\uffff"]


@pytest.mark.parametrize("fact", ["<http://example.org/12> 1", "a <http://example.org/class/>"])
def test_what_rdf_xml_cannot_name_is_refused(loaded, tmp_path, fact):
    graph = loaded(f":a a skos:Concept . :b {fact} .")
    with pytest.raises(InputError, match="RDF/XML cannot have <http://example"):
        graph.export(tmp_path / "out.rdf")
    assert not (tmp_path / "out.rdf").exists()


def test_the_loaded_thesaurus_and_a_linked_file_are_not_replaced(loaded, tmp_path):
    graph = loaded(':a a skos:Concept ; skos:prefLabel "cod"@en .')
    other = write_turtle(tmp_path / "other.ttl", ':b a skos:Concept ; skos:prefLabel "cod"@en .')
    with pytest.raises(InputError, match="the thesaurus that was loaded"):
        graph.export(tmp_path / "thesaurus.ttl", layers=["structure"])
    with pytest.raises(InputError, match="is being linked"):
        graph.link(other, output=other)
