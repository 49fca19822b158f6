import json
import os
import subprocess
import sys
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from eurovoc_kg import EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.net import retry
from eurovoc_kg.net.sparql import rows_in
from tests.cellar import PO, Cellar, handler_for
from tests.samples import (
    FORMEX_ACT,
    FORMEX_ANNEX,
    FORMEX_TEXT,
    journal_html,
    pdf,
    read,
    saved,
    zipped,
)
from tests.support import cli, serving

EV = "http://eurovoc.europa.eu/"
COD, BRACKETS, TREATY = "32020R0012", "32019H1115(01)", "12012E/TXT"


@pytest.fixture
def waits(monkeypatch):
    """The pauses that were asked for, instead of made."""
    asked = []
    clock = SimpleNamespace(
        time=time.time, monotonic=time.monotonic, sleep=lambda s: s and asked.append(s)
    )
    monkeypatch.setattr(retry, "time", clock)
    return asked


@pytest.fixture
def cellar(monkeypatch, waits):
    service = Cellar()
    service.work(COD, "2020-05-03", "REG", ["1", "2"])
    service.text(COD, "eng", "On cod", "xhtml", journal_html("The quota falls."))
    service.text(COD, "deu", "Über Dorsch", "xhtml", journal_html("Die Quote sinkt."))
    service.work(BRACKETS, "2019-12-31", "RECO", ["2"])
    service.text(BRACKETS, "eng", "On zones", "fmx4", FORMEX_ACT, FORMEX_ANNEX)
    service.work(TREATY, "2012-10-26", "TREATY", [])
    service.text(TREATY, "eng", "Treaty", "html", b"<html><body><p>Article 1</p></body></html>")
    with serving(handler_for(service.answer)) as address:
        monkeypatch.setenv("EUROVOC_KG_CELLAR", address)
        yield service


@pytest.fixture
def graph(tmp_path):
    return KnowledgeGraph(tmp_path / "kg")


def held(graph):
    return {document.key: document for document in Texts(graph._session.read().state).documents}


def statuses(harvest):
    return [(fate.id, fate.language, fate.status) for fate in harvest.fates]


def test_acts_come_with_their_official_title_date_and_descriptors(cellar, graph):
    iri = f"{PO}/resource/celex/32019H1115%2801%29"
    assert graph.harvest(COD.lower(), iri, TREATY).documents == {"added": 3}
    cod, zones, treaty = held(graph).values()
    assert (cod.id, cod.title, cod.date, cod.subjects) == (
        COD,
        "On cod",
        "2020-05-03",
        (f"{EV}1", f"{EV}2"),
    )
    assert cod.text.endswith("The quota falls.")
    assert (zones.id, zones.text) == (BRACKETS, FORMEX_TEXT)
    assert (treaty.id, treaty.text, treaty.subjects) == (TREATY, "Article 1", ())


@pytest.mark.slow
def test_each_document_has_a_fate(cellar, tmp_path):
    listed = saved(
        tmp_path / "acts.csv", f"\ufeffCELEX number\r\n{COD}\r\n\r\n{TREATY}\r\n32020R9999\r\n"
    )
    done = cli("harvest", listed, "--language", "en,ger", "--format", "jsonl", cwd=tmp_path)
    assert done.returncode == 3
    assert [
        (x["id"], x["language"], x["status"]) for x in map(json.loads, done.stdout.splitlines())
    ] == [
        (COD, "en", "fetched"),
        (COD, "de", "fetched"),
        (TREATY, "en", "fetched"),
        (TREATY, "de", "no text"),
        ("32020R9999", "en", "unknown"),
        ("32020R9999", "de", "unknown"),
    ]
    assert "3 fetched, 1 no text, 2 unknown" in done.stderr


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"since": "2012"}, [TREATY, BRACKETS, COD]),
        ({"since": "2019", "until": "2019"}, [BRACKETS]),
        ({"until": "2019-11"}, [TREATY]),
        ({"types": ["regulation", "treaty"]}, [TREATY, COD]),
        ({"about": ["2"]}, [BRACKETS, COD]),
        ({"about": [f"{EV}2"], "since": "3.5.2020"}, [COD]),
        ({"since": "2012", "limit": 2}, [TREATY, BRACKETS]),
        ({"since": "2021"}, []),
    ],
)
def test_a_selection_is_paged_to_its_end(cellar, graph, choice, expected):
    cellar.row_cap = 1
    assert [fate.id for fate in graph.harvest(**choice).fates] == expected


