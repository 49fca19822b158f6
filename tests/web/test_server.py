"""Who may write, and what holds while the workspace changes under a server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rdflib
from lxml import html

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.options import ServerOptions
from tests.server import FISHING, HTML, eventually, hosted, served
from tests.support import EX, SAMPLE, cli, rows, write_jsonl

VERDICT = {f"verdict {SAMPLE}1002": "good"}
TOKEN = "a token for the tests"
MARKUP = '<script>alert("&")</script>'
ODD_ID = "a/b é#?&(01)"
ODD_THESAURUS = f"""
:top a skos:Concept ; skos:prefLabel '''{MARKUP} fish''' ; skos:scopeNote '''{MARKUP}''' ;
    skos:exactMatch <javascript:alert(1)> .
:a a skos:Concept ; skos:prefLabel "hen" ; skos:broader :b .
:b a skos:Concept ; skos:prefLabel "egg" ; skos:broader :a .
"""


def test_a_read_only_server_takes_no_verdict(server):
    reply = server.write("/review", VERDICT, id="demo-001")
    assert (reply.status_code, reply.json()["detail"]) == (403, "This server is read-only.")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("example.org", 400),
        ("127.0.0.1.example.org:1", 400),
    ],
)
def test_the_host_is_checked(server, host, status):
    assert server.http.get("/sparql?query=ASK{}", headers={"Host": host}).status_code == status


def test_a_body_past_the_limit_is_refused(server):
    headers = {"Content-Type": "application/sparql-query"}
    chunks = (b" " * 1_000_000 for _ in range(11))
    streamed = server.http.post("/sparql", content=chunks, headers=headers)
    upload = server.http.post("/", files={"file": ("a.txt", b"x" * 11_000_000)}, headers=HTML)
    for reply in (streamed, upload):
        assert reply.status_code == 413 and "takes 10 MB at most" in reply.text


@pytest.mark.parametrize(
    ("options", "writable"),
    [
        ({}, True),
        ({"host": "::1"}, True),
        ({"host": "0.0.0.0"}, False),
        ({"host": ""}, False),
        ({"names": ["kg.example.org"]}, False),
        ({"host": "0.0.0.0", "token": TOKEN}, True),
    ],
)
def test_a_server_that_others_reach_needs_a_token_to_be_written_to(options, writable):
    assert ServerOptions(Path(), **options).takes_writes == writable


@pytest.mark.parametrize(
    "options", [{"token": ""}, {"services": ["http://a/b"]}, {"query_seconds": 0}]
)
def test_bad_options(options):
    with pytest.raises(InputError):
        ServerOptions(Path(), **options)


@pytest.mark.slow
def test_serve_says_why_it_cannot_start(server, sample_folder, tmp_path):
    missing = cli("serve", "-w", tmp_path / "none", "--port", 0)
    assert (missing.returncode, missing.stdout) == (2, "") and "no workspace" in missing.stderr
    taken = cli("serve", "-w", sample_folder, "--port", server.address.rpartition(":")[2])
    assert taken.returncode == 1 and "--port" in taken.stderr


@pytest.mark.slow
def test_a_token_and_a_name_are_needed_behind_a_proxy(loaded, tmp_path):
    graph = loaded(ODD_THESAURUS)
    graph.add(Document("a", "hen", "en"))
    with served(tmp_path / "kg", "--allow-host", "kg.example.org", "--token", TOKEN) as server:
        assert server.http.get("/", headers={"Host": "kg.example.org"}).status_code == 200
        verdict = {f"verdict {EX}a": "good"}
        assert server.write("/review", verdict, id="a").status_code == 403
        assert server.write("/sign-in", {"name": "one", "token": "wrong"}).status_code == 403
        assert server.write("/review", verdict, id="a").status_code == 403
        signed = server.write(
            "/sign-in", {"name": "é; one", "token": TOKEN, "back": "//example.org"}
        )
        assert signed.headers["location"] == "/"
        assert server.write("/review", verdict, id="a").status_code == 204
    assert [review.who for review in graph.reviews()] == ["é; one"]


@pytest.mark.slow
def test_nobody_is_anybody_before_signing_in_or_after_signing_out(loaded, tmp_path):
    graph = loaded(ODD_THESAURUS)
    graph.add(Document("a", "hen", "en"))
    graph.judge("a", {}, comments={"hen": "a note of the owner"})
    owner, verdict = graph.reviews()[0].who, {f"verdict {EX}a": "good"}
    with hosted(tmp_path / "kg", token=TOKEN) as server:

        def is_nobody():
            shown = server.http.get("/review?id=a").text
            is_refused = server.write("/review", verdict, id="a").status_code == 403
            return is_refused and "a note" not in shown and f"by {owner}" not in shown

        assert is_nobody()
        blank = server.write("/sign-in", {"name": "   ", "token": TOKEN})
        assert blank.status_code == 400 and "A name needs" in blank.text and is_nobody()
        server.write("/sign-in", {"name": owner.upper(), "token": TOKEN})
        assert "a note" in server.http.get("/review?id=a").text
        assert server.write("/sign-out", {}).status_code == 303 and is_nobody()


@pytest.mark.slow
def test_a_workspace_that_cannot_be_written_to_says_so(loaded, tmp_path):
    loaded(ODD_THESAURUS).add(Document("a", "hen", "en"))
    (tmp_path / "kg").chmod(0o555)
    with hosted(tmp_path / "kg") as server:
        # Root may write anywhere, but not into a missing folder.
        if os.access(tmp_path / "kg", os.W_OK):
            (tmp_path / "kg" / "journal.sqlite").symlink_to(tmp_path / "none" / "journal")
        reply = server.write("/review", {f"verdict {EX}a": "good"}, id="a")
    assert reply.json()["detail"].startswith("The workspace's folder is read-only")


@pytest.mark.slow
def test_a_removed_document_is_gone_at_once(copy):
    graph = KnowledgeGraph(copy)
    title = graph.document("demo-001").title
    with hosted(copy) as server:
        old = copy / "generations" / Workspace(copy).manifest().generation
        asked = "SELECT * { ?d dct:identifier 'demo-001' }"
        assert (
            server.select(asked) and title in server.http.get("/search", params={"q": title}).text
        )
        graph.remove("demo-001")
        assert server.http.get("/document?id=demo-001").status_code == 404
        assert not server.select(asked)
        assert "demo-001" not in server.http.get("/search", params={"q": title}).text
        for path in ("/", "/audit", "/maps", "/reviews", "/concept?iri=1002", "/v1/projects"):
            assert server.http.get(path).is_success
        for path in ("/document?view=profile&id=demo-002", "/review?id=demo-002"):
            reply = server.http.get(path)
            assert reply.is_success and "demo-001" not in reply.text
        eventually(lambda: not old.exists(), 30)


@pytest.mark.slow
def test_a_growing_workspace_with_odd_content(loaded, tmp_path):
    graph = loaded(ODD_THESAURUS)
    with served(tmp_path / "kg") as server:

        def page(path, **parameters):
            reply = server.http.get(path, params=parameters, headers=HTML, follow_redirects=True)
            assert reply.status_code == 200, (path, reply.text)
            assert "<script>" not in reply.text and 'href="javascript' not in reply.text
            return html.fromstring(reply.text).text_content()

        for path in ("/", "/browse", "/maps", "/audit", "/reviews", "/reviews/next", "/query"):
            page(path)
        assert MARKUP in page("/search", q="fish")
        assert MARKUP in page("/concept", iri=EX + "top")
        assert "egg" in page("/concept", iri=EX + "a")
        pasted = server.http.post("/", data={"text": f"{MARKUP} hen and egg", "language": "en"})
        assert "<script>" not in pasted.text and "</script> <mark" not in pasted.text
        assert html.fromstring(pasted.text).xpath("//article/mark/text()")[-2:] == ["hen", "egg"]

        graph.add(Document(ODD_ID, f"{MARKUP} fish", "en", MARKUP, subjects=(EX + "top",)))
        eventually(lambda: server.http.get("/document", params={"id": ODD_ID}).is_success)
        for view in ("descriptors", "summaries", "profile"):
            assert MARKUP in page("/document", id=ODD_ID, view=view)
        assert server.write("/review", {f"comment {EX}top": f'">{MARKUP}'}, id=ODD_ID).is_success
        assert MARKUP in page("/reviews/next")
        assert MARKUP in page("/query", name="document", id=ODD_ID)
        (found,) = server.select("SELECT ?d { ?d a ekg:Document }")
        path = found["d"].removeprefix("https://example.org")
        assert ODD_ID in page(path)
        assert (
            rdflib.URIRef(found["d"])
            in rdflib.Graph().parse(data=server.http.get(path).text).subjects()
        )


@pytest.mark.slow
def test_writes_and_rebuilds(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    with served(copy, fresh=True) as server:
        own, first = server.address, copy / "generations" / Workspace(copy).manifest().generation
        for path in ("/review?id=demo-001", "/audit", "/jobs/map", "/sign-in"):
            for origin in (None, "null", "https://example.org", "http://127.0.0.1:1"):
                headers = {"Origin": origin} if origin else {}
                assert server.http.post(path, data=VERDICT, headers=headers).status_code == 403
        relayed = {"Origin": own, "X-Forwarded-For": "192.0.2.1"}
        assert (
            server.http.post("/review?id=demo-001", data=VERDICT, headers=relayed).status_code
            == 403
        )
        assert not (copy / "journal.sqlite").exists()

        new = write_jsonl(
            tmp_path / "new.jsonl", [{"id": "new", "text": FISHING, "subjects": ["1002"]}]
        )
        command = [sys.executable, "-m", "eurovoc_kg", "add", new, "-w", copy]
        with subprocess.Popen(command) as adding:
            while adding.poll() is None:
                assert server.select("SELECT * { ?d dct:identifier 'demo-001' }")
                assert server.http.post(
                    "/v1/projects/eurovoc/suggest", data={"text": FISHING}
                ).json()["results"]
                assert server.http.get("/concept?iri=1002").is_success
        assert adding.returncode == 0
        assert server.select("SELECT * { ?d dct:identifier 'new' }")
        eventually(lambda: server.http.get("/document?id=new").is_success)

        def is_cleared():
            with Workspace(copy).write():
                pass
            return not first.exists()

        eventually(is_cleared)

        # A verdict waits for no writer, and reaches the graph after it.
        with Workspace(copy).write():
            assert server.write("/review", VERDICT, id="demo-001").status_code == 204
            assert 'value="good" checked' in server.http.get("/review?id=demo-001").text
            assert not graph.query("verdicts")
        eventually(lambda: server.select("SELECT * { ?j ekg:verdict 'good' }"))

        assert server.write("/review", VERDICT, id="new").status_code == 204
        server.process.kill()
    survivor = KnowledgeGraph(shutil.copytree(copy, tmp_path / "survivor"))
    survivor.train()
    assert rows(survivor.query("verdicts"), "id", "concept") == [
        ("demo-001", "1002"),
        ("new", "1002"),
    ]
