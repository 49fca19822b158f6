import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import sparse

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.similarity.collection import Collection
from eurovoc_kg.similarity.nearest import bounded_postings, nearest
from eurovoc_kg.similarity.translations import Works
from eurovoc_kg.similarity.vectors import SimilaritySpace
from eurovoc_kg.steps import similarity as relate
from eurovoc_kg.text.batched_documents import BatchedDocuments
from tests.support import ask, cli, column, json_lines, rows

ENGLISH = (
    "The catch quota for cod in Denmark falls by 23 percent to 4100 tonnes. Every fishing vessel "
    "must report to the port of Esbjerg. Aquaculture and the fish stock are studied until 2031. "
    "Solar energy and wind energy at Skagen receive 870 million."
)
FRENCH = (
    "Le quota de pêche du cabillaud au Danemark baisse de 23 pour cent, à 4100 tonnes. Chaque navire "
    "de pêche se déclare au port d'Esbjerg. L'aquaculture et le stock de poissons sont étudiés "
    "jusqu'en 2031. L'énergie solaire et l'énergie éolienne à Skagen reçoivent 870 millions."
)
EDGES = "SELECT ?d ?e ?o ?s { ?d ekg:similarity ?e . ?e ekg:document ?o ; ekg:score ?s }"


def staleness(graph):
    return next(layer.stale for layer in graph.status() if layer.layer == "similarity")


def test_a_new_text_has_the_same_matches_however_many_came_before(sample_folder):
    graph, text = KnowledgeGraph(sample_folder), Document("new", ENGLISH, "en")
    contents = graph._session.read()
    stored, vector = (
        relate.stored_collection(contents),
        relate.stored_space(contents).vectors([text]),
    )
    collection = Collection(stored.keys, stored.vectors)
    found = [collection.matches_of(vector, "en", 5) for _ in range(12)]
    assert len(found[0]) >= 5 and found[0] == found[-1]


def test_nearest_agrees_with_brute_force():
    vectors = m.unit_rows(sparse.random(2500, 200, 0.05, "csr", np.float32, rng=0))
    blocks = nearest(vectors, np.arange(2500), vectors.T.tocsr(), 5)
    found = m.stacked([near for _, near in blocks], 2500)
    expected = np.sort((vectors @ vectors.T).toarray(), axis=1)[:, :-6:-1]
    assert np.allclose([[s for _, s in m.ranked_row(found, row)] for row in range(2500)], expected)


def test_postings_stay_short_when_all_documents_are_alike():
    postings = bounded_postings(sparse.csr_matrix(np.ones((5000, 3), dtype=np.float32)))
    assert np.diff(postings.indptr).tolist() == [300] * 3


def test_a_work_has_one_version_in_a_language():
    works = Works([("a", "en"), ("a", "fr"), ("b", "fr"), ("c", "de")])
    assert works.join([(0, 2), (2, 3), (0, 3)]) == [(2, 3)]


def test_translations_come_first_and_use_up_no_neighbour(sample):
    found = rows(sample.similar("demo-089"), "id", "translation")
    assert found[:2] == [("demo-089", True)] * 2
    assert [(work == "demo-089", flag) for work, flag in found[2:]] == [(False, False)] * 5
    assert len(set(found[2:])) == 5


def test_one_language_gives_a_full_list(sample):
    found = rows(
        sample.similar("demo-089", in_language="German", limit=3), "language", "translation"
    )
    assert found == [("de", True)] + [("de", False)] * 3


def test_new_text_finds_other_languages_and_says_what_is_shared(sample):
    text = Document("new", "Windenergie und Sonnenenergie: erneuerbare Energie wächst.", "de")
    found = list(sample.similar(text, in_language="en", limit=3))
    assert len(found) == 3
    assert all(re.search("wind|solar|renewable", row["shared"], re.I) for row in found)


def test_an_id_does_not_make_a_new_text_the_stored_one(sample):
    text = "Nurses and doctors in the hospital lack medicinal products."
    assert rows(sample.similar(Document("demo-089", text, "en"))) == rows(
        sample.similar(Document("x", text, "en"))
    )