def test_a_descriptor_by_its_label(cellar, loaded):
    graph = loaded('ev:1 a skos:Concept ; skos:prefLabel "morue"@fr .')
    assert statuses(graph.harvest(about=["Morue"])) == [(COD, "en", "fetched")]


@pytest.mark.parametrize(
    ("acts", "choice", "cause"),
    [
        ([], {}, "either"),
        ([COD], {"since": "2020"}, "either"),
        (['3" } DROP'], {}, "not a CELEX number"),
        ([], {"since": "2020-02-30"}, "not a date"),
        ([], {"since": "2021", "until": "2020"}, "before it begins"),
        ([], {"types": ["REG>}"]}, "not a type"),
        ([], {"about": ["cod"]}, "load eurovoc"),
        ([COD], {"languages": ["ja"]}, "language of Cellar"),
    ],
)
def test_a_faulty_question_is_not_sent(cellar, graph, acts, choice, cause):
    with pytest.raises(InputError, match=cause):
        graph.harvest(*acts, **choice)
    assert (cellar.requests, graph.exists) == ([], False)


@pytest.mark.parametrize(
    ("form", "contents", "negotiable", "text"),
    [
        (
            "zip",
            [zipped({"a.xml": FORMEX_ACT, "b.xml": FORMEX_ANNEX, "c.tif": b"II*"})],
            True,
            FORMEX_TEXT,
        ),
        ("xhtml", [b"<html><p>Act</p></html>", b"<html><p>Annex</p></html>"], True, "Act\nAnnex"),
        ("pdfa1a", [pdf(["Only on paper"])], True, "Only on paper"),
        ("fmx4", [FORMEX_ANNEX, FORMEX_ACT], False, FORMEX_TEXT),
    ],
    ids=["zipped", "listing", "pdf", "only by its items"],
)
def test_whichever_format_there_is(cellar, graph, form, contents, negotiable, text):
    cellar.text(TREATY, "fra", "Traité", form, *contents, negotiable=negotiable)
    graph.harvest(TREATY, languages=["fr"])
    assert held(graph)[TREATY, "fr"].text == text


@pytest.mark.parametrize("where", ["sparql", "celex", "DOC_1"])
@pytest.mark.parametrize(
    ("fault", "pauses"),
    [
        ((429, {"Retry-After": "30"}, b""), [30, 30]),
        ((500, {}, b"Virtuoso 40001 Error SR172: Transaction deadlocked"), [1, 2]),
        ((200, {}, b"Virtuoso 42000 Error The estimated execution time"), [1, 2]),
        ((200, {}, b"<html><title>Site under maintenance</title><p>Back soon</p></html>"), [1, 2]),
        ((202, {}, b""), [1, 2]),
        ((200, {"Content-Length": 900}, b"<html><p>Cut"), [1, 2]),
    ],
)
def test_a_busy_service_is_waited_for(cellar, graph, waits, where, fault, pauses):
    cellar.faults[where] = [fault, fault]
    [document] = read(COD)
    assert (document.title, document.text[-16:], waits) == ("On cod", "The quota falls.", pauses)


def test_retry_after_as_a_date():
    assert 50 < retry.retry_after(formatdate(time.time() + 60, usegmt=True)) <= 60
    assert retry.retry_after("soon") == 0


