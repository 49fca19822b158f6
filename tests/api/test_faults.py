"""Whatever stops a command, the workspace is the old state or the new one, and whole."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from eurovoc_kg import Document, EurovocKgError, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.graph.workspace import Workspace
from tests import forking
from tests.support import cli, column, write_jsonl

KILLS_EACH = int(os.environ.get("EUROVOC_KG_KILLS", "3"))
QUADS = "SELECT * { GRAPH ?g { ?s ?p ?o } FILTER(?p != prov:generatedAtTime) }"


def english_sample(file, start, stop):
    records = map(json.loads, SAMPLE_DOCUMENTS.read_text("utf-8").splitlines())
    return write_jsonl(file, [x for x in records if x["language"] == "en"][start:stop])


def started(*arguments):
    command = [*forking.command(), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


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
def commands(sample_folder, tmp_path_factory):
    """For each command, the workspace that it begins with, and its arguments."""
    folder = tmp_path_factory.mktemp("little")
    first, little = english_sample(folder / "first.jsonl", 0, 12), folder / "kg"
    assert cli("build", SAMPLE_THESAURUS, first, "-w", little).returncode == 0
    code = column(KnowledgeGraph(sample_folder).query("proposal-queue"), "code")[0]
    return {
        "build": (None, [SAMPLE_THESAURUS, first]),
        "add": (little, [english_sample(folder / "more.jsonl", 10, 40)]),
        "train": (little, ["--seed", "1"]),
        "accept": (sample_folder, [code, "--who", "editor"]),
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["build", "add", "train", "accept"])
def test_kill_9_at_random_moments(commands, tmp_path, name):
    start, arguments = commands[name]

    def attempt(folder, seconds):
        if start:
            shutil.copytree(start, folder)
        begun = time.monotonic()
        with started(name, *arguments, "-w", folder) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
            process.kill()
            process.communicate()
        return time.monotonic() - begun, process.returncode

    duration, status = attempt(tmp_path / "whole", None)
    old, new = start and state(start), state(tmp_path / "whole")
    assert (status, old == new) == (0, False)
    chance, interrupted = random.Random(name), 0
    for number in range(KILLS_EACH):
        folder = tmp_path / str(number)
        # One kill in each equal stretch of the run, so that a few of them cover all of it.
        attempt(folder, (number + chance.random()) / KILLS_EACH * duration)
        found = state(folder)
        assert found in (old, new)
        interrupted += found == old
        assert cli(name, *arguments, "-w", folder).returncode == 0
        assert state(folder) == new
        assert litter(folder) == []
        shutil.rmtree(folder)
    assert interrupted


@pytest.mark.slow
def test_ctrl_c(copy):
    before = state(copy)
    with started("build", "--seed", "1", "-w", copy) as process:
        next(line for line in process.stderr if "model layer" in line)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert (process.returncode, "Traceback" in rest) == (128 + signal.SIGINT, False)
    assert state(copy) == before


@pytest.mark.slow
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
    file = folder / "objects" / (held.files.get(layer) or held.segments[0].file)
    file.write_bytes(file.read_bytes()[:-40])


@pytest.mark.slow
def test_a_store_that_lost_part_of_a_file_is_rebuilt(copy, sample_folder):
    largest = max(copy.glob("generations/*/store/*.sst"), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    assert state(copy) == state(sample_folder)


@pytest.mark.slow
@pytest.mark.parametrize("first", ["query", "remove", "export"])
def test_a_store_with_changed_bytes_is_rebuilt(copy, sample_folder, tmp_path, first):
    whole = shutil.copytree(sample_folder, tmp_path / "whole")
    large = [x for x in copy.glob("generations/*/store/*.sst") if x.stat().st_size > 40_000]
    assert large
    for file in large:
        content, middle = file.read_bytes(), file.stat().st_size // 2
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


@pytest.mark.slow
def test_a_damaged_layer_is_named_and_build_makes_it_again(copy, sample_folder, tmp_path):
    graph = KnowledgeGraph(copy)
    for layer in ("model", "suggestions"):
        damage(copy, layer)
    assert {x.layer for x in graph.status() if x.stale == "damaged"} == {"model", "suggestions"}
    with pytest.raises(EurovocKgError, match="The model layer's file"):
        graph.suggest(Document("new", "Trawlers land cod.", "en"))
    with pytest.raises(EurovocKgError, match="The suggestions layer's file"):
        graph.export(tmp_path / "out.nt")
    shutil.rmtree(copy / "generations")
    graph.build()
    assert state(copy) == state(sample_folder)


@pytest.mark.slow
def test_a_moved_workspace_works(copy, tmp_path):
    before = state(copy)
    moved = copy.rename(tmp_path / "elsewhere é")
    assert state(moved) == before
    assert KnowledgeGraph(moved).build().layers == []


@pytest.mark.slow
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
