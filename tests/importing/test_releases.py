"""`diff`, and the changes that `load` records."""

import csv
import shutil
from collections import Counter

import pytest
import rdflib

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.importing.thesaurus import read_thesaurus
from eurovoc_kg.thesaurus.releases import changes_between
from tests.support import (
    SMALL_DOCUMENTS,
    SMALL_THESAURUS,
    ask,
    cli,
    rows,
    write_jsonl,
    write_turtle,
)

OLD = SMALL_THESAURUS + ':rye a skos:Concept ; skos:broader :farming ; skos:prefLabel "rye"@en .'
NEW = """
:d56 a skos:Concept ; skos:inScheme :domains ; skos:notation "56" ; skos:prefLabel "56 FOOD"@en .
:m5641 a skos:ConceptScheme ; skos:notation "5641" ; skos:prefLabel "5641 produce"@en .
:fisheries a skos:Concept ; skos:topConceptOf :m5641 ; skos:narrower :fish, :whales ;
    skos:prefLabel "fisheries"@en, "pe\u0302che "@fr ; skos:altLabel "<b>fishery</b>"@en .
:farming a skos:Concept ; skos:topConceptOf :m5641 ; skos:prefLabel "farming"@en, "Landbau"@de .
:fish a skos:Concept ; skosxl:prefLabel [ skosxl:literalForm "fish"@en ] ; skos:prefLabel "poissons"@fr .
:cod a skos:Concept ; skos:broader :fisheries ; skos:prefLabel "cod"@en, "cabillaud"@fr .
:salmon a skos:Concept ; owl:deprecated true ; dct:isReplacedBy :fish, :cod ; skos:prefLabel "salmon"@en .
:wheat a skos:Concept ; skos:broader :farming ; skos:related :fish ; skos:prefLabel "common wheat"@en .
:corn a skos:Concept ; owl:deprecated true ; dct:isReplacedBy :wheat ; skos:prefLabel "corn"@en .
:whales a skos:Concept ; skos:prefLabel "whales"@en .
"""
CHANGES = [
    ("added", "whales", "fisheries", "en", "whales"),
    ("deprecated", "salmon", "cod", "en", "salmon"),
    ("removed", "rye", "", "en", "rye"),
    ("successor-added", "salmon", "fish", "en", "salmon"),
    ("moved", "cod", "fisheries", "en", "cod"),
    ("moved-from", "cod", "fish", "en", "cod"),
    ("related-added", "fish", "wheat", "en", "fish"),
    ("related-removed", "cod", "wheat", "en", "cod"),
    ("language-added", "", "", "de", ""),
    ("relabelled", "wheat", "wheat", "en", "common wheat"),
    ("relabelled", "fish", "poisson", "fr", "poissons"),
    ("label-added", "cod", "", "fr", "cabillaud"),
    ("synonym-added", "fisheries", "", "en", "<b>fishery</b>"),
    ("synonym-removed", "fisheries", "", "en", "fishing"),
]
COLUMNS = ("change", "concept", "other", "language", "label")
AFFECTED = [
    ("a", "en", "moved", "cod"),
    ("a", "fr", "moved", "cod"),
    ("b", "en", "added", "whales"),
    ("b", "en", "deprecated", "salmon"),
    ("b", "en", "moved", "cod"),
    ("c", "en", "relabelled", "wheat"),
    ("e", "en", "removed", "rye"),
]
ABOUT = ("id", "language", "change", "concept")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    return write_turtle(folder / "old.ttl", OLD), write_turtle(folder / "new.ttl", NEW)


@pytest.fixture(scope="module")
def before(files):
    """The folder of a workspace with the old release. For reading only."""
    rye = {"id": "e", "language": "en", "title": "Rye", "subjects": ["rye", "fish"]}
    graph = KnowledgeGraph(folder := files[0].with_name("kg"))
    graph.load(files[0])
    graph.add(write_jsonl(files[0].with_name("d.jsonl"), [*SMALL_DOCUMENTS, rye]))
    return folder


@pytest.mark.slow
def test_the_command_needs_no_workspace(files, tmp_path):
    done = cli("diff", *files, "--format", "csv", cwd=tmp_path)
    table = csv.DictReader(done.stdout.splitlines())
    assert (tuple(table.fieldnames), rows(table, *COLUMNS)) == (COLUMNS, CHANGES)
    assert "Changes: 1 added, 1 deprecated, 1 removed" in done.stderr
    assert not list(tmp_path.iterdir())


