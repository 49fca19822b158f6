import hashlib
import io
import json
import tarfile
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import pytest

from eurovoc_kg import EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.net import retry
from eurovoc_kg.sources import downloads
from tests.samples import read, zipped
from tests.support import column, serving


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def jrc(language):
    tei = f'<TEI.2 n="31990R0001" lang="{language}"><text><p>Text</p></text></TEI.2>'
    return tarred({f"{language}/1990/jrc31990R0001-{language}.xml": tei, "licence.html": ""})


def multilingual(number):
    return json.dumps({"celex_id": f"32000R000{number}", "text": {"en": "a", "de": "b", "fr": "c"}})


def act(number):
    return json.dumps(
        {
            "celex_id": f"32000R000{number}",
            "title": "Cod",
            "header": "",
            "recitals": "cod quota",
            "main_body": [],
            "eurovoc_concepts": ["1010"],
        }
    )


THESAURUS = zipped({"t.ttl": SAMPLE_THESAURUS.read_bytes()})
CORPUS = zipped({"train.jsonl": act(1), "dev.jsonl": act(2), "test.jsonl": act(3), "README": ""})
TARS = {
    "/jrc-mt.tgz": jrc("mt"),
    "/jrc-de.tgz": jrc("de"),
    "/multi_eurlex.tar.gz": tarred({"train.jsonl": multilingual(1), "dev.jsonl": multilingual(2)}),
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    class Mirror(BaseHTTPRequestHandler):
        requests = 0
        fault = None

        def do_GET(self):
            Mirror.requests += 1
            body = THESAURUS if "eurovoc" in self.path else TARS.get(self.path, CORPUS)
            body = {"page": b"<html>", "altered": CORPUS}.get(self.fault, body)
            self.send_response(503 if self.fault == "down" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if self.fault == "cut" else body)

    monkeypatch.setattr(retry, "BACK_OFF", ())
    known = replace(downloads.EUROVOC, sha256=hashlib.sha256(THESAURUS).hexdigest())
    monkeypatch.setattr(downloads, "EUROVOC", known)
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))
    with serving(Mirror) as address:
        monkeypatch.setenv("EUROVOC_KG_MIRROR", address)
        yield Mirror


@pytest.mark.slow
def test_build_by_name_downloads_once(mirror, tmp_path):
    assert KnowledgeGraph(tmp_path / "a").build("eurovoc", "eurlex57k").documents == {"added": 3}
    second = KnowledgeGraph(tmp_path / "b")
    second.build("eurovoc", "eurlex57k:dev")
    assert column(second.query("documents-about", concept="1010"), "id") == ["32000R0002"]
    assert mirror.requests == 2


@pytest.mark.parametrize(
    ("fault", "name", "message"),
    [
        ("down", "EUROVOC", "503"),
        ("cut", "EURLEX57K", "cut off"),
        ("altered", "EUROVOC", "checksum"),
        ("page", "EURLEX57K", "not a zip"),
    ],
)
def test_a_failed_download_is_not_cached(mirror, tmp_path, fault, name, message):
    mirror.fault = fault
    with pytest.raises(EurovocKgError, match=message):
        downloads.fetch(getattr(downloads, name))
    kept = {file.name for file in (tmp_path / "cache").iterdir()}
    assert kept == ({"eurlex57k.zip.part", "eurlex57k.zip.part.json"} if fault == "cut" else set())
    mirror.fault = None
    assert zipfile.is_zipfile(downloads.fetch(getattr(downloads, name)))


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("jrc-acquis:mt,deu", None, [("31990R0001", "mt"), ("31990R0001", "de")]),
        ("jrc-acquis", "mt", [("31990R0001", "mt")]),
        ("multieurlex", None, [("32000R0001", "en"), ("32000R0002", "en")]),
        ("MultiEURLEX:de,fr:dev", None, [("32000R0002", "de"), ("32000R0002", "fr")]),
    ],
)
def test_corpora_by_name_and_language(mirror, name, language, expected):
    assert [document.key for document in read(name, language=language)] == expected


@pytest.mark.parametrize("name", ["jrc-acquis:ga", "multieurlex:tran", "eurlex57k:fr"])
def test_a_part_that_does_not_exist_downloads_nothing(mirror, name):
    with pytest.raises(InputError, match="Choose from"):
        read(name)
    assert mirror.requests == 0
