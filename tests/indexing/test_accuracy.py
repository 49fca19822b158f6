"""Floors on real data, for a model trained on a fifth of EURLEX57K train."""

from dataclasses import replace
from itertools import islice
from statistics import mean

import pytest

from eurovoc_kg import Corpus, Document, Indexer
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.evaluation.evaluator import Evaluator
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.thesaurus.subjects import SubjectResolver


def every(step, path):
    return list(islice(Corpus([path]), 0, None, step))


@pytest.fixture(scope="module")
def dev(data):
    return every(4, data / "eurlex57k" / "dev.jsonl.gz")


@pytest.fixture(scope="module")
def training(data):
    return every(5, data / "eurlex57k" / "train.jsonl.gz")


class Trained:
    """A model outside a workspace, where each stored evaluation would make it load again."""

    def __init__(self, thesaurus, documents):
        resolver = SubjectResolver(thesaurus)
        subjects = [resolver.resolve(x.subjects, x.language).descriptors for x in documents]
        matrix = m.from_rows(subjects, len(thesaurus))
        self.indexer = Indexer(
            train_model(BatchedDocuments.of(documents), matrix, thesaurus, Settings())
        )

    def evaluate(self, *sources, indexer=None):
        model = self.indexer.using(indexer).model
        return Evaluator(BatchedDocuments.of(Corpus(sources)), model.thesaurus).test(model)

    def suggest(self, *sources, **options):
        return list(self.indexer.suggest(Corpus(sources), **options))


@pytest.fixture(scope="module")
def trained(eurovoc, training):
    return Trained(eurovoc.thesaurus, training)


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
    acts = Corpus([data / "parallel" / "en-fr.jsonl.gz"])
    found = trained.evaluate(*(act for act in acts if act.id[-1] in "0246"))
    english, french = (found.value("rp", subset=f"language:{x}") for x in ("en", "fr"))
    assert english > 0.44
    assert french > 0.8 * english


def test_other_languages(trained, data):
    languages = ("bg", "de", "fi")
    documents = [
        d
        for d in Corpus([data / "parallel" / "jrc-22.jsonl.gz"])
        if d.language in ("en", *languages)
    ]
    found = trained.evaluate(*documents)
    others = mean(found.value("rp", subset=f"language:{x}") for x in languages)
    assert others > 0.85 * found.value("rp", subset="language:en")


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
def test_few_training_documents(eurovoc, training, dev, documents, floor):
    few = training[:: len(training) // documents] if documents else []
    assert Trained(eurovoc.thesaurus, few).evaluate(*dev[::3]).value("rp") > floor


def test_another_parliaments_questions_get_descriptors_and_honest_scores(trained, data):
    questions = every(8, data / "recent" / "belgian-questions.jsonl.gz")
    assert trained.evaluate(*questions).value("rp") > 0.25
    best = [(s, x.document) for x in trained.suggest(*questions, limit=3) for s in x.suggestions]
    assert abs(mean(s.score - (s.uri in document.subjects) for s, document in best)) < 0.08
    assert mean(not x.suggestions for x in trained.suggest(*questions)) < 0.08


@pytest.mark.parametrize(
    ("language", "title", "text", "wanted", "unwanted"),
    [
        ("en", "Written question: rents in Cork", "Tenants in Cork city cannot find housing. What will the Minister for Heritage do?", "housing", "cork, written question, minister, cultural heritage"),
        ("en", "Question to the Prime Minister on Russia", "", "Russia", "minister"),
        ("en", "Homelessness", "Homelessness has doubled, and the night shelters are full.", "homelessness", "euro"),
        ("nl", "Schriftelijke vraag over euthanasie", "Wil de minister de wet op de euthanasie aanpassen?", "euthanasia", "written question, minister"),
        ("nl", "Mest", "Boeren rijden te veel mest uit, en zo komt nitraat in het grondwater.", "groundwater", "fattening"),
        ("de", "Entwurf eines Gesetzes über den Wehrdienst", "Die Bedrohung durch Russland verlangt mehr Soldaten. Der Wehrdienst wird verlängert, und die Wehrpflicht kehrt zurück. Das kostet 495 Millionen Euro.", "national service", "euro, draft budget"),
        ("es", "Proposición de ley sobre los derechos de los pacientes", "Los pacientes de los hospitales esperan meses.", "patient's rights", "floor coverings, non-government bill"),
        ("pl", "Projekt ustawy o zmianie ustawy o emeryturach", "", "pension scheme", "outline law, climate change"),
    ],
)  # fmt: skip
def test_names_and_genres_are_not_subjects(trained, language, title, text, wanted, unwanted):
    (indexed,) = trained.suggest(Document("x", text, language, title), label_languages=["en"])
    labels = {suggestion.label for suggestion in indexed.suggestions}
    assert wanted in labels
    assert labels.isdisjoint(unwanted.split(", "))


def test_a_surname_is_neither_suggested_nor_cited(trained, data):
    page = data / "pages" / "taz.de.siemens.html"
    (indexed,) = trained.suggest(page, limit=40, explain=True, label_languages=["en"])
    assert "coal" in [x.label for x in indexed.suggestions]
    assert "cheese" not in [x.label for x in indexed.suggestions]
    reasons = [x.explanation for x in indexed.suggestions]
    spans = [s for x in reasons for s in (*x.label_matches, *(s for w in x.words for s in w.spans))]
    assert "Kaeser" not in {span.text for span in spans}


BILL = """Entwurf eines Gesetzes über den Wehrdienst
Die Bedrohung durch Russland verlangt mehr Soldaten. Der Wehrdienst wird verlängert, und die
Wehrpflicht kehrt zurück."""
LETTER = """Leinster House, Kildare Street, Dublin 2
Tel: +353 1 000 0000 | Email: office@example.org

Homelessness among families is at a record, and tenants who face eviction find no social housing."""


@pytest.mark.parametrize(
    ("language", "text", "subject", "in_passing"),
    [
        ("de", BILL, "national service", ["Russia", "provision of services"]),
        ("en", LETTER, "homelessness", ["Leinster"]),
    ],
)
def test_a_passing_mention_scores_far_below_the_subject(
    trained, language, text, subject, in_passing
):
    (indexed,) = trained.suggest(Document("x", text, language), limit=30, label_languages=["en"])
    scores = {suggestion.label: suggestion.score for suggestion in indexed.suggestions}
    assert max(scores.get(label, 0) for label in in_passing) < scores[subject] / 2


def test_a_translated_text_that_never_names_europe_is_never_taken_for_familiar(trained):
    model = trained.indexer.model
    trusting = replace(model.second_pass, usual=model.second_pass.usual / 100)
    texts = [Document("x", text, "de") for text in (BILL, f"{BILL} So will es die EU.")]
    asked = replace(model, second_pass=trusting).asks_slow_parts(model.featurizer.features(texts))
    assert asked.tolist() == [True, False]
