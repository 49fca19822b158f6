"""Tables and texts as R, pandas, spreadsheets and word processors leave them."""

import json

import pytest

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from eurovoc_kg.profile.summary import general_summary
from eurovoc_kg.search.ranking import snippet
from eurovoc_kg.text.passages import sentence_spans
from eurovoc_kg.text.tokens import token_spans, tokenize
from tests.samples import read, saved

ENGLISH = "Fishing boats must land all their catches in designated harbours next year."


@pytest.fixture
def table(tmp_path):
    return lambda content, **options: read(saved(tmp_path / "a.csv", content), **options)


def test_descriptors_are_the_subjects_and_not_the_subject_of_a_letter(table, caplog):
    caplog.set_level("INFO", "eurovoc_kg")
    [letter] = table("id,text,Subject,Descriptors\na,Dear Sir,Re: your letter,cod\n")
    assert letter.subjects == ("cod",)
    assert "from 'Descriptors', and not from 'Subject'" in caplog.text


def test_subject_beside_keywords_is_not_guessed(tmp_path, table):
    content = "id,text,Subject,Keywords\na,Dear Sir,Re: your letter,cod\n"
    with pytest.raises(InputError, match="in 'Subject' or in 'Keywords'"):
        table(content)
    assert table(content, columns={"subjects": "keywords"})[0].subjects == ("cod",)
    assert table(content.replace("Re: your letter", "1006"))[0].subjects == ("1006",)
    record = {"id": "a", "text": "Dear Sir", "subject": "Re: your letter", "tags": ["cod"]}
    with pytest.raises(InputError, match="in 'subject' or in 'tags'"):
        read(saved(tmp_path / "a.jsonl", json.dumps(record)))


@pytest.mark.parametrize(
    ("stated", "text", "found"),
    [
        ("UK", "Fishing quotas", "en"),
        ("SE", "Fiskekvoter i Östersjön", "sv"),
        ("SI", "Ribolovne kvote v Jadranskem morju", "sl"),
        ("EE", "Läänemere kalapüügikvoodid", "et"),
        ("de", ENGLISH, "en"),
        ("en", "Die Fischerei in der Ostsee wird im nächsten Jahr stark eingeschränkt.", "de"),
    ],
)
def test_a_language_that_the_text_contradicts_is_named(table, stated, text, found):
    with pytest.raises(
        InputError, match=rf"line 2: .* as {stated.lower()} \(.* text is in {found} "
    ):
        table(f"id,language,text\na,{stated},{text}\n")


@pytest.mark.parametrize(
    ("stated", "text"),
    [
        ("uk", "Квоти на вилов тріски"),
        ("se", "Sámediggi lea sápmelaččaid álbmotválljen orgána Norggas."),
        ("ee", "Eʋegbe nye gbe si wodona le Ghana kple Togo"),
        ("de", "Open Data Policy"),
        ("bs", "Vlada je usvojila novi zakon o ribarstvu na Jadranskom moru"),
        ("fi", f"{ENGLISH} {ENGLISH} " + "Kalastusalusten on purettava saaliinsa satamissa. " * 3),
    ],
)
def test_true_short_related_and_mixed_languages_stay(stated, text):
    assert read(Document("a", text, stated))[0].language == stated


def test_one_may_insist_on_a_language_but_not_on_a_country(tmp_path):
    assert read(Document("a", ENGLISH, "de"), language="de")[0].language == "de"
    with pytest.raises(InputError, match="Write en"):
        KnowledgeGraph(tmp_path / "kg").add(Document("a", ENGLISH), language="UK")


def test_a_table_states_the_language_of_files(tmp_path):
    saved(tmp_path / "a.txt", "Fiskeri i Nordsjøen")
    saved(tmp_path / "b.txt", ENGLISH)
    saved(tmp_path / "m.csv", "file,language,subjects\na.txt,nn,cod\nb.txt,UK,cod\n")
    corpus = Corpus([tmp_path])
    assert [document.key for document in corpus] == [("a", "nn"), ("b", "en")]
    assert "m.csv, line 3: its language is given as uk" in str(corpus.left_out[0])


