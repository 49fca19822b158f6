import csv
import io
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_THESAURUS
from eurovoc_kg.cli import GROUPS, app
from tests.support import cli, json_lines

ROOT = Path(__file__).parents[2]
COMMANDS = typer.main.get_command(app).commands


def test_help_imports_nothing_heavy():
    shown = cli("build", "--help", fresh=True, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "--workspace" in shown.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pyoxigraph", "rdflib", "spacy", "gensim", "lxml", "httpx"}


def test_help_lists_every_command_under_a_heading_with_its_whole_summary():
    shown = CliRunner().invoke(app, ["--help"], terminal_width=78).stdout
    sections = dict(part.split(":\n", 1) for part in shown.split("\n\n") if ":\n" in part)
    for name, command in COMMANDS.items():
        summary = re.match(r"(.*?\.)\s", command.help)[1]
        lines = sections[command.rich_help_panel].splitlines()
        assert [name, summary] in [line.split(maxsplit=1) for line in lines]


def test_every_module_with_commands_has_a_heading():
    files = (ROOT / "eurovoc_kg" / "cli").glob("*.py")
    with_commands = {x.stem for x in files if "@commands.command" in x.read_text("utf-8")}
    assert with_commands == {module.__name__.split(".")[-1] for module in GROUPS.values()}


def test_every_command_shows_an_example_that_parses():
    for name, command in COMMANDS.items():
        example = command.help.splitlines()[-1]
        words = shlex.split(example)
        assert words[:3] == ["Example:", "eurovoc-kg", name]
        context = command.make_context(name, words[3:])
        context.terminal_width = 50
        assert f"  {example}" in context.get_help().splitlines()


def test_every_argument_and_option_has_its_own_help():
    parameters = [(name, x) for name, command in COMMANDS.items() for x in command.params]
    assert [(name, x.name) for name, x in parameters if not x.help] == []


@pytest.mark.slow
def test_demo_shows_results(copy):
    shown = cli("demo", "-w", copy)
    assert shown.returncode == 0, shown.stderr
    assert "Fermeture de la pêche" in shown.stdout
    assert "eurovoc-kg setup" in shown.stdout


def test_demo_does_not_touch_a_users_workspace(tmp_path):
    KnowledgeGraph(tmp_path / "kg").add(Document("mine", "text", "en"))
    assert cli("demo", "-w", tmp_path / "kg").returncode == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["status"],
        ["build"],
        ["load", "missing.ttl"],
        ["query", "nothing"],
        ["add", ".", "--language", "klingon!"],
    ],
)
def test_bad_input_is_one_line_and_status_2(tmp_path, arguments):
    failed = cli(*arguments, cwd=tmp_path)
    assert (failed.returncode, failed.stdout, len(failed.stderr.splitlines())) == (2, "", 1)
    assert list(tmp_path.iterdir()) == []


def test_records_left_out_give_status_3(tmp_path):
    (tmp_path / "c.jsonl").write_text('{"id": "a", "text": "cod", "language": "en"}\noops\n')
    added = cli("add", "c.jsonl", cwd=tmp_path)
    assert added.returncode == 3
    assert "1 added, 1 left out" in added.stderr
    assert "c.jsonl, line 2" in added.stderr


@pytest.mark.slow
def test_formats(sample_folder):
    arguments = ("query", "groups", "--label-language", "DE", "-w", sample_folder, "--format")
    records = json_lines(cli(*arguments, "jsonl"))
    table = list(csv.DictReader(io.StringIO(cli(*arguments, "csv").stdout)))
    assert table == [{name: str(value) for name, value in row.items()} for row in records]
    assert any("Fischerei" in row["label"] for row in records)
    assert records[0]["label"] in cli(*arguments, "table").stdout


@pytest.mark.slow
def test_users_text_stays_text(tmp_path):
    KnowledgeGraph(tmp_path / "kg").add(Document("a", "text", "en", "=1+1 [bold]\x9b31m"))
    assert ",'=1+1" in cli("query", "unlabelled-documents", "--format", "csv", cwd=tmp_path).stdout
    assert "=1+1 [bold] 31m" in cli("query", "unlabelled-documents", cwd=tmp_path).stdout


def test_query_alone_lists_the_questions(tmp_path):
    listed = json_lines(cli("query", "--format", "jsonl", cwd=tmp_path))
    assert {"metrics", "proposals", "levels"} <= {row["name"] for row in listed}


@pytest.mark.slow
def test_a_terminal_gets_progress_bars(tmp_path):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "eurovoc_kg", "load", SAMPLE_THESAURUS]
    subprocess.run(
        command, cwd=tmp_path, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True
    )
    assert b"Mapping levels" in os.read(screen, 1 << 16)


@pytest.mark.slow
def test_suggest_imports_nothing_that_only_training_needs(sample_folder, tmp_path):
    (tmp_path / "note.txt").write_text(
        "Salmon farms need clean feed, says a report on aquaculture."
    )
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    shown = cli("suggest", tmp_path / "note.txt", "-w", sample_folder, fresh=True, env=environment)
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "aquaculture" in shown.stdout
    assert not imported & {"sklearn", "spacy", "gensim", "numba", "pandas", "rdflib", "fastapi"}
