"""Parquet files, written by DuckDB: a program that shares no code with the reader."""

import json
import shutil

import duckdb
import pytest

from eurovoc_kg import Corpus, Document, InputError

EURLEX = """
SELECT *, 'ENG' AS lang, '2025-03-04' AS date, '' AS eli, ['Regulation'] AS work_types FROM (VALUES
  ('http://x.example/1', '32025R0001', 'Cod', 'The quota falls.', ['cod', 'fisheries'], ['11', '12']),
  ('http://x.example/2', '32025R0002', 'Hake', 'The quota rises.', ['hake', 'fisheries'], ['12']),
  ('http://x.example/3', NULL, 'Annual report', 'The year was good.', [], []),
  ('http://x.example/4', '', 'Leaflet', 'Eat more fish.', ['cod'], NULL)
) AS t(url, celex, title, text, eurovoc_concepts, eurovoc_concepts_ids)"""


@pytest.fixture
def written(tmp_path):
    with duckdb.connect(config={"threads": 1}) as connection:

        def write(query, name="corpus.parquet", options=""):
            connection.execute(f"COPY ({query}) TO '{tmp_path / name}' (FORMAT parquet {options})")
            return tmp_path / name

        yield write


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", "brotli", "uncompressed"])
@pytest.mark.parametrize(
    ("date", "subjects"),
    [
        ("DATE '2020-05-03'", "[1006, NULL, 12]"),
        ("TIMESTAMP_NS '2020-05-03 10:00:00'", "'1006; 12'"),
        ("'3.5.2020'", "[{'id': '1006'}, {'id': '12'}]"),
    ],
)
def test_columns_have_the_usual_names_and_any_type(written, compression, date, subjects):
    query = f"""SELECT 7 AS ID, encode('Le blé.') AS "Full text", 'fr' AS lang, NULL AS title,
        {date} AS date, {subjects} AS descriptors, [0.5, 0.25] AS embedding, INTERVAL 1 DAY AS age"""
    path = written(query, options=f", COMPRESSION {compression}")
    assert list(Corpus([path])) == [
        Document("7", "Le blé.", "fr", "", "2020-05-03", ("1006", "12"))
    ]


def test_the_weekly_eurlex_data_set(written, tmp_path):
    written(EURLEX, "dataset_2025-03-04_eng.parquet")
    written(f"{EURLEX} LIMIT 0", "dataset_2025-03-02_eng.parquet")
    corpus = Corpus([tmp_path])
    assert [(x.id, x.language, x.date, x.subjects, x.clears_subjects) for x in corpus] == [
        ("32025R0001", "en", "2025-03-04", ("11", "12"), False),
        ("32025R0002", "en", "2025-03-04", ("12", "hake", "fisheries"), False),
        ("http://x.example/3", "en", "2025-03-04", (), False),
        ("http://x.example/4", "en", "2025-03-04", ("cod",), False),
    ]
    assert corpus.left_out == []


def test_class_numbers_are_not_taken_for_ids(written):
    labels = {"feature": {"names": ["100149", "100160"], "_type": "ClassLabel"}}
    info = json.dumps({"info": {"features": {"labels": labels}}})
    options = f", KV_METADATA {{huggingface: '{info}'}}"
    [document] = Corpus([written("SELECT 'Cod.' AS text, [1] AS labels", options=options)], "en")
    assert document.subjects == ("100160",)


def test_many_batches_in_an_archive_and_a_bad_row(written, tmp_path):
    query = "SELECT n AS id, CASE WHEN n <> 150 THEN 'Cod.' END AS Inhalt FROM range(250) t(n)"
    (tmp_path / "in").mkdir()
    written(query, "in/part-0")
    archive = shutil.make_archive(tmp_path / "corpus", "zip", tmp_path / "in")
    corpus = Corpus([archive], "en", columns={"text": "Inhalt"})
    assert len(list(corpus)) == 249
    assert [str(x) for x in corpus.left_out] == [f"{archive}/part-0, row 151: it has no text"]


def test_a_file_that_cannot_be_used_is_explained(written):
    path = written("SELECT 1 AS id, 'Cod.' AS Inhalt")
    with pytest.raises(InputError, match=r"'id', 'Inhalt'.*--column text=NAME"):
        list(Corpus([path]))
    cut = path.read_bytes()[:-20]
    for content, reason in ((cut, "truncated"), (b"", "truncated"), (cut + b"PAR1", "damaged")):
        path.write_bytes(content)
        with pytest.raises(InputError, match=f"it is {reason}"):
            list(Corpus([path]))