def test_scores_do_not_depend_on_ids(sample):
    documents = list(islice(Corpus([SAMPLE_DOCUMENTS]), 120))
    renamed = [replace(document, id=str(n)) for n, document in enumerate(documents)]
    first, second = (
        SimilaritySpace.fit(BatchedDocuments.of(x), sample.thesaurus)[1].weights
        for x in (documents, renamed)
    )
    assert first.nnz and not (first != second).nnz


@pytest.mark.slow
def test_a_translation_under_another_id_is_found_and_one_with_other_figures_is_not(copy):
    graph = KnowledgeGraph(copy)
    other = re.sub(r"\d+", lambda figure: str(int(figure[0]) + 7), FRENCH)
    graph.add(Document("x", ENGLISH, "en"), Document("z", other, "fr"))
    graph.relate()
    assert rows(graph.similar("x"), "id", "translation")[0] == ("z", False)
    assert rows(graph.similar(Document("new", FRENCH, "fr")), "id", "translation")[0] == ("x", True)
    graph.add(Document("y", FRENCH, "fr"))
    graph.relate()
    assert rows(graph.query("likely-translations"), "id", "otherId") == [("x", "y")]
    assert column(graph.similar("x"), "translation") == [True] + [False] * 5


@pytest.mark.slow
def test_new_documents_are_placed_and_the_others_keep_their_neighbours(copy, monkeypatch):
    monkeypatch.setattr(relate, "REDONE_UP_TO", 10)
    graph = KnowledgeGraph(copy)
    before = set(rows(graph.query(EDGES)))
    graph.add(Document("x", ENGLISH, "en"))
    graph.relate()
    graph.add(Document("y", FRENCH, "fr"))
    graph.relate()
    assert before < set(rows(graph.query(EDGES)))
    assert rows(graph.similar("x"), "id", "translation")[0] == ("y", True)
    assert len(graph.similar("y")) == 6
    assert staleness(graph) and not graph.relate().layers

    # Taken out and put back, it has lost its edges and must get them again, once.
    graph.remove("y")
    assert "y" not in column(graph.similar(Document("new", FRENCH, "fr")), "id")
    graph.add(Document("y", FRENCH, "fr"))
    graph.relate()
    assert len(graph.similar("y")) == len(graph.similar("x")) == 6
    assert not ask(graph, "?edge ekg:document ?a, ?b FILTER(?a != ?b)")
    graph.relate(full=True)
    assert not staleness(graph)


@pytest.mark.slow
def test_texts_without_words_or_a_known_language_are_related(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    texts = ["Torskfisket i Östersjön stoppas.", "Stopp för torskfisket i Östersjön.", "?!"]
    graph.add(*(Document(str(n), text, "sv") for n, text in enumerate(texts)))
    graph.relate()
    assert (column(graph.similar("0"), "id"), len(graph.similar("2"))) == (["1"], 0)


def test_unknown_documents_and_versions_are_named(sample):
    with pytest.raises(InputError, match="no document nothing"):
        sample.similar("nothing")
    with pytest.raises(InputError, match="only in de, en, fr"):
        sample.similar("demo-089", language="pl")
    with pytest.raises(InputError, match="several documents"):
        sample.similar(SAMPLE_DOCUMENTS)


@pytest.mark.slow
def test_the_command_reads_standard_input(sample_folder):
    found = json_lines(
        cli(
            "similar",
            "-",
            "-w",
            sample_folder,
            "--in-language",
            "de",
            "--format",
            "jsonl",
            input=ENGLISH,
        )
    )
    assert [row["language"] for row in found] == ["de"] * 5


def test_real_translations_are_found_without_ids_or_digits(data, eurovoc):
    every = list(Corpus([data / "parallel" / "en-fr.jsonl.gz"]))
    works = set(sorted({d.id for d in every if d.language == "en" and len(d.text) < 15_000})[:120])
    chosen = [d for d in every if d.id in works]
    bare = [Document("", " ".join(re.sub(r"\d", "", d.text).split()), d.language) for d in chosen]
    _, vectors = SimilaritySpace.fit(BatchedDocuments.of(bare), eurovoc.thesaurus)
    collection = Collection([(str(n), d.language) for n, d in enumerate(bare)], vectors)
    collection.find_translations(np.arange(len(bare)))
    right = [chosen[int(a)].id == chosen[int(b)].id for (a, _), (b, _) in collection.likely]
    assert sum(right) >= 115 and len(right) - sum(right) <= 2
