"""Work in pieces: the same results in any number of processes, and none of them left behind."""

import logging
import multiprocessing
import operator
import os
import signal
import subprocess
import sys
import threading
import time
from itertools import count, islice

import numpy as np
import psutil
import pytest

from eurovoc_kg import Document, EurovocKgError, InputError, KnowledgeGraph
from eurovoc_kg.base import batches as batched
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.base.workers import share, spread, spreading
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.indexing import training
from eurovoc_kg.similarity import vectors
from eurovoc_kg.text import space
from eurovoc_kg.text.batched_documents import BatchedDocuments
from tests.support import cli, digests

# It has no `if __name__ == "__main__"`, like the manual's examples.
SCRIPT = """
import os, signal, time
from eurovoc_kg.base.workers import spread
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts deaf to it.
print("started", flush=True)
for pid in spread(lambda x: time.sleep(x) or os.getpid(), [0, 0, 60, 60], is_long=True):
    print(pid, flush=True)
"""


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "2")


def test_short_work_starts_no_process_and_long_work_does(monkeypatch):
    assert set(spread(lambda _: os.getpid(), range(50))) == {os.getpid()}
    monkeypatch.setattr(spreading, "SECONDS_BEFORE_WORKERS", 0.05)
    first, *rest = spread(lambda _: time.sleep(0.1) or os.getpid(), range(4))
    assert first == os.getpid() not in rest


def test_outcomes_keep_their_order_and_few_items_are_read_ahead():
    numbers = count()
    outcomes = spread(lambda x: time.sleep(0.1 * (x % 3 == 0)) or -x, numbers, is_long=True)
    assert list(islice(outcomes, 10)) == [-x for x in range(10)]
    assert next(numbers) <= 15


@pytest.mark.slow
def test_shared_work_is_done_here_too_and_in_order_and_two_items_start_no_process():
    assert set(share(lambda _: os.getpid(), range(2))) == {os.getpid()}
    numbers = count()
    outcomes = share(lambda x: time.sleep(0.02) or (x, os.getpid()), numbers)
    items, processes = zip(*islice(outcomes, 30), strict=True)
    assert items == tuple(range(30))
    assert len(set(processes) - {os.getpid()}) == 1 < len(set(processes))
    assert next(numbers) <= 45
    assert list(share(abs, range(0, -5, -1))) == [0, 1, 2, 3, 4]


def test_work_on_many_documents_is_shared_from_the_first_batch():
    corpus = BatchedDocuments.of(Document(str(n), f"text {n}", "en") for n in range(15_000))
    found = list(corpus.map(lambda batch: ([x.id for x in batch], os.getpid()), "Listing"))
    assert [id for ids, _ in found for id in ids] == [str(n) for n in range(15_000)]
    assert found[0][1] != os.getpid()


def test_texts_on_disk_come_back_as_they_were(monkeypatch):
    monkeypatch.setattr(batched, "BATCH_SIZE", 2)
    documents = [Document(str(n), f"téxt {n}", "en", "Title", "2020", ("x",)) for n in range(5)]
    kept = BatchedDocuments.on_disk(iter(documents)).take([1, 4])
    assert list(kept) == [documents[1], documents[4]]
    assert kept.entries[1].fingerprint == documents[4].fingerprint


def test_no_thread_outlives_the_workers_to_warn_of_a_leak_at_exit():
    before = set(threading.enumerate())
    assert list(share(abs, range(-5, 0))) == [5, 4, 3, 2, 1]
    assert set(threading.enumerate()) <= before


def test_a_workers_error_is_the_callers():
    def refuse(item):
        raise InputError(f"not {item}")

    with pytest.raises(InputError, match=r"^not 0$"):
        list(spread(refuse, range(3), is_long=True))


def test_a_workers_notes_reach_the_user_once_and_in_order(caplog, capfd):
    caplog.set_level(logging.INFO)
    list(
        spread(lambda x: logging.getLogger("eurovoc_kg.x").info("%d%%", x), range(5), is_long=True)
    )
    assert caplog.messages == ["0%", "1%", "2%", "3%", "4%"]
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_no_more_workers_start_than_there_are_items_and_none_is_replaced(monkeypatch, recwarn):
    def grow(_):
        vars(sys).setdefault("held", []).append(b"x" * 200_000_000)
        time.sleep(0.6)
        return os.getpid()

    assert len(set(spread(grow, range(10), is_long=True))) <= 2
    assert not recwarn.list
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "6")
    outcomes = spread(abs, range(2), is_long=True)
    next(outcomes)
    assert sum("LokyProcess" in str(x.cmdline()) for x in psutil.Process().children()) == 2


def negated(numbers):
    return list(spread(operator.neg, numbers, is_long=True))


@pytest.mark.slow
def test_inside_a_users_own_pool_the_work_stays_in_the_process():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(negated, [[1, 2, 3]]) == [-1, -2, -3]


def test_the_pivot_language_does_not_depend_on_where_a_sample_ends(sample, monkeypatch):
    texts = [Document(str(n), "fish fish", x) for x in ("de", "en", "fr") for n in range(60)]
    documents = BatchedDocuments.of(texts)
    monkeypatch.setattr(space, "_SAMPLE", 100)
    monkeypatch.setattr(vectors, "_SAMPLE", 10)
    assert space.TermSpace.of_corpus(documents, sample.thesaurus, documents).pivot == "en"
    fitted, _ = vectors.SimilaritySpace.fit(documents, sample.thesaurus)
    assert fitted.members()["terms/pivot"] == "en"


@pytest.mark.slow
def test_a_large_fold_gives_each_document_its_own_scores(copy, monkeypatch):
    def firsts():
        held_out = KnowledgeGraph(copy).indexer().model.training.held_out
        return np.asarray(held_out.argmax(axis=1)).ravel()

    whole = firsts()
    monkeypatch.setattr(training, "_MOST_JUDGED", 20)
    monkeypatch.setattr(training, "_LONG_FOLD", 0)
    KnowledgeGraph(copy).train(formula="cosine")
    assert np.mean(firsts() == whole) > 0.7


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


@pytest.mark.slow
def test_neither_batches_nor_processes_change_the_model(tmp_path, sample_folder, monkeypatch):
    monkeypatch.setattr(batched, "BATCH_SIZE", 70)
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(SAMPLE_THESAURUS)
    graph.add(SAMPLE_DOCUMENTS)
    assert len(Texts(Workspace(tmp_path / "kg").read()).batches) > 2
    monkeypatch.setattr(spreading, "SECONDS_BEFORE_WORKERS", 0)
    graph.train()
    assert digests(tmp_path / "kg")["model"] == digests(sample_folder)["model"]


def test_long_texts_make_smaller_batches():
    documents = [Document(str(n), "x" * 8_000_000) for n in range(9)]
    assert [len(batch) for batch in in_batches(documents, characters)] == [4, 4, 1]


def test_a_sample_keeps_the_versions_of_a_work_and_is_the_same_in_any_batches(monkeypatch):
    documents = [Document(str(n), "text", language) for language in "abc" for n in range(100)]
    drawn = list(BatchedDocuments.of(documents).sample(30, lambda x: x.id))
    assert (len(drawn), len({x.id for x in drawn})) == (30, 10)
    assert drawn == [x for x in documents if x in drawn]
    monkeypatch.setattr(batched, "BATCH_SIZE", 7)
    assert list(BatchedDocuments.of(documents).sample(30, lambda x: x.id)) == drawn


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
