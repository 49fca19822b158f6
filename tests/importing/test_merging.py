"""A source replaces only the fields that it states."""

import json
import shutil

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.graph.texts import Texts
from tests.samples import saved
from tests.support import write_jsonl

TEXT = "The quota for cod in the Baltic Sea falls again this year."
RECORD = {"id": "a", "language": "en", "text": TEXT}
FULL = RECORD | {"title": "Cod", "date": "2020", "subjects": ["cod"]}
PAGE = "<html><head><title>{0}</title></head><body><h1>{0}</h1><p>{1}</p></body></html>"


@pytest.fixture
def graph(tmp_path):
    return KnowledgeGraph(tmp_path / "kg")


@pytest.fixture
def stored(graph):
    def read():
        documents = Texts(graph._session.read().state).documents
        return {d.key: (d.text, d.title, d.date, d.subjects) for d in documents}

    return read


@pytest.fixture
def records(tmp_path):
    return lambda *lines: write_jsonl(tmp_path / "c.jsonl", lines)


def test_a_mended_record_keeps_what_a_table_gave(tmp_path, graph, stored, records):
    graph.add(records(RECORD), saved(tmp_path / "s.csv", "id,subjects,date\na,cod,2020\n"))
    assert graph.add(records(RECORD)).documents == {"unchanged": 1}
    assert graph.add(records(RECORD | {"text": "Mended."})).documents == {"replaced": 1}
    assert stored() == {("a", "en"): ("Mended.", "", "2020", ("cod",))}


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({"text": "New.", "title": "", "subjects": None}, ("New.", "Cod", "2020", ("cod",))),
        ({"title": "Hake"}, (TEXT, "Hake", "2020", ("cod",))),
        ({"date": "2021"}, (TEXT, "Cod", "2021", ("cod",))),
        ({"subjects": ["hake"]}, (TEXT, "Cod", "2020", ("hake",))),
        ({"subjects": []}, (TEXT, "Cod", "2020", ())),
        ({"text": TEXT, "subjects": []}, (TEXT, "Cod", "2020", ())),
    ],
)
def test_a_record_replaces_only_what_it_states(graph, stored, records, later, expected):
    graph.add(records(FULL))
    outcome = graph.add(records({"id": "a"} | later))
    assert (outcome.documents, outcome.left_out) == ({"replaced": 1}, [])
    assert stored() == {("a", "en"): expected}


def test_an_empty_cell_says_nothing_and_brackets_clear(tmp_path, graph, stored, records):
    graph.add(records(FULL, FULL | {"id": "b"}))
    graph.add(saved(tmp_path / "s.csv", "id,text,title,date,subjects\na,New.,,,\nb,,,,[]\n"))
    assert stored() == {
        ("a", "en"): ("New.", "Cod", "2020", ("cod",)),
        ("b", "en"): (TEXT, "Cod", "2020", ()),
    }


def test_a_document_written_as_json_clears_nothing(graph, stored, records):
    graph.add(records(FULL))
    graph.add(records(json.loads(json.dumps(vars(Document("a", "Fetched again.", "en"))))))
    assert stored() == {("a", "en"): ("Fetched again.", "Cod", "2020", ("cod",))}


@pytest.mark.parametrize("step", [1, -1])
def test_records_of_one_run_complete_each_other(graph, stored, records, step):
    parts = [{"id": "a", "subjects": ["cod"]}, {"id": "a", "title": "Cod", "date": "2020"}, RECORD]
    outcome = graph.add(records(*parts[::step]))
    assert (outcome.documents, outcome.left_out) == ({"added": 1}, [])
    assert stored() == {("a", "en"): (TEXT, "Cod", "2020", ("cod",))}


def test_subjects_alone_make_no_document(graph, records):
    with pytest.raises(InputError, match="line 1: it has no text"):
        graph.add(records({"id": "a", "subjects": ["cod"]}))


@pytest.mark.parametrize("together", [True, False])
def test_a_table_of_files_outlasts_what_the_files_suggest(tmp_path, graph, stored, together):
    folder = tmp_path / "d"
    folder.mkdir()

    def write(heading, text):
        saved(folder / "a.txt", text)
        for name in "bc":
            saved(folder / f"{name}.html", PAGE.format(heading, text))

    write("Home", TEXT)
    rows = "file,title,date,subjects\na.txt,Fangquote,2020-05-03,cod\nb.html,Hake,2021,hake\n"
    table = saved(tmp_path / "m.csv", rows)
    for sources in [(folder, table)] if together else [(folder,), (table,)]:
        assert graph.add(*sources).left_out == []
    assert graph.add(folder).documents == {"unchanged": 3}
    write("Start", TEXT + " So it does.")
    assert graph.add(folder).documents == {"replaced": 3}
    assert {key[0]: fields[1:] for key, fields in stored().items()} == {
        "a": ("Fangquote", "2020-05-03", ("cod",)),
        "b": ("Hake", "2021", ("hake",)),
        "c": ("Start", "", ()),
    }


def test_a_title_goes_to_the_version_in_its_language(tmp_path, graph, stored):
    graph.add(Document("a", TEXT, "en"), Document("a", "Le quota baisse.", "fr", "Le cabillaud"))
    graph.add(saved(tmp_path / "m.csv", "id,title,date\na,The future of the cod fishery,2020\n"))
    assert {key[1]: fields[1:3] for key, fields in stored().items()} == {
        "en": ("The future of the cod fishery", "2020"),
        "fr": ("Le cabillaud", "2020"),
    }


def test_a_table_describes_a_document_that_is_only_a_title(tmp_path, graph, stored):
    graph.add(Document("a", "", "en", "Cod"))
    graph.add(saved(tmp_path / "s.csv", "id,subjects\na,cod\n"))
    assert stored() == {("a", "en"): ("", "Cod", "", ("cod",))}


