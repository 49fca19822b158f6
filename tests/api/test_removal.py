"""What is removed is gone from every answer and every file."""

import shutil

import pytest

from eurovoc_kg import Document, EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.model import stored_model
from tests.support import stored_bytes, write_turtle

pytestmark = pytest.mark.slow
SECRETS = (b"zbigniewa", b"quackenbush", b"complaint-")
COMPLAINTS = [
    Document(
        f"complaint-{number}",
        f"Zbigniewa Quackenbush was dismissed by the salmon farm. {more} Zbigniewa Quackenbush asks for her pay. The Quackenbush Pay Fund (QPF) will decide.",
        "en",
        f"{opening} the Quackenbush Pay Fund",
        subjects=("aquaculture", "pay"),
    )
    for number, (opening, more) in enumerate(
        [
            ("On", "The cages leaked."),
            ("For", "No notice came."),
            ("About", "Nights were unpaid."),
            ("With", "A union helps."),
        ]
    )
]
IDS = [document.id for document in COMPLAINTS]
PROBE = Document("probe", "A worker was dismissed by the salmon farm and asks for her pay.", "en")


def secrets_in(folder):
    content = stored_bytes(folder)
    return [secret for secret in SECRETS if secret in content]


def stale(graph):
    return {layer.layer: layer.stale for layer in graph.status() if layer.stale}


@pytest.fixture(scope="module")
def everything(sample_folder, tmp_path_factory):
    """The sample with the complaints, in every layer that can speak of documents."""
    folder = shutil.copytree(sample_folder, tmp_path_factory.mktemp("everything") / "kg")
    graph = KnowledgeGraph(folder)
    graph.add(*COMPLAINTS)
    graph.build()
    graph.store_profiles(*IDS[:2])
    graph.summary(IDS[0], "pay", store=True)
    graph.judge(IDS[0], {"pay": "good"}, comments={"pay": "Ms Quackenbush says so."}, who="eva")
    proposals = graph.query("proposal-queue")
    graph.reject(*(x["code"] for x in proposals if "quackenbush" in str(x).lower()))
    assert graph.query("decisions")
    graph.document_map()
    with Workspace(folder).write() as draft:
        pipeline.update(draft, [pipeline.STEPS["search"]])
    assert secrets_in(folder) == list(SECRETS)
    return folder


@pytest.fixture
def folder(everything, tmp_path):
    return shutil.copytree(everything, tmp_path / "kg")


def test_no_file_and_no_output_speaks_of_removed_documents(folder, tmp_path):
    graph, out = KnowledgeGraph(folder), tmp_path / "out"
    graph.remove(*IDS)
    assert secrets_in(folder) == []
    assert {x for x, why in stale(graph).items() if why.startswith("withheld")} == {
        "audit",
        "model",
        "similarity",
        "terms",
    }
    assert graph.query("similar-documents", id="demo-001")
    out.mkdir()
    graph.export(out / "all.nq")
    graph.export_model(out / "model.zip")
    graph.report(out / "report.html")
    (indexed,) = graph.suggest(PROBE, limit=3, explain=True)
    assert any(x.explanation.similar_documents for x in indexed.suggestions)
    (out / "answers").write_text(f"{indexed} {list(graph.similar(PROBE))}")
    assert secrets_in(out) == secrets_in(folder) == []
    graph.build()
    assert stale(graph) == {}


def test_reviews_return_with_the_same_text(folder):
    graph = KnowledgeGraph(folder)
    before = graph.reviews()
    graph.remove(IDS[0])
    assert (graph.reviews(), b"says so" in stored_bytes(folder)) == ([], False)
    graph.add(COMPLAINTS[0])
    assert graph.reviews() == before
    assert "Ms Quackenbush says so." in str(list(graph.query("verdicts")))


def test_what_never_saw_a_document_stays_when_it_is_removed(copy):
    graph = KnowledgeGraph(copy)
    graph.add(*COMPLAINTS)
    graph.index()
    graph.remove(*IDS)
    assert (secrets_in(copy), Workspace(copy).require().withheld) == ([], [])
    assert graph.query("proposals")


def test_the_words_of_an_earlier_text_go_with_the_document(folder):
    graph = KnowledgeGraph(folder)
    graph.add(*(Document(id, "Blanked out.", "en", "Blank") for id in IDS))
    graph.remove(*IDS)
    assert secrets_in(folder) == []


def test_the_work_of_an_interrupted_run_goes_too(folder):
    with pytest.raises(KeyboardInterrupt), Workspace(folder).write() as draft:
        draft.settings = draft.settings.changed({"neighbours": 2})
        pipeline.update(draft, [pipeline.STEPS["similarity"]])
        raise KeyboardInterrupt
    KnowledgeGraph(folder).remove(*IDS)
    assert secrets_in(folder) == []


def test_the_state_that_a_reader_held_is_cleared_by_the_next_command(folder, caplog):
    reader = Workspace(folder).read()
    KnowledgeGraph(folder).remove(*IDS)
    assert secrets_in(folder)
    assert "Another program is reading the old state" in caplog.text
    del reader
    KnowledgeGraph(folder).status()
    assert secrets_in(folder) == []


def test_a_removal_that_fails_leaves_the_journal_as_it_was(folder):
    change = {"code": "c", "kind": "new-concept", "concept": "", "other": ""}
    change |= {"labels": ["dismissal at sea"], "works": [IDS]}
    Journal(folder).append("proposals", [("c", {"accepted": True, "change": change})], "eva")
    before = Journal(folder).entries("proposals")
    segment = Workspace(folder).require().layers["suggestions"].segments[0]
    (folder / "objects" / segment.file).unlink()
    with pytest.raises(EurovocKgError, match="missing or damaged"):
        KnowledgeGraph(folder).remove(*IDS)
    assert Journal(folder).entries("proposals") == before


def test_build_seals_the_reviews_that_a_killed_removal_left_readable(folder, monkeypatch):
    with monkeypatch.context() as patch:
        for module in ("edits.sealing", "api.documents"):
            patch.setattr(f"eurovoc_kg.{module}.seal_entries", lambda state: None)
        KnowledgeGraph(folder).remove(*IDS)
    assert b"says so" in stored_bytes(folder)
    KnowledgeGraph(folder).build()
    assert secrets_in(folder) == []


def test_nothing_stays_withheld_once_the_last_document_is_gone(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(*COMPLAINTS)
    graph.train()
    graph.remove(IDS[0])
    assert list(stale(graph)) == ["model"]
    graph.remove(*IDS[1:])
    assert stale(graph) == {}
    assert graph.suggest(PROBE, limit=1)


def test_a_withheld_layer_is_never_read(folder):
    KnowledgeGraph(folder).remove(*IDS)
    with pytest.raises(InputError, match="model layer is withheld"):
        stored_model(KnowledgeGraph(folder)._session.read())


def test_a_detached_file_leaves_nothing_in_the_store(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    graph.attach(write_turtle(tmp_path / "mine.ttl", ':a rdfs:label "Zbigniewa Quackenbush" .'))
    assert secrets_in(copy)
    graph.detach("mine")
    assert secrets_in(copy) == []
