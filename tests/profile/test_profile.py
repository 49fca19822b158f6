import csv
import io
import json
import shutil
from dataclasses import replace
from itertools import islice

import pytest
from typer.testing import CliRunner

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from eurovoc_kg.api import profiling, session
from eurovoc_kg.cli import app
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.profile.citations import citations_in
from eurovoc_kg.profile.dates import dates_in
from eurovoc_kg.profile.goods import Goods, GoodsFinder
from eurovoc_kg.profile.summary import subject_summary
from eurovoc_kg.sources.goods import read_goods
from eurovoc_kg.steps.word_counts import word_counts
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.text.passages import sentence_spans
from eurovoc_kg.thesaurus.lookup import Lookup
from tests.support import SMALL_THESAURUS, ask, cli, column, rows, write_turtle
from tests.text.test_encoder import real  # noqa: F401

GOODS = """code,description,description_fr
03,Fish,Poissons
0306,"Crustaceans; lobsters, shrimps and prawns, other than crayfishes",Crustacés; homards et crevettes
030612,Lobsters; frozen,Homards congelés
0804,"Dates, figs, pineapples","Dattes, figues, ananas"
6601,"Umbrellas and sun-shades; parts, of any corpus",Parapluies
"""
NOTE = Document(
    "note",
    "Trawlers from Hamburg landed lobsters in Denmark on 3 May 2021, under Regulation (EU) No 1380/2013. "
    "Each fishing vessel kept to the catch quota for lobsters. Meanwhile, wind energy supplied the "
    "whole harbour. The turbines will be doubled, says the German operator.",
    "en",
    "Lobsters and turbines",
)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "on 1st May 2004, May 2, 2005 and in June\xa02006",
            ["2004-05-01", "2005-05-02", "2006-06"],
        ),
        (
            "en",
            "17.8. 1995, 01/02/2024, 12/25/2020, 2019-03-04",
            ["1995-08-17", "2024-02-01", "2020-12-25", "2019-03-04"],
        ),
        ("en", "30 February 2020; Regulation 10/2011; it may 2020; point 1.2.3.2004", []),
        ("fr", "le 1er août 1994", ["1994-08-01"]),
        ("de", "am 10. März 1996", ["1996-03-10"]),
        ("es", "el 10 de agosto de 1994", ["1994-08-10"]),
        ("pl", "z dnia 10 sierpnia 1994 r., w lipcu 1995", ["1994-08-10", "1995-07"]),
        ("fi", "10 päivänä elokuuta 1994", ["1994-08-10"]),
        ("hu", "1994. augusztus 10-i", ["1994-08-10"]),
        ("lt", "1994 m. rugpjūčio 10 d.", ["1994-08-10"]),
        ("lv", "1994. gada 10. oktobrī", ["1994-10-10"]),
        ("sl", "z dne 31. marca 1969", ["1969-03-31"]),
        ("mt", "tas-6 ta’ Frar 1970", ["1970-02-06"]),
        ("el", "της 10ης Αυγούστου 1994", ["1994-08-10"]),
    ],
)
def test_dates(language, text, expected):
    assert [date for date, _ in dates_in(text, language)] == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Regulation (EU) 2016/679 repeals Directive 95/46/EC", ["32016R0679", "31995L0046"]),
        (
            "en",
            "Regulation (EC) No 2016/2006 and Regulation (EU) 2019/2020",
            ["32006R2016", "32019R2020"],
        ),
        (
            "en",
            "Regulations (EEC) No 1408/71(2) and (EC) No 1999/2000",
            ["31971R1408", "32000R1999"],
        ),
        ("en", "Decision No 1600/2002/EC, Decision 2010/15/EU", ["32002D1600", "32010D0015"]),
        (
            "en",
            "Questions 1489/95; the year 2004/05; Decision No 1/95 of the Association Council",
            [],
        ),
        ("de", "der Durchführungsverordnung (EU) Nr. 540/2011", ["32011R0540"]),
        ("bg", "Регламент (ЕИО) № 2658/87", ["31987R2658"]),
        ("fi", "asetuksen (ETY) N:o 2658/87", ["31987R2658"]),
        ("hu", "a 95/46/EK európai parlamenti és tanácsi irányelv", ["31995L0046"]),
    ],
)
def test_citations(language, text, expected):
    assert [celex for celex, _ in citations_in(text, language)] == expected


