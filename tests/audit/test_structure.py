"""Merges, splits, moves and RT links, on one made-up corpus with a subject for each case."""

import random

import pytest

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.audit.findings import find_pairs, find_splits
from eurovoc_kg.audit.series import series_of
from eurovoc_kg.base import matrices as m
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.audit import counted_works, prepared_corpus
from eurovoc_kg.text.encoder import Encoder
from eurovoc_kg.text.label_vectors import LabelVectors
from tests.encoders import write_encoder
from tests.support import write_turtle

# Each pair is on works of one kind, and never on the same work.
PAIRS = {
    "twins": ("wages", "salary"),
    "initials": ("overseas countries and territories", "OCT"),
    "related": ("treaty", "pact"),
    "parent": ("poultry", "fowl"),
    "noted": ("harbour", "haven"),
    "qualified": ("loan", "loan (EU)"),
    "facets": ("testing", "pesticide"),
    "named": ("wheat", "barley"),
    "one series": ("levy", "duty"),
}
TREES = {
    "work": ["wages", "salary"],
    "world": ["overseas countries and territories", "OCT"],
    "law": ["treaty", "pact"],
    "farming": ["poultry", "pesticide", "wheat", "barley"],
    "poultry": ["fowl"],
    "coast": ["harbour", "haven"],
    "money": ["loan", "loan (EU)", "levy", "duty", "refund"],
    "research": ["testing"],
    "finance": ["bank", "credit", "deposit"],
    "nature": ["river"],
    "traffic": ["electric vehicle", "non-motor vehicle"],
    "vehicle": ["cycle"],
    "trade": ["sale"],
    "prices": ["sale price"],
    "sale price": ["discount"],
}
STATED = """
:treaty skos:related :pact .
:harbour skos:scopeNote "For a natural shelter, use haven."@en .
"""


def name(label):
    return "".join(filter(str.isalpha, label))


def texts(rng):
    """Each work's words and descriptors."""

    def subject():
        return ["".join(rng.choices("bdfgklmnprtv", k=8)) for _ in range(60)]

    def works(count, words, *descriptors, also=""):
        return [([*rng.sample(words, 12), also], descriptors) for _ in range(count)]

    for case, pair in PAIRS.items():
        words = subject()[: 13 if case == "one series" else None]
        for label in pair:
            yield from works(30, words, label, also=label * (case == "named"))
    yield from works(30, subject(), "bank", also="bank credit deposit")
    yield from works(30, subject(), "bank", also="river")
    for _ in range(2):
        yield from works(30, subject()[:13], "refund")
    words = subject()
    for label in ("electric vehicle", "non-motor vehicle", "cycle"):
        yield from works(12, words, label, also=label)
    yield from works(20, subject(), "sale", "sale price")
    yield from works(20, subject(), "credit", "research")


def usage_in(folder):
    contents = Contents(Workspace(folder).read())
    return prepared_corpus(contents, counted_works(contents)).usage


def made_up_usage(folder, works, stated=STATED):
    labels = sorted({*TREES, *(x for children in TREES.values() for x in children)})
    turtle = [f':{name(x)} a skos:Concept ; skos:prefLabel "{x}"@en .' for x in labels]
    turtle += [f":{name(x)} skos:broader :{name(top)} ." for top in TREES for x in TREES[top]]
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_turtle(folder / "t.ttl", "\n".join(turtle) + stated))
    graph.add(
        *(
            Document(str(number), " ".join(words), "en", subjects=tuple(map(name, descriptors)))
            for number, (words, descriptors) in enumerate(works)
        )
    )
    return usage_in(folder / "kg")


@pytest.fixture(scope="module")
def usage(tmp_path_factory):
    return made_up_usage(tmp_path_factory.mktemp("structure"), texts(random.Random(0)))


@pytest.fixture(scope="module", params=["without an encoder", "with one"])
def pairs(request, usage, tmp_path_factory):
    vectors = None
    if request.param == "with one":
        encoder = Encoder.fetch(write_encoder(tmp_path_factory.mktemp("encoder")))
        vectors = LabelVectors.of(usage.thesaurus, "en", encoder)
    found = {"merge": [], "move": [], "related": []}
    for proposal in find_pairs(usage, vectors):
        found[proposal.kind].append(tuple(map(usage.thesaurus.label, proposal[1:3])))
    return found


def test_of_descriptors_that_are_used_alike_only_two_names_for_one_thing_merge(pairs):
    assert list(map(set, pairs["merge"])) == [set(PAIRS["initials"]), set(PAIRS["twins"])]


