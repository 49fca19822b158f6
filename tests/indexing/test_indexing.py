import shutil
import zipfile

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from eurovoc_kg import Corpus, Document, Indexer, InputError, KnowledgeGraph
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.indexing.sampling import folds_by_work
from eurovoc_kg.indexing.selection import select
from eurovoc_kg.indexing.svm import fit_machines
from tests.support import SAMPLE, ask, cli, column, json_lines, rows, write_jsonl, write_turtle

FARM = Document(
    "farm",
    "Salmon farms raise fish in cages, and aquaculture needs clean feed.",
    "en",
    "Fish farming",
)
AQUACULTURE = SAMPLE + "1037"
PARTS = ["ensemble", "tree", "neighbours", "associates", "labels"]


def uris(graph, document=FARM, **options):
    (indexed,) = graph.suggest(document, **options)
    return [suggestion.uri for suggestion in indexed.suggestions]


def test_the_solver_agrees_with_liblinear():
    vectors = m.unit_rows(sparse.random(400, 60, 0.2, "csr", np.float32, rng=0))
    targets = (vectors @ np.random.default_rng(0).normal(size=(60, 3))) > 0.5
    weights, _ = fit_machines(vectors, targets, np.ones(400), seed=0)
    for label in range(3):
        reference = LinearSVC(intercept_scaling=0.3).fit(vectors, targets[:, label]).coef_[0]
        assert np.corrcoef(weights[label].toarray()[0], reference)[0, 1] > 0.99


@pytest.mark.parametrize("part", PARTS)
def test_each_part_works_alone(sample, part):
    assert AQUACULTURE in uris(sample, limit=3, indexer=part)


@pytest.mark.slow
def test_associate_lists_return_six_as_jex_does(copy):
    graph = KnowledgeGraph(copy)
    graph.train(indexer="associates", formula="cosine")
    graph.index()
    assert len(uris(graph)) == 6
    assert len(graph.query("suggestions", id="demo-163")) == 6
    with pytest.raises(InputError, match="no ensemble"):
        uris(graph, indexer="ensemble")


@pytest.mark.parametrize("limit", [1, 5, 60])
@pytest.mark.parametrize("text", [FARM.text, ""])
def test_a_limit_is_exact_and_gives_only_live_descriptors(sample, limit, text):
    found = uris(sample, Document("x", text, "en"), limit=limit)
    assert len(set(found)) == limit
    assert all(sample.thesaurus.live[sample.thesaurus.numbers[uri]] for uri in found)


@pytest.mark.parametrize("text", ["", "12 34", "She wondered whether he would remember her name."])
def test_empty_or_off_topic_text_gets_nothing(sample, text):
    assert uris(sample, Document("x", text)) == []


def test_exclusion_comes_before_the_top_k(sample):
    without = uris(sample, limit=5, exclude=["aquaculture"])
    assert (len(without), AQUACULTURE in without) == (5, False)
    under = {SAMPLE + n for n in column(sample.query("subtree", concept="1035"), "descendant")}
    assert AQUACULTURE in under
    assert under.isdisjoint(uris(sample, limit=30, exclude_subtrees=["maritime transport"]))
    with pytest.raises(InputError, match="no concept"):
        uris(sample, exclude=["whales"])


def test_a_term_comes_with_its_broader_term_only_if_indexers_do_that(tmp_path):
    thesaurus = ":a a skos:Concept . :b a skos:Concept ; skos:broader :a . :c a skos:Concept ; skos:broader :a ."
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(write_turtle(tmp_path / "t.ttl", thesaurus))
    graph.add(
        *(
            Document(str(n), "some words", "en", subjects=s)
            for n, s in enumerate([("a", "b"), ("c",)] * 3)
        )
    )
    graph.train()
    chosen = select(
        graph.indexer().model, m.Sparse(np.array([[0.8, 0.9, 0], [0.8, 0, 0.9]], np.float32))
    )
    assert (chosen.toarray() > 0).tolist() == [[True, True, False], [False, False, True]]


