"""The spreadsheet route: write a sheet, edit it, and give it back."""

import csv
import io
import re
import sqlite3
import zipfile
from unittest import mock

import openpyxl
import pytest
from lxml import etree

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from tests.catalogue.conftest import EV, THESAURUS, subjects
from tests.support import cli, column, stored_bytes, write_jsonl, write_turtle

BEFORE = {"a en": ["2"], "a fr": ["2"], "0012 en": ["3"]}


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def save(path, rows, delimiter=",", encoding="utf-8-sig"):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def edited(path, changes, name=None):
    """Saves the sheet with new cells, which are given by row number as a spreadsheet shows it."""
    rows = [row | changes.get(number, {}) for number, row in enumerate(rows_of(path), start=2)]
    return save(path.with_name(name or path.name), rows)


@pytest.fixture
def sheet(library, tmp_path):
    library.catalogue(tmp_path / "sheet.csv", with_suggestions=True)
    return tmp_path / "sheet.csv"


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "one.txt").write_text("The boats of Norway are landing cod.")
    (tmp_path / "inbox" / "two.txt").write_text("The price of wheat is rising.")
    return tmp_path / "inbox"


def suggested(graph, source, path):
    graph.write_sheet(path, graph.suggest(source, language="en", limit=1), source)
    return path


def test_more_documents_do_not_open_the_journal_more_often(library, tmp_path):
    def openings(count):
        library.add(*(Document(f"n{n}", f"Cod {n}.", "en") for n in range(count)))
        with mock.patch("sqlite3.connect", wraps=sqlite3.connect) as connect:
            library.catalogue(tmp_path / f"{count}.csv")
        return connect.call_count

    library.confirm("3-4", ["wheat"])
    assert openings(1) == openings(30) > 0


def test_a_row_for_each_document_and_suggestions_only_when_asked_for(library, sheet):
    def shown():
        return [(x["id"], x["title"], x["descriptors"], x["status"]) for x in rows_of(sheet)]

    assert ("3-4", "[Wheat, wheat and more wheat.…]", "wheat", "suggested") in shown()
    library.confirm("32016R0001", ["Norway", "6"], who="Library")
    written = library.catalogue(sheet)
    assert written.documents == {"assigned": 3, "confirmed": 1, "open": 1}
    assert sorted(shown()) == [
        ("0012", "'=1+1", "wheat", "assigned"),
        ("3-4", "[Wheat, wheat and more wheat.…]", "", "open"),
        ("32016R0001", "Regulation (EU) 2016/1 on cod", "Norway; oils, fats, R&D", "confirmed"),
        ("a", "Cod <quota> & hake", "cod", "assigned"),
        ("a", "Quota de l'été", "cabillaud", "assigned"),
    ]
    assert (rows_of(sheet)[4]["uris"], rows_of(sheet)[4]["confirmed by"]) == (
        f"{EV}5 {EV}6",
        "Library",
    )
    library.add(edited(sheet, {6: {"descriptors": "oils, fats, R&D"}}))
    assert subjects(library)["32016R0001 en"] == ["6"]


def test_a_workbook_holds_only_text_and_comes_back(library, tmp_path):
    library.catalogue(path := tmp_path / "sheet.xlsx", label_language="fr")
    with zipfile.ZipFile(path) as archive:  # Read without openpyxl, which wrote it.
        root = etree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
        shared = "xl/sharedStrings.xml" in archive.namelist()
        texts = list(etree.fromstring(archive.read("xl/sharedStrings.xml"))) if shared else []
    cells = {
        x.get("r"): "".join((texts[int(x[0].text)] if x.get("t") == "s" else x).itertext())
        for x in root.iter("{*}c")
        if len(x) and x.get("t") in ("s", "inlineStr")
    }
    assert [cells[x] for x in ("A4", "B4", "C4", "A5")] == ["0012", "=1+1", "blé", "3-4"]
    assert root.find(".//{*}f") is None
    book = openpyxl.load_workbook(path)
    book.active["C4"], book.active["D2"] = "blé\nPêche", True
    book.save(path)
    assert library.add(path).documents == {"confirmed": 2}
    assert subjects(library) == BEFORE | {"0012 en": ["1", "3"]}


def test_only_rows_that_are_edited_or_checked_count(library, sheet):
    assert [row["status"] for row in rows_of(sheet)[3:]] == ["suggested"] * 2
    outcome = library.add(edited(sheet, {5: {"descriptors": " WHEAT; ", "title": "New"}}))
    assert (outcome.layers, outcome.left_out, subjects(library)) == ([], [], BEFORE)
    library.add(edited(sheet, {5: {"checked": "X"}, 6: {"descriptors": "cod, fishing"}}))
    assert subjects(library) == BEFORE | {"3-4 en": ["3"], "32016R0001 en": ["1", "2"]}
    assert [x.added for x in library.confirmations()] == [(), (f"{EV}1",)]


