"""Doubtful links wait for review: in Python, by command, in the graph and on the page."""

import pytest

from eurovoc_kg import InputError, KnowledgeGraph
from eurovoc_kg.linking.sssom import read_sssom
from tests.encoders import write_encoder
from tests.linking.test_linking import COMPUTED, OUT, SEA, short
from tests.server import HTML, eventually, hosted
from tests.support import (
    EX,
    SMALL_DOCUMENTS,
    SMALL_THESAURUS,
    ask,
    cli,
    json_lines,
    rows,
    write_jsonl,
    write_turtle,
)

DOUBTFUL = """
s:durum skos:prefLabel "durum wheat"@en, "blé dur"@fr .
s:smoked skos:prefLabel "<b>smoked</b> salmon"@en .
"""
QUEUED = {("wheat", "narrow", "durum"), ("salmon", "narrow", "smoked")}


@pytest.fixture
def graph(loaded, tmp_path):
    graph = loaded(SMALL_THESAURUS)
    graph.link(write_turtle(tmp_path / "sea.ttl", SEA + DOUBTFUL))
    return graph


def test_nothing_queued_or_rejected_is_a_mapping(graph, tmp_path):
    assert short(graph.queued_links("sea")) == QUEUED
    graph.reject_link("wheat", "durum wheat")
    graph.export(tmp_path / "all.ttl")
    assert short(graph.mappings(output=tmp_path / "out.tsv")) == COMPUTED
    assert short(read_sssom((tmp_path / "out.tsv").read_text())) == COMPUTED
    again = KnowledgeGraph(tmp_path / "again")
    again.load(tmp_path / "all.ttl")
    for each in (graph, again):
        assert not ask(each, f"?c skos:narrowMatch ?o FILTER(?o IN (<{OUT}durum>, <{OUT}smoked>))")
    assert not ask(graph, f"?m a ekg:Mapping ; ekg:other <{OUT}smoked>")
    [waiting] = graph.queued_links()
    found = rows(graph.query("queued-links"), "label", "other", "confidence", "source")
    assert found == [("salmon", OUT + "smoked", waiting.confidence, "sea")]


def test_decisions_outlast_a_new_link_until_they_are_withdrawn(graph, tmp_path):
    graph.accept_link("wheat", "durum wheat")
    graph.reject_link("salmon", OUT + "smoked")
    kelp = 's:kelp skos:prefLabel "kelp"@en .'
    found = graph.link(write_turtle(tmp_path / "sea.ttl", SEA + DOUBTFUL + kelp))
    assert (short(found), graph.queued_links()) == (COMPUTED | {("wheat", "narrow", "durum")}, [])
    graph.withdraw_link("wheat", "durum wheat")
    assert short(graph.queued_links()) == {("wheat", "narrow", "durum")}
    assert not ask(graph, f":wheat skos:narrowMatch <{OUT}durum>")
    with pytest.raises(InputError, match="Nobody has decided"):
        graph.withdraw_link("wheat", "durum wheat")


def test_what_was_inferred_from_a_rejected_match_is_queued(graph):
    graph.reject_link("fish", OUT + "fish")
    assert short(graph.mappings()) == {("cod", "exact", "cod")}
    assert short(graph.queued_links()) == QUEUED | {("fish", "narrow", "eel")}


@pytest.mark.slow
def test_linking_again_uses_a_new_encoder_and_does_without_a_lost_one(
    graph, tmp_path, monkeypatch, caplog
):
    def by_meaning():
        graph.link(tmp_path / "sea.ttl")
        return any("alike in meaning" in each.reason for each in graph.mappings())

    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))
    graph.add(write_jsonl(tmp_path / "documents.jsonl", SMALL_DOCUMENTS))
    assert not by_meaning()
    graph.train(encoder=str(write_encoder(tmp_path / "tiny")))
    assert by_meaning()
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "empty"))
    write_turtle(tmp_path / "sea.ttl", SEA)
    assert not by_meaning()
    assert "Linking by labels alone" in caplog.text


@pytest.mark.slow
def test_commands(graph, tmp_path):
    workspace = ("-w", tmp_path / "kg")
    assert (
        "Queued for review: 2 doubtful links"
        in cli("link", tmp_path / "sea.ttl", *workspace).stderr
    )
    listed = json_lines(cli("queued-links", "--format", "jsonl", *workspace))
    assert {x["other"] for x in listed} == {OUT + "durum", OUT + "smoked"}
    assert listed[0]["confidence"] >= listed[1]["confidence"]


@pytest.mark.slow
def test_the_page_without_scripts(graph, tmp_path):
    form = {"concept": EX + "wheat", "other": OUT + "durum", "shown": "queued narrow"}
    with hosted(tmp_path / "kg") as server:
        page = server.http.get("/links", params={"q": "SMOK"}, headers=HTML).text
        assert ("&lt;b&gt;smoked" in page, "durum" in page) == (True, False)
        assert (
            server.http.post(
                "/links",
                data=form | {"decision": "reject"},
                headers={"Origin": "http://example.org"},
            ).status_code
            == 403
        )
        assert server.write("/links", form | {"decision": "close"}).status_code == 303
        late = server.write("/links", form | {"decision": "reject"})
        assert (late.status_code, "changed meanwhile" in late.text) == (409, True)
        downloaded = read_sssom(server.http.get("/links/mappings.tsv").text)
        assert short(downloaded) == COMPUTED | {("wheat", "close", "durum")}
        eventually(lambda: ask(graph, f":wheat skos:closeMatch <{OUT}durum>"))


def test_the_page_by_keyboard(graph, tmp_path, browser):
    first, second = graph.queued_links()
    with hosted(tmp_path / "kg") as server:
        browser.goto(f"{server.address}/links")
        for key in ("r", "r", "u", "u", "5"):
            browser.keyboard.press(key)
        browser.locator("#links:not(:has([aria-busy])) #link-1.queued").wait_for()
        for key in ("ArrowUp", "ArrowDown", "a"):
            browser.keyboard.press(key)
        browser.locator("#link-1.accepted").wait_for()
        browser.locator("#statuses", has_text="To review 0").wait_for()
    decided = {x.other: x.relation for x in graph.mappings() if x.origin == "accepted"}
    assert decided == {first.other: "related", second.other: "narrow"}
