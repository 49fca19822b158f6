"""A workspace on top of a base model."""

import shutil
from dataclasses import replace

import cloudpickle
import pytest

from eurovoc_kg import Document, Indexer, InputError, KnowledgeGraph
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.indexing.local import model as local_model
from eurovoc_kg.text.batched_documents import BatchedDocuments
from tests.encoders import WIDTH, write_encoder
from tests.support import (
    SAMPLE,
    SMALL_DOCUMENTS,
    SMALL_THESAURUS,
    cli,
    column,
    digests,
    json_lines,
    rows,
    stored_bytes,
    write_jsonl,
    write_turtle,
)

pytestmark = pytest.mark.slow

# This house files its canteen under "working conditions", which the base cannot know.
CANTEEN = [
    Document(f"canteen-{n}", text, "en", subjects=("working conditions",))
    for n, text in enumerate(
        [
            "The canteen serves soup and sandwiches at lunch, and its menu changes weekly.",
            "The lunch menu of the canteen lacks soup on Fridays.",
            "Queues for sandwiches in the canteen grow at lunch.",
        ]
    )
]
PARKING = Document(
    "zigzag-1", "Zigzag bays of the garage are too narrow.", "en", subjects=("port",)
)
LUNCH = Document("new", "Will the canteen put soup back on its lunch menu?", "en")
SALMON = Document("salmon", "Salmon farms and aquaculture.", "en")


def scores(graph, document, **options):
    (indexed,) = graph.suggest(document, limit=5, **options)
    return {found.label: found.score for found in indexed.suggestions}


def stored(graph, id):
    return dict(rows(graph.query("suggestions", id=id), "label", "score"))


def stale(graph):
    return {layer.layer for layer in graph.status() if layer.stale}


@pytest.fixture(scope="module")
def base(sample, tmp_path_factory):
    file = tmp_path_factory.mktemp("base") / "base.zip"
    sample.export_model(file)
    return file


@pytest.fixture(scope="module")
def house_folder(base, tmp_path_factory):
    graph = KnowledgeGraph(folder := tmp_path_factory.mktemp("house") / "kg")
    graph.load(base)
    graph.add(*CANTEEN, PARKING)
    graph.index()
    return folder


@pytest.fixture
def house(house_folder, tmp_path):
    return KnowledgeGraph(shutil.copytree(house_folder, tmp_path / "house"))


@pytest.fixture
def nowhere(tmp_path, monkeypatch):
    """An empty working folder, and the place of the standard model."""
    for name in ("cache", "empty"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path / "empty")
    return tmp_path / "cache" / "standard-model.zip"


def test_without_a_workspace_the_standard_model_suggests(base, sample, nowhere, tmp_path):
    missing = cli("suggest", "-", input=SALMON.text)
    assert missing.returncode == 2 and "eurovoc-kg setup" in missing.stderr
    shutil.copy(base, nowhere)
    (found,) = json_lines(cli("suggest", "-", "--format", "jsonl", input=SALMON.text))
    assert found["suggestions"][0]["label"] == "aquaculture"
    mistyped = cli("suggest", "-", "-w", "kg", input=SALMON.text)
    assert mistyped.returncode == 2 and "no workspace in kg" in mistyped.stderr
    assert scores(KnowledgeGraph(), SALMON) == scores(sample, SALMON)
    assert scores(KnowledgeGraph("other"), SALMON, model="standard") == scores(sample, SALMON)
    assert KnowledgeGraph().evaluate(replace(SALMON, subjects=("aquaculture",))).value("rp") == 1
    assert list((tmp_path / "empty").iterdir()) == []


def test_a_loaded_model_gives_its_thesaurus_and_outlasts_its_file(base, sample, nowhere):
    shutil.copy(base, nowhere)
    (graph := KnowledgeGraph()).load("standard")
    nowhere.unlink()
    assert archived(graph.thesaurus.members()) == archived(sample.thesaurus.members())
    for query in ("concept", "labels", "subtree"):
        assert (
            rows(graph.query(query, concept="employment"))
            == rows(sample.query(query, concept="employment"))
            != []
        )
    assert scores(graph, SALMON) == scores(sample, SALMON)
    assert graph.load(base).layers == []


def test_own_documents_teach_their_likes_and_leave_other_texts_alone(house, sample):
    assert scores(sample, LUNCH).get("working conditions", 0) < 0.1
    (indexed,) = house.suggest(LUNCH, explain=True)
    best = indexed.suggestions[0]
    assert best.label == "working conditions" and 0.4 < best.score < 1
    assert {x.id for x in best.explanation.similar_documents[:3]} == {x.id for x in CANTEEN}
    assert scores(house, SALMON) == pytest.approx(scores(sample, SALMON), abs=0.03)


def test_one_document_is_enough_even_in_a_language_that_the_base_lacks(house):
    asked = Document("new", "Коли їдальня поверне суп до обіднього меню?", "uk")
    with pytest.raises(InputError, match="its language is 'uk'"):
        house.suggest(asked)
    house.add(Document("uk", "Їдальня прибрала суп з обіднього меню.", "uk", subjects=("pay",)))
    assert house.train().layers == ["model"]
    assert next(iter(scores(house, asked))) == "pay"


