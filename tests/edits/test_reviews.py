import json

import pytest
import rdflib
from sklearn.metrics import cohen_kappa_score

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.evaluation.reviews import Judgement, Review, ReviewScores, Verdict
from eurovoc_kg.graph.journal import Journal
from tests.support import (
    EX,
    SMALL_DOCUMENTS,
    SMALL_THESAURUS,
    cli,
    json_lines,
    rows,
    write_jsonl,
)


def review(who, suggested, assigned, verdicts, id="a"):
    judgements = {x: Judgement(Verdict(verdict), "", "") for x, verdict in verdicts.items()}
    return Review(id, "en", who, list(suggested), list(assigned), True, judgements)


@pytest.fixture
def graph(loaded, tmp_path):
    graph = loaded(SMALL_THESAURUS)
    graph.add(write_jsonl(tmp_path / "small.jsonl", SMALL_DOCUMENTS))
    return graph


def learnt(graph):
    """The descriptors of each document that `train` learnt from."""
    graph.train()
    model = graph.indexer().model
    return {
        tuple(key[:2]): sorted(model.thesaurus.label(x) for x in model.usage.subjects[row].indices)
        for row, key in enumerate(model.training.keys)
    }


def test_the_precision_table():
    verdicts = {
        "p": "good",
        "q": "broader",
        "r": "bad",
        "s": "good",
        "t": "related",
        "added": "good",
    }
    unfinished = review("two", "pq", "", {"p": "bad"}, id="b")
    scores = ReviewScores.of([review("one", "pqr", "qst", verdicts), unfinished])
    assert scores.reviews == 1
    assert scores.precision[0] == pytest.approx((1, 1, 1 / 3, 1 / 2, 1, 1 / 4, 2 / 5))
    assert scores.precision[1] == pytest.approx((3, 1 / 3, 1 / 3, 1 / 3, 2 / 3, 2 / 4, 4 / 7))
    assert (scores.assigned_good, scores.assigned_near) == (1 / 3, 2 / 3)


def test_agreement_is_cohens_kappa():
    ours = ["good", "good", "bad", "broader", "good", "unsure"]
    theirs = ["good", "bad", "bad", "good", "good", "unsure"]
    reviews = [
        review("one", "", "", dict(zip("pqrstu", ours, strict=True)) | {"v": "bad"}),
        review("two", "", "", dict(zip("pqrstu", theirs, strict=True))),
        review("three", "", "", {"p": "good"}, id="b"),
    ]
    (pair,) = ReviewScores.of(reviews).agreement
    assert pair[:4] == ("one", "two", 6, 4 / 6)
    assert pair.kappa == pytest.approx(cohen_kappa_score(ours, theirs))
    alike = [review(who, "", "", {"p": "good"}) for who in ("one", "two")]
    assert ReviewScores.of(alike).agreement[0].kappa is None


def test_verdicts_are_stored_with_who_and_when(graph):
    graph.judge("c", {"wheat": "bad"}, who="one", blind=True)
    graph.judge(
        "c", {"wheat": "good", "salmon": "good"}, comments={"salmon": 'not "cod"'}, who="one"
    )
    found = graph.query("verdicts")
    assert sorted(
        rows(found, "id", "who", "concept", "verdict", "assigned", "blind", "comment")
    ) == [
        ("c", "one", "salmon", "good", False, False, 'not "cod"'),
        ("c", "one", "wheat", "good", True, False, None),
    ]
    assert all(row["time"].endswith("Z") for row in found)
    exported = graph.review_graph().to_rdflib()
    assert set(exported.objects(None, rdflib.DCTERMS.creator)) == {rdflib.Literal("one")}
    assert rows(graph.query("document", id="c"), "concept") == [("wheat",)]


@pytest.mark.parametrize(
    ("id", "verdicts", "message"),
    [
        ("z", {"cod": "good"}, "no document"),
        ("a", {"cod": "good", "fish": "fine"}, "no verdict"),
        ("a", {"cod": "good", "whales": "good"}, "no concept"),
        ("a", {"corn": "good"}, "corn is obsolete. Use wheat"),
        ("a", {"56 FOOD": "good"}, "not a descriptor"),
    ],
)
def test_bad_verdicts_change_nothing(graph, id, verdicts, message):
    with pytest.raises(InputError, match=message):
        graph.judge(id, verdicts)
    assert graph.reviews() == []


@pytest.mark.slow
def test_verdicts_feed_the_next_training(graph):
    before = learnt(graph)
    graph.judge("a", {"fisheries": "good"}, language="fr", who="one")
    graph.judge("b", {"salmon": "bad", "cod": "bad"}, who="one")
    graph.judge("b", {"cod": "good"}, who="two")
    graph.judge("c", {"wheat": "narrower"}, who="one")
    graph.judge("d", {"farming": "good"}, who="one")
    assert {x.layer: x.stale for x in graph.status()}["model"]
    assert ("d", "en") not in before
    assert learnt(graph) == {
        ("a", "en"): ["cod", "fisheries"],
        ("a", "fr"): ["cod", "fisheries"],
        ("b", "en"): ["cod"],
        ("c", "en"): ["wheat"],
        ("d", "en"): ["farming"],
    }


