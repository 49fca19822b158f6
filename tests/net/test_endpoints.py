"""Linking, querying and exporting across real servers, and servers that fail."""

import json
import re
from pathlib import Path

import pytest

from eurovoc_kg import EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.net import retry
from eurovoc_kg.sources import wikidata
from tests.endpoints import FAULTS, Handler, failing, oxigraph, passed_on, select
from tests.linking.test_linking import COMPUTED, OUT, SEA, short
from tests.support import SMALL_THESAURUS, ask, cli, files_of, json_lines, serving, write_turtle

WIKIDATA = """
wd:Q1 wdt:P5437 "1" ; rdfs:label "cod"@en, "morue"@fr .
wd:Q2 wdt:P5437 "c_2" .
wd:Q4 wdt:P5437 "4" ; rdfs:label "Interreg"@mul, "INTERREG"@de .
wd:Q5 wdt:P5437 "5" ; rdfs:label "Roma"@mul, "Rome"@en .
wd:Q6 wdt:P5437 "6" ; rdfs:label "Kurzarbeit"@de .
wd:Q3 wdt:P5437 "999" .
"""
EUROVOC = 'ev:1 a skos:Concept ; skos:prefLabel "cod"@en . ev:c_2 a skos:Concept .'
MESSAGES = {
    "down": "cannot be reached",
    "slow": "did not answer within 1 s",
    "dripping": "did not answer within 1 s",
    "empty": "an empty reply",
    "cut off": "cut off",
    "web page": "no SPARQL result but 'Maintenance'",
    "no rows": "no SKOS concept|no item",
}


@pytest.fixture(autouse=True)
def impatient(monkeypatch, tmp_path):
    monkeypatch.setattr(retry, "BACK_OFF", (0.0,))
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    more = f"<{OUT}cod> skos:inScheme <{OUT}few> . :cod :landed 7 ."
    file = write_turtle(tmp_path_factory.mktemp("remote") / "all.ttl", SEA + WIKIDATA + more)
    with oxigraph(file) as address:
        yield address


def test_an_endpoint_gives_what_the_file_gives(loaded, server):
    graph = loaded(SMALL_THESAURUS)
    assert short(graph.link(f"{server}/query")) == COMPUTED
    assert short(graph.link(f"{server}/query", scheme=f"{OUT}few")) == {("cod", "exact", "cod")}


def test_whatever_counts_in_a_file_counts_at_an_endpoint(loaded, tmp_path):
    file = write_turtle(
        tmp_path / "other.ttl",
        """
        <urn:o:1> a skos:Concept ; skos:prefLabel "G.1 Gadidae"@en ; rdfs:label "cod"@en .
        <urn:o:2> skos:prefLabel "wheat"@en .
        <urn:o:3> a skos:Concept ; skos:prefLabel "tillage"@en ;
            skosxl:hiddenLabel [ skosxl:literalForm "farming"@en ] .
        <urn:o:4> a skos:Collection ; skos:prefLabel "fish"@en .
        :salmon skos:closeMatch <urn:o:5> .
        """,
    )
    graph = loaded(SMALL_THESAURUS)
    with oxigraph(file) as address:
        remote = graph.link(f"{address}/query", name="other")
    remote += graph.queued_links()
    assert {x.other for x in remote} >= {"urn:o:1", "urn:o:2", "urn:o:5"}
    assert remote == graph.link(file) + graph.queued_links()


@pytest.mark.slow
def test_a_server_that_silently_caps_its_rows_loses_nothing(loaded, server):
    class Capping(Handler):
        def answer(self, body):
            reply = passed_on(server, body).json()
            del reply["results"]["bindings"][3:]
            self.send(json.dumps(reply).encode())

    with serving(Capping) as address:
        assert short(loaded(SMALL_THESAURUS).link(address)) == COMPUTED


def test_wikidata_is_asked_politely_in_batches_and_only_once(loaded, server, monkeypatch):
    agents, waits = [], []

    class Busy(Handler):
        def answer(self, body):
            agents.append(self.headers["User-Agent"])
            if len(agents) == 2:
                self.send(b"", 429, Retry_After="17")
            else:
                self.send(passed_on(server, body).content)

    graph = loaded(EUROVOC)
    monkeypatch.setattr(wikidata, "BATCH", 1)
    monkeypatch.setattr(retry.time, "sleep", waits.append)
    with serving(Busy) as address:
        monkeypatch.setenv("EUROVOC_KG_WIKIDATA", address)
        found = graph.link("wikidata", contact="me@example.org")
        assert graph.link("wikidata") == found
        assert (len(agents), max(waits)) == (3, 17)
        graph.link("wikidata", refresh=True)
    assert len(agents) == 5
    assert re.match(r"eurovoc-kg/\S+ \(me@example.org\)", agents[0])
    assert [x.other_label for x in found] == ["cod", ""]
    assert ask(graph, "ev:1 skos:exactMatch wd:Q1 . ev:c_2 skos:exactMatch wd:Q2")