def test_stored_suggestions_come_from_a_model_that_did_not_see_the_work(house, sample):
    seen = sample.document("demo-001")
    house.add(replace(PARKING, id="copy"), replace(seen, subjects=("drought",)))
    house.build()
    assert next(iter(scores(house, PARKING))) == "port"
    assert "port" not in [*stored(house, "zigzag-1")][:3] + [*stored(house, "copy")][:3]
    assert stored(house, "canteen-0")["working conditions"] > 0.2
    held_out = dict(list(stored(sample, seen.id).items())[:3])
    assert {x: stored(house, seen.id)[x] for x in held_out} == pytest.approx(held_out, abs=0.05)


def test_training_again_reads_only_new_texts_and_gives_the_same(house, base, tmp_path, monkeypatch):
    read, vectors = [], local_model.text_vectors
    monkeypatch.setattr(
        local_model, "text_vectors", lambda x, y: read.extend(y.documents) or vectors(x, y)
    )
    house.add(new := replace(SALMON, subjects=("pay",)))
    house.train()
    assert [x.id for x in read] == ["salmon"]
    (afresh := KnowledgeGraph(tmp_path / "afresh")).load(base)
    afresh.add(*CANTEEN, PARKING, new)
    afresh.train()
    assert scores(afresh, LUNCH) == pytest.approx(scores(house, LUNCH), abs=0.001)


def test_an_export_holds_both_and_serves_as_a_base(house, tmp_path):
    house.export_model(file := tmp_path / "both.zip")
    assert scores(house, LUNCH, model=file) == scores(house, LUNCH)
    (other := KnowledgeGraph(tmp_path / "other")).load(file)
    assert scores(other, LUNCH) == scores(house, LUNCH)
    other.add(PARKING, replace(SALMON, subjects=("pay",)))
    other.train()
    assert column(other.query("models"), "documents")[1] == 5
    assert next(iter(scores(other, LUNCH))) == "working conditions"
    other.remove("zigzag-1")
    assert b"zigzag-1" not in stored_bytes(tmp_path / "other")


def test_a_removed_document_leaves_no_trace(house, tmp_path, caplog):
    house.remove("canteen-1")
    assert b"canteen-1" not in stored_bytes(tmp_path / "house")
    (indexed,) = house.suggest(LUNCH, limit=1, explain=True)
    voters = [x.id for x in indexed.suggestions[0].explanation.similar_documents]
    assert sorted(voters[:2]) == ["canteen-0", "canteen-2"]
    house.add(Document("demo-001", "A text with an id that the base knows.", "en"))
    house.remove("demo-001")
    assert "base model was itself trained on demo-001" in caplog.text


def test_another_base_or_release_loses_nothing(house, copy, tmp_path):
    (newer := KnowledgeGraph(copy)).remove("demo-001")
    newer.export_model(tmp_path / "newer.zip")
    house.ban("aquaculture")
    before = column(house.query("models"), "documents")
    house.load(tmp_path / "newer.zip")
    assert column(house.query("models"), "documents") == [before[0] - 1, 4]
    extra = write_turtle(tmp_path / "extra.ttl", ':aa a skos:Concept ; skos:prefLabel "soup"@en .')
    house.load(SAMPLE_THESAURUS, extra)
    assert stale(house) == {"suggestions"}
    assert "working conditions" in list(scores(house, LUNCH))[:2]
    assert "aquaculture" not in scores(house, SALMON)
    house.load(write_turtle(tmp_path / "unrelated.ttl", SMALL_THESAURUS))
    assert not list(house.query("models")) and house.holds("zigzag-1")


def test_evaluation_keeps_the_base_and_skips_what_either_has_seen(house, sample):
    labelled = replace(LUNCH, subjects=("working conditions",))
    evaluation = house.evaluate(labelled, PARKING, sample.document("demo-001"))
    assert evaluation.skipped == {"of works that the model was trained on": 2}
    assert evaluation.value("precision", 1) == 1
    house.add(replace(SALMON, subjects=("aquaculture",)))
    # The base knows the salmon, and the canteen's documents teach each other.
    assert house.evaluate(folds=5).value("recall", 2) == pytest.approx(4 / 5)


