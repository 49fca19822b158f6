"""A real Dask scheduler and workers on loopback give what one process gives."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from distributed import Client

from eurovoc_kg import (
    Corpus,
    EurovocKgError,
    InputError,
    KnowledgeGraph,
    on_cluster,
    progress,
)
from eurovoc_kg.base import batches
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.base.workers import cluster, spread
from tests.support import cli, digests, json_lines

pytestmark = pytest.mark.slow
LARGE_CORPORA = ("annif", "multieurlex")


class LocalCluster:
    """Started as the manual says, in a folder of its own."""

    def __init__(self, folder):
        self._folder = folder
        self.workers = []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def with_workers(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(count - len(self.workers)):
            options = ("--nthreads", "1", "--no-nanny", "--local-directory", self._folder)
            self.workers.append(self._start("worker", self.address, *options))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=60)
        return self

    def tasks_done(self):
        with Client(self.address, set_as_default=False) as client:
            return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    def _start(self, *arguments):
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", "dask", *arguments, *local]
        return subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)


@contextmanager
def running(folder):
    started = LocalCluster(folder)
    try:
        yield started
    finally:
        for process in (*started.workers, started.scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def dask(shared_cluster):
    return shared_cluster.with_workers(2)


@pytest.mark.parametrize("command", [("suggest", "--explain"), ("profile",)])
def test_commands_print_the_same(shared_cluster, sample_folder, tmp_path, command):
    dask = shared_cluster.with_workers(1)  # Each worker would load all the place names.
    texts = tmp_path / "texts.jsonl"
    texts.write_bytes(b"".join(SAMPLE_DOCUMENTS.read_bytes().splitlines(keepends=True)[:3]))
    arguments = (*command, texts, "-w", sample_folder, "--format", "jsonl")
    before = dask.tasks_done()
    there = cli(*arguments, "--scheduler", dask.address)
    assert dask.tasks_done() >= before + 4
    here = cli(*arguments)
    assert (json_lines(there), there.stderr) == (json_lines(here), here.stderr)


def test_a_local_layer_is_learnt_alike_from_examples_read_by_workers(dask, sample, tmp_path):
    sample.export_model(tmp_path / "base.zip")
    for name in ("here", "there"):
        KnowledgeGraph(tmp_path / name).load(tmp_path / "base.zip")
        KnowledgeGraph(tmp_path / name).add(SAMPLE_DOCUMENTS)
    KnowledgeGraph(tmp_path / "here").train()
    before = dask.tasks_done()
    with on_cluster(dask.address):
        KnowledgeGraph(tmp_path / "there").train()
    assert dask.tasks_done() > before
    assert digests(tmp_path / "here") == digests(tmp_path / "there")


def test_files_are_read_alike_by_workers_in_another_folder(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for number in range(150):
        (tmp_path / "mine" / f"{number}.txt").write_text(
            f"La pêche au cabillaud ferme le {number}."
        )
    (tmp_path / "mine" / "broken.pdf").write_text("not a PDF")
    here, there = Corpus(["mine"]), Corpus(["mine"])
    with on_cluster(dask.address):
        documents = list(there)
    assert documents == list(here) and len(documents) == 150
    assert there.left_out == here.left_out != []


def test_real_formats_are_read_alike(dask, data):
    # The two large corpora would add thousands of records, and no other kind of reader.
    sources = [x for x in sorted((data / "formats").iterdir()) if x.name not in LARGE_CORPORA]
    sources += [data / "formats" / "annif" / "fulltext", *sorted((data / "pages").iterdir())[:3]]
    here, there = Corpus(sources), Corpus(sources)
    with on_cluster(dask.address):
        documents = list(there)
    assert documents == list(here) and len(documents) > 20
    assert there.left_out == here.left_out


def test_a_worker_with_another_release_is_named_and_nothing_changes(dask, copy, monkeypatch):
    before, ours = digests(copy), {**cluster._software(), "simplemma": "0.1"}
    monkeypatch.setattr(cluster, "_software", lambda: ours)
    with on_cluster(dask.address), pytest.raises(EurovocKgError, match="A worker has simplemma 2"):
        KnowledgeGraph(copy).train(seed=1)
    assert digests(copy) == before


# The tests that kill a worker come after the others, as a new worker starts slowly.
def test_a_build_that_loses_a_worker_midway_writes_the_same_layers(dask, tmp_path, monkeypatch):
    def build(folder):
        graph = KnowledgeGraph(folder)
        graph.build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS)
        graph.store_profiles("demo-009", "demo-089")
        return digests(folder)

    @contextmanager
    def display(description, total):
        yield lambda _: description == "Counting terms" and dask.workers[0].kill()

    monkeypatch.setattr(batches, "BATCH_SIZE", 40)
    with on_cluster(dask.address), progress.shown_by(display):
        there = build(tmp_path / "there")
    assert dask.workers[0].poll() == -signal.SIGKILL
    assert there.keys() >= {"model", "suggestions", "similarity", "audit", "profiles"}
    assert there == build(tmp_path / "here")


def test_the_piece_that_a_worker_died_on_is_done_by_another(dask, tmp_path):
    def work(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number, os.getpid()

    with on_cluster(dask.address):
        numbers, places = zip(*spread(work, range(12)), strict=True)
    assert numbers == tuple(range(12))
    assert set(places) <= {worker.pid for worker in dask.workers}
    assert [worker.poll() for worker in dask.workers].count(-signal.SIGKILL) == 1


def test_a_cluster_without_workers_and_a_lost_scheduler_end_the_wait(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 1)
    with running(tmp_path) as empty, on_cluster(empty.address):
        with pytest.raises(EurovocKgError, match="No worker has joined"):
            list(spread(abs, [1]))
        empty.scheduler.kill()
        with pytest.raises(EurovocKgError, match="scheduler was lost"):
            list(spread(abs, [1]))


def test_an_address_where_no_scheduler_answers_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unused.getsockname()[1]}", "ftp://127.0.0.1:x", ""):
            with pytest.raises(InputError, match="No Dask scheduler"), on_cluster(address):
                pass


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "unanswered"])
def test_a_failed_reconnection_is_a_lost_scheduler(listens):
    from distributed.comm import connect

    with socket.socket() as port, socket.socket() as first:
        port.bind(("127.0.0.1", 0))
        if listens:  # With a full backlog, further attempts time out.
            port.listen(0)
            first.connect(port.getsockname())
        with pytest.raises(EurovocKgError, match="scheduler was lost"), cluster._reporting_loss():
            asyncio.run(connect(f"tcp://127.0.0.1:{port.getsockname()[1]}", timeout=0.3))


def test_other_os_errors_are_no_lost_scheduler():
    with pytest.raises(FileNotFoundError), cluster._reporting_loss():
        raise FileNotFoundError