@pytest.mark.parametrize("part", ["ensemble", "associates"])
@pytest.mark.slow
def test_a_training_documents_suggestions_come_from_a_model_that_did_not_see_it(tmp_path, part):
    """Subjects are dealt at random, so only a model that saw a document can know them."""
    chance = np.random.default_rng(0)
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(
        write_turtle(tmp_path / "t.ttl", "".join(f":c{n} a skos:Concept ." for n in range(20)))
    )
    documents = []
    for number in range(100):
        text, subjects = (
            ("".join(chance.choice(list("bcdfgklm"), 9)) + " ") * 5 + "shared",
            (f"c{number % 20}",),
        )
        documents += [
            Document(str(number), text, language, subjects=subjects) for language in ("en", "fr")
        ]
    graph.add(*documents)
    graph.train(indexer=part)
    graph.add(Document("0", documents[0].text, "de"), Document("copy", documents[0].text, "en"))
    graph.index()
    right = graph.query(
        "SELECT ?d { ?d dct:subject ?c ; ekg:suggestion [ ekg:concept ?c ; ekg:score ?s ] FILTER(?s > 0.5) }"
    )
    assert len(right) < 20
    assert uris(graph, documents[0], limit=1, indexer="associates") == ["http://example.org/t/c0"]
    stored = [
        rows(graph.query("suggestions", id=work), "language", "concept", "score")
        for work in ("0", "copy")
    ]
    assert stored[1] or part == "associates"  # No other document has its words.
    assert {row[1:] for row in stored[1]} <= {row[1:] for row in stored[0]}


def test_unlabelled_documents_are_indexed(sample):
    found = rows(sample.query("suggestions", id="demo-163"), "label", "assigned")
    assert "fish" in found[0][0] or "catch" in found[0][0]
    assert not any(assigned for _, assigned in found)
    assert not ask(
        sample,
        "?d ekg:suggestion/ekg:concept ?c . { ?c a ekg:Domain } UNION { ?c a ekg:ObsoleteDescriptor }",
    )


@pytest.mark.slow
def test_likely_indexing_errors(tmp_path):
    documents = [
        Document(f"{subject}{n}", f"{text} {n}", "en", subjects=(subject, "all"))
        for subject, text in (("cod", "trawlers net cod"), ("rye", "farmers sow rye"))
        for n in range(200)
    ]
    documents.append(Document("slip", "trawlers net cod", "en", subjects=("rye", "all")))
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.build(
        write_turtle(
            tmp_path / "t.ttl", ":cod a skos:Concept . :rye a skos:Concept . :all a skos:Concept ."
        ),
        *documents,
    )
    assert rows(graph.query("missing-descriptors", least=0.7), "id", "concept") == [("slip", "cod")]
    assert rows(graph.query("doubtful-descriptors"), "id", "concept") == [("slip", "rye")]


