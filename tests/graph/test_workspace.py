import json
import logging
import shutil
import subprocess
from dataclasses import replace

import pytest
from pyoxigraph import NamedNode

from eurovoc_kg import Document, EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.objects import Objects
from eurovoc_kg.graph.pruning import prune
from eurovoc_kg.graph.workspace import Workspace
from tests import forking
from tests.support import SAMPLE, ask, cli, column, files_of, rows, write_turtle

NEW = Document("new", "Trawlers exceeded the cod quota in the Baltic.", "en", subjects=("1010",))
IDENTIFIER = "http://purl.org/dc/terms/identifier"
LAYER = "https://example.org/kg/layer/"
QUADS = "SELECT * { GRAPH ?g { ?s ?p ?o } FILTER(?p != prov:generatedAtTime) }"


def quads(folder):
    return set(KnowledgeGraph(folder).query(QUADS).terms)


def stale(graph):
    return {layer.layer for layer in graph.status() if layer.stale}


def test_repeating_a_build_does_no_work(copy):
    before = files_of(copy)
    assert KnowledgeGraph(copy).build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS).layers == []
    assert files_of(copy) == before


@pytest.mark.slow
def test_a_killed_build_resumes_and_gives_the_same_quads(sample_folder, tmp_path, caplog):
    command = [*forking.command(), "build", SAMPLE_THESAURUS, SAMPLE_DOCUMENTS]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "model layer" in line)
        process.kill()
        process.communicate()
    graph = KnowledgeGraph(tmp_path / "kg")
    assert not graph.exists
    graph.load(SAMPLE_THESAURUS)  # Another write in between does not cost the finished work.
    with caplog.at_level(logging.INFO, "eurovoc_kg"):
        graph.build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS)
    assert "audit layer" in caplog.text
    assert "model layer" not in caplog.text
    assert quads(tmp_path / "kg") == quads(sample_folder)
    assert len(list((tmp_path / "kg" / "generations").iterdir())) == 1


@pytest.mark.slow
def test_build_alone_redoes_only_what_is_stale(copy):
    graph = KnowledgeGraph(copy)
    graph.add(NEW)
    assert stale(graph) == {"model", "suggestions", "similarity", "duplicates", "audit", "terms"}
    graph.relate()
    assert set(graph.build().layers) == {"model", "suggestions", "audit", "terms"}
    assert stale(graph) == set()


@pytest.mark.slow
def test_settings_are_remembered(copy):
    graph = KnowledgeGraph(copy)
    graph.relate(neighbours=2)
    assert graph.build().layers == []
    assert len(graph.similar("demo-163")) == 2
    with pytest.raises(InputError, match="neighbours must be"):
        graph.relate(neighbours=0)


@pytest.mark.slow
def test_a_store_changed_in_place_equals_one_rebuilt_from_the_layers(copy):
    graph = KnowledgeGraph(copy)
    graph.add(replace(NEW, subjects=("aquaculture", "port")))
    graph.relate(neighbours=1)
    graph.confirm("new", ["port", "working conditions"])
    graph.confirm(next(iter(graph.query("doubtful-descriptors")))["id"], ["port"])
    changed = quads(copy)
    shutil.rmtree(copy / "generations")
    assert quads(copy) == changed


def test_a_damaged_store_is_rebuilt(copy, sample_folder):
    next(copy.glob("generations/*/store/CURRENT")).write_text("nonsense")
    assert quads(copy) == quads(sample_folder)


def test_nothing_speaks_of_a_removed_document(copy):
    graph = KnowledgeGraph(copy)
    mentions = '?s ?p ?o FILTER(CONTAINS(CONCAT(STR(?s), STR(?o)), "document/demo-089/"))'
    assert ask(graph, mentions)
    assert graph.remove("demo-089").documents == {"removed": 3}
    assert not ask(graph, mentions)
    assert not ask(graph, "?d ekg:similarity ?edge FILTER NOT EXISTS { ?edge ekg:document ?o }")
    with pytest.raises(InputError, match="no document demo-089"):
        graph.remove("demo-089")


def test_a_replaced_document_loses_the_suggestions_for_its_old_text(copy):
    graph = KnowledgeGraph(copy)
    assert graph.query("suggestions", id="demo-163")
    graph.add(Document("demo-163", "Night trains return.", "en"))
    assert not graph.query("suggestions", id="demo-163")