def test_one_language_and_the_documents(files, before):
    graph = KnowledgeGraph(before)
    french = rows(graph.diff(*files, label_language="fra"), "change", "label")
    assert french[-2:] == [("relabelled", "poissons"), ("label-added", "cabillaud")]
    assert ("moved", "cabillaud") in french and ("relabelled", "common wheat") not in french
    assert sorted(rows(graph.diff(*files).document_rows(), *ABOUT)) == AFFECTED
    assert not graph.diff(files[1], files[1]).changes


def test_notes_count_only_if_both_releases_have_some(files, tmp_path):
    def noted(word):
        return write_turtle(tmp_path / f"{word}.ttl", f'{OLD} :cod skos:scopeNote "A {word}."@en .')

    plain, fish, cod = map(read_thesaurus, [files[0], noted("fish"), noted("cod")])
    assert changes_between(fish, plain) == []
    found = [(x.kind, x.text) for x in changes_between(fish, cod)]
    assert found == [("note-added", "A cod."), ("note-removed", "A fish.")]


def test_the_page_and_the_rdf(files, before, tmp_path):
    found = KnowledgeGraph(before).diff(*files)
    for name in ("c.html", "c.ttl") * 2:
        found.write(tmp_path / name)
    page = (tmp_path / "c.html").read_text("utf-8")
    assert "&lt;b&gt;fishery" in page and "Quota de cabillaud" in page and "src=" not in page
    moved = """ASK { ?c ekg:kind "moved" ; ekg:concept ?cod ; ekg:formerParent ?fish ; ekg:affects ?d
        FILTER(STRENDS(STR(?fish), "fish") && STRENDS(STR(?d), "/document/a/fr")) }"""
    assert rdflib.Graph().parse(tmp_path / "c.ttl").query(moved).askAnswer
    with pytest.raises(InputError, match="exists and is not a list of changes"):
        found.write(files[1])


@pytest.mark.slow
def test_load_sums_up_the_change_and_keeps_it_in_the_graph(files, before, tmp_path, caplog):
    caplog.set_level("INFO")
    graph = KnowledgeGraph(shutil.copytree(before, tmp_path / "kg"))
    assert not graph.query("release-changes")
    graph.load(files[1])
    assert "1 added, 1 deprecated, 1 removed" in caplog.text and "affect 5 documents" in caplog.text
    assert graph.load(files[1]).layers == []
    changes = rows(
        graph.query("release-changes"), "change", "concept", "otherLabel", "text", "former"
    )
    assert len(changes) == 11
    assert {
        ("moved", "cod", "fisheries", None, "fish"),
        ("relabelled", "wheat", None, "common wheat", "wheat"),
        ("removed", "rye", None, "rye", None),
        ("language-added", None, None, "de", None),
    } <= set(changes)
    assert sorted(rows(graph.query("affected-documents"), *ABOUT)) == AFFECTED
    assert "release" not in graph.add(Document("f", "Cod.", "en")).layers
    graph.remove("e", "f")
    assert sorted(rows(graph.query("affected-documents"), *ABOUT)) == AFFECTED[:-1]
    graph.load(write_turtle(tmp_path / "other.ttl", ':x a skos:Concept ; skos:prefLabel "x"@en .'))
    assert not ask(graph, "?c a ekg:ReleaseChange")


def test_a_file_that_is_no_thesaurus_is_named(files, before, tmp_path):
    corpus = write_turtle(tmp_path / "corpus.ttl", ':a dct:title "A" .')
    with pytest.raises(InputError, match=r"corpus\.ttl: The thesaurus holds no descriptor"):
        KnowledgeGraph(before).diff(files[0], corpus)


def test_eurovoc_from_release_4_5_to_2026(eurovoc, data):
    names = ("eurovoc-4.5-skos.zip", "eurovoc-2026-composite-skos.zip")
    found = eurovoc.diff(*(data / "eurovoc" / name for name in names), label_language="en")
    counts = Counter(row["change"] for row in found)
    assert (counts["added"], counts["deprecated"], counts["removed"]) == (432, 9, 0)