def test_a_wikidata_item_without_an_english_label_has_another(loaded, server, monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_WIKIDATA", f"{server}/query")
    found = loaded(" ".join(f"ev:{n} a skos:Concept ." for n in (4, 5, 6))).link("wikidata")
    assert sorted(x.other_label for x in found) == ["Interreg", "Kurzarbeit", "Rome"]


def test_wikidata_needs_eurovoc(loaded, server, monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_WIKIDATA", f"{server}/query")
    with pytest.raises(InputError, match="not EuroVoc"):
        loaded(SMALL_THESAURUS).link("wikidata")


def test_an_official_alignment_by_name(loaded, monkeypatch):
    class Mirror(Handler):
        def answer(self, body):
            assert self.path == "/align_EuroVoc_Country.rdf"
            self.send(
                b"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
                <r:Description r:about="http://eurovoc.europa.eu/1"><exactMatch r:resource="urn:x"
                xmlns="http://www.w3.org/2004/02/skos/core#"/></r:Description></r:RDF>"""
            )

    with serving(Mirror) as address:
        monkeypatch.setenv("EUROVOC_KG_MIRROR", address)
        [found] = loaded(EUROVOC).link("eurovoc-countries")
    assert (found.other, found.origin, found.source) == ("urn:x", "published", "eurovoc-countries")


@pytest.mark.slow
@pytest.mark.parametrize("fault", MESSAGES)
def test_a_failing_endpoint_is_named_and_changes_nothing(loaded, tmp_path, monkeypatch, fault):
    graph = loaded(EUROVOC)
    graph.link(write_turtle(tmp_path / "sea.ttl", SEA))
    before = files_of(tmp_path)
    with failing(fault) as address:
        monkeypatch.setenv("EUROVOC_KG_WIKIDATA", address)
        for other in (address.replace("//", "//me:secret@"), "wikidata"):
            with pytest.raises(EurovocKgError, match=MESSAGES[fault]) as raised:
                graph.link(other, name="sea", timeout=1)
            assert address in str(raised.value)
    assert files_of(tmp_path) == before


def test_a_redirect_is_not_followed(loaded, server):
    class Moved(Handler):
        def answer(self, body):
            self.send(b"", 302, Location=f"{server}/query")

    with serving(Moved) as address, pytest.raises(EurovocKgError, match=f"name {server}/query"):
        loaded(SMALL_THESAURUS).link(address)


def test_the_manuals_federated_query(loaded, server, tmp_path, monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_WIKIDATA", f"{server}/query")
    loaded(EUROVOC).link("wikidata")
    manual = (Path(__file__).parents[2] / "docs" / "linking.md").read_text("utf-8")
    query = re.search(r"```sparql\n([^`]*SERVICE[^`]*)```", manual)[1]
    query = query.replace(wikidata.ADDRESS, f"{server}/query")
    answer = json_lines(cli("query", query, "-w", tmp_path / "kg", "--format", "jsonl"))
    assert answer == [{"concept": "http://eurovoc.europa.eu/1", "name": "morue"}]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_service_is_named(small, fault):
    with failing(fault) as address, pytest.raises(EurovocKgError, match=f"endpoint {address}"):
        small.query_within(0.5, f"SELECT * {{ SERVICE <{address}> {{ ?s ?p ?o }} }}")


@pytest.mark.slow
def test_the_command_ends_although_the_service_never_answers(sample_folder):
    with failing("slow") as address:
        query = f"SELECT * {{ SERVICE <{address}> {{ ?s ?p ?o }} }}"
        failed = cli("query", query, "-w", sample_folder, "--timeout", "0.5", timeout=60)
    assert (failed.returncode, failed.stdout, len(failed.stderr.splitlines())) == (1, "", 1)


@pytest.mark.slow
def test_a_push_replaces_its_own_graph_and_no_other(small, sample_folder, tmp_path):
    def sizes(address):
        query = "SELECT ?g (COUNT(*) AS ?n) { { GRAPH ?g { ?s ?p ?o } } UNION { ?s ?p ?o } } GROUP BY ?g"
        return {x.get("g", {}).get("value"): int(x["n"]["value"]) for x in select(address, query)}

    with oxigraph(write_turtle(tmp_path / "theirs.ttl", ":a :b :c .")) as address:
        assert cli("export", f"{address}/store", "-w", sample_folder).returncode == 0
        with pytest.raises(InputError, match="perhaps from another workspace"):
            small.push(f"{address}/store")
        small.push(f"{address}/store", graph="https://example.org/kg/dataset", layers=["groups"])
        triples, name = small.push(f"{address}/store")
        assert sizes(address) == {None: 1, "https://example.org/kg/dataset": triples}
        few, _ = small.push(f"{address}/store", graph="default", layers=["groups"])
        small.push(f"{address}/store", graph="urn:a&b#c", layers=["groups"])
        assert sizes(address) == {None: few, name: triples, "urn:a&b#c": few}
        with pytest.raises(EurovocKgError, match="refused the graph: 40"):
            small.push(f"{address}/query")


def test_a_push_to_a_busy_store_is_sent_again_whole(small, monkeypatch):
    received = []

    class Busy(Handler):
        def answer(self, body):
            received.append((self.headers["Authorization"], body))
            self.send(b"", 503 if len(received) == 1 else 201)

    monkeypatch.setenv("EUROVOC_KG_STORE_LOGIN", "me:%41/@")
    with serving(Busy) as address:
        small.push(address, graph="urn:ours", layers=["groups"])
    assert received == [("Basic bWU6JTQxL0A=", received[0][1])] * 2
    assert b"ekg:group" in received[0][1]


@pytest.mark.parametrize("fault", ["down", "slow", "cut off"])
def test_a_failed_push_is_named_without_the_password(sample_folder, fault):
    with failing(fault) as address, pytest.raises(EurovocKgError, match=address) as raised:
        with_login = address.replace("//", "//me:secret@")
        KnowledgeGraph(sample_folder).push(
            with_login, graph="urn:ours", layers=["groups"], timeout=0.5
        )
    assert "secret" not in str(raised.value)