def test_sentences():
    text = "Mr. Smith cites Art. 5 (p. 3). It ends on 10. August!\nA heading\nLast one"
    assert [text[a:b] for a, b in sentence_spans(text)] == [
        "Mr. Smith cites Art. 5 (p. 3).",
        "It ends on 10. August!",
        "A heading",
        "Last one",
    ]
    glued = "It stopped.Why? See www.Rail.be or ASP.NET now.2. Who pays?"
    assert [glued[a:b] for a, b in sentence_spans(glued)] == [
        "It stopped.",
        "Why?",
        "See www.Rail.be or ASP.NET now.",
        "2. Who pays?",
    ]


@pytest.fixture
def goods_file(tmp_path):
    (tmp_path / "goods.csv").write_text(GOODS, "utf-8")
    return tmp_path / "goods.csv"


def test_goods_are_named_in_the_lists_languages(goods_file, sample):
    def found(language, text):
        finder = GoodsFinder(read_goods(goods_file), language, sample.thesaurus)
        return {heading: list(uses) for heading, uses in finder.find(text).items()}

    assert found("en", "A lobster under sunshades, code 0306 12 10.") == {
        "0306": ["lobster", "0306 12 10"],
        "6601": ["sunshades"],
    }
    assert found("en", "On that date, frozen parts of any corpus and crayfishes.") == {}
    assert found("fr", "Un homard et des figues") == {"0306": ["homard"], "0804": ["figues"]}


def test_a_goods_list_as_a_spreadsheet_saves_it(goods_file, tmp_path):
    saved = io.StringIO()
    table = [[cells[0].lstrip("0"), *cells[1:]] for cells in csv.reader(io.StringIO(GOODS))]
    csv.writer(saved, delimiter=";").writerows([["Goods of 2024"], [], *table])
    (tmp_path / "saved.csv").write_text(saved.getvalue(), "utf-8-sig")
    assert read_goods(tmp_path / "saved.csv") == read_goods(goods_file)


def test_a_goods_list_in_skos(tmp_path):
    turtle = ':h a skos:Concept ; skos:notation "0306 12" ; skos:prefLabel "0306 12 -- Lobsters"@en, "Hummer"@de .'
    uri = "http://example.org/t/h"
    assert read_goods(write_turtle(tmp_path / "cn.ttl", turtle)) == [
        Goods("030612", "de", "Hummer", uri),
        Goods("030612", "en", "Lobsters", uri),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "needs a header"),
        ("code,description\n", "no goods"),
        ("code,description\n0306,Crabs, live\n", "line 2"),
    ],
)
def test_a_bad_goods_list_is_refused(tmp_path, content, message):
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        KnowledgeGraph(tmp_path / "kg").load_goods(tmp_path / "bad.csv")
    assert not (tmp_path / "kg").exists()


@pytest.mark.slow
def test_a_profile_in_another_display_language(sample):
    profile = sample.profile(NOTE, label_language="fr")
    assert (profile.language_name, profile.reference) == ("anglais", "general word frequencies")
    assert profile.keywords[0].word == "lobsters"
    assert [(x.label, x.count) for x in profile.places] == [("Allemagne", 2), ("Danemark", 1)]
    assert profile.places[0].uri == "https://sws.geonames.org/2921044/"
    assert "navire de pêche" in [x.label for x in profile.descriptors]
    assert [x.uri for x in profile.citations] == [
        "http://publications.europa.eu/resource/celex/32013R1380"
    ]
    assert len(profile.related) == 5
    assert [x.start for x in profile.summary] == sorted(x.start for x in profile.summary)
    assert all(x.text in NOTE.text for x in profile.summary) and len(profile.summary) == 3