def test_a_sheet_keeps_its_ranks_when_the_model_changes(graph):
    begun = graph.judge("b", {"cod": "good"}, who="one")
    graph.train()
    assert (
        graph.review("b", who="one").suggested
        == begun.suggested
        != graph.review("b", who="two").suggested
    )
    assert begun.assigned == [EX + "cod", EX + "salmon"]


def test_a_sheet_has_the_suggestions_of_a_model_that_did_not_see_the_work(sample):
    stored = [
        x["concept"] for x in sample.query("suggestions", id="demo-001") if x["language"] == "en"
    ]
    sheet = sample.review("demo-001").suggested
    (biased,) = sample.suggest(sample.document("demo-001"), limit=10)
    assert len(sheet) == 10
    assert sheet[: len(stored)] == stored
    assert sheet != [x.uri for x in biased.suggestions]


def test_reviews_leave_with_their_document_and_come_back_with_it(graph):
    graph.judge("d", {"wheat": "good"})
    graph.remove("a", "b", "c", "d")
    assert not graph.query("ASK { ?review a ekg:Review }")
    graph.add(Document("d", "New silos for the wheat harvest.", "en", "Silos"))
    assert rows(graph.query("verdicts"), "id", "concept") == [("d", "wheat")]


def test_the_reviews_command(graph, tmp_path):
    for who in ("one", "two"):
        graph.judge(
            "b", dict.fromkeys(graph.review("b").concepts, "good"), who=who, blind=who == "one"
        )

    def listed(*options):
        return json_lines(cli("reviews", "-w", tmp_path / "kg", "--format", "jsonl", *options))

    assert [(x["rank"], x["precision"]) for x in listed()] == [(k, 1) for k in (1, 3, 5, 8, 10)]
    assert [x["same"] for x in listed("--agreement")] == [1]
    assert ReviewScores.of(KnowledgeGraph(tmp_path / "kg").reviews()).reviews == 2
    assert graph.review_scores(blind_only=True).reviews == 1


def judged(graph):
    return rows(graph.query("verdicts"), "id", "concept", "verdict", "comment")


@pytest.mark.slow
def test_verdicts_return_only_for_the_same_text(graph):
    first, other = (Document("1", x, "en") for x in ("Cod is landed in Vigo.", "Wheat is dear."))
    graph.add(first)
    graph.judge("1", {"cod": "good"}, comments={"cod": "plainly"}, who="one")
    graph.remove("1")
    graph.add(other)
    assert (judged(graph), graph.review("1", who="one").judgements) == ([], {})
    graph.judge("1", {"cod": "bad"}, who="one")
    graph.add(first)
    assert judged(graph) == [("1", "cod", "good", "plainly")]


def test_verdicts_stay_when_a_text_is_completed_or_corrected(graph):
    graph.add(Document("1", "", "en", "Landings"))
    graph.judge("1", {"cod": "good"})
    for text in ("Cod is lnaded in Vigo.", "Cod is landed in Vigo."):
        graph.add(Document("1", text, "en", "Landings"))
        assert judged(graph) == [("1", "cod", "good", None)]
    assert not any(x.stale for x in graph.status())


def test_reviews_without_a_fingerprint_belong_to_the_text_that_was_held(graph, tmp_path):
    sheet = {"suggested": [EX + "wheat"], "assigned": [], "blind": True}
    for id in ("c", "d", "gone"):
        verdict = json.dumps([id, "en", "one", EX + "wheat"]), {"verdict": "good", "comment": ""}
        entries = [verdict, (json.dumps([id, "en", "one"]), sheet)]
        Journal(tmp_path / "kg").append("reviews", entries, "one")
    assert [(x.id, x.is_complete) for x in graph.reviews()] == [("c", True), ("d", True)]
    original = graph.document("d")
    graph.remove("d")
    graph.add(*(Document(id, "Salmon swim upstream.", "en") for id in ("d", "gone")))
    assert [x.id for x in graph.reviews()] == ["c"]
    graph.add(original)
    assert [x.id for x in graph.reviews()] == ["c", "d"]


def test_a_reviewer_has_one_voice_for_a_work_however_the_name_is_spelt(graph):
    for who, language, verdict in (("Eva", "en", "bad"), ("eva ", "fr", "good")):
        sheet = graph.review("a", language=language).concepts
        graph.judge("a", dict.fromkeys(sheet, verdict), language=language, who=who)
    scores = graph.review_scores()
    assert (scores.reviews, scores.assigned_good, scores.agreement) == (1, 1, [])
    assert set(rows(graph.query("verdicts"), "who")) == {("Eva",)}
    with pytest.raises(InputError, match="A name needs"):
        graph.judge("b", {"cod": "good"}, who="  ")


def test_a_review_is_blind_until_a_verdict_follows_the_sight_of_ranks(graph):
    assert graph.judge("a", {"cod": "good"}, blind=True).blind
    assert graph.judge("a", {"cod": "good"}, comments={"cod": "on second sight"}).blind
    assert not graph.judge("a", {"cod": "good"}, language="fr", blind=True).blind
    assert not graph.judge("a", {"cod": "bad"}, blind=True).blind
