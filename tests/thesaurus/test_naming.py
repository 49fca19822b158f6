"""The same name means the same concept in every command, parameter and page."""

import html
import json
import re
from urllib.parse import quote

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from tests.server import HTML, served
from tests.support import column, rows, write_turtle

WIND = "http://eurovoc.europa.eu/c_77ab"
HASH = "http://example.org/terms#"
THESAURUS = f"""
ev:c_77ab a skos:Concept ; skos:notation "E.6.7", "6.7" ; skos:broader ev:1 ;
    skos:prefLabel "wind energy"@en, "énergie éolienne"@fr ; skos:altLabel "wind-power"@en .
ev:1 a skos:Concept ; skos:prefLabel "fuel"@en ; skos:topConceptOf ev:m .
ev:m a skos:ConceptScheme ; skos:prefLabel "6626 soft energy"@en ; euvoc:domain ev:d .
ev:d skos:prefLabel "66 ENERGY"@en .
@prefix h: <{HASH}> .
h:c a skos:Concept ; skos:prefLabel "C"@en .
h:cpp a skos:Concept ; skos:prefLabel "C++"@en ; skos:broader h:c .
h:paste a skos:Concept ; skos:prefLabel "pâte"@fr .
h:pie a skos:Concept ; skos:prefLabel "pâté"@fr .
h:bière a skos:Concept ; skos:prefLabel "beer"@en, "ale"@en-GB, "bayer"@nb .
h:8.1 a skos:Concept ; skos:prefLabel "tides"@en .
<http://example.org/other?a=1&b=x+y#z> a skos:Concept ; skos:prefLabel "oddity"@en .
"""
TEXT = "Wind energy is a fuel that turbines take from the air."
SPELLINGS = [
    *(WIND, f"<{WIND}>", WIND.replace("http", "https"), "ev:c_77ab", "eurovoc:c_77ab"),
    *("c_77ab", "C_77AB", "6.7", "e.6.7", "wind energy", " WIND  Energy", "énergie éolienne"),
    *("energie eolienne", "wind-power", "wind power"),
]
NO_NAMES = ["gnd:c_77ab", "http://example.org/c_77ab", "6-7", "wind", "C#"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("naming")
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_turtle(folder / "t.ttl", THESAURUS))
    names = [*SPELLINGS, *NO_NAMES]
    graph.add(*(Document(f"d{n}", TEXT, "en", subjects=(x,)) for n, x in enumerate(names)))
    return folder / "kg"


@pytest.fixture(scope="module")
def graph(folder):
    return KnowledgeGraph(folder)


@pytest.fixture(scope="module")
def http(folder):
    with served(folder, "--read-only") as server:
        yield server.http


def reconciled(http, path="/reconcile", **question):
    reply = http.post(path, data={"queries": json.dumps({"q": question})})
    assert reply.status_code == 200, reply.text
    return reply.json()["q"]["result"]


def by_subject(graph, http, name):
    id = f"d{[*SPELLINGS, *NO_NAMES].index(name)}"
    return column(graph.query(f'SELECT ?c {{ ?d dct:identifier "{id}" ; dct:subject ?c }}'), "c")


def by_exclusion(graph, http, name, option="exclude"):
    [found] = graph.suggest(Document("x", TEXT, "en"), limit=99, **{option: [name]})
    live = column(graph.query("SELECT ?c { ?c a ekg:Descriptor }"), "c")
    return list(set(live) - {x.uri for x in found.suggestions})


def by_page(http, path, **parameters):
    page = http.get(path, params=parameters, headers=HTML)
    return [WIND] if page.status_code == 200 and "wind-power" in page.text else []


def by_following(graph, http, name):
    graph.follow("http://127.0.0.1/feed", about=[name])
    return graph.feeds()[0].about


