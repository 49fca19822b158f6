"""Final subjects: what sees them, and what they survive."""

import shutil
from dataclasses import replace

import pytest

from eurovoc_kg import Document, EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.api import confirming
from eurovoc_kg.steps.reviews import reviewed_subjects
from tests.support import (
    EX,
    SMALL_THESAURUS,
    cli,
    column,
    rows,
    stored_bytes,
    write_turtle,
)

NOTE = Document("secret-note", "Trawlers land cod and salmon, says the harbour master.", "en")


@pytest.fixture
def folder(small, tmp_path):
    return shutil.copytree(small._session.workspace.root, tmp_path / "kg")


@pytest.fixture
def graph(folder):
    return KnowledgeGraph(folder)


def subjects(graph, id):
    return sorted(filter(None, column(graph.query("document", id=id), "concept")))


def test_a_synonym_of_the_house_names_its_descriptor_and_hides_no_label(graph):
    graph.synonym("salmon", "king of the river", "wheat")
    graph.confirm("d", ["King of the river", "wheat"])
    assert subjects(graph, "d") == ["salmon", "wheat"]


def test_the_confirmed_list_is_the_documents_subjects_everywhere(graph, tmp_path):
    graph.confirm("d", ["salmon", "poisson"], who="Eva")
    assert subjects(graph, "d") == ["fish", "salmon"]
    assert graph.document("d").subjects == (f"{EX}salmon", f"{EX}fish")
    assert "d" in [hit.id for hit in graph.search(concepts=["salmon"])]
    assert "d" not in [hit.id for hit in graph.search(concepts=["wheat"])]
    graph.export(tmp_path / "all.nt")
    assert (
        f"d/en> <http://purl.org/dc/terms/subject> <{EX}fish>" in (tmp_path / "all.nt").read_text()
    )
    assert {x.layer for x in graph.status() if x.stale} >= {"model", "audit"}
    assert graph.reviews() == []


def test_a_document_that_is_confirmed_without_subjects_is_not_found_by_its_suggestions(graph):
    assert "d" in [hit.id for hit in graph.search(concepts=["wheat"])]
    graph.confirm("d", [])
    assert "d" not in [hit.id for hit in graph.search(concepts=["wheat"])]


def test_who_when_and_the_outcome_of_each_descriptor_can_be_queried(graph):
    offer = confirming.Offer({f"{EX}{x}": 0.5 for x in ("wheat", "cod", "fish")}, (f"{EX}wheat",))
    key = ("d", "en")
    confirming.record(graph._session.read(), {key: ["cod", "salmon"]}, "Eva", {key: offer})
    graph.build()
    assert rows(graph.query("confirmations"), "id", "who", "label", "outcome") == [
        ("d", "Eva", "cod", "suggested"),
        ("d", "Eva", "salmon", "added"),
        ("d", "Eva", "wheat", "rejected"),
    ]
    assert ("wheat", 0, 1, 0) in rows(
        graph.query("corrections"), "label", "added", "rejected", "accepted"
    )
    assert rows(graph.query("accepted-by-day"), "documents", "selected", "accepted") == [(1, 1, 0)]
    (changed,) = graph.confirm("d", ["wheat"], who="Jan")
    assert (changed.who, changed.added, changed.rejected) == ("Jan", (), ())
    assert changed.suggested == tuple(offer.scores)


def test_by_default_the_models_suggestions_are_what_was_offered(graph):
    (found,) = graph.confirm("d", ["wheat"])
    assert (found.suggested[0], found.added) == (f"{EX}wheat", ())


def test_a_work_is_confirmed_in_all_versions_or_one_and_undoing_restores_the_sources(graph):
    assert [x.language for x in graph.confirm("a", ["fish"])] == ["en", "fr"]
    graph.confirm("a", [], language="fr")
    assert subjects(graph, "a") == ["fish"]
    graph.unconfirm("a")
    assert (subjects(graph, "a"), graph.confirmations()) == (["cod", "cod"], [])
    assert not graph.query("confirmations")
    with pytest.raises(InputError, match="no confirmation to undo for a"):
        graph.unconfirm("a")


