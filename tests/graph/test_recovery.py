"""A lost or outdated manifest costs no file."""

import gzip
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from eurovoc_kg import Document, EurovocKgError, KnowledgeGraph
from eurovoc_kg.graph.workspace import Workspace
from tests.support import files_of

FIRST, SECOND, THIRD = (Document(id, f"The text of {id}.", "en") for id in ("a", "b", "c"))


@pytest.fixture
def folder(tmp_path):
    KnowledgeGraph(tmp_path / "kg").add(FIRST)
    return tmp_path / "kg"


def texts(folder):
    return {x.id: x.text for x in KnowledgeGraph(folder)._session.read().texts.documents}


def test_a_lost_manifest_is_recovered_from_its_copy(folder):
    (folder / "manifest.json").unlink()
    assert texts(folder) == {"a": FIRST.text}
    KnowledgeGraph(folder).add(SECOND)
    assert texts(folder) == {"a": FIRST.text, "b": SECOND.text}


def test_the_newer_of_two_copies_is_taken(folder):
    reader = Workspace(folder).read()
    KnowledgeGraph(folder).add(Document("a", "Rewritten.", "en"))
    (folder / "manifest.json").unlink()
    KnowledgeGraph(folder).add(SECOND)
    assert texts(folder) == {"a": "Rewritten.", "b": SECOND.text}
    del reader


def test_without_any_copy_nothing_is_written(folder):
    (folder / "manifest.json").unlink()
    shutil.rmtree(folder / "generations")
    before, graph = files_of(folder), KnowledgeGraph(folder)
    for command in (lambda: graph.add(SECOND), graph.status):
        with pytest.raises(EurovocKgError, match=r"manifest\.json is missing"):
            command()
    assert files_of(folder) == before


def test_an_older_manifest_does_not_delete_newer_texts(folder):
    old = (folder / "manifest.json").read_bytes()
    KnowledgeGraph(folder).add(SECOND)
    newer = set((folder / "objects").iterdir())
    (folder / "manifest.json").write_bytes(old)
    with pytest.raises(EurovocKgError, match="older than the files beside it"):
        KnowledgeGraph(folder).add(THIRD)
    shutil.rmtree(folder / "generations")
    texts_of_b = {x for x in newer if x.name.endswith(".jsonl.gz")}
    assert any(SECOND.text.encode() in gzip.decompress(x.read_bytes()) for x in texts_of_b)
    KnowledgeGraph(folder).add(THIRD)
    assert texts_of_b <= set((folder / "objects").iterdir())


def test_a_read_only_workspace_is_named_as_such(folder):
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch, "kg")))
        for path in (Path(scratch), copy, *copy.rglob("*")):
            path.chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)
        try:
            assert texts(copy) == {"a": FIRST.text}
            with pytest.raises(EurovocKgError, match="folder is read-only"):
                KnowledgeGraph(copy).add(SECOND)
        finally:
            os.seteuid(user)
