"""A call does each piece of work once, and leaves its arguments as they were."""

from collections import Counter
from copy import deepcopy
from dataclasses import fields

import pytest

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.steps.pipeline import STEPS
from tests.support import EX, SMALL_DOCUMENTS, SMALL_THESAURUS, write_jsonl, write_turtle

NEW = Document("new", "Trawlers land salmon.", "en", subjects=("salmon",))
NARROWER = "CONSTRUCT { ?c skos:narrower ?n } { ?c skos:narrower ?n }"


@pytest.fixture
def sources(tmp_path):
    return (
        write_turtle(tmp_path / "small.ttl", SMALL_THESAURUS),
        write_jsonl(tmp_path / "small.jsonl", SMALL_DOCUMENTS),
    )


@pytest.fixture
def computed(monkeypatch):
    """How often each step has computed its layer."""
    counts = Counter()

    def counting(layer, compute):
        return lambda contents: counts.update([layer]) or compute(contents)

    for step in STEPS.values():
        if step.compute:  # A step is frozen, so its attribute cannot be set the usual way.
            monkeypatch.setitem(vars(step), "compute", counting(step.layer, step.compute))
    return counts


@pytest.mark.slow
def test_a_write_computes_each_stale_layer_once(tmp_path, sources, computed):
    graph = KnowledgeGraph(tmp_path / "kg")
    of_documents = {"subjects", "groups"}
    built = {"model", "suggestions", "similarity", "duplicates", "audit", "terms"}
    relabelled = write_turtle(tmp_path / "new.ttl", SMALL_THESAURUS + ':cod skos:altLabel "x"@en .')
    writes = [
        (lambda: graph.build(*sources), {"ontology", "structure", *of_documents, *built}),
        (lambda: graph.build(*sources), set()),
        (lambda: graph.add(NEW), of_documents),
        (graph.build, built),
        (lambda: graph.build(neighbours=1), {"similarity"}),
        (
            lambda: graph.build(relabelled),
            {"structure", "release", *of_documents, *built} - {"duplicates"},
        ),
    ]
    for number, (write, layers) in enumerate(writes):
        computed.clear()
        write()
        assert computed == dict.fromkeys(layers, 1), number


def options_of(corpus):
    """All but the two fields in which a corpus tells how its reading went."""
    names = {field.name for field in fields(corpus)} - {"left_out", "location"}
    return deepcopy({name: getattr(corpus, name) for name in names})


@pytest.mark.slow
def test_no_call_changes_the_options_of_a_corpus(tmp_path, sources):
    graph = KnowledgeGraph(tmp_path / "kg")
    (tmp_path / "one.csv").write_text("no,Abstract,subjects\ne,Trawlers land cod.,cod\n")
    corpus = Corpus([tmp_path / "one.csv"], "en", columns={"id": "no", "text": "Abstract"})
    before = options_of(corpus)
    graph.build(*sources)
    calls = {
        "suggest": graph.suggest,
        "suggest_each": lambda corpus: list(graph.suggest_each(corpus)),
        "evaluate": graph.evaluate,
        "similar": graph.similar,
        "summary": lambda corpus: graph.summary(corpus, "cod"),
        "one_document": graph.one_document,
        "add": graph.add,
        "build": lambda corpus: graph.build(None, corpus),
    }
    for name, call in calls.items():
        call(corpus)
        assert options_of(corpus) == before, name


@pytest.mark.slow
def test_no_call_changes_a_list_or_a_dictionary(tmp_path, sources):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.build(*sources)
    unwanted = {"exclude": ["wheat", "cod"], "exclude_subtrees": ["farming"]}
    chosen = {"layers": ["thesaurus", "structure"], "parameters": {"c": EX + "fish"}}
    calls = [
        (graph.suggest, [NEW], {**unwanted, "label_languages": ["FR", "en"]}),
        (graph.search, ["quota"], {"concepts": ["fish", "cod"]}),
        (graph.judge, ["b", {"salmon": "good", "cod": "bad"}], {"comments": {"wheat": " no "}}),
        (graph.export, [tmp_path / "out.nt"], {**chosen, "query": NARROWER}),
        (
            graph.follow,
            ["https://example.org/feed"],
            {"about": ["fish", "cod"], "words": ["Quota", "catch"]},
        ),
    ]
    for call, arguments, options in calls:
        before = repr((arguments, options))  # Unlike ==, it tells the order of a dictionary.
        call(*arguments, **options)
        assert repr((arguments, options)) == before
