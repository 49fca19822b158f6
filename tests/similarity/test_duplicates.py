import random
import re
from itertools import combinations

import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.similarity.duplicates import MOST_LINKS, MOST_TEMPLATE_LINKS, near_duplicates
from eurovoc_kg.text.batched_documents import BatchedDocuments
from tests.support import ask, rows


def pairs_of(texts, seed=0):
    return list(near_duplicates(BatchedDocuments.of(Document("", text) for text in texts), seed))


def prose(seed, words=300):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdéfghij", k=6)) for _ in range(words))


def act(price, number=7):
    return f"Regulation {number} {prose(1)} the price is {price} euros {prose(2)}"


def runs(text):
    words = re.findall(r"[^\W_]+", text.lower())
    return {tuple(words[at : at + 5]) for at in range(len(words) - 4)}


def overlap(one, other):
    return len(one & other) / len(one | other)


def test_layout_and_letter_case_do_not_count():
    [pair] = pairs_of([act(12), prose(3), act(12).upper().replace(" ", " —\n")])
    assert pair == (0, 2, 1.0, 1.0, True)


def test_other_figures_mean_the_same_template():
    [pair] = pairs_of([act(12), act(21)])
    assert (pair.same_text, pair.template_overlap) == (False, 1.0)
    assert pair.overlap == overlap(runs(act(12)), runs(act(21))) > 0.95


def test_an_added_note_leaves_it_the_same_text():
    [pair] = pairs_of([act(12), f"{act(12)} Printed on 3 May 2020, page 1 of 2"])
    assert pair.same_text
    assert pair.overlap < 1


def test_a_template_full_of_figures_is_linked_despite_its_low_overlap():
    tables = [" ".join(f"{w} {n * at}" for at, w in enumerate(prose(1).split())) for n in (3, 7)]
    [pair] = pairs_of(tables)
    assert (pair.overlap, pair.template_overlap, pair.same_text) == (0, 1, False)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [([], []), (["a"], []), (["", "…", ""], []), (["Cod quota", "Hake", "cod quota"], [(0, 2)])],
)
def test_short_and_empty_texts(texts, expected):
    assert [pair[:2] for pair in pairs_of(texts)] == expected


@pytest.mark.slow
def test_a_thousand_acts_of_one_template_give_few_links_and_stay_connected():
    opening = prose(1, 120)
    pairs = pairs_of(f"{opening} the price is {price}" for price in range(1000))
    assert len(pairs) <= 1000 * (MOST_LINKS + MOST_TEMPLATE_LINKS)
    ends = tuple(zip(*(pair[:2] for pair in pairs), strict=True))
    assert connected_components(coo_matrix(([1] * len(pairs), ends), (1000, 1000)))[0] == 1


def test_it_finds_what_brute_force_finds(data):
    acts = Corpus([data / "eurlex57k" / "dev.jsonl.gz"])
    texts = [d.text for d in acts if "standard import values" in d.title]
    sets = list(map(runs, texts))
    expected = {
        (a, b) for a, b in combinations(range(len(sets)), 2) if overlap(sets[a], sets[b]) >= 0.8
    }
    pairs = pairs_of(texts, seed=5)
    found = {pair[:2] for pair in pairs if pair.overlap >= 0.8}
    assert len(expected) > 200
    assert found <= expected
    assert len(found) >= 0.98 * len(expected)
    assert not any(pair.same_text for pair in pairs)
    assert pairs == pairs_of(texts, seed=5)


@pytest.mark.slow
def test_they_are_linked_in_the_graph_and_none_is_dropped(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    texts = {"a": act(12), "b": act(12), "c": act(99), "d": prose(5)}
    subjects = ("1010",)
    graph.build(
        SAMPLE_THESAURUS, *(Document(n, t, "en", subjects=subjects) for n, t in texts.items())
    )
    assert rows(graph.query("near-duplicates"), "kind", "id", "otherId") == [
        ("same text", "b", "a"),
        ("same template", "c", "a"),
        ("same template", "c", "b"),
    ]
    assert rows(graph.query("duplicates-of", id="b"), "kind", "id") == [
        ("same text", "a"),
        ("same template", "c"),
    ]
    assert len(graph.query("SELECT ?d { ?d a ekg:Document }")) == 4
    graph.remove("a", "c")
    assert not ask(graph, "?link ekg:overlap ?overlap")
