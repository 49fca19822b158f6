"""Titles in bulk, from a real SPARQL engine that holds RDF in Cellar's shape."""

import gzip
import json
from collections import Counter
from datetime import date

import pytest

from eurovoc_kg import Corpus, Document, EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.sources.cellar import titles
from tests.cellar import PO, empty_cellar
from tests.endpoints import NO_ROWS
from tests.support import cli

EV = "http://eurovoc.europa.eu/"
YEARS = date.today().year - 2014
BUSY = 503, {}, b""


@pytest.fixture
def cellar(monkeypatch, tmp_path):
    with empty_cellar(monkeypatch, tmp_path / "cache") as service:
        yield service


def index(cellar, work, day, title="On cod", subjects=("1",), kind="REG", **others):
    cellar.work(work, day, kind, subjects)
    for language, text in {"eng": title, **others}.items():
        cellar.title(work, language, text)


def index_many(cellar, count, **others):
    works = [f"32020R{number:04}" for number in range(count)]
    for number, work in enumerate(works):
        index(cellar, work, f"2020-03-{number % 20 + 1:02}", subjects=("1", "2"), **others)
    return works


def fetched():
    return list(Corpus(["cellar-titles"]))


def test_every_indexed_work_since_eurlex57k_comes_once(cellar):
    index(cellar, "32014R0001", "2014-12-31")
    index(cellar, "32015R0001", "2015-01-01+02:00", 'On  "cod"\nand hake', ("2", "c_1a"))
    index(cellar, "52020DC0001", "2020-12-31-05:00", "A communication", kind="COMMUNIC")
    cellar.work("52020DC0001", "2021-02-01", "COMMUNIC", ["1"])
    cellar.name("52020DC0001", 'cdm:resource_legal_id_celex "52020DC0001(01)"')
    index(cellar, "32021R0002", "2021-05-05", "Not indexed yet", ())
    index(cellar, "32021R0003", "2921-05-05", "A typing error")
    cellar.work("32021R0004", "2021-05-05", "REG", ["1"])
    cellar.title("32021R0004", "fra", "Seulement en français")
    cellar.work("a", "2022-01-01", "STU", ["3"], numbered=False)
    cellar.title("a", "eng", "A study")
    assert fetched() == [
        Document(
            "32015R0001", "", "en", 'On "cod" and hake', "2015-01-01", (f"{EV}2", f"{EV}c_1a")
        ),
        Document("52020DC0001", "", "en", "A communication", "2020-12-31", (f"{EV}1",)),
        Document(f"{PO}/resource/cellar/61", "", "en", "A study", "2022-01-01", (f"{EV}3",)),
    ]
    assert set(cellar.requests) == {"/webapi/rdf/sparql"}
    assert not any("LIMIT" in query or "ORDER" in query for query in cellar.queries)


def test_a_sample_comes_in_the_other_languages(cellar):
    works = index_many(cellar, 200, fra="Du cabillaud", deu="Über Dorsch", nor="Om torsk")
    found = fetched()
    assert sorted(x.id for x in found if x.language == "en") == works
    sample = Counter(x.id for x in found if x.language != "en")
    assert 2 <= len(sample) <= 15
    assert {(x.language, x.title) for x in found} == {
        ("en", "On cod"),
        ("fr", "Du cabillaud"),
        ("de", "Über Dorsch"),
    }
    assert set(sample.values()) == {2}
    assert sorted(x.id for x in found if x.language != "en" and x.subjects) == sorted(sample)
    assert len(cellar.queries) == YEARS + 2


def test_an_update_fetches_only_the_days_that_changed_however_old(cellar):
    index_many(cellar, 40)
    before = fetched()
    cellar.queries.clear()
    corpus = Corpus(["cellar-titles"])
    assert corpus.download_sizes() == {"cellar-titles": 0}
    assert list(corpus) == before
    assert len(cellar.queries) == YEARS
    index(cellar, "32020R0900", "2020-03-01", "Indexed years later")
    cellar.work("32020R0019", "2020-03-20", "REG", ["7"])
    cellar.store.update("DELETE WHERE { ?work ?property '32020R0009' ; ?other ?value }")
    corpus = Corpus(["cellar-titles"])
    assert corpus.download_sizes()["cellar-titles"] > 0
    cellar.rows_sent = 0
    after = {x.id: x for x in corpus}
    assert after.keys() == {x.id for x in before} - {"32020R0009"} | {"32020R0900"}
    assert f"{EV}7" in after["32020R0019"].subjects
    assert cellar.rows_sent < 10


@pytest.mark.parametrize("one_in", [1, 10**9], ids=["translations", "titles"])
def test_a_result_that_is_silently_cut_is_asked_for_in_smaller_parts(cellar, monkeypatch, one_in):
    monkeypatch.setattr(titles, "_TRANSLATED_ONE_IN", one_in)
    index_many(cellar, 60, fra="Du cabillaud")
    cellar.silent_cap = 70 if one_in == 1 else 25
    assert Counter(x.language for x in fetched()) == Counter(en=60, fr=60 * (one_in == 1))


