import csv
import io
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler

import httpx
import psutil
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, XML, SPARQLWrapper

from tests.server import HTML, eventually, served
from tests.support import SAMPLE, serving

LABEL = f"SELECT ?label {{ <{SAMPLE}1002> skos:prefLabel ?label FILTER(LANG(?label) = 'fr') }}"
BROADER = f"CONSTRUCT WHERE {{ <{SAMPLE}1002> skos:broader ?parent }}"
LINK = (rdflib.URIRef(SAMPLE + "1002"), rdflib.SKOS.broader, rdflib.URIRef(SAMPLE + "1001"))
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


def ask(server, query, accept="*/*", **parameters):
    return server.http.post(
        "/sparql", data={"query": query, **parameters}, headers={"Accept": accept}
    )


@pytest.mark.parametrize(("method", "direct"), [(GET, False), (POST, False), (POST, True)])
def test_sparqlwrapper(server, method, direct):
    client = SPARQLWrapper(f"{server.address}/sparql")
    client.setMethod(method)
    if direct:
        client.setRequestMethod(POSTDIRECTLY)

    def answer(query, layout):
        client.setQuery(query)
        client.setReturnFormat(layout)
        return client.queryAndConvert()

    assert answer(LABEL, JSON)["results"]["bindings"] == [
        {"label": {"type": "literal", "value": "chômage", "xml:lang": "fr"}}
    ]
    assert answer(LABEL, XML).getElementsByTagName("literal")[0].firstChild.data == "chômage"
    assert answer(LABEL, CSV).decode() == "label\r\nchômage\r\n"
    assert answer("ASK { ?s a ekg:Topic }", JSON)["boolean"] is True
    assert set(answer(BROADER, XML)) == {LINK}


def test_rdflib_sees_every_layer_and_each_fact_once(server):
    graph = rdflib.Graph(
        SPARQLStore(f"{server.address}/sparql"), rdflib.graph.DATASET_DEFAULT_GRAPH_ID
    )
    assert list(graph.objects(LINK[0], rdflib.SKOS.broader)) == [LINK[2]]
    assert (
        list(graph.objects(LINK[0], rdflib.SKOS.narrower)).count(rdflib.URIRef(SAMPLE + "1003"))
        == 1
    )
    assert [int(n) for (n,) in graph.query("SELECT (COUNT(*) AS ?n) { ?d a ekg:Document }")] == [
        200
    ]


@pytest.mark.parametrize(
    "media_type",
    ["text/turtle", "application/n-triples", "application/ld+json", "application/rdf+xml"],
)
def test_graph_formats(server, media_type):
    reply = ask(server, BROADER, f"text/csv, {media_type};q=0.5")
    assert reply.headers["content-type"].startswith(media_type)
    assert set(rdflib.Graph().parse(data=reply.content, format=media_type)) == {LINK}


def test_a_request_names_its_dataset(server):
    layer = "https://example.org/kg/layer/"

    def holds(query, **graphs):
        return ask(server, query, **{k.replace("_", "-"): v for k, v in graphs.items()}).json()[
            "boolean"
        ]

    assert holds("ASK { ?d a ekg:Document }", default_graph_uri=layer + "documents")
    assert not holds("ASK { ?d a ekg:Document }", default_graph_uri=layer + "thesaurus")
    assert not holds(f"ASK FROM <{layer}thesaurus> {{ ?d a ekg:Document }}")
    assert holds("ASK { GRAPH ?g { ?d a ekg:Document } }")
    assert not holds("ASK { GRAPH ?g { ?d a ekg:Document } }", named_graph_uri=layer + "thesaurus")


