"""The named queries about trends, and their page."""

import pytest

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.web.pages.trends import share_chart, wilson_interval
from tests.server import hosted
from tests.support import SMALL_THESAURUS, column, rows, write_turtle

# Works with cod, salmon, wheat and farming, of 40 in each year. Cod rises, and wheat falls.
# Salmon has a burst in 2016, and farming is too rare to tell.
YEARS = {
    2015: (1, 0, 20, 0),
    2016: (2, 35, 20, 0),
    2017: (1, 1, 18, 0),
    2018: (2, 0, 21, 0),
    2019: (3, 0, 16, 0),
    2020: (15, 0, 4, 2),
    2021: (20, 0, 2, 3),
}
NAMES = ("cod", "salmon", "wheat", "farming")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def subjects(number, counts):
        return ("fisheries", *(x for x, count in zip(NAMES, counts, strict=True) if number < count))

    documents = [
        Document(f"{year}-{n}", "", "en", "Cod", str(year), subjects(n, counts))
        for year, counts in YEARS.items()
        for n in range(40)
    ]
    documents += [
        Document("2021-0", "", "fr", "A translation", "2021", ("cod",)),
        Document("unindexed", "", "en", "Wheat", "2021"),
        Document("early", "", "en", "A thin year", "1990", ("cod",)),
    ]
    graph = KnowledgeGraph(folder := tmp_path_factory.mktemp("trends") / "kg")
    graph.load(write_turtle(folder.with_name("t.ttl"), SMALL_THESAURUS))
    graph.add(*documents)
    return folder


def test_a_share_counts_indexed_works_and_the_subtree(folder):
    query = KnowledgeGraph(folder).query
    found = rows(query("share-by-year", concept="farming"))
    assert found[0] == (1990, 0, 0, 1, 0)
    assert found[2] == (2016, 0, 35, 40, 0.875)
    assert found[-1] == (2021, 3, 3, 40, 0.075)
    assert rows(query("share-by-year", concept="cod"))[-1] == (2021, 20, 20, 40, 0.5)


def test_neither_a_burst_nor_a_few_works_make_a_trend(folder):
    query = KnowledgeGraph(folder).query
    found = rows(query("trends"), "trend", "concept", "earlierWorks", "recentShare", "from")
    assert found == [("rising", "cod", 10, 0.4375, 2020), ("falling", "wheat", 95, 0.075, 2020)]
    assert column(query("trends", since=2019, recent=2021), "from") == []
    assert set(column(query("trends", recent=2019), "from")) == {2019}
    assert not query("trends", since=2021) and not query("trends", subjects="suggested")


def test_suggestions_can_stand_in_for_subjects(sample):
    found = sample.query("share-by-year", concept="aquaculture", subjects="suggested")
    expected = """SELECT DISTINCT ?id ?year { ?c ekg:name "aquaculture" . ?s ekg:concept ?c ;
        ekg:selected true . ?d ekg:suggestion ?s ; dct:identifier ?id ; ekg:year ?year }"""
    assert sum(column(found, "own")) == len(sample.query(expected)) > 0


def test_a_thin_year_does_not_set_the_scale():
    years = [
        {"year": 2002, "own": 1, "works": 1, "total": 1},
        {"year": 2003, "own": 1, "works": 8, "total": 100},
    ]
    assert [share for share, _ in share_chart(years)["shares"]] == [0, 0.05, 0.1]
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


@pytest.mark.slow
def test_the_page(folder):
    with hosted(folder, read_only=True) as server:

        def page(status=200, **parameters):
            reply = server.http.get("/trends", params=parameters)
            assert reply.status_code == status
            return reply.text

        rising, falling = page().split('id="falling"')
        assert ">cod</a>" in rising and ">wheat</a>" in falling
        branch = page(concept="pêche")
        assert "2021: 40 of 40 works" in branch and ">cod</a>" in branch and "wheat" not in branch
        assert "no concept" in page(400, concept="whales")
        assert "not a year" in page(400, since="last")
        assert "No descriptor rises" in page(since=2030)