DOORS = {
    "subject": by_subject,
    "exclude": by_exclusion,
    "exclude-subtree": lambda graph, http, x: by_exclusion(graph, http, x, "exclude_subtrees"),
    "parameter": lambda graph, _, x: column(
        graph.query("SELECT ?concept { ?concept a skos:Concept }", concept=x), "concept"
    ),
    "search": lambda graph, _, x: list(graph.search(concepts=[x]).descriptors),
    "concepts": lambda graph, _, x: [
        hit.uri for hit in graph.concepts(x) if hit.match in ("id", "exact")
    ],
    "follow": by_following,
    "accept-link": lambda graph, _, x: [graph.accept_link(x, "http://example.org/far").concept],
    "judge": lambda graph, _, x: list(graph.judge("d0", {x: "good"}, who=x).judgements),
    "page": lambda _, http, x: by_page(http, "/concept", iri=x),
    "editor": lambda _, http, x: by_page(http, "/query", name="labels", concept=x),
    "preview": lambda _, http, x: by_page(http, "/reconcile/preview", id=x),
    "reconcile": lambda _, http, x: [y["id"] for y in reconciled(http, query=x) if y["match"]],
}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.slow
def test_every_spelling_through_every_door(graph, http, door):
    def meant(name):
        try:
            return DOORS[door](graph, http, name)
        except InputError:
            return []

    expected = {name: [WIND] for name in SPELLINGS} | {name: [] for name in NO_NAMES}
    if door in ("accept-link", "follow", "judge"):  # Each name costs a write.
        expected = {x: expected[x] for x in ("ev:c_77ab", "6.7", "energie eolienne", "wind")}
    assert {name: meant(name) for name in expected} == expected


def named(graph, name):
    return graph.search(concepts=[name]).descriptors.popitem()[0].removeprefix(HASH)


def test_the_closest_spelling_wins_and_a_tie_is_refused(graph):
    names = ["pâte", "PÂTÉ", "c++", "C", "8.1", "bi%C3%A8re"]
    assert [named(graph, x) for x in names] == ["paste", "pie", "cpp", "c", "8.1", "bière"]
    assert [(hit.label, hit.match) for hit in graph.concepts("8.1")] == [("tides", "id")]
    with pytest.raises(InputError, match=r"several concepts.*paste.*pie"):
        named(graph, "pate")


def test_a_field_needs_no_code(graph):
    assert named(graph, "Soft energy") == "http://eurovoc.europa.eu/m"
    assert rows(graph.query("concept", concept="soft energy"), "label") == [("66 ENERGY",)]


@pytest.mark.parametrize("label", ["C++", "beer", "oddity", "wind energy"])
def test_openrefine_reaches_the_preview_and_the_page_of_any_iri(http, label):
    manifest, id = http.get("/reconcile").json(), reconciled(http, query=label)[0]["id"]
    encode_uri = quote(id, safe=";,/?:@&=+$!*'()#")
    for kind in ("preview", "view"):
        page = http.get(manifest[kind]["url"].replace("{{id}}", encode_uri), headers=HTML)
        assert page.status_code == 200 and label in html.unescape(page.text)
    extend = json.dumps({"ids": [id], "properties": [{"id": "label"}, {"id": "iri"}]})
    row = http.get("/reconcile", params={"extend": extend}).json()["rows"][id]
    assert row["label"] == [{"str": label}] and re.fullmatch("http[^%]+", row["iri"][0]["str"])


@pytest.mark.parametrize(
    ("path", "extra"),
    [
        ("/reconcile/", {}),
        ("/reconcile/en/", {}),
        ("/reconcile", {"type": None, "limit": None, "properties": None}),
        ("/reconcile", {"type": "skos:Concept"}),
        ("/reconcile", {"type": ["http://www.w3.org/2004/02/skos/core#Concept"]}),
    ],
)
def test_what_clients_add_to_a_question_changes_nothing(http, path, extra):
    found = reconciled(http, path, query="wind energy", **extra)
    assert found == reconciled(http, query="wind energy") and found[0]["id"] == WIND
    assert http.get(path).json()["preview"]["url"].count("//") == 1


def test_the_server_takes_close_languages(http):
    found = http.post("/v1/projects/eurovoc-no/suggest", data={"text": "De drakk bayer."}).json()
    assert found["results"][0]["label"] == "bayer"
    assert http.get("/v1/projects/eurovoc-da").status_code == 404
    assert reconciled(http, "/reconcile/en-AU", query="beer")[0]["name"] == "ale"
    http.get("/browse?labels=en-GB", headers=HTML)
    page = http.get("/browse", headers=HTML).text
    http.cookies.clear()
    assert ">ale<" in page and ">beer<" not in page and "English (GB)" in page