def test_it_stops_when_the_service_stays_down_and_resumes(cellar, graph):
    cellar.faults["32019H"] = [(503, {"Retry-After": "3600"}, b"")]
    first = graph.harvest(COD, BRACKETS, TREATY)
    assert [fate.status for fate in first.fates] == ["fetched", "failed", "not tried"]
    cellar.requests.clear()
    second = graph.harvest(COD, BRACKETS, TREATY)
    assert [fate.status for fate in second.fates] == ["already held", "fetched", "fetched"]
    assert not any(COD in path for path in cellar.requests)
    assert graph.harvest(COD, refresh=True).documents == {"unchanged": 1}


@pytest.mark.slow
def test_a_killed_harvest_does_not_fetch_again(cellar, graph, tmp_path):
    cellar.faults["12012E"] = [lambda: (process.kill(), (503, {}, b""))[1]]
    command = [sys.executable, "-m", "eurovoc_kg", "harvest", COD, TREATY]
    process = subprocess.Popen(command, cwd=tmp_path, env=os.environ)
    assert process.wait() != 0
    cellar.requests.clear()
    assert graph.harvest(COD, TREATY).documents == {"added": 2}
    assert not any(COD in path for path in cellar.requests)
    assert held(graph)[COD, "en"].subjects == (f"{EV}1", f"{EV}2")


def test_a_listing_that_fails_is_an_error_and_not_an_empty_result(cellar, graph):
    cellar.faults["sparql"] = [(200, {}, b"<html>Oops</html>")] * 5
    with pytest.raises(EurovocKgError, match=r"Could not list.*Oops"):
        graph.harvest(since="2020")


def test_nothing_but_cellar_is_followed(cellar, graph):
    cellar.faults["celex"] = [(303, {"Location": "http://127.0.0.1:1/x"}, b"")]
    assert "not Cellar" in graph.harvest(COD).fates[0].detail


def test_a_title_from_an_export_does_not_count_as_held(cellar, graph, tmp_path):
    graph.add(saved(tmp_path / "export.csv", f"Title,CELEX number\nOn cod,{COD}\n"), language="en")
    assert graph.harvest(COD).documents == {"replaced": 1}


def test_an_act_without_descriptors_keeps_those_that_people_gave_it(cellar, graph, tmp_path):
    record = {"id": TREATY, "language": "en", "text": "An excerpt", "subjects": ["cod"]}
    graph.add(saved(tmp_path / "own.jsonl", json.dumps(record)))
    graph.harvest(TREATY, refresh=True)
    assert [(x.text, x.subjects) for x in held(graph).values()] == [("Article 1", ("cod",))]


def test_recorded_replies(cellar, graph, data):
    def recorded(name):
        return (data / "cellar" / name).read_bytes()

    cellar.no_format, cellar.unknown = (
        recorded("404-no-such-format.txt"),
        recorded("404-unknown-id.txt"),
    )
    acts = {
        "32002R0006": ("html", [recorded("oldhtml-32002R0006-en.html")]),
        "32024R0903": ("xhtml", [recorded("xhtml-32024R0903-en.html")]),
        "32011R1319": ("fmx4", [recorded(f"formex-32011R1319-DOC_{n}.xml") for n in (1, 2, 3)]),
    }
    for celex, (form, contents) in acts.items():
        cellar.work(celex, "2002-01-01", "REG", ["9"])
        cellar.text(celex, "eng", "Title", form, *contents)
    cellar.faults[COD] = [(400, {}, recorded("400-bad-accept.txt"))]
    fates = graph.harvest(*acts, "32020R9999", COD).fates
    assert [fate.status for fate in fates] == [*["fetched"] * 3, "unknown", "failed"]
    assert "Illegal accept header" in fates[-1].detail
    old, new, parts = held(graph).values()
    assert old.subjects == new.subjects == (f"{EV}9",)
    assert "Approximation of laws" not in old.text
    assert "Interoperable Europe Board" in new.text
    assert "HAS ADOPTED" in parts.text.partition("\nANNEX\n")[0] != parts.text
    assert rows_in(recorded("sparql-empty.json")) == []
    assert rows_in(recorded("sparql-items.json"))[0]["format"].value == "fmx4"
