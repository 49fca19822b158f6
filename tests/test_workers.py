"""Work in pieces: the same results in any number of processes, and none of them left behind."""

import os
import signal
import subprocess
import sys
import time
from itertools import count, islice

import numpy as np
import psutil
import pytest

from eurovoc_kg import Document, EurovocKgError, InputError, KnowledgeGraph, batched, workers
from eurovoc_kg import matrices as m
from eurovoc_kg.batched import BatchedDocuments, characters, in_batches
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.resources import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.workers import spread
from tests.support import cli, digests

# It has no `if __name__ == "__main__"`, like the manual's examples.
SCRIPT = """
import os, time
from eurovoc_kg.workers import spread
print("started", flush=True)
for pid in spread(lambda x: time.sleep(x) or os.getpid(), [0, 0, 600, 600], is_long=True):
    print(pid, flush=True)
"""


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "2")


def test_short_work_starts_no_process_and_long_work_does(monkeypatch):
    assert set(spread(lambda _: os.getpid(), range(50))) == {os.getpid()}
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0.05)
    first, *rest = spread(lambda _: time.sleep(0.1) or os.getpid(), range(4))
    assert first == os.getpid() not in rest


def test_outcomes_keep_their_order_and_few_items_are_read_ahead():
    numbers = count()
    outcomes = spread(lambda x: time.sleep(0.1 * (x % 3 == 0)) or -x, numbers, is_long=True)
    assert list(islice(outcomes, 10)) == [-x for x in range(10)]
    assert next(numbers) <= 15


def test_a_workers_error_is_the_callers():
    def refuse(item):
        raise InputError(f"not {item}")

    with pytest.raises(InputError, match=r"^not 0$"):
        list(spread(refuse, range(3), is_long=True))


def test_a_killed_worker_is_an_error_with_a_remedy():
    with pytest.raises(EurovocKgError, match="EUROVOC_KG_WORKERS=1"):
        list(spread(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(3), is_long=True))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_a_script_and_never_run_it_again(tmp_path, stop):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"started\n"
        worker = psutil.Process(int(run.stdout.readline()))
        assert worker.ppid() == run.pid
        run.send_signal(stop)
        # The pipe closes only when every process that inherited it has ended.
        assert b"started" not in run.communicate(timeout=30)[0]


def test_a_wrong_number_of_workers_is_refused(tmp_path):
    environment = {**os.environ, "EUROVOC_KG_WORKERS": "all"}
    refused = cli("load", SAMPLE_THESAURUS, "-w", tmp_path / "kg", env=environment)
    assert (refused.returncode, "EUROVOC_KG_WORKERS" in refused.stderr) == (2, True)
    assert not (tmp_path / "kg").exists()


def test_neither_batches_nor_processes_change_the_model(tmp_path, sample_folder, monkeypatch):
    monkeypatch.setattr(batched, "BATCH_SIZE", 70)
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(SAMPLE_DOCUMENTS)
    assert len(Texts(Workspace(tmp_path / "kg").read()).batches) > 2
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    graph.train()
    assert digests(tmp_path / "kg")["model"] == digests(sample_folder)["model"]


def test_long_texts_make_smaller_batches():
    documents = [Document(str(n), "x" * 8_000_000) for n in range(9)]
    assert [len(batch) for batch in in_batches(documents, characters)] == [4, 4, 1]


def test_a_sample_keeps_the_versions_of_a_work_and_is_the_same_in_any_batches(monkeypatch):
    documents = [Document(str(n), "text", language) for language in "abc" for n in range(100)]
    drawn = BatchedDocuments.of(documents).sample(30, lambda x: x.id)
    assert (len(drawn), len({x.id for x in drawn})) == (30, 10)
    assert drawn == [x for x in documents if x in drawn]
    monkeypatch.setattr(batched, "BATCH_SIZE", 7)
    assert BatchedDocuments.of(documents).sample(30, lambda x: x.id) == drawn


def test_a_sample_of_long_texts_has_fewer_and_never_none():
    documents = BatchedDocuments.of(Document(str(n), "x" * 60_000) for n in range(100))
    assert len(documents.sample(1000, lambda x: x.id)) == 100
    assert len(documents.sample(100, lambda x: x.id)) == 10
    assert len(documents.sample(1, lambda x: x.id)) == 1


def test_a_sum_over_a_large_corpus_keeps_growing():
    counts = m.Sparse(np.array([[2**24], [1], [1]], dtype=np.float32))
    assert m.sums(counts, axis=0).tolist() == [2**24 + 2]


def test_a_matrix_in_blocks_gives_what_it_gives_whole(monkeypatch):
    dense = np.random.default_rng(0).integers(0, 4, (60, 30)).astype(np.float32)
    monkeypatch.setattr(m, "_CELLS_AT_ONCE", 17)
    matrix = m.Sparse(dense)
    assert m.column_counts(matrix).tolist() == (dense > 0).sum(axis=0).tolist()
    assert m.sums(matrix, axis=0).tolist() == dense.sum(axis=0).tolist()
    places = np.argsort(np.argsort(-dense, axis=1, kind="stable"), axis=1)
    assert (m.first_cells(matrix, 5).toarray() == dense * (places < 5)).all()