def test_without_training_the_thesaurus_alone_suggests(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    assert uris(graph)[0] == AQUACULTURE
    assert uris(graph, Document("x", "Die Aquakultur wächst in den Fjorden."), limit=1) == [
        AQUACULTURE
    ]


@pytest.mark.slow
def test_a_model_trained_in_one_language_indexes_the_others(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(*(d for d in Corpus([SAMPLE_DOCUMENTS]) if d.language == "fr"))
    graph.train()
    assert (
        graph.evaluate(*(d for d in Corpus([SAMPLE_DOCUMENTS]) if d.language == "en")).value("rp")
        > 0.45
    )


@pytest.mark.slow
def test_translations_in_the_corpus_teach_the_lexicon(tmp_path):
    thesaurus = ':sea a skos:Concept ; skos:prefLabel "one"@en, "un"@fr . :land a skos:Concept .'
    labelled = [
        Document(f"{s}{n}", f"{text} {n}", "en", subjects=(s,))
        for s, text in (("sea", "boat"), ("land", "plough"))
        for n in range(30)
    ]
    parallel = [
        Document(f"p{n}", text, language)
        for n in range(2)
        for language, text in (("en", "boat\nplough"), ("fr", "bateau\ncharrue"))
    ]
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(write_turtle(tmp_path / "t.ttl", thesaurus))
    graph.add(*labelled)
    graph.train()
    assert uris(graph, Document("x", "charrues", "fr")) == []
    graph.add(*parallel)
    graph.train()
    assert uris(graph, Document("x", "charrues", "fr")) == ["http://example.org/t/land"]


def test_labels_in_several_languages_whatever_the_texts(sample):
    (indexed,) = sample.suggest(FARM, limit=1, label_languages=["deu", "fr"])
    assert indexed.suggestions[0].labels == {"de": "Aquakultur", "fr": "aquaculture"}
    with pytest.raises(InputError, match="no labels in 'pl'"):
        sample.suggest(FARM, label_languages=["pl"])


def test_a_language_that_the_thesaurus_lacks_is_named(sample):
    polish = Document("pl", "Rybołówstwo na Bałtyku zostanie w przyszłym roku ograniczone.")
    with pytest.raises(InputError, match="'pl', and the thesaurus has only de, en, fr"):
        sample.suggest(polish)
    corpus = Corpus([polish, FARM])
    assert (len(sample.suggest(corpus)), len(corpus.left_out)) == (1, 1)


@pytest.mark.parametrize(
    "document", [FARM, Document("fr", "Après l’été, l’aquaculture du saumon progresse.", "fr")]
)
@pytest.mark.parametrize("part", PARTS)
def test_explanations_point_into_the_text(sample, document, part):
    (indexed,) = sample.suggest(document, limit=5, explain=True, indexer=part)
    why = next(s.explanation for s in indexed.suggestions if s.uri == AQUACULTURE)
    assert "aquaculture" in [span.text for span in why.label_matches]
    assert why.words
    for span in [*why.label_matches, *(span for word in why.words for span in word.spans)]:
        assert getattr(document, span.field)[span.start : span.end] == span.text
    assert "1037" in column(sample.query("document", id=why.similar_documents[0].id), "concept")


def test_a_model_survives_a_new_thesaurus_release(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    before = uris(graph, limit=3, indexer="tree")
    release = SAMPLE_THESAURUS.read_text("utf-8").replace(":1037", ":0000")
    assert release != SAMPLE_THESAURUS.read_text("utf-8")
    (tmp_path / "next.ttl").write_text(release, "utf-8")
    graph.load(tmp_path / "next.ttl")
    assert uris(graph, limit=2, indexer="tree") == [uri for uri in before if uri != AQUACULTURE][:2]
    after = uris(graph, limit=70)
    assert AQUACULTURE not in after
    assert SAMPLE + "0000" in after[:3]
    graph.export_model(tmp_path / "model.zip")
    assert uris(graph, limit=70, model=tmp_path / "model.zip") == after


@pytest.mark.slow
def test_an_exported_model_works_without_the_workspace(copy, tmp_path):
    graph = KnowledgeGraph(copy)
    expected = graph.suggest(FARM, limit=10, explain=True)
    stored = rows(graph.query("suggestions", id="demo-163"), "concept", "score")
    assert cli("export-model", tmp_path / "model.zip", "-w", copy).returncode == 0
    shutil.rmtree(copy)
    indexer = Indexer.load(tmp_path / "model.zip")
    assert list(indexer.suggest([FARM], limit=10, explain=True)) == expected
    (again,) = indexer.suggest(
        [d for d in Corpus([SAMPLE_DOCUMENTS]) if d.id == "demo-163"], limit=len(stored)
    )
    assert [(s.uri.removeprefix(SAMPLE), s.score) for s in again.suggestions] == stored
    assert all(
        name.endswith((".json", ".npy"))
        for name in zipfile.ZipFile(tmp_path / "model.zip").namelist()
    )


@pytest.mark.slow
def test_suggest_on_the_command_line(sample_folder, tmp_path):
    file = write_jsonl(tmp_path / "new.jsonl", [{"id": "x", "text": FARM.text}])
    (record,) = json_lines(
        cli("suggest", file, "--limit", 2, "--format", "jsonl", "-w", sample_folder)
    )
    assert (list(record), record["language"]) == (["id", "language", "suggestions"], "en")
    assert [list(found) for found in record["suggestions"]] == [["uri", "label", "score"]] * 2
    explained = cli("suggest", file, "--explain", "--label-language", "en,de", "-w", sample_folder)
    assert "aquaculture / Aquakultur" in explained.stdout
    assert f"aquaculture @{FARM.text.index('aquaculture')}" in explained.stdout


def test_versions_and_copies_of_a_work_share_a_fold():
    documents = [
        document
        for n in range(50)
        for document in (
            Document(f"{n}", f"text {n}"),
            Document(f"{n}", f"texte {n}", "fr"),
            Document(f"copy {n}", f"texte {n}", "fr"),
        )
    ]
    folds = folds_by_work(documents, 5, seed=0).reshape(50, 3)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0]).tolist() == [10] * 5


@pytest.mark.slow
def test_index_names_the_documents_whose_language_it_cannot_read(copy):
    graph = KnowledgeGraph(copy)
    graph.add(Document("japanese", "漁業の割当量が引き下げられた。", "ja"))
    done = cli("index", "-w", copy)
    assert (done.returncode, "Left out japanese: its text in 'ja'" in done.stderr) == (3, True)
    assert [x.location for x in graph.build(seed=1).left_out] == ["japanese"]
