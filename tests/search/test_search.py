import json

import psutil
import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.api import session
from eurovoc_kg.base import batches as batched
from eurovoc_kg.graph.workspace import Workspace
from tests.support import EX, SMALL_THESAURUS, cli, json_lines, write_turtle

THESAURUS = (
    SMALL_THESAURUS
    + """
:vu a skos:Concept ; skos:prefLabel "déjà vu"@en .
:vu2 a skos:Concept ; skos:prefLabel "a deja vu effect"@en .
:vu3 a skos:Concept ; skos:prefLabel "deja vulnerable"@en .
:sin a skos:Concept ; skos:prefLabel "péché"@fr, "sin"@en .
:grain a skos:Concept ; owl:deprecated true ; dct:isReplacedBy :wheat, :farming ; skos:prefLabel "grain"@en .
"""
)
DOCUMENTS = [
    Document(
        "cod",
        "The quota for trawlers falls under Regulation 1408/71.",
        "en",
        "Cod quota",
        "2020-01-31",
        ("cod",),
    ),
    Document(
        "aid",
        "State aid for silos in Munich. The quota is not at issue, as many reports say.",
        "en",
        "Silos",
        "2021",
        ("wheat",),
    ),
    Document("state", "The aid of the Spanish state <b>grew</b>.", "en", "", "2021-06"),
    Document("mer", "La sécurité des poissons est menacée.", "fr", "En mer"),
    Document("lachs", "Die Zucht in Norwegen wächst.", "de", "Lachs", "2019-05-02", ("salmon",)),
]


def built(folder):
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_turtle(folder / "t.ttl", THESAURUS))
    graph.add(*DOCUMENTS)
    return graph


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return built(tmp_path_factory.mktemp("search"))


def ids(graph, text="", **options):
    return [hit.id for hit in graph.search(text, **options)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("QUOTAS", {}, ["cod", "aid"]),
        ("quota trawler", {}, ["cod"]),
        ("quota -trawlers", {}, ["aid"]),
        ("“state aid”", {}, ["aid"]),
        ("1408/71", {}, ["cod"]),
        ("71/1408", {}, []),
        ("securite", {}, ["mer"]),
        ("se\u0301curite\u0301", {}, ["mer"]),
        ('trawlers" (*', {}, ["cod"]),
        ("mer", {}, ["mer"]),
        ("", {"concepts": ["pêche"], "language": "de"}, ["lachs"]),
        ("", {"concepts": ["fish", "farming"]}, ["lachs"]),
        ("", {"concepts": ["corn"]}, ["aid"]),
        ("quota", {"concepts": ["farming"]}, ["aid"]),
        ('"poisson"', {}, ["mer"]),
        ("quota", {"since": "2021-03"}, ["aid"]),
        ("quota", {"until": 2020}, ["cod"]),
        ("", {"since": "2020-02-01", "until": "2021-05"}, ["aid"]),
        ("", {"since": 2019, "limit": 2, "offset": 1}, ["aid", "cod"]),
        ("aid", {"place": "Allemagne"}, ["aid"]),
        ("aid", {"place": "es"}, ["state"]),
        ("", {"place": "München"}, ["aid"]),
        ("", {"place": "Berlin"}, []),
    ],
)
def test_what_is_found(graph, text, options, expected):
    assert ids(graph, text, **options) == expected


def test_a_label_in_one_language_finds_documents_in_the_others(graph):
    found = graph.search("fish")
    assert {hit.id: list(hit.descriptors) for hit in found} == {
        "mer": [],
        "cod": [EX + "cod"],
        "lachs": [EX + "salmon"],
    }
    assert {hit.id for hit in graph.search("Poisson")} == {"mer", "cod", "lachs"}
    assert (
        next(hit for hit in found if hit.id == "mer").snippet.marked()
        == "La sécurité des **poissons** est menacée."
    )


