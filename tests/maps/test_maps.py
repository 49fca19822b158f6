import shutil
from collections import Counter

import numpy as np
import pytest
from scipy.spatial import KDTree

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.maps import layout
from tests.support import ask, cli, column, rows

MARKUP = "</script><img src=x onerror=alert(1)> $title Zebra"


@pytest.fixture(scope="module")
def mapped(sample_folder, tmp_path_factory):
    graph = KnowledgeGraph(shutil.copytree(sample_folder, tmp_path_factory.mktemp("map") / "kg"))
    graph.add(Document("odd", "Trawlers from Hamburg and Danish ports land cod.", "en", MARKUP))
    graph.document_map()
    return graph


def subject_agreement(graph, points):
    """How often a point's nearest other work shares a group with it."""
    groups = {}
    for work, group in rows(graph.query("SELECT ?id ?g { ?d dct:identifier ?id ; ekg:group ?g }")):
        groups.setdefault(work, set()).add(group)
    labelled = [point for point in points if point.id in groups]
    places = [(point.x, point.y) for point in labelled]
    near = KDTree(places).query(places, 5)[1]
    pairs = [
        (a, next(labelled[n] for n in own if labelled[n].id != a.id))
        for a, own in zip(labelled, near, strict=True)
    ]
    return np.mean([bool(groups[a.id] & groups[b.id]) for a, b in pairs])


def by_chance(graph, points):
    random = np.random.default_rng(0)
    return subject_agreement(
        graph, [p._replace(x=random.random(), y=random.random()) for p in points]
    )


@pytest.mark.slow
def test_documents_group_by_subject_not_by_language(mapped):
    drawn = mapped.document_map(label_language="fr")
    assert subject_agreement(mapped, drawn.points) > 2 * by_chance(mapped, drawn.points)
    versions = [point.cluster for point in drawn.points if point.id == "demo-089"]
    assert len(versions) == 3 and len(set(versions)) == 1
    # Which cluster one document falls in differs between processors; what a cluster holds does not.
    fishing = {hit.id for hit in mapped.search(concepts=["fisheries policy"], limit=999)}
    named = {cluster.number for cluster in drawn.clusters if "pêche" in cluster.name}
    inside = [point.id in fishing for point in drawn.points if point.cluster in named]
    assert np.mean(inside) > 2 * np.mean([point.id in fishing for point in drawn.points])


@pytest.mark.slow
def test_documents_beyond_the_landmarks_are_placed_and_a_rerun_is_the_same(copy, monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", 120)
    graph = KnowledgeGraph(copy)
    first = graph.document_map(clusters=4)
    assert subject_agreement(graph, first.points) > 2 * by_chance(graph, first.points)
    assert len(graph.document_map(clusters=6).clusters) == 6
    assert graph.document_map(clusters=4) == first

    graph.remove("demo-089")
    assert not ask(graph, '?d ekg:cluster ?c FILTER(CONTAINS(STR(?d), "demo-089"))')
    assert next(layer.stale for layer in graph.status() if layer.layer == "map")
    redrawn = graph.document_map()
    assert (len(redrawn.points), len(redrawn.clusters)) == (len(first.points) - 3, 4)


@pytest.mark.slow
def test_the_graph_has_the_same_clusters(mapped):
    drawn = mapped.document_map()
    assert rows(mapped.query("clusters")) == [(x.number, x.name, x.size) for x in drawn.clusters]
    members = column(mapped.query("cluster-members", number=2), "id")
    assert Counter(members) == Counter(point.id for point in drawn.points if point.cluster == 2)


@pytest.mark.parametrize(
    "texts", [["?"], ["Wind energy."] * 7, ["Wind energy.", "A hospital.", "!"]]
)
def test_tiny_and_uniform_collections(tmp_path, texts):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(*(Document(str(n), text, "en") for n, text in enumerate(texts)))
    drawn = graph.document_map()
    assert [0 <= point.x <= 1 and 0 <= point.y <= 1 for point in drawn.points] == [True] * len(
        texts
    )
    assert ("wind energy" in " ".join(x.name for x in drawn.clusters)) == (len(texts) > 1)
    assert graph.place_map().places == []


@pytest.mark.slow
def test_a_city_counts_toward_its_country(mapped, sample):
    before, after = ({x.label: x for x in graph.place_map().places} for graph in (sample, mapped))
    assert (after["Hamburg"].documents, after["Hamburg"].examples) == (1, [("odd", "en", MARKUP)])
    assert after["Germany"].documents == before["Germany"].documents + 1


def opened(page, graph, drawn, file):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    graph.write_map(drawn, file)
    page.goto(file.as_uri())
    page.wait_for_function("labelBoxes.length > 1")
    assert requests == [file.as_uri()]


def point_at(page, item):
    x, y = page.evaluate(f"toScreen({item})")
    page.hover("canvas", position={"x": x, "y": y})
    return page.inner_text("#tip")


def test_the_document_map_works_offline_and_titles_stay_text(browser, mapped, tmp_path):
    drawn = mapped.document_map()
    opened(browser, mapped, drawn, tmp_path / "map.html")
    browser.fill("#filter", "zebra")
    assert MARKUP in browser.inner_text("#details") and not browser.query_selector("img")
    assert MARKUP in point_at(browser, "shown[0]")
    browser.fill("#filter", "")
    browser.click("#legend button")
    browser.reload()
    assert browser.locator("#details li").count() == drawn.clusters[0].size


def test_the_map_of_places_works_offline(browser, mapped, tmp_path):
    opened(browser, mapped, mapped.place_map(label_language="de"), tmp_path / "places.html")
    assert point_at(browser, "projected(19.5, 52)").startswith("Polen\n8 documents")
    browser.fill("#filter", "hamb")
    browser.click("#legend button")
    assert MARKUP in browser.inner_text("#details")


@pytest.mark.slow
def test_the_commands(copy, tmp_path):
    (tmp_path / "acts.jsonl").write_text("precious")
    refused = cli("map", "-w", copy, "-o", tmp_path / "acts.jsonl")
    assert (refused.returncode, (tmp_path / "acts.jsonl").read_text()) == (2, "precious")
    assert "Poland" in cli("map-places", "-w", copy, cwd=tmp_path).stdout
    printed = cli("map", "-w", copy, cwd=tmp_path).stdout.splitlines()[1:]
    clusters = KnowledgeGraph(copy).document_map().clusters
    assert len(clusters) > 1
    assert [line.split(maxsplit=2) for line in printed] == [
        [str(x.number), str(x.size), x.name] for x in clusters
    ]
    assert sorted(path.name for path in tmp_path.glob("*.html")) == ["map.html", "places.html"]