def test_an_old_sheet_never_undoes_newer_work(library, sheet):
    first = edited(sheet, {2: {"descriptors": "Norway"}}, "first.csv")
    second = edited(sheet, {2: {"descriptors": "wheat"}}, "second.csv")
    assert [library.add(x).documents["confirmed"] for x in (first, second, second)] == [1, 1, 0]
    assert len(library.add(first).left_out) == 1
    assert subjects(library)["a en"] == ["3"]
    library.unconfirm("a")
    library.confirm("0012", ["cod"], who="Desk")
    library.add(Document("a", "", "fr", subjects=("1",)))
    stale = edited(second, {3: {"checked": "x"}, 4: {"descriptors": "Norway"}})
    by_source, by_person = map(str, library.add(stale).left_out)
    assert "line 3: the subjects of a were changed, and this row" in by_source
    assert "line 4: the subjects of 0012 were changed by Desk" in by_person
    assert subjects(library) == {"a en": ["2"], "a fr": ["1"], "0012 en": ["2"]}


def test_a_wrong_row_is_named_and_left_as_it_was(library, sheet):
    changes = {
        2: {"descriptors": "cod; fisherys; corn"},
        3: {"descriptors": ""},
        4: {"descriptors": "Norway"},
        5: {"checked": "later"},
    }
    reasons = "\n".join(map(str, library.add(edited(sheet, changes)).left_out))
    assert (
        "line 2: 'fisherys' is no descriptor. Is it 'fisheries'? corn is obsolete. Use wheat."
        in reasons
    )
    assert "line 3: it has no descriptors" in reasons
    assert "line 5: its cell 'checked' says 'later'" in reasons
    assert subjects(library) == BEFORE | {"0012 en": ["5"]}
    changes = {2: {"descriptors": "cod; fisheries"}, 3: {"checked": "x"}, 5: {"checked": "FALSE"}}
    assert library.add(edited(sheet, changes)).left_out == []
    assert subjects(library) == {"a en": ["1", "2"], "0012 en": ["5"]}


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf-8"), ("\t", "utf-16")])
def test_ids_that_a_spreadsheet_converted(library, sheet, delimiter, encoding):
    library.add(Document("12", "Another text.", "en"))
    changes = {4: {"id": "12", "descriptors": "cod; Norway"}, 5: {"id": "03. Apr", "checked": "ja"}}
    save(sheet, rows_of(edited(sheet, changes))[::-1], delimiter, encoding)
    assert library.add(sheet).left_out == []
    assert subjects(library) == BEFORE | {"0012 en": ["2", "5"], "3-4 en": ["3"]}


def test_a_sheet_that_a_spreadsheet_split_at_its_semicolons(library, sheet):
    edited(sheet, {5: {"descriptors": "cod; Norway"}})
    rows = [line.split(";") for line in sheet.read_text("utf-8-sig").splitlines()]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([*row, ""][:2] for row in rows)
    assert library.add(sheet).left_out == []
    assert subjects(library) == BEFORE | {"3-4 en": ["2", "5"]}


def test_rows_sorted_without_their_codes_or_copied_for_another_document(library, sheet):
    library.add(Document("new", "Another text.", "en"))
    rows = rows_of(edited(sheet, {4: {"descriptors": "Norway"}}))
    rows[2]["row code"], rows[3]["row code"] = rows[3]["row code"], rows[2]["row code"]
    rows.append(rows[3] | {"id": "new", "checked": "x"})
    rows.append(dict.fromkeys(rows[0], "") | {"id": "nothing", "descriptors": "cod"})
    [fault] = library.add(save(sheet, rows)).left_out
    assert "line 8: the workspace has no document 'nothing'" in str(fault)
    assert subjects(library) == BEFORE | {"0012 en": ["5"], "new en": ["3"]}


@pytest.mark.parametrize("kept", [4, 8])
def test_suggestions_stay_suggestions_when_columns_are_deleted(library, sheet, kept):
    rows = rows_of(edited(sheet, {5: {"checked": "x"}}))[3:]
    [fault] = library.add(save(sheet, [dict(list(x.items())[:kept]) for x in rows])).left_out
    assert "line 3: its row code is missing" in str(fault)
    assert subjects(library) == BEFORE | {"3-4 en": ["3"]}
    with pytest.raises(InputError, match="sheet of subjects"):
        list(Corpus([sheet]))


@pytest.mark.parametrize("when", ["before", "together", "never", "moved and later"])
def test_a_sheet_about_files_that_are_not_stored_yet(library, inbox, tmp_path, when):
    sheet = edited(suggested(library, inbox, tmp_path / "s.csv"), {2: {"descriptors": "fishing"}})
    if when == "before":
        library.add(inbox)
    if when == "moved and later":
        (tmp_path / "done").mkdir()
        inbox.rename(tmp_path / "done" / "may")
    assert library.add(sheet, *[inbox] * (when == "together")).left_out == []
    if when == "moved and later":
        assert subjects(library) == BEFORE
        assert column(library.query("waiting-rows"), "label") == ["fisheries"]
        library.add(tmp_path / "done")
    assert not list(library.query("waiting-rows"))
    work = "may/one" if when == "moved and later" else "one"
    assert subjects(library) == BEFORE | {f"{work} en": ["1"]}
    assert library.document(work).text == "The boats of Norway are landing cod."
    assert library.holds("two") == (when in ("before", "together"))
    library.remove(work)
    assert b'"one"' not in stored_bytes(tmp_path / "kg")


