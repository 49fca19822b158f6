"""Whatever stops a command, the workspace is the old state or the new one, and whole."""

import multiprocessing
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from itertools import islice

import pytest

from eurovoc_kg import Corpus, EurovocKgError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.graph.workspace import Workspace
from tests.support import cli, column

KILLS_EACH = 13
QUADS = "SELECT * { GRAPH ?g { ?s ?p ?o } FILTER(?p != prov:generatedAtTime) }"


def documents(start, stop):
    return list(islice((d for d in Corpus([SAMPLE_DOCUMENTS]) if d.language == "en"), start, stop))


COMMANDS = {
    "build": lambda graph: graph.build(SAMPLE_THESAURUS, *documents(0, 12)),
    "add": lambda graph: graph.add(*documents(10, 40)),
    "train": lambda graph: graph.train(seed=1),
    "accept": lambda graph: graph.accept(
        column(graph.query("proposal-queue"), "code")[0], who="editor"
    ),
}


def run(name, folder, started):
    graph = KnowledgeGraph(folder)
    started.set()
    COMMANDS[name](graph)


def state(folder):
    graph = KnowledgeGraph(folder)
    if not graph.exists:
        return None
    assert not any(layer.stale == "damaged" for layer in graph.status())
    return {
        quad
        for quad in graph.query(QUADS).terms
        if "journal=" not in str(quad) and "decisions/run" not in str(quad)
    }


def litter(folder):
    manifest = Workspace(folder).require()
    needed = {*manifest.all_files, manifest.generation}
    inside = [
        entry
        for part in ("objects", "generations", "finished")
        for entry in (folder / part).iterdir()
    ]
    return [entry for entry in [*inside, *folder.glob(".*")] if entry.name not in needed]


@pytest.fixture(scope="module")
def processes():
    """Forks from a server that has done the slow imports, so that kills land in the work."""
    context = multiprocessing.get_context("forkserver")
    heavy = ["spacy.lang.en", "sklearn.linear_model", "tomotopy", "eurovoc_kg.indexing.svm"]
    context.set_forkserver_preload([__name__, *heavy])
    return context


@pytest.fixture(scope="module")
def little(tmp_path_factory):
    folder = tmp_path_factory.mktemp("little") / "kg"
    COMMANDS["build"](KnowledgeGraph(folder))
    return folder


@pytest.mark.parametrize("name", COMMANDS)
def test_kill_9_at_random_moments(sample_folder, little, tmp_path, processes, name):
    start = sample_folder if name == "accept" else little

    def attempt(folder, seconds):
        if name != "build":
            shutil.copytree(start, folder)
        started = processes.Event()
        process = processes.Process(target=run, args=(name, folder, started))
        process.start()
        assert started.wait(120)
        begun = time.monotonic()
        process.join(seconds)
        process.kill()
        process.join()
        return time.monotonic() - begun, process.exitcode

    duration, status = attempt(tmp_path / "whole", None)
    old, new = None if name == "build" else state(start), state(tmp_path / "whole")
    assert (status, old == new) == (0, False)
    chance, killed = random.Random(name), 0
    for number in range(KILLS_EACH):
        folder = tmp_path / str(number)
        killed += attempt(folder, chance.random() * duration)[1] == -signal.SIGKILL
        assert state(folder) in (old, new)
        COMMANDS[name](KnowledgeGraph(folder))
        assert state(folder) == new
        assert litter(folder) == []
        shutil.rmtree(folder)
    assert killed