@pytest.mark.parametrize("mark", ["\xad", "\xad\r\n", "\u200b", "\u200c", "\u2060", "\ufeff"])
def test_an_invisible_character_does_not_split_a_word(tmp_path, mark):
    text = f"Fische{mark}rei"
    assert read(saved(tmp_path / "a.txt", text))[0].text == "Fischerei"
    pasted = Document("a", text, title=text.replace("\r\n", ""))
    assert read(pasted)[0].title == read(pasted)[0].text == "Fischerei"


def test_a_joiner_that_spells_a_word_stays():
    assert read(Document("a", "می\u200cخواهم", "fa"))[0].text == "می\u200cخواهم"


def test_a_label_or_stored_text_with_a_soft_hyphen_has_whole_words():
    assert tokenize(["Fische\xadrei heute"]).phrases() == ["fischerei heute"]
    assert token_spans("Fische\xadrei heute")[:2] == [(0, 10), (11, 16)]


@pytest.mark.parametrize("word", ["cod quota ", "cod, ", "鱈"])
def test_a_text_without_a_full_stop_is_quoted_briefly(word):
    text = word * 5000
    summary = general_summary(Document("a", text, "en"), [], 3)
    assert [400 < len(passage.text) <= 800 for passage in summary] == [True] * 3
    assert len(snippet(text, [[(0, len(text))]]).text) <= 800
    assert "".join(text[a:b] for a, b in sentence_spans(text)).count(word[0]) == 5000


@pytest.mark.parametrize("missing", ["NA", "NaN", "nan", "n/a", "#N/A"])
def test_a_missing_value_is_an_empty_cell(table, missing):
    cells = ",".join([missing] * 4)
    found = table(f"id,text,title,date,language,subjects\na,{ENGLISH},{cells}\n")
    assert found == [Document("a", ENGLISH, "en")]


def test_an_export_from_r(tmp_path):
    rows = '"","celex","eurovoc"\n"1","32001H0901","http://x/1"\n"2","32001H0903",NA\n"3",NA,NA\n'
    acts = (Document(work, "Canals", "en") for work in ("32001H0901", "32001H0903"))
    corpus = Corpus([*acts, saved(tmp_path / "a.csv", rows)])
    assert [act.subjects for act in corpus] == [("http://x/1",), ()]
    assert [record.reason for record in corpus.left_out] == ["it has no id"]


def test_ids_that_a_data_frame_made_floats(table):
    assert [d.id for d in table("id,text\n101.0,Cod\n102.0,Hake\n")] == ["101", "102"]
    assert [d.id for d in table("id,text\n1.0,Cod\n1.1,Hake\n")] == ["1.0", "1.1"]


def test_text_copied_from_a_terminal():
    text = "Fishing boats must land all their \x1b[32mcatches\x1b[0m in designated \nharbours."
    [document] = read(Document("a", text, "en"))
    assert "their catches in" in document.text
    assert sentence_spans(document.text) == [(0, len(document.text))]


def test_namibia_is_not_missing(table):
    found = table("id,text,subjects\nZA,Cape,ZA;BW\nNA,Windhoek,NA\n")
    assert (found[1].id, found[1].subjects) == ("NA", ("NA",))


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("44259", "2021-03-04"),
        ("44259.75", "2021-03-04"),
        ("2020.0", "2020"),
        ("20200314.0", "2020-03-14"),
    ],
)
def test_a_date_written_as_a_number(table, written, date):
    assert table(f"id,text,language,date\na,Cod,en,{written}\n")[0].date == date


@pytest.mark.parametrize(
    ("name", "opening", "limit"),
    [
        ("a.xml", "<TEI>", "2,000"),
        ("a.html", "<div>", "2,000"),
        ("a.json", "[", "500"),
        ("a.jsonl", '{"a":', "500"),
    ],
)
def test_deep_nesting_is_refused_with_the_limit(tmp_path, name, opening, limit):
    with pytest.raises(InputError, match=f"deeper than the limit of {limit} levels"):
        read(saved(tmp_path / name, opening * 100_000))


def test_a_text_in_no_language_keeps_the_stated_one():
    species = "Gadus morhua Clupea harengus Merluccius merluccius Pleuronectes platessa Sprattus sprattus "
    codes = "bgpbnblt dtbgmmkd gdlgfltl ggrtnbrg gkndpknd fffmrktp fknkmtvt kbnlfbgr kvpndkkn "
    corpus = Corpus([Document("a", species * 4, "en"), Document("b", codes * 4, "en")])
    assert [document.language for document in corpus] == ["en", "en"]
