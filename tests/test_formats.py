"""Workspaces and models of every released format open whole, and suggest as they did."""

import hashlib
import json
import zipfile
from pathlib import Path

import pytest

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.graph.manifest import FORMAT_VERSION
from eurovoc_kg.indexing.model import MODEL_FORMAT
from tests.support import column

FOLDER = Path(__file__).parent / "formats"
LATEST = FOLDER / f"{FORMAT_VERSION}-model-{MODEL_FORMAT}.zip"
PROBES = [
    Document("en", "Salmon farms pay their workers a minimum wage.", "en", "Pay in aquaculture"),
    Document("de", "Das Stromnetz braucht neue Leitungen.", "de"),
]


def scores(graph, **options):
    found = graph.suggest(*PROBES, limit=3, **options)
    return {f"{x.document.id} {s.uri}": s.score for x in found for s in x.suggestions}


def entered(graph):
    """What people put in, which no rerun may lose."""
    ids = sorted(
        set(column(graph.query("SELECT ?id { ?d a ekg:Document ; dct:identifier ?id }"), "id"))
    )
    return {
        "texts": hashlib.sha256(
            "".join(graph.document(id).text for id in ids).encode()
        ).hexdigest(),
        "subjects": len(graph.query("SELECT * { ?d dct:subject ?c }")),
        "decisions": column(graph.query("decisions"), "reason"),
        "reviews": [review.who for review in graph.reviews()],
        "links": [mapping.other for mapping in graph.mappings()],
        "feeds": len(graph.feeds()),
        "attached": len(graph.query('SELECT ?s { ?s rdfs:label "A shelf" }')),
    }


def observed(graph):
    quads = len(graph.query("SELECT * { GRAPH ?g { ?s ?p ?o } }"))
    return {"entered": entered(graph), "quads": quads, "scores": scores(graph)}


def test_todays_formats_have_a_fixture():
    assert LATEST.exists(), "Run `python -m tests.formats.make`."


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(file.name for file in FOLDER.glob("*.zip")))
def test_a_stored_workspace(tmp_path, name):
    zipfile.ZipFile(FOLDER / name).extractall(tmp_path)
    expected, graph = (
        json.loads((tmp_path / "expected.json").read_text()),
        KnowledgeGraph(tmp_path / "kg"),
    )
    found = observed(graph)
    assert all(expected["entered"].values())
    assert (found["entered"], found["quads"]) == (expected["entered"], expected["quads"])
    assert found["scores"] == pytest.approx(expected["scores"], abs=1.1e-4)
    assert scores(graph, model=tmp_path / "model.zip") == found["scores"]
    graph.build(seed=1)
    assert entered(graph) == expected["entered"]