def test_unlabelled_documents_are_found_by_their_suggestions(sample):
    unlabelled = {row["id"] for row in sample.query("unlabelled-documents")}
    row = next(
        iter(
            sample.query(
                "SELECT ?id ?c { ?d dct:identifier ?id ; ekg:suggestion [ ekg:selected true ; ekg:concept ?c ] FILTER NOT EXISTS { ?d dct:subject ?s } }"
            )
        )
    )
    assert row["id"] in unlabelled & set(ids(sample, concepts=[row["c"]], limit=200))


def test_some_of_the_words_are_better_than_nothing(graph):
    found = graph.search("trawlers zeppelin")
    assert ([hit.id for hit in found], found.all_words) == (["cod"], False)


def test_a_snippet_is_where_the_words_stand_together(tmp_path):
    graph = built(tmp_path)
    graph.add(
        Document(
            "long",
            "A herring. "
            + "Other words follow. " * 80
            + "Herring and sprat are landed. "
            + "More. " * 80,
            "en",
        )
    )
    (hit,) = graph.search("herring sprat")
    assert "**Herring** and **sprat** are landed" in hit.snippet.marked()
    assert graph.document("long").full_text.startswith(hit.snippet.text, hit.snippet.start)
    assert len(hit.snippet.text) < 300


@pytest.mark.parametrize("in_memory_up_to", [0, 500])
def test_removed_and_outdated_documents_are_never_found(tmp_path, monkeypatch, in_memory_up_to):
    monkeypatch.setattr(session, "IN_MEMORY_UP_TO", in_memory_up_to)
    graph = built(tmp_path)
    assert ids(graph, "quota") == ["cod", "aid"]
    assert ("search" in [layer.layer for layer in graph.status()]) == (not in_memory_up_to)
    writer = KnowledgeGraph(tmp_path / "kg")
    writer.remove("aid")
    writer.add(Document("cod", "Herring only.", "en", "Herring"), Document("new", "A quota.", "en"))
    assert (ids(graph, "quota"), ids(graph, "herring")) == (["new"], ["cod"])
    writer.remove("cod", "new", "state", "mer", "lachs")
    with pytest.raises(InputError, match="no documents"):
        graph.search("quota")


def test_new_documents_leave_the_other_index_files_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "IN_MEMORY_UP_TO", 0)
    graph = built(tmp_path)

    def files():
        return set(
            json.loads((tmp_path / "kg" / "manifest.json").read_text())["layers"]["search"][
                "files"
            ].values()
        )

    graph.search("quota")
    before = files()
    graph.add(Document("new", "A quota.", "en"))
    assert before < files()


@pytest.mark.slow
def test_search_answers_while_another_command_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "IN_MEMORY_UP_TO", 0)
    graph = built(tmp_path)
    with Workspace(tmp_path / "kg").write():
        assert ids(graph, "quota") == ["cod", "aid"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " ?"}, "Give words"),
        ({"since": "last week"}, "--since takes a year"),
        ({"since": 2021, "until": 2020}, "ends before"),
        ({"place": "Nowhereland"}, "not a country"),
        ({"place": " "}, "not a country"),
        ({"concepts": ["whales"]}, "no concept"),
        ({"text": "a", "limit": 0}, "at least 1"),
    ],
)
def test_mistakes_are_named(graph, options, message):
    with pytest.raises(InputError, match=message):
        graph.search(**options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Deja  VU", [("vu", "exact"), ("vu3", "start"), ("vu2", "word")]),
        ("péché", [("sin", "exact"), ("fisheries", "exact")]),
        ("pêche", [("fisheries", "exact"), ("sin", "exact")]),
        ("fish", [("fish", "exact"), ("fisheries", "start")]),
        ("effect deja", [("vu2", "words")]),
        ("almo", [("salmon", "inside")]),
        ("(.*", []),
    ],
)
def test_concept_look_up(graph, text, expected):
    assert [(hit.uri.removeprefix(EX), hit.match) for hit in graph.concepts(text)] == expected