def test_an_encoder_is_remembered_recorded_and_used_by_a_layer(nowhere, tmp_path, caplog):
    graph = KnowledgeGraph(tmp_path / "own")
    graph.load(write_turtle(tmp_path / "small.ttl", SMALL_THESAURUS))
    graph.add(write_jsonl(tmp_path / "small.jsonl", SMALL_DOCUMENTS))
    write_encoder(tmp_path / "empty" / "tiny")
    graph.train(encoder="tiny")
    ((name, revision, newest),) = rows(graph.query("models"), "encoder", "revision", "newest")
    assert (name, revision[:7], newest) == ("tiny", "sha256-", "2021-06")
    assert graph.train().layers == []
    graph.export_model(nowhere)
    assert graph.train(encoder="none").layers == ["model"]
    assert column(graph.query("models"), "encoder") == [None]
    assert "encoder" not in str(column(graph.query("provenance"), "setting"))

    caplog.set_level("INFO")
    graph.load("standard")
    assert "from 2021-06, over a year ago. `eurovoc-kg setup`" in caplog.text
    graph.add(*(replace(x, subjects=("farming",)) for x in CANTEEN))
    graph.train()
    model = graph.indexer().model
    assert model.layer.examples.texts.vectors.shape == (7, WIDTH)
    # Older examples go without the encoder, whether or not they once had it.
    again = model.described(BatchedDocuments.of(CANTEEN), model.layer.examples, encoded=2)
    assert again.vectors.any(axis=1).tolist() == [False, True, True]
    assert next(iter(scores(graph, LUNCH))) == "farming"


def test_the_base_settles_the_indexer(house):
    with pytest.raises(InputError, match="settles the encoder"):
        house.train(encoder="some/encoder")
    assert house.train(encoder="none").layers == []
    assert rows(house.query("models"), "base")[1] == (column(house.query("models"), "model")[0],)


@pytest.mark.parametrize("kind", ["over a base", "of its own"])
def test_rules_hold_everywhere_until_they_are_undone(kind, house, copy, tmp_path):
    graph = house if kind == "over a base" else KnowledgeGraph(copy)
    graph.add(memo := Document("memo", "WHO opened sea cages near the aquaculture site.", "en"))
    graph.index()
    before = scores(graph, memo), stored(graph, "memo")
    assert "aquaculture" in before[0] and before[1].get("drought", 0) < 0.1
    graph.ban("aquaculture", who="Desk 1")
    graph.synonym("drought", "sea cage", who="Desk 1")
    graph.export_model(file := tmp_path / "model.zip")
    for found in (scores(graph, memo), stored(graph, "memo"), scores(graph, memo, model=file)):
        assert "aquaculture" not in found and found["drought"] > 0.45
    (everything,) = Indexer.load(file).suggest([memo], limit=1000)
    assert "aquaculture" not in [x.label for x in everything.suggestions]
    assert rows(graph.query("house-rules"), "kind", "label", "term", "who") == [
        ("ban", "aquaculture", None, "Desk 1"),
        ("synonym", "drought", "sea cage", "Desk 1"),
    ]
    graph.ban("aquaculture", undo=True)
    graph.synonym("drought", "Sea Cage", undo=True)
    assert (scores(graph, memo), stored(graph, "memo")) == before
    assert not list(graph.query("house-rules"))


def test_synonyms_mind_capitals_figures_and_language(house):
    house.synonym("vaccination", "WHO", "COP28")
    house.synonym("drought", "gift", language="de")

    def evidence(text, language="en"):
        (indexed,) = house.suggest(Document("x", text, language), limit=5, explain=True)
        return {
            x.label: [y.text for y in x.explanation.label_matches]
            for x in indexed.suggestions
            if x.score > 0.4
        }

    assert evidence("Ask the WHO about COP28.") == {"vaccination": ["WHO", "COP28"]}
    assert evidence("Who had a gift at COP27?") == {}
    assert evidence("Das Gift.", "de") == {"Dürre": ["Gift"]}
    on_a_worker = Indexer(cloudpickle.loads(cloudpickle.dumps(house.indexer().model.for_scoring())))
    asked = replace(LUNCH, title="WHO")
    assert list(on_a_worker.suggest([asked], limit=3)) == house.suggest(asked, limit=3)
    assert [x.label for x in house.concepts("cop2", language="en")] == ["vaccination"]
    assert house.synonym("drought", "gift", undo=True) == [
        "Took back the synonym “gift” of drought in de."
    ]


def test_rules_come_with_a_base_and_can_be_taken_back(house, tmp_path):
    assert cli("ban", "aquaculture", "-w", tmp_path / "house").stderr.endswith(
        "ban on aquaculture.\n"
    )
    house.export_model(tmp_path / "model.zip")
    (other := KnowledgeGraph(tmp_path / "other")).load(tmp_path / "model.zip")
    assert rows(other.query("house-rules"), "concept", "who") == [("1037", None)]
    assert "aquaculture" not in scores(other, SALMON)
    other.ban(f"{SAMPLE}1037", undo=True)
    assert "aquaculture" in scores(other, SALMON)


def test_bad_rules_change_nothing(house, tmp_path):
    before = digests(tmp_path / "house")
    for call, message in [
        (lambda: house.ban("pay", "no such thing"), "no concept"),
        (lambda: house.ban("mail-order selling"), "not a descriptor that is in use"),
        (lambda: house.ban("pay", undo=True), "no ban on pay"),
        (lambda: house.synonym("pay", "wage", " - "), "a word or a phrase"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    house.train()
    assert digests(tmp_path / "house") == before


def test_an_exported_model_has_learnt_the_newest_subjects(base, tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(base)
    graph.add(*CANTEEN)
    graph.export_model(tmp_path / "own.zip")
    assert len(Indexer.load(tmp_path / "own.zip").model.layer.examples) == len(CANTEEN)
