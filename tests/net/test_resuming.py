"""Downloads from a server that is busy, cuts them, ignores ranges or changes the file."""

import hashlib
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate

import pytest

from eurovoc_kg import EurovocKgError
from eurovoc_kg.sources import downloads
from tests.cellar import handler_for
from tests.samples import read, zipped
from tests.sources.test_downloads import tarred
from tests.support import serving

OLD, NEW = (zipped({"a.bin": random.Random(seed).randbytes(5000)}) for seed in (1, 2))
MOST = len(OLD) * 9 // 10
BUSY = 503, {}, b""


class Server:
    """Each entry of `script` spoils one reply: it is a reply, or the bytes after which to cut."""

    def __init__(self):
        self.file, self.script, self.ranges = OLD, [], []
        self.validator, self.obeys = "ETag", {"Range", "If-Range"}

    def answer(self, path, headers, body):
        self.ranges.append(headers["Range"])
        fault = self.script.pop(0) if self.script else None
        if isinstance(fault, tuple):
            return fault
        version = f'"{hash(self.file)}"' if self.validator == "ETag" else formatdate(self.file[99])
        sent, start = {self.validator: version} if self.validator else {}, 0
        is_same = "If-Range" not in self.obeys or headers["If-Range"] in (None, version)
        if headers["Range"] and "Range" in self.obeys and is_same:
            start = int(headers["Range"][6:-1])
            sent["Content-Range"] = f"bytes {start}-{len(self.file) - 1}/{len(self.file)}"
        if start >= len(self.file):
            return 416, {}, b""
        rest = self.file[start:]
        return 206 if start else 200, {**sent, "Content-Length": len(rest)}, rest[:fault]


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and asked.append(seconds))
    return asked


@pytest.fixture
def server(tmp_path, monkeypatch, waits):
    server = Server()
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path))
    with serving(handler_for(server.answer)) as server.address:
        monkeypatch.setenv("EUROVOC_KG_MIRROR", server.address.replace("//", "//me:secret@"))
        yield server


def fetched(wanted=downloads.EURLEX57K):
    return downloads.fetch(wanted).read_bytes()


def interrupt(server):
    server.script = [MOST, *[BUSY] * 4]
    with pytest.raises(EurovocKgError) as raised:
        fetched()
    server.script.clear()
    server.ranges.clear()
    return str(raised.value)


def test_a_busy_server_is_waited_for_as_long_as_it_says(server, waits):
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    soon = formatdate(time.time() + 200, usegmt=True)
    server.script = [(503, {"Retry-After": in_an_hour}, b"")]
    with pytest.raises(EurovocKgError, match=r"asks to wait 3\d\d\d s"):
        fetched()
    server.script = [BUSY, (429, {"Retry-After": "17"}, b""), (503, {"Retry-After": soon}, b"")]
    assert fetched() == OLD
    assert waits == [1, 17, pytest.approx(150, abs=50)]


def test_a_download_goes_on_for_as_long_as_it_gains(server, tmp_path):
    server.script = [500] * 9
    assert fetched() == OLD
    assert server.ranges == [None, *(f"bytes={500 * n}-" for n in range(1, 10))]
    assert [file.name for file in tmp_path.iterdir()] == ["eurlex57k.zip"]


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified", None])
def test_the_next_run_asks_only_for_the_rest(server, tmp_path, validator):
    server.validator = validator
    message = interrupt(server)
    assert "secret" not in message + str([file.read_bytes() for file in tmp_path.iterdir()])
    server.script = [(200, {"Content-Type": "text/html"}, b"<h1>Back soon</h1>")]
    assert fetched() == OLD
    assert server.ranges == [f"bytes={MOST}-"] * 2


def test_a_server_that_ignores_ranges_sends_it_all_again(server):
    server.obeys, server.script = set(), [MOST]
    assert fetched() == OLD
    server.script = [MOST] * 99
    with pytest.raises(EurovocKgError, match="cut off"):
        fetched(replace(downloads.EURLEX57K, file_name="other.zip"))
    assert len(server.ranges) == 2 + 5


@pytest.mark.parametrize(
    ("validator", "obeys", "requests"),
    [("ETag", {"Range", "If-Range"}, 1), ("ETag", {"Range"}, 2), (None, {"Range"}, 2)],
)
def test_parts_of_two_versions_are_never_joined(server, validator, obeys, requests):
    server.validator, server.obeys = validator, obeys
    interrupt(server)
    server.file = NEW
    assert fetched() == NEW
    assert (server.ranges[0], len(server.ranges)) == (f"bytes={MOST}-", requests)


def test_a_run_that_ended_after_the_last_byte_needs_nothing_more(server, tmp_path):
    interrupt(server)
    (tmp_path / "eurlex57k.zip.part").write_bytes(OLD)
    assert (fetched(), server.ranges) == (OLD, [f"bytes={len(OLD)}-"])


def test_a_cut_archive_is_noticed_although_no_length_was_announced(server):
    server.file = tarred({"a.txt": random.Random(1).randbytes(50_000).hex()})
    server.script = [(200, {"Content-Length": None}, server.file[:-2000])]
    assert fetched(downloads.MULTIEURLEX) == server.file


def test_two_commands_at_once_download_once(server):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(fetched, [downloads.EURLEX57K] * 4)) == [OLD] * 4
    assert server.ranges == [None]


def test_eurovoc_is_finished_from_the_portal(server, monkeypatch):
    assert downloads.EUROVOC.fallbacks == (
        "https://op.europa.eu/o/opportal-service/euvoc-download-handler?cellarURI=http%3A%2F%2F"
        "publications.europa.eu%2Fresource%2Fdistribution%2Feurovoc%2F20260708-0%2Fzip%2Fskos_core"
        "%2Feurovoc_in_skos_core_concepts.zip&fileName=eurovoc_in_skos_core_concepts.zip",
    )
    monkeypatch.delenv("EUROVOC_KG_MIRROR")
    portal, server.script = Server(), [MOST, (404, {}, b"")]
    with serving(handler_for(portal.answer)) as address:
        checksum = hashlib.sha256(OLD).hexdigest()
        local = replace(
            downloads.EUROVOC, url=server.address, fallbacks=(address,), sha256=checksum
        )
        assert (fetched(local), portal.ranges) == (OLD, [f"bytes={MOST}-"])


def test_a_page_is_asked_for_again_unless_the_site_admits_only_browsers(server, waits):
    server.script = [(503, {"Retry-After": "9"}, b""), (200, {}, b"The cod quota falls.")]
    assert [page.text for page in read(server.address, language="en")] == ["The cod quota falls."]
    server.script = [(202, {"x-amzn-waf-action": "challenge"}, b"")]
    with pytest.raises(EurovocKgError, match="only browsers"):
        read(server.address)
    assert waits == [9]
