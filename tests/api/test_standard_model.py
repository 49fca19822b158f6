"""`setup`, against a mirror and a Cellar on loopback that hold the bundled sample."""

import json
import logging
import subprocess
import threading
from dataclasses import replace
from datetime import date, timedelta

import pytest

import eurovoc_kg
from eurovoc_kg import Document, EurovocKgError, Indexer, InputError
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.importing.training_corpus import TrainingCorpus
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.cellar.releases import current_eurovoc
from tests import forking
from tests.cellar import empty_cellar, handler_for
from tests.encoders import write_encoder
from tests.endpoints import free_port
from tests.samples import zipped
from tests.support import (
    SAMPLE,
    SMALL_DOCUMENTS,
    SMALL_THESAURUS,
    cli,
    serving,
    write_jsonl,
    write_turtle,
)

EV = "http://eurovoc.europa.eu/"
TURTLE = SAMPLE_THESAURUS.read_text("utf-8").replace(SAMPLE, EV)
RECORDS = map(json.loads, SAMPLE_DOCUMENTS.read_text("utf-8").splitlines())
LABELLED = [x for x in RECORDS if x["language"] == "en" and x.get("subjects")][:30]
ACTS = {f"32015R{number:04}": record for number, record in enumerate(LABELLED[:20])}
# The last five acts have a title in Cellar too.
TITLES = {f"32015R{number:04}": record for number, record in enumerate(LABELLED) if number >= 15}


def eurlex57k():
    lines = (
        {"celex_id": work, "title": x["title"], "recitals": x["text"], "concepts": x["subjects"]}
        for work, x in ACTS.items()
    )
    return zipped({"train.jsonl": "\n".join(map(json.dumps, lines))})


@pytest.fixture
def cellar(monkeypatch, tmp_path):
    """It also stands in for the mirror, and for a hub that has nothing."""
    with empty_cellar(monkeypatch, tmp_path / "cache") as service:
        service.files["/eurlex57k.zip"] = "zip", eurlex57k()
        service.release("20261101-0", "2026-11-01", zipped({"core.ttl": TURTLE}))
        for number, (work, record) in enumerate(TITLES.items()):
            service.work(work, f"{2015 + number % 3}-06-01", "REG", record["subjects"])
            service.title(work, "eng", record["title"])
        with serving(handler_for(service.answer)) as address:
            monkeypatch.setenv("EUROVOC_KG_MIRROR", address)
            monkeypatch.setenv("HF_ENDPOINT", address)
            yield service


@pytest.fixture
def own(tmp_path):
    thesaurus = write_turtle(tmp_path / "small.ttl", SMALL_THESAURUS)
    return thesaurus, write_jsonl(tmp_path / "small.jsonl", SMALL_DOCUMENTS)


def setup_offline(*arguments, **options):
    return eurovoc_kg.setup(*arguments, encoder="none", **options)


@pytest.mark.slow
def test_setting_up_and_keeping_up_to_date(cellar, caplog):
    caplog.set_level(logging.INFO, "eurovoc_kg")
    made = setup_offline()
    assert (made.trained, made.documents, made.newest) == (True, 30, "2017-06-01")
    assert made.file == downloads.standard_model_file()
    assert caplog.messages[0] == (
        "To download, about 59 MB: EuroVoc (9 MB), eurlex57k (50 MB), cellar-titles (1 MB)."
    )
    assert len(Indexer.load(made.file).model.training.keys) == 30
    first = made.file.stat()

    cellar.requests.clear()
    caplog.clear()
    assert not setup_offline().trained
    assert set(cellar.requests) == {"/webapi/rdf/sparql"}
    assert "download" not in caplog.text

    day = (date.today() - timedelta(days=40)).isoformat()
    cellar.work("52026DC0001", day, "COMMUNIC", ["c_1"])
    cellar.title("52026DC0001", "eng", "A strategy for airships")
    added = f'{TURTLE} t:c_1 a skos:Concept ; skos:prefLabel "airship"@en .'
    cellar.release("20261216-0", "2026-12-16", zipped({"core.ttl": added}))
    cellar.faults["DOC_1"] = [(503, {}, b"")] * 5
    with pytest.raises(EurovocKgError, match=r"DOC_1: .*503.*was not brought up to date"):
        setup_offline()
    assert made.file.stat().st_mtime_ns == first.st_mtime_ns

    assert setup_offline().trained
    assert f"The newest is from {day}, 40 days ago." in caplog.text
    (found,) = Indexer.load(made.file).suggest([Document("a", "Airships.", "en")], limit=1)
    assert found.suggestions[0].uri == f"{EV}c_1"


