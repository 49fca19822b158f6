import datetime
from dataclasses import replace

import openpyxl
import pytest

from eurovoc_kg import Corpus, Document, InputError
from eurovoc_kg.graph.texts import Texts
from tests.samples import read, saved
from tests.support import SMALL_THESAURUS, column

CLEAN = 'id,title,text,language,date,subjects\na,"Cod, hake","Le ""quota""\nbaisse.",fr,2020-05-03,cod; sea fish\nb,Été,Blé,fr,2020-05-13,1006\n'
EXPECTED = [
    Document("a", 'Le "quota"\nbaisse.', "fr", "Cod, hake", "2020-05-03", ("cod", "sea fish")),
    Document("b", "Blé", "fr", "Été", "2020-05-13", ("1006",)),
]
NOTICE = """<NOTICE><WORK><SAMEAS><URI><IDENTIFIER>32020R0012</IDENTIFIER><TYPE>celex</TYPE></URI></SAMEAS>
<WORK_IS_ABOUT_CONCEPT_EUROVOC>
<WORK_IS_ABOUT_CONCEPT_EUROVOC_CONCEPT><IDENTIFIER>cod</IDENTIFIER></WORK_IS_ABOUT_CONCEPT_EUROVOC_CONCEPT>
<WORK_IS_ABOUT_CONCEPT_EUROVOC_TT><IDENTIFIER>fisheries</IDENTIFIER></WORK_IS_ABOUT_CONCEPT_EUROVOC_TT>
</WORK_IS_ABOUT_CONCEPT_EUROVOC></WORK></NOTICE>"""
ACT = Document("32020R0012", "The quota falls.", "en")


@pytest.fixture
def graph(loaded):
    return loaded(SMALL_THESAURUS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        f"Export of May,,\n\n{CLEAN},,,,,\n\n",
        CLEAN.replace("id,title,text", " ID , Title ,Full Text").replace(",fr,", ",French,"),
        CLEAN.replace("2020-05-03", "03/05/2020").replace("2020-05-13", "13/05/2020"),
        CLEAN.replace("2020-05-03", "5/3/2020").replace("2020-05-13", "5/13/2020"),
        CLEAN.replace("2020-05-03", "3 mai 2020").replace("2020-05-13", "13. Mai 2020"),
        CLEAN.replace("cod; sea fish", "\"['cod', 'sea fish']\""),
        CLEAN.replace("cod; sea fish", "cod,sea fish").replace(
            "subjects", "Descriptor 1,Descriptor 2"
        ),
        "sep=;\n"
        + CLEAN.replace("cod; sea fish", "cod|sea fish").replace(",", ";").replace("Cod;", "Cod,"),
        CLEAN.replace(",", "\t").replace("Cod\t", "Cod,"),
    ],
    ids=range(12),
)
def test_a_table_as_people_save_it(tmp_path, content):
    corpus = Corpus([saved(tmp_path / "a.CSV", content)])
    assert (list(corpus), corpus.left_out) == (EXPECTED, [])


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Acts")
    sheet.append(["Our acts"])
    sheet.append([None, "ID", "Title", "Text", "Language", "Date", "Subjects"])
    sheet.append(
        [None, "a", "Cod, hake", EXPECTED[0].text, "FR", datetime.date(2020, 5, 3), "cod\nsea fish"]
    )
    sheet.append([])
    sheet.append([None, "b", "Été", "Blé", "fr", datetime.datetime(2020, 5, 13, 9), 1006.0])
    sheet.append([None, None, "No id"])
    book.save(tmp_path / "a.xlsx")
    corpus = Corpus([tmp_path / "a.xlsx"])
    assert list(corpus) == EXPECTED
    assert str(corpus.left_out[0]).endswith("a.xlsx, sheet Acts, row 6: it has no id")


def test_an_export_that_a_spreadsheet_wrapped_in_one_column(tmp_path):
    lines = [
        'Title,"CELEX number","EUROVOC descriptor",',
        'On cod, "hake"; and ling,"32020R0012","cod, fish",',
    ]
    file = saved(
        tmp_path / "a.csv", "\n".join('"{}"'.format(line.replace('"', '""')) for line in lines)
    )
    assert read(file, language="en") == [
        Document("32020R0012", "", "en", 'On cod, "hake"; and ling', subjects=("cod", "fish"))
    ]


def test_named_columns(tmp_path):
    file = saved(tmp_path / "a.csv", "Signatur;Inhalt;id\nS1;Dorsch;9\n")
    with pytest.raises(InputError, match=r"'Signatur', 'Inhalt'.*--column text=NAME"):
        read(file)
    with pytest.raises(InputError, match="no header with 'Inhalte'"):
        read(file, columns={"text": "Inhalte"})
    [found] = read(file, columns={"id": "signatur", "text": "Inhalt"})
    assert (found.id, found.text) == ("S1", "Dorsch")


def test_dates_that_the_column_does_not_settle(tmp_path):
    file = saved(tmp_path / "a.csv", "id,text,date\na,Cod,03/05/2020\n")
    with pytest.raises(InputError, match=r"line 2.*--date-order"):
        read(file)
    assert [read(file, date_order=order)[0].date for order in ("dmy", "mdy")] == [
        "2020-05-03",
        "2020-03-05",
    ]


