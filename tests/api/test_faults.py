"""Whatever stops a command, the workspace is the old state or the new one, and whole."""

import random
import shutil
import signal
import subprocess

import pytest
import typer

from eurovoc_kg import Document, EurovocKgError, KnowledgeGraph
from eurovoc_kg.cli import app
from eurovoc_kg.graph.workspace import Workspace
from tests import forking
from tests.interruptions import cases, contents
from tests.support import cli, column
from tests.writing_commands import DEMO, ONLY_READING, OWN_MODEL, STANDARD_MODEL, inputs_in, rows

KILLED = {"build", "add, a sheet", "unconfirm", "accept", "remove", "setup", "load, a model"}
# One of each way to write: to the workspace, to the journal, and to a file.
ON_A_FULL_DISK = {"add": 3_000, "confirm": 100, "accept": 30_000, "export": 100}
NEEDED = {*KILLED, *ON_A_FULL_DISK, "catalogue", "propose"}


def test_every_command_that_writes_is_stopped_somewhere():
    stopped = {
        x.split()[0] for story in (DEMO, OWN_MODEL, STANDARD_MODEL) for x in rows(story).values()
    }
    assert stopped ^ ONLY_READING == set(typer.main.get_command(app).commands)


@pytest.mark.slow
@pytest.mark.parametrize("story", [OWN_MODEL, STANDARD_MODEL], ids=["own", "standard"])
def test_a_kill_or_a_full_disk_loses_nothing(story, tmp_path):
    """A few of each. `benchmarks/kills.py` makes a thousand, over all commands."""
    outcomes = []
    with inputs_in(tmp_path / "inputs") as inputs:
        for case in cases(story, inputs, tmp_path, NEEDED):
            if room := ON_A_FULL_DISK.get(case.name):
                failed = case.run(home := case.copy_to(tmp_path / "full"), largest_file=room)
                assert failed.status == 1, (case.name, failed.notes)
                assert case.check(home, failed) != "after"
            if case.name not in KILLED:
                continue
            # Late, since a command mostly writes at its end.
            moment = random.Random(case.name).uniform(0.5, 1) * case.seconds
            for sooner in (1, 3, 10):  # The first run may have been slow, with empty caches.
                home = case.copy_to(tmp_path / "killed")
                if (killed := case.run(home, kill_after=moment / sooner)).status:
                    break
            assert killed.status in (0, -signal.SIGKILL), (case.name, killed.notes)
            outcomes.append(case.check(home, killed))
    assert "before" in outcomes


@pytest.mark.slow
def test_ctrl_c(copy):
    before = contents(copy)
    build = [*forking.command(), "build", "--seed", "1", "-w", copy]
    with subprocess.Popen(build, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "model layer" in line)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert (process.returncode, "Traceback" in rest) == (128 + signal.SIGINT, False)
    assert contents(copy) == before


def damage(folder, layer):
    held = Workspace(folder).require().layers[layer]
    file = folder / "objects" / (held.files.get(layer) or held.segments[0].file)
    file.write_bytes(file.read_bytes()[:-40])


@pytest.mark.slow
def test_a_store_that_lost_part_of_a_file_is_rebuilt(copy, sample_folder):
    largest = max(copy.glob("generations/*/store/*.sst"), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    assert contents(copy) == contents(sample_folder)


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
    assert contents(copy) == contents(whole)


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
    assert contents(copy) == contents(sample_folder)


@pytest.mark.slow
def test_a_moved_workspace_works(copy, tmp_path):
    before = contents(copy)
    moved = copy.rename(tmp_path / "elsewhere é")
    assert contents(moved) == before
    assert KnowledgeGraph(moved).build().layers == []


@pytest.mark.slow
def test_build_repairs_a_layer_whose_provenance_is_lost(copy, sample_folder):
    (copy / "objects" / Workspace(copy).require().layers["duplicates"].provenance.file).unlink()
    KnowledgeGraph(copy).build()
    assert contents(copy) == contents(sample_folder)


def test_a_lost_journal_stops_writes_that_would_erase_its_layers(copy):
    graph = KnowledgeGraph(copy)
    first, second, *_ = column(graph.query("proposal-queue"), "code")
    graph.accept(first)
    (copy / "journal.sqlite").unlink()
    for write in (lambda: graph.accept(second), graph.build):
        with pytest.raises(EurovocKgError, match="lacks entries"):
            write()
    assert len(graph.query("decisions")) == 1