def test_a_row_may_use_a_synonym_of_the_house(library, sheet):
    library.synonym("cod", "skrei")
    assert library.add(edited(sheet, {5: {"descriptors": "skrei"}})).left_out == []
    assert subjects(library)["3-4 en"] == ["2"]


def test_a_row_finds_a_file_that_a_table_has_given_a_title(library, inbox, tmp_path):
    sheet = edited(suggested(library, inbox, tmp_path / "s.csv"), {3: {"checked": "x"}})
    library.add(inbox, sheet, save(tmp_path / "t.csv", [{"file": "two.txt", "title": "Prices"}]))
    assert (library.document("two").title, subjects(library)["two en"]) == ("Prices", ["3"])


def test_a_row_typed_below_the_others_does_not_undo_a_confirmation(library, sheet):
    rows = rows_of(sheet)[2:]
    save(sheet, [*rows, dict.fromkeys(rows[0], "") | {"id": "a", "descriptors": "Norway"}])
    assert library.add(sheet).documents == {"confirmed": 2}
    library.confirm("a", ["wheat"])
    assert library.add(sheet).documents == {}
    assert len(library.add(edited(sheet, {5: {"descriptors": "cod"}})).left_out) == 1
    assert subjects(library)["a fr"] == ["3"]


def test_a_row_never_goes_to_another_text_of_the_same_name(library, inbox, tmp_path):
    sheet = edited(suggested(library, inbox, tmp_path / "s.csv"), {2: {"checked": "x"}})
    (inbox / "one.txt").write_text("Next week's question is about housing.")
    library.add(inbox, sheet)
    assert subjects(library) == BEFORE


def test_records_are_found_in_their_file_and_stored_subjects_are_shown(library, tmp_path):
    records = [
        {"id": "q1", "text": "The wheat."},
        {"id": "a", "title": "Cod <quota> & hake", "text": "The cod quota falls."},
    ]
    sheet = suggested(library, write_jsonl(tmp_path / "q.jsonl", records), tmp_path / "s.csv")
    assert [row["status"] for row in rows_of(sheet)] == ["suggested", "assigned"]
    assert library.add(edited(sheet, {2: {"checked": "x"}})).documents == {
        "added": 1,
        "confirmed": 1,
    }
    assert subjects(library) == BEFORE | {"q1 en": ["3"]}


@pytest.mark.slow
def test_build_takes_a_sheet_and_add_needs_a_thesaurus(library, inbox, tmp_path):
    sheet = edited(suggested(library, inbox, tmp_path / "s.csv"), {3: {"checked": "x"}})
    new = KnowledgeGraph(tmp_path / "new")
    for path in (sheet, suggested(library, inbox, tmp_path / "untouched.csv")):
        with pytest.raises(InputError, match="needs a thesaurus"):
            new.add(path)
    assert not new.exists
    new.build(write_turtle(tmp_path / "t.ttl", THESAURUS), inbox, sheet)
    assert subjects(new) == {"two en": ["3"]}


def test_edits_and_other_files_are_not_written_over(library, sheet, tmp_path):
    edited(sheet, {2: {"descriptors": "Norway"}})
    with pytest.raises(InputError, match="edits that are not in the workspace"):
        library.catalogue(sheet)
    library.add(sheet)
    library.catalogue(sheet)
    assert rows_of(sheet)[0]["status"] == "confirmed"
    with pytest.raises(InputError, match="columns that someone added"):
        library.catalogue(save(sheet, [x | {"note": "ask"} for x in rows_of(sheet)]))
    for name in ("own.csv", "own.xlsx", "own.mrc", "own.xml", "own.ttl"):
        (tmp_path / name).write_text("id,text\na,Cod.\n")
        with pytest.raises(InputError, match=r"exists and is not a \w+ of ours"):
            library.catalogue(tmp_path / name)


@pytest.mark.slow
def test_the_commands(library, inbox, tmp_path):
    def run(*arguments):
        process = cli(*arguments, "-w", tmp_path / "kg", cwd=tmp_path)
        return process.returncode, process.stderr

    assert run("suggest", "inbox", "--output", "inbox/s.csv")[0] == 0
    edited(inbox / "s.csv", {2: {"descriptors": "cdo"}, 3: {"checked": "x"}})
    status, notes = run("add", "inbox")
    assert status == 3
    assert "2 added, 1 confirmed, 1 left out" in notes
    status, notes = run("catalogue", "new.csv", "--since", "2020-01-01")
    assert (status, [row["id"] for row in rows_of(tmp_path / "new.csv")]) == (0, ["two"])
    assert re.search(r"1 document \(1 confirmed\)", notes)