def test_bad_rows_are_named_and_swallow_no_others(tmp_path):
    rows = [
        "id,text",
        'a,"two\nlines"',
        'b,"never closed',
        "c,Cod",
        "d,one, too many",
        'e,"Hake"',
        "f,",
        "g,Ling",
    ]
    corpus = Corpus([saved(tmp_path / "a.csv", "\n".join(rows))])
    assert [document.id for document in corpus] == ["a", "c", "e", "g"]
    assert [record.location[-6:] for record in corpus.left_out] == ["line 4", "line 6", "line 8"]


def test_annif_tsv(tmp_path):
    lines = [
        '"Cod" quota\t<http://x/1> http://x/2',
        "",
        "no tab",
        "Hake\t<http://x/3>",
        "Hake\t<http://x/3>",
    ]
    corpus = Corpus([saved(tmp_path / "a.tsv", "\n".join(lines))])
    cod, hake, again = corpus
    assert (cod.text, cod.subjects) == ('"Cod" quota', ("http://x/1", "http://x/2"))
    assert again.id == f"{hake.id}-2"
    assert [record.location[-6:] for record in corpus.left_out] == ["line 3"]
    assert read(saved(tmp_path / "b.tsv", lines[3]))[0].id == hake.id


@pytest.mark.parametrize(
    ("name", "content", "subjects"),
    [
        ("notice.xml", NOTICE, ("cod",)),
        ("a.csv", "celex,eurovoc\n32020r0012,cod\n32020R0012,poisson\n", ("cod", "poisson")),
        ("a.tsv", "32020R0012\t1 2\t3\n", ("1", "2", "3")),
        ("a.tsv", "32020R0012\tcod; fish\n", ("cod", "fish")),
        (
            "a.csv",
            "work,concept\nhttp://publications.europa.eu/resource/celex/32020R0012,http://x/1\n",
            ("http://x/1",),
        ),
        (
            "a.csv",
            "Title,CELEX number,EUROVOC descriptor\nOn the cod quota,32020R0012,cod\n",
            ("cod",),
        ),
    ],
    ids=["notice", "row each", "no header", "labels", "IRIs", "export"],
)
def test_subjects_from_another_file_in_any_order(tmp_path, graph, name, content, subjects):
    title = "On the cod quota" if "Title" in content else ""
    file, expected = saved(tmp_path / name, content), [replace(ACT, title=title, subjects=subjects)]
    assert read(file, ACT) == read(ACT, file) == expected
    graph.add(ACT)
    outcome = graph.add(file)
    assert (outcome.documents, outcome.left_out) == ({"replaced": 1}, [])
    assert graph.add(ACT).documents == {"unchanged": 1}
    assert list(Texts(graph._session.read().state).documents) == expected


def test_a_full_text_inherits_the_subjects_of_its_title(tmp_path, graph):
    graph.add(
        saved(
            tmp_path / "a.csv", "Title,CELEX,EuroVoc\nOn the cod quota,32020R0012,morue;poisson\n"
        )
    )
    graph.add(ACT)
    assert column(graph.query("document", id=ACT.id), "concept") == ["fish"]


def test_two_titles_for_one_document_in_one_run(graph):
    title = Document(ACT.id, "", "en", "On the quota", subjects=("cod",))
    outcome = graph.add(ACT, title, title)
    assert (outcome.documents, outcome.left_out) == ({"added": 1, "repeated": 1}, [])
    assert len(graph.add(title, replace(title, title="On cod")).left_out) == 1


def test_subjects_for_a_document_that_is_not_there(tmp_path, graph):
    table = saved(tmp_path / "a.csv", "id,subjects\n32020R0012,cod\nother,wheat\n")
    with pytest.raises(InputError, match="no document with that id"):
        graph.add(table)
    [record] = graph.add(ACT, table).left_out
    assert "line 3: it describes other" in str(record)


def test_a_corpus_in_which_no_subject_matches_says_so(tmp_path, graph, caplog):
    graph.add(saved(tmp_path / "a.tsv", "Whale song\t<http://x/1>\n"))
    assert "No subject of these documents is in the thesaurus" in caplog.text


@pytest.mark.parametrize("written", ["1006.0", "1,006", "1\xa0006", "1.006", "１００６"])
def test_an_id_that_a_spreadsheet_dressed_as_a_number(tmp_path, written):
    corpus = Corpus([saved(tmp_path / "a.csv", f"text;subjects\nCod;{written}\nHake;2,771\n")])
    assert [document.subjects for document in corpus] == [("1006",)]
    assert corpus.left_out[0].reason.endswith("write 2771 or 2;771")


def test_annif_tsv_that_a_spreadsheet_quoted(tmp_path):
    clean = saved(tmp_path / "a.tsv", 'Pêche "x"\t<http://x/1>\n')
    quoted = saved(tmp_path / "b.tsv", '"Pe\u0302che ""x"""\t"<http://x/1>"\n')
    assert read(quoted) == read(clean)


def test_a_table_may_name_documents_by_their_files(tmp_path):
    saved(tmp_path / "report.txt", "The quota falls.")
    saved(tmp_path / "index.csv", "File name,Title,Keywords\nreport.txt,Report,cod\n")
    assert [(d.id, d.subjects) for d in read(tmp_path)] == [("report", ("cod",))]


def test_columns_that_may_hold_the_subjects_are_named(tmp_path, caplog):
    caplog.set_level("INFO", "eurovoc_kg")
    read(saved(tmp_path / "a.csv", "id,text,Schlagwort\na,Dorsch,Fisch\n"))
    assert "one of 'Schlagwort', give --column subjects=NAME" in caplog.text