@pytest.mark.slow
def test_keywords_depend_on_the_reference(sample, copy):
    shellfish = Document("r", "Lobsters and more lobsters are sold here. " * 500, "en")
    assert sample.profile(NOTE, reference=[shellfish]).keywords[0].word == "turbines"
    with pytest.raises(InputError, match="no text in en"):
        sample.profile(NOTE, reference=[Document("r", "Des homards.", "fr")])
    graph = KnowledgeGraph(copy)
    graph.add(Document("r", shellfish.text * 30, "en"), NOTE)
    profile = graph.profile("note")
    assert (profile.reference, profile.keywords[0].word) == (
        "the workspace's documents",
        "turbines",
    )


def test_words_are_counted_as_the_search_index_does_and_go_with_their_text(loaded, monkeypatch):
    def counts():
        return word_counts(graph._session.read())["en"]

    monkeypatch.setattr(profiling, "IN_MEMORY_UP_TO", 0)
    monkeypatch.setattr(session, "IN_MEMORY_UP_TO", 0)
    graph = loaded(SMALL_THESAURUS)
    graph.add(
        Document("a", "Cod, cods and cod-fishing (2020).", "en"), Document("b", "Wheat", "en")
    )
    in_memory = counts()
    graph.profile("a")
    assert {x.layer for x in graph.status()} & {"words", "search"} == {"words"}
    assert counts() == in_memory and (in_memory["cod"], in_memory["wheat"]) == (3, 1)
    graph.remove("b")
    stored = counts()
    assert "wheat" not in stored
    graph.search("cod")
    assert counts() == stored


def test_two_descriptors_give_two_summaries(sample):
    fishing, wind = (
        sample.summary(NOTE, x).sentences for x in ("fishing vessel", "énergie éolienne")
    )
    assert any("**fishing vessel**" in x.marked() for x in fishing)
    assert any("**wind energy**" in x.marked() for x in wind)
    assert not {x.text for x in fishing} & {x.text for x in wind}
    assert not sample.summary(NOTE, "personal data").sentences


def test_a_name_is_not_read_as_a_subject(small):
    text = "Yesterday Joe Salmon opened the meeting. The others were still out at sea."
    assert not small.summary(Document("x", text, "en"), "salmon").sentences
    assert small.summary(Document("x", text.replace("Joe S", "s"), "en"), "salmon").sentences


@pytest.mark.slow
def test_the_encoder_finds_a_sentence_without_any_word(sample, real):  # noqa: F811
    model, concept = sample.indexer().model, Lookup(sample.thesaurus).one("wind energy")
    note = Document("x", "The choir sang for two hours. Windmills spin off the coast.", "en")
    assert subject_summary(note, concept, model, 5) == []
    meaning = Meaning(LabelVectors.of(sample.thesaurus, "en", real), sample.thesaurus)
    found = subject_summary(note, concept, replace(model, parts=[*model.parts, meaning]), 5)
    assert [x.text for x in found] == ["Windmills spin off the coast."]


def test_a_summary_leaves_out_the_title_unless_nothing_else_bears(sample):
    title, sentence = (
        "An act on wind energy and on the catch quota",
        "Wind energy is to be doubled within ten years.",
    )
    act = Document("act", f"on wind energy and on the catch quota\n{sentence}", "en", title)
    assert [x.text for x in sample.summary(act, "wind energy").sentences] == [sentence]
    assert sample.summary(act, "catch quota").sentences[0].text == title


