import hashlib
import io
import json
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import pytest

from eurovoc_kg import EurovocKgError, KnowledgeGraph
from eurovoc_kg.resources import SAMPLE_THESAURUS
from eurovoc_kg.sources import downloads
from tests.support import column, serving


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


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


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    class Mirror(BaseHTTPRequestHandler):
        requests = 0
        fault = None

        def do_GET(self):
            Mirror.requests += 1
            body = THESAURUS if "eurovoc" in self.path else CORPUS
            body = {"page": b"<html>", "altered": CORPUS}.get(self.fault, body)
            self.send_response(503 if self.fault == "down" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if self.fault == "cut" else body)

    known = replace(downloads.EUROVOC, sha256=hashlib.sha256(THESAURUS).hexdigest())
    monkeypatch.setattr(downloads, "EUROVOC", known)
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))
    with serving(Mirror) as address:
        monkeypatch.setenv("EUROVOC_KG_MIRROR", address)
        yield Mirror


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
        ("cut", "EURLEX57K", "complete"),
        ("altered", "EUROVOC", "checksum"),
        ("page", "EURLEX57K", "not a zip"),
    ],
)
def test_a_failed_download_is_not_cached(mirror, tmp_path, fault, name, message):
    mirror.fault = fault
    with pytest.raises(EurovocKgError, match=message):
        downloads.fetch(getattr(downloads, name))
    assert list((tmp_path / "cache").iterdir()) == []
    mirror.fault = None
    assert zipfile.is_zipfile(downloads.fetch(getattr(downloads, name)))