@pytest.mark.parametrize(
    ("name", "message"),
    [("corn", "corn is obsolete. Use wheat."), ("whale", "no concept"), ("d56", "not a descr")],
)
def test_one_wrong_name_confirms_nothing(graph, name, message):
    with pytest.raises(InputError, match=message):
        confirming.confirm(graph._session, {("c", "en"): ["cod"], ("d", "en"): [name]}, None)
    assert graph.confirmations() == []


def test_verdicts_do_not_change_what_is_learnt_from_a_confirmed_document(graph):
    graph.judge("d", {"cod": "good", "wheat": "bad"})
    graph.confirm("d", ["wheat"])
    contents = graph._session.read()
    learnt = reviewed_subjects(contents)[contents.versions["d"]["en"]].indices
    assert [contents.thesaurus.iris[x] for x in learnt] == [f"{EX}wheat"]


@pytest.mark.slow
def test_a_confirmation_survives_adding_again_and_stays_with_its_text(graph):
    graph.add(NOTE)
    before = graph.confirm(NOTE.id, ["salmon"], who="Eva")
    mended = replace(NOTE, text=f"{NOTE.text} More follows.", subjects=("wheat",))
    graph.add(mended)
    assert (subjects(graph, NOTE.id), graph.confirmations()) == (["salmon"], before)
    graph.add(replace(NOTE, text="Quite another matter: silos.", clears_subjects=True))
    assert (subjects(graph, NOTE.id), graph.confirmations()) == ([], [])
    graph.add(NOTE)
    assert subjects(graph, NOTE.id) == ["salmon"]


def test_a_confirmation_survives_a_corrected_language(graph):
    graph.add(replace(NOTE, language=""))
    (before,) = graph.confirm(NOTE.id, ["salmon"], who="Eva")
    graph.add(replace(NOTE, language="fr"))
    assert graph.confirmations() == [replace(before, language="fr")]
    assert subjects(graph, NOTE.id) == ["salmon"]


@pytest.mark.slow
def test_a_confirmation_follows_the_thesaurus(graph, tmp_path):
    graph.confirm("d", ["cod", "salmon"])
    newer = "\n".join(x for x in SMALL_THESAURUS.splitlines() if not x.startswith(":salmon"))
    newer += ":cod owl:deprecated true ; dct:isReplacedBy :fish ."
    graph.load(write_turtle(tmp_path / "new.ttl", newer))
    assert subjects(graph, "d") == ["fish"]
    graph.load(write_turtle(tmp_path / "old.ttl", SMALL_THESAURUS))
    assert subjects(graph, "d") == ["cod", "salmon"]


@pytest.mark.slow
def test_removing_erases_a_confirmation_until_the_same_text_returns(graph, folder):
    graph.add(NOTE)
    before = graph.confirm(NOTE.id, ["salmon"])
    graph.remove(NOTE.id)
    assert b"secret-note" not in stored_bytes(folder)
    graph.add(NOTE)
    assert (subjects(graph, NOTE.id), graph.confirmations()) == (["salmon"], before)


def test_a_confirmation_that_arrives_after_the_removal_is_sealed_by_the_next_write(graph, folder):
    graph.add(NOTE)
    outdated = KnowledgeGraph(folder)._session.read()
    graph.remove(NOTE.id)
    confirming.record(outdated, {NOTE.key: ["cod"]}, None, {})
    del outdated
    graph._session.run()
    assert b"secret-note" not in stored_bytes(folder)


def test_a_lost_journal_is_noticed_before_it_costs_the_subjects(graph, folder):
    graph.confirm("d", ["cod"])
    (folder / "journal.sqlite").unlink()
    with pytest.raises(EurovocKgError, match="Restore it"):
        graph.add(NOTE)
    assert subjects(graph, "d") == ["cod"]


@pytest.mark.slow
def test_the_commands(graph, folder):
    done = cli("confirm", "d", "cod", "fish", "--who", "Eva", "-w", folder)
    assert "Confirmed d (en): 2 subjects." in done.stderr
    assert [x.who for x in graph.confirmations()] == ["Eva"]
    assert cli("unconfirm", "d", "-w", folder).returncode == 0
    assert subjects(graph, "d") == []