@pytest.mark.slow
def test_stored_profiles_are_queried_replaced_and_removed(copy, goods_file):
    graph = KnowledgeGraph(copy)
    graph.add(NOTE)
    assert graph.load_goods(goods_file) == 3
    with pytest.raises(InputError, match="Add it first"):
        graph.summary(Document("x", NOTE.text, "en"), "wind energy", store=True)
    graph.summary("note", "wind energy", sentences=1, store=True)
    for _ in range(2):
        graph.store_profiles("note")
    found = rows(graph.query("mentions", id="note"), "kind", "written", "count", "value")
    assert {
        ("place", "Hamburg", 1, "DE"),
        ("date", "3 May 2021", 1, "2021-05-03"),
        ("goods", "lobsters", 3, "0306"),
    } <= set(found)
    assert len(found) == len(set(found))
    assert rows(graph.query("most-mentioned")) == [("DE", 1, 2), ("DK", 1, 1)]
    assert column(graph.query("documents-mentioning", code="32013R1380"), "id") == ["note"]
    summaries = rows(graph.query("summaries", id="note"), "concept", "sentence")
    assert [text for concept, text in summaries if concept] == [
        "Meanwhile, wind energy supplied the whole harbour."
    ]
    assert len(summaries) == 4
    graph.remove("note")
    assert not ask(graph, '?s ?p ?o FILTER(CONTAINS(STR(?s), "document/note/"))')


@pytest.mark.slow
def test_the_profile_command(sample_folder):
    def shown(*options):
        # In this process, which has already loaded the gazetteer.
        arguments = ["profile", "-", "-w", str(sample_folder), *options]
        result = CliRunner().invoke(app, arguments, input=NOTE.text, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    profile = json.loads(shown("--format", "jsonl"))
    assert profile["dates"][0]["value"] == "2021-05-03"
    weakest, key, table = profile["descriptors"][-1], profile["keywords"][0], shown()
    assert f"{weakest['label']} ({weakest['score']:.2f})" in " ".join(table.split())
    assert f"{key['word']} ({key['count']}, keyness {key['keyness']:.1f})" in table


@pytest.mark.slow
def test_the_summarise_command(sample_folder):
    concepts = ["--concept", "wind energy", "--concept", "catch quota"]
    shown = cli("summarise", "-", *concepts, "-w", sample_folder, input=NOTE.text)
    assert "**wind energy**" in shown.stdout and "**catch quota**" in shown.stdout


@pytest.fixture(scope="module")
def with_goods(data, eurovoc_folder, tmp_path_factory):
    graph = KnowledgeGraph(shutil.copytree(eurovoc_folder, tmp_path_factory.mktemp("goods") / "kg"))
    graph.load_goods(data / "goods" / "harmonized-system-2022.csv")
    return graph


def test_the_profile_of_the_jrc_slides(data, with_goods):
    profile = with_goods.profile(data / "samples" / "plutonium.txt")
    assert {"plutonium", "Karlsruhe", "suitcase"} <= {x.word for x in profile.keywords}
    (germany,) = profile.places
    assert germany.code == "DE" and {"Munich", "Karlsruhe"} <= {x.written for x in germany.mentions}
    assert {"1994-08-10", "1996-01-10"} <= {x.value for x in profile.dates}
    assert [x.code for x in profile.goods] == ["2844", "4202"]
    assert "plutonium" in [x.label for x in profile.descriptors]
    assert (profile.author, profile.citations) == ("Martin Schulz", [])


def test_a_summary_needs_no_word_of_the_label(data, eurovoc):
    (sentence,) = eurovoc.summary(data / "samples" / "plutonium.txt", "illicit trade").sentences
    assert "plutonium **illegally** imported" in sentence.marked()
    assert not eurovoc.summary(data / "samples" / "plutonium.txt", "viticulture").sentences


def test_common_words_of_real_acts_are_not_goods(data, with_goods):
    common = "article|annex|date|dates|light|part|parts|product|products|case|cases|form|forms|measure|measures|order|provisions|treaty|union|council|commission|march|may|member|price|prices|state|states|value|force|instruments|materials|equipment|goods"
    acts = list(islice(Corpus([data / "eurlex57k" / "dev.jsonl.gz"]), 20))
    profiles = list(with_goods.profile_each(Corpus(acts)))
    goods = {written for p in profiles for group in p.goods for written in group.mentions}
    assert len(goods) > 5
    assert not {word.lower() for word in goods} & set(common.split("|"))