def test_a_value_stays_when_one_of_its_two_spellings_goes(copy, tmp_path):
    graph, file, weight = KnowledgeGraph(copy), tmp_path / "weights.ttl", "<http://e.org/weight>"
    for values in ("1.5, 1.50", "1.5"):
        file.write_text(f"<{SAMPLE}1037> {weight} {values} .")
        graph.load(SAMPLE_THESAURUS, file)
        assert ask(graph, f"?concept {weight} 1.5")


@pytest.mark.slow
def test_a_concept_made_obsolete_is_no_longer_suggested(copy, tmp_path):
    graph, suggested = KnowledgeGraph(copy), f"?d ekg:suggestion/ekg:concept <{SAMPLE}1037>"
    assert ask(graph, suggested)
    change = f"<{SAMPLE}1037> <http://www.w3.org/2002/07/owl#deprecated> true ."
    (tmp_path / "change.ttl").write_text(change)
    graph.load(SAMPLE_THESAURUS, tmp_path / "change.ttl")
    assert not ask(graph, suggested)
    graph.index()
    assert not ask(graph, suggested)


def test_a_reader_keeps_its_state_while_a_writer_publishes(copy):
    reader = Workspace(copy).read()
    KnowledgeGraph(copy).remove("demo-089")
    still_there = 'ASK { GRAPH ?g { ?d <http://purl.org/dc/terms/identifier> "demo-089" } }'
    assert reader.with_store((), lambda store: bool(store.query(still_there)))
    assert all((copy / "objects" / name).exists() for name in reader.manifest.all_files)
    del reader
    KnowledgeGraph(copy).add(NEW)
    assert len(list((copy / "generations").iterdir())) == 1
    assert {p.name for p in (copy / "objects").iterdir()} == Workspace(copy).manifest().all_files


@pytest.mark.slow
def test_a_second_writer_is_turned_away_and_a_reader_is_not(copy):
    with Workspace(copy).write():
        refused = cli("remove", "demo-089", "-w", copy)
        assert rows(KnowledgeGraph(copy).query("languages"))[0] == ("en", 130, 122)
    assert (refused.returncode, "Another command is writing" in refused.stderr) == (1, True)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "objects").mkdir()
    with pytest.raises(InputError, match="other than a workspace"):
        KnowledgeGraph(tmp_path).add(NEW)
    assert [path.name for path in tmp_path.iterdir()] == ["objects"]


def test_a_newer_format_is_refused(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps({**manifest, "format": 99}))
    with pytest.raises(EurovocKgError, match="Upgrade"):
        KnowledgeGraph(copy).status()


def test_the_base_iri_cannot_change(copy):
    with pytest.raises(InputError, match="mints IRIs under"):
        KnowledgeGraph(copy, base_iri="https://other.example/").add(NEW)