def test_a_day_that_never_comes_whole_is_an_error(cellar):
    for number in range(3):
        index(cellar, f"32020R000{number}", "2020-03-01")
    cellar.silent_cap = 2
    with pytest.raises(EurovocKgError, match=r"Cellar.* fewer titles"):
        fetched()


@pytest.mark.parametrize(
    "fault",
    [
        BUSY,
        (200, {}, b"Virtuoso 42000 Error The estimated execution time exceeds the limit"),
        (200, {}, b"<html><h1>Maintenance</h1></html>"),
        (200, {"X-SQL-State": "S1TAT"}, NO_ROWS),
        (200, {}, NO_ROWS),
    ],
)
def test_a_failure_keeps_what_was_fetched(cellar, monkeypatch, fault):
    monkeypatch.setattr(titles, "_WORKS_A_QUERY", 20)
    monkeypatch.setattr(titles, "_TRANSLATED_ONE_IN", 0)
    works, answer = index_many(cellar, 40), cellar._sparql
    with monkeypatch.context() as patch:
        patch.setattr(cellar, "_sparql", lambda q: fault if '"2020-03-11"' in q else answer(q))
        with pytest.raises(EurovocKgError, match="Cellar's SPARQL endpoint failed"):
            fetched()
    cellar.rows_sent = 0
    assert sorted(x.id for x in fetched()) == works
    assert cellar.rows_sent == 20 + 20  # The days' counts, and the second half of the works.


def test_an_empty_answer_is_not_taken_for_the_truth(cellar):
    with pytest.raises(EurovocKgError, match="no indexed work"):
        fetched()
    index(cellar, "32020R0001", "2020-03-01")
    index(cellar, "32021R0001", "2021-03-01")
    fetched()
    cellar.store.update("DELETE WHERE { ?work ?property '32020R0001' ; ?other ?value }")
    with pytest.raises(EurovocKgError, match="no work of 2020"):
        fetched()


def test_a_damaged_file_of_the_cache_is_fetched_again(cellar, tmp_path):
    index(cellar, "32020R0001", "2020-03-01")
    before = fetched()
    [file] = tmp_path.rglob("2020.json")
    file.write_bytes(file.read_bytes()[:20])
    assert fetched() == before


def held(graph):
    return {x.key: x for x in Texts(graph._session.read().state).documents}


def test_harvest_takes_a_selection_and_keeps_stored_texts(cellar, tmp_path):
    index(cellar, "32020R0001", "2020-03-01", deu="Über Dorsch")
    index(cellar, "32020R0002", "2020-03-01", subjects=("1", "2"), deu="Über Seehecht")
    index(cellar, "32020L0003", "2020-03-02", kind="DIR")
    index(cellar, "32020R0004", "2020-04-01")
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.add(Document("32020R0001", "The quota of cod falls.", "en"))
    choice = {"since": "2020-03", "until": "2020-03", "titles": True}
    graph.harvest(**choice, types=["regulation"], languages=["en,de"])
    assert {key: (x.title, x.text, len(x.subjects)) for key, x in held(graph).items()} == {
        ("32020R0001", "en"): ("On cod", "The quota of cod falls.", 1),
        ("32020R0001", "de"): ("Über Dorsch", "", 1),
        ("32020R0002", "en"): ("On cod", "", 2),
        ("32020R0002", "de"): ("Über Seehecht", "", 2),
    }
    other = KnowledgeGraph(tmp_path / "other")
    other.harvest(**choice, about=["2"])
    assert [len(x.subjects) for x in held(other).values()] == [2]
    assert other.harvest(**choice, limit=1).documents == {"added": 1}
    cellar.title("32020R0002", "eng", "On hake")
    assert other.harvest(**choice, about=["2"], refresh=True).documents == {"replaced": 1}
    with pytest.raises(InputError, match="not by number"):
        graph.harvest("32020R0001", titles=True)
    with pytest.raises(InputError, match="give --since"):
        graph.harvest(until="2010", titles=True)


@pytest.mark.slow
def test_the_command_counts_titles_and_does_not_list_them(cellar, tmp_path):
    index_many(cellar, 3)
    done = cli("harvest", "--titles", "-w", tmp_path / "kg")
    assert (done.returncode, done.stdout) == (0, "")
    assert "Documents: 3 added." in done.stderr
    none = cli("harvest", "--titles", "--since", "2021", "-w", tmp_path / "kg")
    assert "no act that meets" in none.stderr


def test_real_titles_arrive_unchanged(cellar, data):
    expected = {}
    for name in ("act-titles", "commission-papers"):
        with gzip.open(data / "recent" / f"{name}.jsonl.gz") as lines:
            expected |= {x["id"]: x for x in map(json.loads, lines) if x["date"] >= "2015"}
    for work, x in expected.items():
        index(cellar, work, x["date"], x["title"], [s.removeprefix(EV) for s in x["subjects"]])
    assert {x.id: (x.title.split(), x.date, set(x.subjects)) for x in fetched()} == {
        work: (x["title"].split(), x["date"], set(x["subjects"])) for work, x in expected.items()
    }
    assert len(cellar.queries) <= 3 * YEARS