def test_text_stays_text(server):
    query = r'SELECT * { VALUES (?a ?b ?c) { ("=1+1" -5 "x,\"y\"\rz") } }'
    for asked, first in (({}, "=1+1"), ({"download": "csv"}, "'=1+1")):
        table = ask(server, query, "text/csv", **asked).content.decode()
        assert list(csv.reader(io.StringIO(table, newline=""))) == [
            ["a", "b", "c"],
            [first, "-5", 'x,"y"\rz'],
        ]
    parsed = rdflib.query.Result.parse(
        io.BytesIO(ask(server, query, "application/xml").content), "xml"
    )
    assert [str(row["c"]) for row in parsed] == ['x,"y"\rz']
    control = ask(server, r'SELECT ("a\u000Bb" AS ?c) {}', "application/xml").content
    assert [str(row["c"]) for row in rdflib.query.Result.parse(io.BytesIO(control), "xml")] == [
        "a b"
    ]


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({"data": {"query": "SELECT {"}}, 400, "not valid SPARQL"),
        ({"data": {"query": ["ASK {}", "ASK {}"]}}, 400, "exactly one"),
        ({"data": {"query": "CLEAR ALL"}}, 400, "only read"),
        ({"data": {"update": "CLEAR ALL"}}, 403, "only reads"),
        (
            {"content": "CLEAR ALL", "headers": {"Content-Type": "application/sparql-update"}},
            403,
            "only reads",
        ),
        (
            {"content": b"\xff", "headers": {"Content-Type": "application/sparql-query"}},
            400,
            "UTF-8",
        ),
        ({"json": {"query": "ASK {}"}}, 415, "application/sparql-query"),
        ({"data": {"query": "ASK {}"}, "headers": {"Accept": "image/png"}}, 406, "text/csv"),
        ({"data": {"query": "ASK {}", "default-graph-uri": "no iri"}}, 400, "not valid"),
        ({"data": {"query": "ASK {}" + " " * 100_000}}, 413, "100,000 characters"),
        (
            {"data": {"query": "ASK { FILTER" + "(" * 45_000 + "1" + ")" * 45_000 + "}"}},
            500,
            "nested",
        ),
    ],
)
def test_bad_requests(server, request_, status, message):
    reply = server.http.post("/sparql", **request_)
    assert (reply.status_code, reply.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert message in reply.json()["detail"]
    assert server.select(LABEL) == [{"label": "chômage"}]


@pytest.mark.parametrize("path", ["/kg/document/demo-001/en", "/document/demo-001/en"])
def test_minted_iris_dereference(server, path):
    graph = rdflib.Graph().parse(data=server.http.get(path, headers={"Accept": "text/turtle"}).text)
    document = rdflib.URIRef("https://example.org/kg/document/demo-001/en")
    assert graph.value(document, rdflib.DCTERMS.identifier) == rdflib.Literal("demo-001")
    assert (
        server.http.get(path, headers=HTML).headers["location"]
        == "/document?id=demo-001&language=en"
    )


def test_what_has_no_page_shows_its_triples(server):
    assert "ekg:coherence" in server.http.get("/kg/topic/0", headers=HTML).text
    assert server.http.get("/kg/topic/9999").status_code == 404
    assert server.http.get("/resource", params={"iri": "a> ?p ?o } #"}).status_code == 404


@pytest.fixture(scope="module")
def remotes():
    """Two endpoints of our own, and the ports that were called."""
    called = []

    class Remote(BaseHTTPRequestHandler):
        def do_POST(self):
            called.append(self.server.server_port)
            self.rfile.read(int(self.headers["Content-Length"]))
            body = b'{"head":{"vars":["x"]},"results":{"bindings":[{"x":{"type":"literal","value":"far"}}]}}'
            self.send_response(200)
            self.send_header("Content-Type", "application/sparql-results+json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with serving(Remote) as allowed, serving(Remote) as other:
        yield allowed, other, called


@pytest.fixture(scope="module")
def limited(sample_folder, remotes):
    limits = ["--query-timeout", 4, "--allow-origin", "https://example.org"]
    host = remotes[0].removeprefix("http://")
    with served(
        sample_folder, "--read-only", "--allow-service", host, *limits, fresh=True
    ) as running:
        yield running


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <OTHER> { ?x ?y ?z }",
        "service silent<OTHER>{ ?x ?y ?z }",
        "OPTIONAL { ?s ?p 1 } ?s ekg:level 3SERVICE<OTHER>{ ?x ?y ?z }",
        "SERVICE # <ALLOWED>\n <OTHER> { ?x ?y ?z }",
        "SERVICE <ALLOWED@OTHER_HOST/> { ?x ?y ?z }",
        "VALUES ?where { <OTHER> } SERVICE ?where { ?x ?y ?z }",
        "SERVICE other: { ?x ?y ?z }",
        "SERVICE:{ ?x ?y ?z }",
        "SERVICE <ALLOWED> { ?x ?y ?z } SERVICE <OTHER> { ?x ?y ?z }",
        "FILTER EXISTS { SERVICE <OTHER> { ?x ?y ?z } }",
        "BIND('#' AS ?a) FILTER(1 <2 || '>' = ?a) SERVICE <OTHER> { ?x ?y ?z }",
        r"\u0053ERVICE <OTHER> { ?x ?y ?z }",
    ],
)
@pytest.mark.slow
def test_service_calls_no_host_that_was_not_allowed(limited, remotes, pattern):
    allowed, other, called = remotes
    query = f"PREFIX other: <OTHER> PREFIX : <OTHER> SELECT ?x {{ {pattern} }}"
    query = query.replace("OTHER_HOST", other.removeprefix("http://"))
    called.clear()
    reply = ask(limited, query.replace("OTHER", other).replace("ALLOWED", allowed))
    assert (reply.status_code, called) == (400 if pattern.startswith("\\u") else 403, [])