@pytest.mark.slow
def test_a_killed_run_resumes_and_leaves_the_old_model(cellar, monkeypatch):
    model = downloads.standard_model_file()
    model.parent.mkdir()
    model.write_bytes(b"the old model")  # It is damaged too, which must not stop the next run.
    asked, killed, answer = threading.Event(), threading.Event(), cellar._sparql

    def hanging(query):
        if '"2017-06-01"' in query and not asked.is_set():
            asked.set()
            killed.wait()
        return answer(query)

    monkeypatch.setattr(cellar, "_sparql", hanging)
    with subprocess.Popen([*forking.command(), "setup", "--encoder", "none"]) as process:
        try:
            assert asked.wait(180)
        finally:
            process.kill()
            killed.set()
    assert model.read_bytes() == b"the old model"
    cellar.requests.clear()
    done = cli("setup", "--encoder", "none")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "Fetching the titles of 5 works" in done.stderr
    assert set(cellar.requests) == {"/webapi/rdf/sparql"}
    assert len(Indexer.load(model).model.training.keys) == 30


@pytest.mark.parametrize(
    ("variable", "name"), [("CELLAR", "Cellar's SPARQL endpoint"), ("MIRROR", "eurlex57k.zip")]
)
def test_a_source_that_cannot_be_reached_is_named(cellar, monkeypatch, variable, name):
    monkeypatch.setenv(f"EUROVOC_KG_{variable}", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(EurovocKgError, match=f"{name}.*cannot be reached.*No model was made") as x:
        setup_offline()
    assert not isinstance(x.value, InputError)
    assert not downloads.standard_model_file().exists()


def test_a_corpus_at_an_address_that_fails_is_not_just_left_out(cellar, own):
    with pytest.raises(EurovocKgError, match=r"Could not read http.*No model was made"):
        setup_offline(*own, f"http://127.0.0.1:{free_port()}/more.jsonl")


@pytest.mark.slow
def test_own_files_need_no_network_and_only_a_change_trains_again(cellar, own, small, tmp_path):
    output, encoder = tmp_path / "own.zip", write_encoder(tmp_path / "encoder")
    with own[1].open("a") as file:
        file.write("not JSON\n")
    done = cli("setup", *own, "--output", output, "--encoder", encoder)
    assert done.returncode == 3
    assert "from 4 indexed documents. The newest is from 2021-06." in done.stderr
    assert "small.jsonl, line 6" in done.stderr
    thesaurus = Indexer.load(output).model.thesaurus
    assert archived(thesaurus.members()) == archived(small.thesaurus.members())
    assert not eurovoc_kg.setup(*own, output=output, encoder=encoder).trained
    assert setup_offline(*own, output=output).trained
    small.indexer().save(output)
    with output.open("ab") as file:
        file.write(b"another model")
    assert setup_offline(*own, output=output).trained
    assert not downloads.standard_model_file().exists()
    assert cellar.requests == []


def test_bad_input_is_refused_before_any_download(cellar, own, tmp_path):
    (tmp_path / "thesis.zip").write_bytes(zipped({"thesis.txt": "Mine."}))
    for arguments, options, message in (
        ((), {"output": tmp_path / "thesis.zip"}, "is not a model"),
        ((), {"output": tmp_path / "model.txt"}, "must end in .zip"),
        ((own[0],), {}, "is not EuroVoc"),
        (("eurovoc", tmp_path / "missing.jsonl"), {}, "no file or folder"),
        ((own[0], Document("a", "Cod.", "en", subjects=("whales",))), {}, "No document has"),
    ):
        with pytest.raises(InputError, match=message):
            setup_offline(*arguments, **options)
    with pytest.raises(InputError, match="sentence encoder"):
        eurovoc_kg.setup(own[0], "eurlex57k", encoder=tmp_path)
    assert cellar.requests == []


def test_the_release_with_a_known_checksum_serves_until_there_is_a_later_one(monkeypatch, tmp_path):
    with empty_cellar(monkeypatch, tmp_path) as cellar:
        assert current_eurovoc() == downloads.EUROVOC
        cellar.release("20260708-0", "2026-07-08", b"")
        assert current_eurovoc() == downloads.EUROVOC
        cellar.release("../4.25", "2026-12-16", content := zipped({"core.ttl": ""}))
        cellar.release("20261101-0", "2026-11-01", b"")
        file = downloads.fetch(current_eurovoc())
    assert (file.parent, file.read_bytes()) == (tmp_path, content)


@pytest.mark.parametrize("order", [1, -1])
def test_a_work_from_two_sources_counts_once_with_its_text(tmp_path, order):
    text = Document("32015R0001", "Le blé.", "fr", "Blé", subjects=("1",))
    title = replace(text, text="", date="2015-01-02")
    english = replace(title, language="en", title="Wheat", date="2915")
    corpus = TrainingCorpus([*[text, title][::order], english], tmp_path)
    documents = corpus.batched()
    assert list(documents) == [replace(text, date="2015-01-02"), english]
    assert [x.fingerprint for x in documents.entries] == [x.fingerprint for x in (text, english)]
    assert corpus.newest([0, 1]) == "2015-01-02"
