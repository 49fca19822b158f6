"""Arrays that are mapped from archives, and tables that are kept in the cache."""

import io
import os
import zipfile

import numpy as np
import pytest

from eurovoc_kg import EurovocKgError
from eurovoc_kg.base import tables
from eurovoc_kg.base.archive import Archive, archived
from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.mapped import array_by_reference
from tests.support import parsing_meanwhile

MEMBERS = {"é": np.arange(7.0), "columns": np.asfortranarray(np.eye(3, 5)), "none": np.empty(0)}


def opened(file, content):
    write_file(file, content)
    return Archive(file, LookupError("damaged")).mapped()


def test_arrays_are_views_of_the_file_which_another_process_can_map(tmp_path):
    archive = opened(tmp_path / "a.zip", archived(MEMBERS))
    for name, array in MEMBERS.items():
        assert np.array_equal(archive[name], array)
        assert not archive[name].flags.writeable
    function, arguments = array_by_reference(archive["é"][2:])
    assert function(*arguments).tolist() == [2, 3, 4, 5, 6]


def test_arrays_that_are_not_aligned_or_are_compressed_are_copied(tmp_path):
    aligned = zipfile.ZipFile(io.BytesIO(archived(MEMBERS)))
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(content := io.BytesIO(), "w", method) as plain:
            plain.writestr("é.npy", aligned.read("é.npy"))
        array = opened(tmp_path / "a.zip", content.getvalue())["é"]
        assert array.flags.aligned
        assert array.tolist() == MEMBERS["é"].tolist()


@pytest.mark.parametrize("is_mapped", [True, False])
def test_an_array_is_read_while_python_is_being_parsed(tmp_path, is_mapped):
    content = archived(MEMBERS)
    plain = Archive(io.BytesIO(content), LookupError("damaged"))
    archive = opened(tmp_path / "a.zip", content) if is_mapped else plain
    with parsing_meanwhile():
        found = archive["columns"]
    assert np.array_equal(found, MEMBERS["columns"])


@pytest.mark.parametrize(
    "array",
    [
        np.array(3),
        np.array(["é", "ab"]),
        np.array(["2026-01-02"], "M8[D]"),
        np.eye(2) > 0,
        np.empty((0, 2)),
        np.array([(1, b"BE")], [("id", "i4"), ("country", "S2")]),
    ],
)
def test_an_array_that_is_not_mapped_is_a_copy_of_the_same_type(array):
    read = Archive(io.BytesIO(archived({"a": array})), LookupError("damaged"))["a"]
    np.testing.assert_array_equal(read, array, strict=True)
    assert read.flags.writeable


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(b"<f8", b"|O8"), (b"<f8", b"<q3"), (b"(7,)", b"(8,)"), (b"descr", b"other")],
)
def test_an_array_with_a_wrong_header_is_damaged(tmp_path, right, wrong):
    good = zipfile.ZipFile(io.BytesIO(archived(MEMBERS))).read("é.npy")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as bad:
        bad.writestr("a.npy", good.replace(right, wrong))
    mapped = opened(tmp_path / "a.zip", content.getvalue())
    for archive in (mapped, Archive(content, LookupError("damaged"))):
        with pytest.raises(LookupError, match="damaged"):
            archive["a"]


def test_a_changed_byte_is_noticed(tmp_path):
    content = archived(MEMBERS).replace(np.float64(5).tobytes(), np.float64(9).tobytes())
    with pytest.raises(LookupError, match="damaged"):
        opened(tmp_path / "a.zip", content)["é"]


def test_a_replaced_file_stays_in_use_and_an_overwritten_one_is_refused(tmp_path):
    first = opened(file := tmp_path / "a.zip", archived(MEMBERS))
    second = opened(file, archived({"é": np.ones(7)}))
    first.check_not_rewritten()
    assert first["é"][3] == 3
    assert array_by_reference(first["é"]) is first.by_reference() is None
    file.write_bytes(archived(MEMBERS))
    with pytest.raises(EurovocKgError, match="overwritten"):
        second.check_not_rewritten()


def test_tables_are_made_once_for_each_key_and_again_if_damaged(tmp_path, monkeypatch):
    def kept(key):
        return tables.kept_tables("t", [key], lambda: made.append(key) or {"x": [key]})["x"]

    made = []
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path))
    monkeypatch.setattr(tables, "_FILES_KEPT", 2)
    assert [*kept("a"), *kept("b"), *kept("a")] == ["a", "b", "a"]
    for file in (tmp_path / "tables").iterdir():
        os.truncate(file, 50)
    assert [*kept("a"), *kept("c"), *made] == ["a", "c", "a", "b", "a", "c"]
    assert len(list((tmp_path / "tables").iterdir())) == 2
    (tmp_path / "file").touch()
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "file"))
    assert kept("d") == ["d"]
