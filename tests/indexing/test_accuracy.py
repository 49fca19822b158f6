"""Floors on real data, for a model trained on a fifth of EURLEX57K train."""

import shutil
from itertools import islice
from statistics import mean

import pytest

from eurovoc_kg import Corpus, Document, KnowledgeGraph


def every(step, path):
    return list(islice(Corpus([path]), 0, None, step))


@pytest.fixture(scope="module")
def dev(data):
    return every(4, data / "eurlex57k" / "dev.jsonl.gz")


@pytest.fixture(scope="module")
def training(data):
    return every(5, data / "eurlex57k" / "train.jsonl.gz")


@pytest.fixture(scope="module")
def trained(eurovoc_folder, training, tmp_path_factory):
    graph = KnowledgeGraph(
        shutil.copytree(eurovoc_folder, tmp_path_factory.mktemp("trained") / "kg")
    )
    graph.add(*training)
    graph.train()
    return graph


def test_acts_like_the_training_set(trained, dev):
    found = trained.evaluate(*dev)
    assert found.value("rp") > 0.765
    assert found.value("ndcg") > 0.795
    assert found.value("micro-f1") > 0.7
    assert found.value("calibration-error", 10) < 0.03
    assert found.value("rp", subset="descriptors:unseen") > 0.25


@pytest.mark.parametrize(
    ("part", "floor"),
    [("tree", 0.73), ("neighbours", 0.65), ("associates", 0.55), ("labels", 0.33)],
)
def test_parts(trained, dev, part, floor):
    assert trained.evaluate(*dev[::2], indexer=part).value("rp") > floor


def test_bare_titles(trained, dev):
    found = trained.evaluate(*(Document(d.id, d.title, "en", subjects=d.subjects) for d in dev))
    assert found.value("rp") > 0.7
    assert found.value("calibration-error", 10) < 0.05


def test_recent_acts_in_english_and_french(trained, data):
    found = trained.evaluate(data / "parallel" / "en-fr.jsonl.gz")
    english, french = (found.value("rp", subset=f"language:{x}") for x in ("en", "fr"))
    assert english > 0.44
    assert french > 0.8 * english


def test_other_languages(trained, data):
    languages = ("bg", "de", "fi", "mt")
    documents = [
        d
        for d in Corpus([data / "parallel" / "jrc-22.jsonl.gz"])
        if d.language in ("en", *languages)
    ]
    found = trained.evaluate(*documents)
    others = mean(found.value("rp", subset=f"language:{x}") for x in languages)
    assert others > 0.8 * found.value("rp", subset="language:en")


OFF_TOPIC = [
    "Whisk the eggs with a pinch of salt, fold in the flour and bake until golden. Serve warm.",
    "She closed the door softly and wondered whether he would ever remember her name.",
    "Lorem ipsum dolor sit amet, the quick brown fox jumps over the lazy dog again and again.",
    "Thanks for your message! See you on Tuesday, and give my love to everyone.",
]


def test_off_topic_text_gets_nothing_and_a_question_on_plutonium_does(trained, data):
    assert [
        x.suggestions for x in trained.suggest(*(Document("x", t, "en") for t in OFF_TOPIC))
    ] == [[]] * 4
    (indexed,) = trained.suggest(data / "samples" / "plutonium.txt")
    assert "plutonium" in [suggestion.label for suggestion in indexed.suggestions]


@pytest.mark.parametrize(("documents", "floor"), [(0, 0.33), (50, 0.48)])
def test_few_training_documents(eurovoc_folder, training, dev, tmp_path, documents, floor):
    graph = KnowledgeGraph(shutil.copytree(eurovoc_folder, tmp_path / "kg"))
    if documents:
        graph.add(*training[:: len(training) // documents])
        graph.train()
    assert graph.evaluate(*dev[::3]).value("rp") > floor
