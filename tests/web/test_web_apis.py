import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from annif_client import AnnifClient

from eurovoc_kg import Document
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.web.reconciler import scored_matches
from tests.server import FISHING
from tests.support import EX, SAMPLE

FRENCH = "Le chômage des jeunes augmente, et la formation professionnelle doit aider à trouver un emploi."


@pytest.fixture
def annif(server):
    return AnnifClient(f"{server.address}/v1/")


def reconciled(server, path="/reconcile", **query):
    reply = server.http.post(path, data={"queries": json.dumps({"q0": query})})
    assert reply.status_code == 200, reply.text
    return reply.json()["q0"]["result"]


def test_annif_projects(annif):
    assert annif.api_info.keys() == {"title", "version"}
    assert [x["project_id"] for x in annif.projects] == [
        "eurovoc",
        "eurovoc-de",
        "eurovoc-en",
        "eurovoc-fr",
    ]
    project = annif.get_project("eurovoc-fr")
    assert (project["language"], project["is_trained"]) == ("fr", True)
    assert project["backend"] == {"backend_id": "ensemble"}
    assert project["modification_time"].endswith("Z")
    with pytest.raises(ValueError, match="not found"):
        annif.get_project("yso-en")


def test_annif_suggests_what_the_indexer_does(annif, sample):
    (expected,) = sample.suggest(Document("x", FISHING), limit=4)
    found = annif.suggest("eurovoc", FISHING, limit=4)
    assert found == [
        {"uri": x.uri, "label": x.label, "notation": x.uri.removeprefix(SAMPLE), "score": x.score}
        for x in expected.suggestions
    ]
    assert annif.suggest("eurovoc", FISHING, limit=4, threshold=found[1]["score"]) == found[:2]
    assert annif.suggest("eurovoc", "") == []


def test_annif_labels_are_in_the_projects_language_unless_another_is_asked_for(annif, server):
    assert "chômage des jeunes" in [
        x["label"] for x in annif.suggest("eurovoc-fr", FRENCH, limit=3)
    ]
    assert "youth unemployment" in [x["label"] for x in annif.suggest("eurovoc", FRENCH, limit=3)]
    reply = server.http.post(
        "/v1/projects/eurovoc/suggest", data={"text": FRENCH, "language": "de"}
    )
    assert "Jugendarbeitslosigkeit" in [x["label"] for x in reply.json()["results"]]


def test_annif_batch(annif):
    documents = [{"text": FISHING, "document_id": "a"}, {"text": FRENCH}]
    assert annif.suggest_batch("eurovoc", documents, limit=3) == [
        {"document_id": "a", "results": annif.suggest("eurovoc", FISHING, limit=3)},
        {"document_id": None, "results": annif.suggest("eurovoc", FRENCH, limit=3)},
    ]


def test_annif_batch_leaves_empty_a_text_in_a_language_that_the_thesaurus_lacks(annif):
    texts = [{"text": "Kalastuskiintiöt ovat täynnä tänä vuonna."}, {"text": FISHING}]
    found = annif.suggest_batch("eurovoc", texts, limit=3)
    assert [x["results"] for x in found] == [[], annif.suggest("eurovoc", FISHING, limit=3)]


def test_annif_takes_any_limit(server):
    def found(limit):
        form = {"text": FISHING, "limit": limit}
        return server.http.post("/v1/projects/eurovoc/suggest", data=form).json()["results"]

    assert found(0) == []
    assert found(2000) == found(1000) != []


def test_callers_who_share_a_batch_get_their_own_answers(annif, sample):
    jobs = [(sample.document(f"demo-{n:03}").text, 3 + n % 2) for n in range(1, 17)]
    alone = [annif.suggest("eurovoc", *job) for job in jobs]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda job: annif.suggest("eurovoc", *job), jobs)) == alone


