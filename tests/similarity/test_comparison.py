import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.cli import app
from eurovoc_kg.similarity.alignment import MOST_WORDS, side_by_side
from eurovoc_kg.text.words import WORD
from tests.server import HTML, hosted
from tests.similarity.test_duplicates import prose
from tests.support import SMALL_THESAURUS, write_turtle

OPENING, CLOSING = "The ministers met on a cold day.", "They will meet again in the spring."


def pairs(first, second):
    found = side_by_side(Document("a", first), Document("b", second))
    return [(x.first.marked(), x.second.marked()) for x in found.passages if not x.same]


def test_a_changed_figure_is_the_only_word_without_a_mark():
    one, other = (f"{OPENING} The quota is {n} tonnes now. {CLOSING}" for n in (12, 21))
    assert pairs(one, other) == [
        ("**The quota is** 12 **tonnes now**.", "**The quota is** 21 **tonnes now**.")
    ]
    assert pairs(one, one.upper().replace(" quota", ",  quota")) == []
    signed = [("-18", "+18"), ("-18", "18"), ("< 5", "> 5"), ("5 %", "5 €"), ("1,5", "1.5")]
    for figures in [*signed, ("\u22125%", "-5 %")]:
        texts = [one.replace("12", x) for x in figures]
        found = side_by_side(Document("a", texts[0]), Document("b", texts[1]))
        expected = ("same template", 1) if figures in signed else ("same text", 0)
        assert (found.kind, len(pairs(*texts))) == expected


def test_an_added_sentence_stands_alone_and_a_moved_one_is_marked():
    assert pairs(f"{OPENING} {CLOSING}", f"{OPENING} Nobody came. {CLOSING}") == [
        ("", "Nobody came.")
    ]
    long = f"{prose(1, 20).capitalize()}."
    marked = f"**{OPENING[:-1]}**."
    assert pairs(f"{OPENING} {long}", f"{long} {OPENING}") == [(marked, ""), ("", marked)]


def test_unrelated_texts_share_nothing():
    one, other = (
        "Prices of the cod rose fast last year.",
        "Nobody knows much about many of the rules.",
    )
    found = side_by_side(Document("a", one), Document("b", other))
    assert (found.kind, found.overlap, found.first.shared_words) == ("", 0, 0)


TEXTS = st.lists(st.sampled_from(["Cod", "is", "up", "7", ".", "\n", "“", "…"]), max_size=30)


@settings(max_examples=200, deadline=None)
@given(TEXTS.map(" ".join), TEXTS.map(" ".join))
def test_both_texts_are_shown_whole_and_in_order(one, other):
    found = side_by_side(Document("a", one), Document("b", other)).passages
    for text, passages in ((one, [x.first for x in found]), (other, [x.second for x in found])):
        assert [word for x in passages for word in WORD.findall(x.text)] == WORD.findall(text)
        assert all(text.replace("\n", " ").startswith(x.text, x.start) for x in passages)


def test_a_text_over_the_limit_is_refused():
    with pytest.raises(InputError, match="too long to compare"):
        side_by_side(Document("a", "cod " * (MOST_WORDS + 1)), Document("b", "cod"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("twins")
    graph = KnowledgeGraph(root / "kg")
    graph.load(write_turtle(root / "small.ttl", SMALL_THESAURUS))
    texts = {n: f"{prose(1, 60)}.\nThe <b>cod</b> costs {n} euros.\n{prose(2, 60)}." for n in "12"}
    graph.add(*(Document(n, text, "en") for n, text in (texts | {"3": prose(3)}).items()))
    graph.relate()
    return root / "kg"


@pytest.mark.slow
def test_a_document_is_compared_with_its_closest_near_duplicate(folder):
    graph = KnowledgeGraph(folder)
    found, (stored,) = graph.compare("1"), graph.query("duplicates-of", id="1")
    assert (found.second.id, found.kind) == ("2", "same template")
    assert found.overlap == pytest.approx(stored["overlap"], abs=1e-3)
    with pytest.raises(InputError, match="no near-duplicate"):
        graph.compare("3")
    with pytest.raises(InputError, match="Give two texts"):
        graph.compare(Document("new", OPENING, "en"))


@pytest.mark.slow
def test_the_compare_command(folder, tmp_path):
    def shown(*arguments):
        result = CliRunner().invoke(app, ["compare", *arguments, "-w", str(folder)])
        assert result.exit_code == 0, result.output
        return result.stdout

    (line,) = (x for x in shown("1").splitlines() if "costs" in x)
    assert [side.split()[-2] for side in line.split("|")] == ["1", "2"]
    (tmp_path / "new.txt").write_text("The cod is dear.")
    table = csv.DictReader(io.StringIO(shown(str(tmp_path / "new.txt"), "3", "--format", "csv")))
    assert [(row["same"], row["first"]) for row in table] == [("false", "The cod is dear.")]


@pytest.mark.slow
def test_the_profile_leads_to_the_page(folder):
    with hosted(folder, read_only=True) as server:

        def page(path, **parameters):
            return server.http.get(path, params=parameters, headers=HTML)

        profile = page("/document", id="1", view="profile").text
        assert "/compare?id=1&amp;language=en&amp;other=2" in profile and "keyness" in profile
        assert "&lt;/b&gt; costs</mark> 2 <mark>euros" in page("/compare", id="1").text
        assert "No near-duplicate" in page("/compare", id="3").text
        assert "not near-duplicates" in page("/compare", id="3", other="1").text
        assert page("/compare", id="3", other="gone").status_code == 404