@pytest.mark.slow
def test_service_calls_an_allowed_host_only_on_a_server_that_allows_it(server, limited, remotes):
    query = f"SELECT ?x {{ SERVICE <{remotes[0]}/sparql> {{ ?x ?y ?z }} }}"
    assert limited.select(query) == [{"x": "far"}]
    assert "--allow-service" in ask(server, query).json()["detail"]


def test_the_word_service_is_not_refused(server):
    query = "PREFIX service: <a:service> SELECT ?service { BIND('SERVICE <a:b> {}' AS ?service) } # service"
    assert server.select(query) == [{"service": "SERVICE <a:b> {}"}]
    assert ask(server, "SELECT ?service {").status_code == 400


@pytest.mark.slow
def test_a_runaway_query_is_ended_and_stalls_no_other(limited):
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(ask, limited, ENDLESS)
        time.sleep(0.3)
        assert limited.select(LABEL) == [{"label": "chômage"}]
        assert not runaway.done()
    assert runaway.result().status_code == 500
    assert "time limit of 4 s" in runaway.result().json()["detail"]


def test_a_query_is_ended_at_the_memory_limit(server):
    doublings = " ".join(f"BIND(CONCAT(?x{n}, ?x{n}) AS ?x{n + 1})" for n in range(24))
    reply = ask(server, f"SELECT (STRLEN(?x24) AS ?n) {{ BIND('{'x' * 32}' AS ?x0) {doublings} }}")
    assert reply.status_code == 500
    assert "memory limit of 250 MB" in reply.json()["detail"]


@pytest.mark.slow
def test_only_named_sites_may_read_query_results(server, limited):
    def shared_with(running, origin, path="/sparql?query=ASK{}"):
        return running.http.get(path, headers={"Origin": origin}).headers.get(
            "access-control-allow-origin"
        )

    assert shared_with(limited, "https://example.org") == "https://example.org"
    assert shared_with(limited, "https://example.com") is None
    assert shared_with(server, "https://example.org") is None
    assert shared_with(limited, "https://example.org", "/document?id=demo-001") is None


@pytest.mark.slow
def test_no_query_outlives_a_killed_server(limited):
    """The last user of this server."""

    def is_gone(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    limited.select(LABEL)
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(ask, limited, ENDLESS)
        time.sleep(0.5)
        workers = psutil.Process(limited.process.pid).children()
        limited.process.kill()
    assert workers and isinstance(runaway.exception(), httpx.TransportError)
    eventually(lambda: all(map(is_gone, workers)), 10)