def test_annif_detects_languages(annif):
    results = annif.detect_language(FRENCH, ["en", "fr"])["results"]
    assert results[0]["language"] == "fr" and results[0]["score"] > 0.7
    assert {x["language"] for x in results} == {"en", "fr", None}


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("projects/eurovoc/suggest", {"data": {"limit": 1}}, 400),
        ("projects/eurovoc/suggest", {"data": {"text": "x", "limit": -1}}, 400),
        ("projects/eurovoc/suggest", {"data": {"text": "x", "threshold": 2}}, 400),
        ("projects/eurovoc/suggest", {"data": {"text": "x", "language": "fi"}}, 400),
        (
            "projects/eurovoc/suggest",
            {"data": {"text": "Kalastuskiintiöt ovat täynnä tänä vuonna."}},
            400,
        ),
        ("projects/eurovoc/suggest", {"data": {"text": "fish " * 200_001}}, 413),
        ("projects/eurovoc/suggest-batch", {"json": {"documents": [{"text": "x"}] * 33}}, 400),
        ("projects/eurovoc/learn", {"json": []}, 403),
        ("projects/other/suggest", {"data": {"text": "x"}}, 404),
        ("detect-language", {"json": {"text": "x", "languages": []}}, 400),
        ("detect-language", {"json": {"text": "fish", "languages": ["zu"]}}, 400),
    ],
)
def test_annif_errors(server, path, request_, status):
    reply = server.http.post(f"/v1/{path}", **request_)
    assert (reply.status_code, reply.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert reply.json().keys() == {"type", "title", "status", "detail"}


def test_every_address_in_the_manifest_answers(server):
    reply = server.http.get("/reconcile/fr", headers={"Origin": "http://127.0.0.1:3333"})
    manifest = reply.json()
    assert reply.headers["access-control-allow-origin"] == "*"
    assert (manifest["versions"], manifest["identifierSpace"]) == (["0.2"], SAMPLE)
    assert manifest["name"] and manifest["schemaSpace"]

    def called(service, **parameters):
        return server.http.get(
            service["service_url"] + service["service_path"], params=parameters
        ).json()

    assert (
        "chômage"
        in server.http.get(manifest["preview"]["url"].replace("{{id}}", SAMPLE + "1002")).text
    )
    assert (
        "joblessness"
        in server.http.get(manifest["view"]["url"].replace("{{id}}", SAMPLE + "1002")).text
    )
    typed = called(manifest["suggest"]["entity"], prefix="chom")["result"]
    assert [x["name"] for x in typed[:2]] == ["chômage", "chômage des jeunes"]
    assert called(manifest["suggest"]["entity"], prefix="chom", cursor=1)["result"][0] == typed[1]
    assert called(manifest["suggest"]["property"], prefix="bro")["result"] == [
        {"id": "broader", "name": "broader"}
    ]
    assert {"id": "label@de", "name": "label@de"} in called(
        manifest["extend"]["propose_properties"]
    )["properties"]


def test_a_candidate_has_the_specified_shape(server):
    best, *rest = reconciled(server, query="Unemployment", limit=3)
    assert best == {
        "id": SAMPLE + "1002",
        "name": "unemployment",
        "description": "28 SOCIAL AFFAIRS › 2806 employment and working conditions › employment",
        "type": [{"id": "descriptor", "name": "Descriptor"}],
        "score": 100,
        "match": True,
    }
    assert len(rest) == 2 and not any(x["match"] for x in rest)
    assert best["score"] > rest[0]["score"] >= rest[1]["score"]
    by_get = server.http.get("/reconcile", params={"queries": '{"k": {"query": "1002"}}'})
    assert by_get.json()["k"]["result"][0] == best


@pytest.mark.parametrize(
    ("name", "expected", "certain"),
    [
        ("joblessness", ["1002"], True),
        ("chomage", ["1002"], True),
        ("mail-order selling", ["1025"], True),
        ("youth unemplyoment", ["1003"], False),
        ("unemployment, youth", ["1003"], False),
        ("alternative energy", ["1044", "1045"], False),
    ],
)
def test_names_are_reconciled(server, name, expected, certain):
    found = reconciled(server, query=name)
    assert [x["id"].removeprefix(SAMPLE) for x in found[: len(expected)]] == expected
    assert [x["match"] for x in found] == [certain] + [False] * (len(found) - 1)


def test_types_and_properties_narrow_the_candidates(server):
    assert reconciled(server, query="qqqq") == []
    assert [x["id"] for x in reconciled(server, query="environment", type="domain")] == [
        SAMPLE + "d52"
    ]
    under = reconciled(
        server, query="employment", properties=[{"pid": "broader", "v": "unemployment"}]
    )
    assert under and SAMPLE + "1001" not in [x["id"] for x in under]


def test_a_name_that_two_concepts_share_is_not_a_match(loaded):
    graph = loaded(
        ':a a skos:Concept ; skos:prefLabel "bank" . :b a skos:Concept ; skos:prefLabel "bank" .'
    )
    found = scored_matches(Lookup(graph.thesaurus), "bank", "en", 1)
    assert [(graph.thesaurus.iris[x.concept], x.certain) for x in found] == [(EX + "a", False)]


def test_columns_can_be_added(server):
    wanted = {
        "ids": [SAMPLE + "1002", "unknown"],
        "properties": [{"id": "label@de"}, {"id": "broader"}],
    }
    reply = server.http.post("/reconcile", data={"extend": json.dumps(wanted)}).json()
    assert [x["id"] for x in reply["meta"]] == ["label@de", "broader"]
    assert reply["rows"] == {
        SAMPLE + "1002": {
            "label@de": [{"str": "Arbeitslosigkeit"}],
            "broader": [{"id": SAMPLE + "1001", "name": "employment"}],
        },
        "unknown": {"label@de": [], "broader": []},
    }


@pytest.mark.parametrize(
    ("queries", "status"),
    [
        ("{", 400),
        ("[]", 400),
        ('{"q": {"limit": 0}}', 400),
        (json.dumps({n: {} for n in range(101)}), 413),
    ],
)
def test_bad_batches(server, queries, status):
    assert server.http.post("/reconcile", data={"queries": queries}).status_code == status