def test_a_file_that_was_moved_and_edited_replaces_its_document(tmp_path, graph, stored):
    (tmp_path / "d").mkdir()
    saved(tmp_path / "d" / "a.txt", TEXT)
    graph.add(tmp_path / "d", saved(tmp_path / "m.csv", "file,title,subjects\na.txt,Cod,cod\n"))
    shutil.move(tmp_path / "d", tmp_path / "d2")
    assert graph.add(tmp_path / "d2").documents == {"unchanged": 1}
    saved(tmp_path / "d2" / "a.txt", edited := TEXT.replace("falls", "rises"))
    assert graph.add(tmp_path / "d2").documents == {"replaced": 1}
    assert stored() == {("a", "en"): (edited, "Cod", "", ("cod",))}


@pytest.mark.parametrize(
    ("relocate", "text"),
    [(shutil.copytree, TEXT + " Again."), (shutil.move, "The wheat harvest fills all our silos.")],
)
def test_another_file_of_the_name_is_given_a_new_id_that_is_named(
    tmp_path, graph, stored, caplog, relocate, text
):
    (tmp_path / "d").mkdir()
    graph.add(saved(tmp_path / "d" / "a.txt", TEXT))
    relocate(tmp_path / "d", tmp_path / "d2")
    graph.add(saved(tmp_path / "d2" / "a.txt", text))
    (first, _), (second, _) = stored()
    assert first == "a"
    assert f"new ids: {second} (" in caplog.text


def test_a_row_describes_the_file_that_came_with_it(tmp_path, graph, stored):
    for folder, text in {"cod": TEXT, "wheat": "Die Ernte füllt in diesem Jahr die Silos."}.items():
        (tmp_path / folder).mkdir()
        saved(tmp_path / folder / "a.txt", text)
        saved(tmp_path / folder / "m.csv", f"file,subjects\na.txt,{folder}\n")
        graph.add(tmp_path / folder)
    assert [fields[3] for fields in stored().values()] == [("cod",), ("wheat",)]


def test_a_mended_text_stays_one_document_whatever_language_is_detected(graph, stored, records):
    graph.add(records({"id": "a", "text": "Solar energie", "subjects": ["sun"]}))
    assert ("a", "en") not in stored()
    assert graph.add(records({"id": "a", "text": "Solar energy"})).documents == {"replaced": 1}
    assert list(stored().values()) == [("Solar energy", "", "", ("sun",))]


def test_a_stated_language_corrects_a_detected_one_for_good(graph, stored, records):
    file = records({"id": "a", "text": "Fiskeri i Nordsjøen og Skagerrak", "subjects": ["cod"]})
    graph.add(file)
    assert graph.add(file, language="nn").documents == {"replaced": 1}
    assert graph.add(file).documents == {"unchanged": 1}
    assert list(stored()) == [("a", "nn")]


def test_a_translation_is_another_version(graph, stored, records):
    graph.add(records({"id": "a", "text": "Nařízení Komise o rybolovu tresky v Baltském moři"}))
    graph.add(records({"id": "a", "text": "Nariadenie Komisie o rybolove tresky v Baltskom mori"}))
    assert list(stored()) == [("a", "cs"), ("a", "sk")]


@pytest.mark.parametrize("runs", ["table first", "file first", "together"])
@pytest.mark.parametrize(("key", "id"), [("id", "a"), ("file", "a.txt")])
def test_an_abstract_never_replaces_a_full_text(tmp_path, graph, stored, runs, key, id):
    file = saved(tmp_path / "a.txt", TEXT)
    row = f"{id if runs != 'table first' else 'a'},The cod quota,A briefing for the committee,cod"
    table = saved(tmp_path / "m.csv", f"{key},title,abstract,subjects\n{row}\n")
    order = {"table first": [[table], [file]], "file first": [[file], [table]]}
    for sources in order.get(runs, [[table, file]]):
        assert graph.add(*sources).left_out == []
    assert stored() == {("a", "en"): (TEXT, "The cod quota", "", ("cod",))}


def test_an_abstract_replaces_an_abstract(graph, stored, records):
    for abstract in ("A briefing for the committee.", TEXT):
        graph.add(records({"id": "a", "language": "en", "abstract": abstract}))
    assert stored()["a", "en"][0] == TEXT


def test_files_that_differ_in_their_ending_get_their_own_rows(tmp_path, graph, stored):
    files = (
        saved(tmp_path / "r.txt", TEXT),
        saved(tmp_path / "r.html", PAGE.format("Silos", "The new silos hold the wheat harvest.")),
    )
    table = saved(tmp_path / "m.csv", "file,subjects\nr.txt,cod\nr.html,wheat\n")
    assert graph.add(*files, table).left_out == []
    assert {("cod" in text, subjects) for text, _, _, subjects in stored().values()} == {
        (True, ("cod",)),
        (False, ("wheat",)),
    }


@pytest.mark.parametrize("new", ["2020/scan.txt", "renamed.txt"])
def test_a_file_keeps_its_id_when_it_moves_within_its_folder(tmp_path, graph, stored, new):
    (tmp_path / "d" / "2020").mkdir(parents=True)
    file = saved(tmp_path / "d" / "scan.txt", TEXT)
    graph.add(tmp_path / "d", saved(tmp_path / "m.csv", "id,subjects\nscan,cod\n"))
    file.rename(tmp_path / "d" / new)
    graph.add(tmp_path / "d")
    graph.add(saved(tmp_path / "m.csv", "id,title,date,subjects\nscan,-,2020,-\n"))
    assert stored() == {("scan", "en"): (TEXT, "", "2020", ("cod",))}
