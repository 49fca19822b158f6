import random
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from eurovoc_kg.audit.topics import coherence, topic_trainer
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.audit import counted_works, prepared_corpus
from tests.encoders import write_encoder
from tests.support import cli, column, json_lines, rows, write_turtle


def test_the_samples_three_flaws_are_its_only_merge_split_and_move(sample):
    found = rows(sample.query("proposals"), "kind", "concept", "other")
    assert [row for row in found if row[0] in ("merge", "split", "move")] == [
        ("merge", "1011", "1010"),
        ("move", "1037", "1069"),
        ("split", "1041", None),
    ]


def test_each_side_of_a_proposal_has_its_own_documents(sample):
    for side, evidence in (("concept", "evidence"), ("other", "otherEvidence")):
        found = sample.query(
            f"""SELECT ?kind (EXISTS {{ ?d dct:subject ?c }} AS ?has) {{
                VALUES ?kind {{ "merge" "move" }}
                ?p ekg:kind ?kind ; ekg:{side} ?c ; ekg:{evidence} ?d }}"""
        )
        assert set(rows(found)) == {("merge", True), ("move", True)}


def test_the_parts_of_a_split_are_named_after_descriptors(sample):
    parts = sample.query(
        """SELECT ?label (COUNT(?d) AS ?n) {
           ?p ekg:kind "split" ; ekg:part ?part . ?part rdfs:label ?label ; ekg:evidence ?d
           } GROUP BY ?label ORDER BY ?label"""
    )
    assert column(parts, "label") == ["network (electricity supply)", "network (rail transport)"]
    assert sum(column(parts, "n")) == 16 and min(column(parts, "n")) >= 7


def test_rarely_used_descriptors_are_a_query(sample):
    found = rows(sample.query("rarely-used", leastInFamily=5), "label", "works")
    assert ("organ donation", 0) in found
    assert all(works <= 1 for _, works in found)
    assert "mail-order selling" not in dict(found)  # It is obsolete already.