def test_a_move_is_to_what_the_descriptor_is_a_kind_of(pairs):
    assert pairs["move"] == [("electric vehicle", "vehicle")]


def test_the_top_term_of_another_domain_is_no_parent_for_its_name_alone(tmp_path):
    stated = "".join(
        f""":domain{n} a eurovoc:Domain ; skos:prefLabel "{n}0 {top.upper()}"@en .
        :field{n} a eurovoc:MicroThesaurus ; skos:prefLabel "{n}006 {top}"@en ;
            eurovoc:domain :domain{n} ; skos:hasTopConcept :{top} ."""
        for n, top in enumerate(("traffic", "vehicle"), start=1)
    )
    prefix = "@prefix eurovoc: <http://eurovoc.europa.eu/schema#> ."
    usage = made_up_usage(tmp_path, texts(random.Random(0)), STATED + prefix + stated)
    assert usage.thesaurus.links("domains").nnz
    assert "move" not in [x.kind for x in find_pairs(usage, None)]


def test_association_gives_an_rt_link_if_the_labels_support_it(pairs):
    assert list(map(set, pairs["related"])) == [{"sale", "sale price"}]


def test_two_meanings_are_split_and_two_series_are_not(usage):
    (split,) = find_splits(usage, "en")
    assert usage.thesaurus.label(split.concept) == "bank"
    assert [(part.label, len(part.works)) for part in split.parts] == [
        ("bank (credit, deposit)", 30),
        ("bank (river)", 30),
    ]


def test_a_set_that_always_has_a_kindred_descriptor_is_less_likely_a_second_meaning(
    usage, tmp_path
):
    works = [(x, (*own, "deposit") if "river" in x else own) for x, own in texts(random.Random(0))]
    scores = [x.score for x in find_splits(made_up_usage(tmp_path, works), "en")]
    assert max(scores, default=0) < find_splits(usage, "en")[0].score


def test_bare_titles_beside_full_texts_are_no_second_meaning(tmp_path):
    works = [(x[-2:] if "river" in x else x, own) for x, own in texts(random.Random(0))]
    assert find_splits(made_up_usage(tmp_path, works), "en") == []


@pytest.mark.parametrize(("first", "merged"), [("Apulia", False), ("Sardinia region", True)])
def test_places_merge_only_if_their_names_are_alike(tmp_path, first, merged):
    stated = "".join(
        f':{concept} skos:prefLabel "{label}"@{language} .'
        for concept, label in (("wages", first), ("salary", "Sardinia"))
        for language in ("de", "fr", "it")
    )
    usage = made_up_usage(tmp_path, texts(random.Random(0)), STATED + stated)
    usage.thesaurus.places[:] = [
        usage.thesaurus.label(x) in PAIRS["twins"] for x in usage.thesaurus.numbers.values()
    ]
    merges = [x for x in find_pairs(usage, None) if x.kind == "merge"]
    assert any(usage.thesaurus.places[x.concept] for x in merges) == merged


def test_a_series_ignores_figures_and_is_no_chain(monkeypatch):
    terms = [*"abcdefghijkl", "2020", "2021", "2022"]
    works = [
        [0, 1, 2, 3, 12],
        [8, 9, 10, 11],
        [0, 1, 2, 3, 13, 14],
        [1, 2, 3, 4],
        [2, 3, 4, 5, 6],
        [],
    ]
    counts = m.from_rows(works, len(terms))
    assert series_of(counts, terms).tolist() == [0, 1, 0, 0, 4, 5]
    monkeypatch.setattr("eurovoc_kg.audit.series._WORKS_AT_ONCE", 2)
    assert series_of(counts, terms).tolist() == [0, 1, 0, 0, 4, 5]


@pytest.mark.parametrize("label", ["", "; skos:prefLabel '{}'"])
def test_twins_merge_in_a_flat_list_without_tagged_labels(loaded, tmp_path, label):
    kept = {"wages", "salary", "bank", "sale", "credit", "testing"}
    graph = loaded("".join(f":{x} a skos:Concept {label.format(x)} ." for x in kept))
    works = [work for work in texts(random.Random(0)) if work[1][0] in kept]
    graph.add(
        *(Document(str(n), " ".join(x), "en", subjects=s[:1]) for n, (x, s) in enumerate(works))
    )
    usage = usage_in(tmp_path / "kg")
    (merge,) = find_pairs(usage, None)
    assert set(map(usage.thesaurus.label, merge[1:3])) == {"wages", "salary"}
    assert {usage.thesaurus.label(x.concept) for x in find_splits(usage, "en")} <= {"bank"}