def test_an_obsolete_concept_is_hidden_but_resolves_and_names_its_successors(graph):
    heirs = [EX + "farming", EX + "wheat"]
    assert sorted(hit.uri for hit in graph.concepts("grain")) == heirs
    (hit,) = graph.concepts(EX + "grain")
    assert (hit.kind, hit.successors) == ("obsolete", heirs)


def test_a_hit_names_the_successor_that_it_was_found_by(graph):
    hits = {hit.id: hit for hit in graph.search(concepts=[EX + "grain"])}
    assert list(hits["aid"].descriptors) == [EX + "wheat"]


@pytest.mark.slow
def test_the_commands(sample_folder):
    (hit,) = json_lines(
        cli("search", "lifejackets", "deck", "-w", sample_folder, "--format", "jsonl")
    )
    assert hit["id"] == "demo-170"
    assert {hit["snippet"][a:b].lower() for a, b in hit["marks"]} <= {
        "lifejackets",
        "deck",
    } and hit["marks"]
    found = json_lines(
        cli(
            "concepts",
            "navire de peche",
            "--label-language",
            "en",
            "-w",
            sample_folder,
            "--format",
            "jsonl",
        )
    )
    assert found[0]["label"] == "fishing vessel"


def test_the_index_keeps_no_file_open_for_each_batch(loaded, monkeypatch):
    monkeypatch.setattr(batched, "BATCH_SIZE", 1)
    monkeypatch.setattr(session, "IN_MEMORY_UP_TO", 0)
    graph = loaded(SMALL_THESAURUS)
    graph.add(*(Document(str(number), "The cod quota.", "en") for number in range(30)))
    assert graph.search("quota").total == 30
    own = str(graph._session.workspace.root / "objects")
    assert sum(file.path.startswith(own) for file in psutil.Process().open_files()) < 5


def test_facets_count_narrower_terms_and_leave_out_what_is_implied(graph):
    def counts(**options):
        facets = graph.search(facets=True, limit=1, **options).facets
        return {name: {x.label: x.documents for x in found} for name, found in facets.items()}

    assert counts() == {
        "descriptor": {"cod": 1, "salmon": 1, "wheat": 1},
        "field": {"56 FOOD": 3},
        "year": {"2019": 1, "2020": 1, "2021": 2},
        "language": {"de": 1, "en": 3, "fr": 1},
        "place": {"Germany": 1, "Norway": 1, "Spain": 1},
    }
    assert counts(concepts=["56 FOOD"])["field"] == {"5641 produce": 3}
    assert counts(concepts=["cod"])["descriptor"] == {}


@pytest.mark.slow
@pytest.mark.parametrize("text", ["", "fish", "wind energy", "quota zebra"])
def test_each_count_of_a_facet_is_what_choosing_it_finds(sample, text):
    found = sample.search(text, facets=True)
    assert found.facets["descriptor"] and found.facets["year"]
    for name, values in found.facets.items():
        for value, _, documents in values[:4]:
            asked = {"year": ("since", "until"), "place": ["place"], "language": ["language"]}
            options = dict.fromkeys(asked.get(name, ["concepts"]), value)
            assert sample.search(text, **options).total == documents, (name, value)


def test_several_places_the_newest_first_and_only_assigned_subjects(graph, small):
    assert ids(graph, place=["Munich", "DE"]) == ["aid"] and not ids(graph, place=["DE", "ES"])
    assert ids(graph, "quota") == ["cod", "aid"] == ids(graph, "quota", newest_first=True)[::-1]
    assert set(ids(small, concepts=["wheat"])) == {"c", "d"}
    assert ids(small, concepts=["wheat"], assigned_only=True) == ["c"]
    with pytest.raises(InputError, match="has not been drawn"):
        graph.search(cluster=1)


@pytest.mark.slow
def test_facets_by_command(graph):
    folder = graph._session.workspace.root
    asked = ("--facets", "--concept", "fish", "--concept", "farming", "--format", "jsonl")
    first, *_ = json_lines(cli("search", *asked, "-w", folder))
    assert first == {
        "facet": "descriptor",
        "label": "salmon",
        "documents": 1,
        "value": EX + "salmon",
    }