@pytest.mark.slow
def test_a_new_encoder_makes_the_audit_stale(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(
        *(d for d in Corpus([SAMPLE_DOCUMENTS]) if {"1010", "1011", "1037", "1032"} & {*d.subjects})
    )
    graph.audit(topics=2)
    graph.train(encoder=str(write_encoder(tmp_path / "encoder")))
    assert {x.layer: x.stale for x in graph.status()}["audit"] == "encoder changed"
    graph.audit()
    assert not {x.layer: x.stale for x in graph.status()}["audit"]


@pytest.mark.slow
def test_shuffled_labels_give_next_to_nothing(tmp_path):
    documents = [d for d in Corpus([SAMPLE_DOCUMENTS]) if d.language == "en"]
    subjects = random.Random(0).sample([d.subjects for d in documents], len(documents))
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(*(replace(d, subjects=s) for d, s in zip(documents, subjects, strict=True)))
    graph.audit()
    assert (
        sum(kind in ("merge", "split", "move") for kind in column(graph.query("proposals"), "kind"))
        <= 3
    )
    assert column(graph.query("categories"), "fit").count("no topic") >= 12


def test_correlation_tells_real_labels_from_shuffled_ones(sample):
    unlinked = [
        row
        for row in sample.query("metrics")
        if (row["method"], row["metric"]) == ("correlation", "degree-error-2")
    ]
    assert unlinked[0]["value"] < 0.4 < 0.9 < unlinked[0]["baseline"]
    fishy = [
        words
        for label, words in rows(sample.query("topic-links"), "label", "words")
        if "fish" in label
    ]
    assert "fish" in fishy[0]


@pytest.mark.parametrize(
    ("level", "categories", "model"),
    [("domain", 5, "tomotopy"), ("microthesaurus", 9, "gensim"), ("descriptor", 74, "gensim")],
)
@pytest.mark.slow
def test_the_audit_runs_at_any_level(copy, level, categories, model):
    graph = KnowledgeGraph(copy)
    graph.audit(level=level, topic_model=model)
    assert set(column(graph.query("metrics"), "level")) == {level}
    found = rows(graph.query("categories"), "works", "fit")
    assert len(found) == len(graph.query("topics")) == categories
    assert all((works < 5) == (fit == "not enough evidence") for works, fit in found)


def test_a_level_that_the_thesaurus_lacks_is_named(loaded):
    graph = loaded(":a a skos:Concept .")
    graph.add(Document("x", "cod cod", "en", subjects=("a",)))
    with pytest.raises(InputError, match="no domain level"):
        graph.audit(level="domain")


@pytest.mark.slow
def test_the_papers_method_end_to_end(tmp_path):
    pytest.importorskip("en_core_web_sm")
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(*(d for d in Corpus([SAMPLE_DOCUMENTS]) if d.language == "en"))
    graph.audit(cleaning="paper", topic_model="gensim")
    assert len(graph.query("topics")) == len(graph.query("groups"))
    assert {row["threshold"] for row in graph.query("metrics") if row["method"] == "cosine"} == {
        0.1,
        0.25,
        0.35,
        0.5,
    }
    assert not graph.query('ASK { ?topic a ekg:Topic ; ekg:word "germany" }')


def test_coherence_is_gensims_npmi():
    rng = random.Random(0)
    texts = [[str(word) for word in rng.sample(range(12), 6)] for _ in range(60)]
    reference = CoherenceModel(
        topics=[list(map(str, range(10)))],
        texts=texts,
        dictionary=Dictionary(texts),
        coherence="c_npmi",
        window_size=99,
        processes=1,
    )
    counts = m.from_rows([list(map(int, text)) for text in texts], 12)
    assert coherence(np.arange(10)[None], counts)[0] == pytest.approx(
        reference.get_coherence(), abs=1e-6
    )


def test_a_topic_has_one_id_in_every_query(sample):
    topic = next(row for row in sample.query("topics") if "fish" in row["words"])
    evidence = rows(sample.query("topic-evidence", only=topic["topic"]), "role", "text")
    assert [role for role, _ in evidence].count("document") == 3
    assert any("fish" in text for role, text in evidence if role == "nearest descriptor")
    assert (topic["topic"], topic["words"]) in rows(sample.query("topic-links"), "topic", "words")
    years = rows(sample.query("topic-by-year", topic=topic["topic"]), "share", "documents")
    total = sample.query(
        "SELECT (SUM(?s) AS ?n) { ?k ekg:number ?t . ?d ekg:topicShare [ ekg:topic ?k ; ekg:score ?s ] }",
        t=topic["topic"],
    )
    assert sum(share * documents for share, documents in years) == pytest.approx(
        column(total, "n")[0], abs=0.02
    )


def test_the_works_under_most_top_terms(small):
    assert rows(small.query("most-grouped-documents")) == [("b", 2), ("a", 1), ("c", 1)]


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    """Ten subjects with words of their own, and a formula that half of all documents end with."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("made-up")

    def words(count):
        return ["".join(rng.choices("bdfgklmnprtv", k=8)) for _ in range(count)]

    thesaurus = ":top a skos:Concept ."
    thesaurus += "".join(
        f":c{n} a skos:Concept ; skos:broader :top ; skos:prefLabel 'grain {words(1)[0]}'@en ."
        for n in range(10)
    )
    vocabularies, formula, documents = [words(15) for _ in range(10)], words(10), []
    for number in range(300):
        subject = number % 10
        text = rng.sample(vocabularies[subject], 9) + (formula if rng.random() < 0.4 else [])
        documents.append(Document(str(number), " ".join(text), "en", subjects=(f"c{subject}",)))
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_turtle(folder / "t.ttl", thesaurus))
    graph.add(*documents)
    graph.audit(level="descriptor", topics=11)
    return graph, formula


@pytest.mark.slow
def test_a_formula_is_flagged_as_boilerplate(made_up):
    graph, formula = made_up
    flagged = [
        row["words"].split(", ") for row in graph.query("topics") if row["flag"] == "boilerplate"
    ]
    assert set(map(frozenset, flagged)) == {frozenset(formula)}


@pytest.mark.slow
def test_the_experiment_corrects_for_chance(made_up, tmp_path):
    graph, _ = made_up
    outcomes = {outcome.labelling: outcome for outcome in graph.experiment()}
    assert list(outcomes) == ["topics", "categories:descriptor", "descriptors:before"]
    found = outcomes["categories:descriptor"]
    assert (found.works, found.kappa) == (60, pytest.approx(1))
    assert found.chance == pytest.approx(0.1, abs=0.05)


@pytest.mark.slow
def test_an_accepted_merge_makes_the_descriptors_easier_to_learn(copy):
    graph = KnowledgeGraph(copy)
    graph.accept(column(graph.query("proposal-queue", only="merge"), "code")[0])
    kappas = {
        row["labelling"]: row["kappa"]
        for row in json_lines(cli("experiment", "-w", copy, "--format", "jsonl"))
    }
    assert kappas["descriptors:after"] > kappas["descriptors:before"]
    assert ("kappa", kappas["topics"]) in rows(
        graph.query("evaluations", subset="topics"), "metric", "value"
    )


def test_a_mixed_corpus_has_no_topic_that_is_a_language(eurovoc_folder, data, tmp_path):
    acts = list(Corpus([data / "parallel" / "en-fr.jsonl.gz"]))
    in_french = set(sorted({act.id for act in acts})[::2])
    mixed = (act for act in acts if (act.language == "fr") == (act.id in in_french))
    folder = shutil.copytree(eurovoc_folder, tmp_path / "kg")
    KnowledgeGraph(folder).add(*(replace(act, text=act.text[:4000]) for act in mixed))
    # Only the topics are needed, and a whole audit takes much longer.
    contents = Contents(Workspace(folder).read())
    counts = prepared_corpus(contents, counted_works(contents)).word_counts
    shares = topic_trainer(counts, 20, Settings().topic_model, seed=0)().shares(counts).toarray()
    is_french = [entry.language == "fr" for entry in contents.texts.documents.entries]
    french = shares[is_french].sum(axis=0) / shares.sum(axis=0)
    # If the words that reveal a language are kept, these run from 0.02 to 1.
    assert french.tolist() == pytest.approx([0.5] * 20, abs=0.25)


def test_real_acts_give_coherent_topics_and_few_proposals(eurovoc_folder, data, tmp_path):
    graph = KnowledgeGraph(shutil.copytree(eurovoc_folder, tmp_path / "kg"))
    graph.add(*islice(Corpus([data / "eurlex57k" / "dev.jsonl.gz"]), 0, None, 4))
    graph.audit(topics=40)
    coherences = column(graph.query("topics"), "coherence")
    assert len(coherences) == 40 and np.mean(coherences) > 0.24
    kinds = column(graph.query("proposals"), "kind")
    assert sum(kind in ("merge", "split", "move") for kind in kinds) <= 6
    assert kinds.count("related") >= 5