def test_steps_say_what_they_lack(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.add(NEW)
    with pytest.raises(InputError, match="no thesaurus"):
        graph.train()
    graph.load(SAMPLE_THESAURUS)
    graph.remove("new")
    with pytest.raises(InputError, match="no documents"):
        graph.audit()


@pytest.mark.parametrize("text", ["cod", "1 2 3", "Trawlers exceeded the quota. The quota fell."])
def test_one_unlabelled_document_builds(tmp_path, text):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.build(SAMPLE_THESAURUS, Document("only", text))
    assert (len(graph.query("unlabelled-documents")), stale(graph)) == (1, set())


def test_new_documents_leave_the_work_on_the_others_in_place(copy):
    graph, before = KnowledgeGraph(copy), Workspace(copy).require().layers
    graph.add(NEW)
    assert graph.index().layers == ["suggestions"]
    after = Workspace(copy).require().layers
    for name in ("documents", "subjects", "groups", "suggestions"):
        assert after[name].segments[:-1] == before[name].segments
    assert graph.query("suggestions", id="new")
    reasons = {layer.layer: layer.stale for layer in graph.status()}
    assert (reasons["model"], reasons["suggestions"]) == (
        "documents changed, subjects changed",
        "model is stale",
    )


def test_a_title_alone_keeps_the_stored_text(copy):
    graph = KnowledgeGraph(copy)
    before = graph.document("demo-001")
    assert graph.add(Document("demo-001", "", "en", "Only a title")).documents == {"replaced": 1}
    after = graph.document("demo-001")
    assert (after.title, after.text, after.subjects) == (
        "Only a title",
        before.text,
        before.subjects,
    )


def test_subjects_from_a_table_outlast_an_edit_and_a_move_of_the_file(copy, tmp_path):
    graph, memo = KnowledgeGraph(copy), tmp_path / "memo.txt"
    memo.write_text("A memo about the farming of salmon.")
    (tmp_path / "subjects.csv").write_text("id,subjects\nmemo,1037\n")
    graph.add(memo)
    graph.add(tmp_path / "subjects.csv")
    memo.write_text("A memo about the farming of trout.")
    graph.add(memo)
    (tmp_path / "moved").mkdir()
    assert graph.add(memo.rename(tmp_path / "moved" / "memo.txt")).documents == {"unchanged": 1}
    assert graph.document("memo").subjects == ("1037",)


def test_new_subjects_leave_what_was_computed_from_the_text(copy):
    graph = KnowledgeGraph(copy)
    before = rows(graph.similar("demo-001"))
    graph.add(replace(graph.document("demo-001"), subjects=("1037",)))
    assert rows(graph.query("similar-documents", id="demo-001"), "id") == [
        row[:1] for row in before
    ]


def test_a_rewritten_document_is_indexed_by_its_new_text(copy):
    graph = KnowledgeGraph(copy)
    graph.add(Document("demo-001", "Aquaculture: salmon farms raise fish in cages.", "en"))
    assert {x.layer: x.stale for x in graph.status()}["similarity"] == "documents changed"
    graph.index()
    assert rows(graph.query("suggestions", id="demo-001"), "label")[0] == ("aquaculture",)


def test_another_release_of_a_word_library_makes_the_model_stale(copy, monkeypatch):
    monkeypatch.setattr("eurovoc_kg.steps.model.version", lambda name: "99")
    assert stale(KnowledgeGraph(copy)) == {"model", "suggestions"}


def test_files_that_differ_in_a_middle_ending_are_attached_side_by_side(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    for language in ("de", "fr"):
        graph.attach(write_turtle(tmp_path / f"cases.{language}.ttl", f":{language} a :Case ."))
    assert ask(graph, ":de a :Case . :fr a :Case")


def test_a_write_compares_an_attached_file_only_with_new_segments(copy, tmp_path, monkeypatch):
    graph, said = KnowledgeGraph(copy), '{ GRAPH ?g { ?d dct:identifier "demo-001" } }'
    (document,) = column(graph.query(f"SELECT ?d {said}"), "d")
    graph.attach(write_turtle(tmp_path / "mine.ttl", f'<{document}> <{IDENTIFIER}> "demo-001" .'))
    layers = Workspace(copy).read().layers
    old = {segment.file for name in ("thesaurus", "audit") for segment in layers[name].segments}
    read, lines = [], Objects.lines
    monkeypatch.setattr(Objects, "lines", lambda self, name: read.append(name) or lines(self, name))
    graph.add(NEW)
    assert read
    assert old.isdisjoint(read)
    assert column(graph.query(f"SELECT ?g {said}"), "g") == [f"{LAYER}documents"]
    graph.remove("demo-001")
    assert column(graph.query(f"SELECT ?g {said}"), "g") == [f"{LAYER}user-mine"]


@pytest.mark.slow
def test_build_redraws_a_stale_map(copy):
    graph = KnowledgeGraph(copy)
    graph.document_map(clusters=4)
    graph.remove("demo-001")
    assert "map" in graph.build().layers
    assert (stale(graph), len(graph.document_map().clusters)) == (set(), 4)


def test_pruning_rewrites_only_the_segments_that_lose_something(copy, monkeypatch):
    def suggestion(document):
        return [
            f"<urn:{document}> {EKG.suggestion} <urn:{document}/1> .\n",
            f"<urn:{document}/1> {EKG.concept} <urn:concept> .\n",
        ]

    with Workspace(copy).write() as draft, monkeypatch.context() as patched:
        parts = suggestion("a") + suggestion("b"), suggestion("c")
        touched, untouched = map(draft.objects.put_statements, parts)
        draft.put("suggestions", draft.layers["suggestions"].recipe, [touched, untouched])
        written = []
        patched.setattr(
            draft.objects, "put_statements", lambda lines: written.append(list(lines)) or touched
        )
        prune(draft, "suggestions", {NamedNode("urn:a")}, [])
    assert written == [suggestion("b")]