def heed_ctrl_c():
    """A shell makes its background jobs ignore the signal, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_ctrl_c(copy):
    before = state(copy)
    command = [sys.executable, "-m", "eurovoc_kg", "build", "--seed", "1", "-w", copy]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        next(line for line in process.stderr if "model layer" in line)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode != 0
    assert "Traceback" not in rest
    assert state(copy) == before


@pytest.mark.parametrize("room", [100, 3_000, 30_000])
def test_a_full_disk(copy, tmp_path, room):
    before = state(copy)
    (tmp_path / "new.txt").write_text("Trawlers land cod.")
    arguments = ("add", tmp_path / "new.txt", "--language", "en", "-w", copy)
    failed = cli(
        *arguments,
        fresh=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (failed.returncode, "too large" in failed.stderr, "Traceback" in failed.stderr) == (
        1,
        True,
        False,
    )
    assert state(copy) == before
    assert KnowledgeGraph(copy).add(tmp_path / "new.txt").documents == {"added": 1}
    assert litter(copy) == []


def damage(folder, layer):
    held = Workspace(folder).require().layers[layer]
    file = folder / "objects" / (held.segments[0].file if held.segments else held.files[layer])
    file.write_bytes(file.read_bytes()[:-40])


def test_a_store_that_lost_part_of_a_file_is_rebuilt(copy, sample_folder):
    largest = max(copy.glob("generations/*/store/*.sst"), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    assert state(copy) == state(sample_folder)


@pytest.mark.parametrize("first", ["query", "remove", "export"])
def test_a_store_with_changed_bytes_is_rebuilt(copy, sample_folder, tmp_path, first):
    whole = shutil.copytree(sample_folder, tmp_path / "whole")
    for file in copy.glob("generations/*/store/*.sst"):
        content, middle = file.read_bytes(), file.stat().st_size // 2
        if middle > 20_000:
            file.write_bytes(content[:middle] + bytes(200) + content[middle + 200 :])
    graphs, everything = map(KnowledgeGraph, (copy, whole)), "CONSTRUCT WHERE { ?s ?p ?o }"
    if first == "remove":
        assert [graph.remove("demo-001").documents["removed"] for graph in graphs] == [1, 1]
    elif first == "export":
        assert len({graph.export(tmp_path / "all.nt", query=everything) for graph in graphs}) == 1
    assert state(copy) == state(whole)


def test_a_query_cannot_pass_for_damage(copy):
    before = Workspace(copy).require()
    failed = cli("query", "ASK { FILTER(<urn:Corruption:>(1)) }", "-w", copy)
    assert "Corruption" in failed.stderr
    assert Workspace(copy).require() == before


def test_a_damaged_layer_is_named_and_build_makes_it_again(copy, sample_folder, tmp_path):
    graph = KnowledgeGraph(copy)
    for layer in ("model", "suggestions"):
        damage(copy, layer)
    assert {x.layer for x in graph.status() if x.stale == "damaged"} == {"model", "suggestions"}
    with pytest.raises(EurovocKgError, match="The model layer's file"):
        graph.suggest(*documents(0, 1))
    with pytest.raises(EurovocKgError, match="The suggestions layer's file"):
        graph.export(tmp_path / "out.nt")
    shutil.rmtree(copy / "generations")
    graph.build()
    assert state(copy) == state(sample_folder)


def test_a_moved_workspace_works(copy, tmp_path):
    before = state(copy)
    moved = copy.rename(tmp_path / "elsewhere é")
    assert state(moved) == before
    assert KnowledgeGraph(moved).build().layers == []


def test_build_repairs_a_layer_whose_provenance_is_lost(copy, sample_folder):
    (copy / "objects" / Workspace(copy).require().layers["duplicates"].provenance.file).unlink()
    KnowledgeGraph(copy).build()
    assert state(copy) == state(sample_folder)


def test_a_lost_journal_stops_writes_that_would_erase_its_layers(copy):
    graph = KnowledgeGraph(copy)
    first, second, *_ = column(graph.query("proposal-queue"), "code")
    graph.accept(first)
    (copy / "journal.sqlite").unlink()
    for write in (lambda: graph.accept(second), graph.build):
        with pytest.raises(EurovocKgError, match="lacks entries"):
            write()
    assert len(graph.query("decisions")) == 1
