"""The manual's examples run, its generated pages are current, and its links lead somewhere.

The example in each command's help, and the doctests, are run from the pages generated from them.
"""

import csv
import doctest
import inspect
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest
import typer
from pyoxigraph import NamedNode, RdfFormat, parse
from typer.testing import CliRunner

import eurovoc_kg
from docs import generate
from eurovoc_kg import Corpus, KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.cli import app
from eurovoc_kg.graph.namespaces import EKG, PREFIXES
from eurovoc_kg.steps import pipeline
from tests.server import served
from tests.support import write_turtle

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = typer.main.get_command(app).commands
PUBLIC = [getattr(eurovoc_kg, name) for name in eurovoc_kg.__all__]

NOT_RUN = ("# Needs the network.\n", "# Needs a Dask cluster.\n")
"""An example is run unless it starts with one of these lines."""
SERVER = "http://127.0.0.1:8000"

# A here-document, or a line with the lines that continue it.
SHELL_COMMAND = re.compile(r".*<<END\n(?s:.*?)\nEND|(?:.*\\\n)*.+")
OUR_COMMAND = re.compile(r"(?:(?P<input>.+) \| )?eurovoc-kg (?P<arguments>.+)", re.DOTALL)
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)


class Example(NamedTuple):
    language: str
    code: str


def examples(page):
    found = map(Example._make, FENCE.findall(page.read_text("utf-8")))
    return [x for x in found if x.language != "mermaid"]


def to_run(page):
    return [x for x in examples(page) if not x.code.startswith(NOT_RUN)]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def words_and_output(arguments):
    """A command's arguments, and the file that its output goes to, if any."""
    words = shlex.split(arguments.replace("\\\n", ""), comments=True)
    return (words[:-2], words[-1]) if words[-2:-1] in ([">"], [">>"]) else (words, None)


def bash(command):
    ran = subprocess.run(["bash", "-e", "-c", command], capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, (command, ran.stderr)
    return ran.stdout


class Reader:
    """Follows a page's examples in order. Our commands run in this process, which is faster."""

    def __init__(self, servers):
        self.servers = servers
        self.address = None
        self.names = {}

    def follow(self, example):
        runners = {x: getattr(self, x) for x in ("sh", "python", "pycon", "sparql", "turtle")}
        assert example.language in runners, f"This is neither run nor marked:\n{example.code}"
        runners[example.language](example.code)

    def at_our_server(self, code):
        assert self.address or SERVER not in code, "The page has not started a server."
        return code.replace(SERVER, self.address or "")

    def sh(self, code):
        for command in SHELL_COMMAND.findall(code):
            if not (ours := OUR_COMMAND.fullmatch(command)):
                assert "eurovoc-kg" not in command
                bash(self.at_our_server(command))
                continue
            words, output = words_and_output(ours["arguments"])
            if words[0] == "serve":
                server = served("kg", *words[1:], "--port", "0")
                self.address = self.servers.enter_context(server).address
                continue
            ran = CliRunner().invoke(app, words, input=ours["input"] and bash(ours["input"]))
            assert ran.exit_code == 0, (command, ran.output, ran.exception)
            if output:
                Path(output).write_text(ran.stdout, "utf-8")

    def python(self, code):
        exec(self.at_our_server(code), self.names)

    def pycon(self, code):
        names = {x.__name__: x for x in PUBLIC}
        test = doctest.DocTestParser().get_doctest(code, names, "api.md", None, 0)
        assert not doctest.DocTestRunner(verbose=False).run(test).failed

    def sparql(self, code):
        assert KnowledgeGraph("demo-kg").query(code), f"This has no answer:\n{code}"

    def turtle(self, code):
        assert list(parse(path=write_turtle(Path("example.ttl"), code), format=RdfFormat.TURTLE))


def write_the_readers_files():
    """Stand-ins for the files that examples name and do not make."""
    shutil.copy(SAMPLE_THESAURUS, "thesaurus.ttl")
    Path("new").mkdir()
    for name in ("note.txt", "new/report.txt"):
        Path(name).write_text("Salmon farms need clean feed, says a report on aquaculture.")
    with Path("catalogue.csv").open("w", encoding="utf-8", newline="") as file:
        documents = [x for x in Corpus([SAMPLE_DOCUMENTS]) if x.language == "en"][:30]
        rows = [(f"own-{x.id}", x.title, x.text, ";".join(x.subjects)) for x in documents]
        csv.writer(file).writerows([("id", "title", "text", "subjects"), *rows])
    Path("cn2024.csv").write_text('code,description\n0702,"Tomatoes, fresh or chilled"\n')
    write_turtle(
        Path("other.ttl"), '<https://example.org/other/7> skos:prefLabel "aquaculture"@en .'
    )
    write_turtle(Path("budget.ttl"), ":fund :euros 6000000 .")


@pytest.fixture
def reader(sample_folder, tmp_path, monkeypatch):
    """In a folder with `demo-kg`. Its copy `kg` stands in for a workspace that needs downloads."""
    for name in ("demo-kg", "kg"):
        shutil.copytree(sample_folder, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    write_the_readers_files()
    look_up = socket.getaddrinfo

    def only_this_machine(host, *rest, **options):
        assert host == "127.0.0.1", "An example that needs the network must say so."
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_machine)
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as servers:
        yield Reader(servers)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(to_run, PAGES)), ids=lambda page: page.stem)
def test_examples_run(reader, page):
    for example in to_run(page):
        reader.follow(example)


@pytest.mark.parametrize(
    "example",
    [
        Example("console", "$ eurovoc-kg status\n"),
        Example("sh", "eurovoc-kg status -w nowhere\n"),
        Example("sh", "true && eurovoc-kg status\n"),
        Example("pycon", ">>> 1 + 1\n3\n"),
        Example("sparql", "ASK { ?document a ekg:Nothing }"),
    ],
)
def test_a_wrong_or_unknown_example_fails(example, tmp_path, sample_folder, monkeypatch):
    (tmp_path / "demo-kg").symlink_to(sample_folder)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError):
        Reader(None).follow(example)


def test_no_example_hides_outside_a_plain_fence():
    for page in PAGES:
        assert re.findall(r"^(?: {4}|\t|\s*```|\s*~~~).*", prose(page), re.MULTILINE) == [], page


def test_commands_that_are_not_run_have_real_options():
    for page in PAGES:
        marked = "".join(x.code for x in examples(page) if x.code.startswith(NOT_RUN))
        for arguments in re.findall(r"eurovoc-kg ([^`\n]+)", marked + "\n".join(inline_code(page))):
            name, *words = words_and_output(arguments)[0]
            if name != "COMMAND":
                known = {option for x in COMMANDS[name].params for option in x.opts}
                assert {x for x in words if x.startswith("--")} <= known, (page, arguments)


def inline_code(page):
    return re.findall(r"`(eurovoc-kg [^`]+)`", prose(page))


@pytest.mark.slow
def test_the_step_in_the_guide_for_contributors(copy, monkeypatch):
    [code] = [x.code for x in examples(ROOT / "CONTRIBUTING.md") if "Step(" in x.code]
    exec(code, names := {})
    step = names["LENGTHS"]
    others = [x for x in pipeline._ORDER if x.layer != step.layer]
    monkeypatch.setattr(pipeline, "_ORDER", (*others, step))
    monkeypatch.setitem(pipeline.STEPS, step.layer, step)
    monkeypatch.setitem(vars(EKG), "textLength", NamedNode(PREFIXES["ekg"] + "textLength"))
    graph = KnowledgeGraph(copy)
    assert set(graph.build().layers) <= {"lengths"}
    counts = "SELECT ?words { ?document ekg:textLength ?words FILTER CONTAINS(STR(?document), '/demo-001/') }"
    assert list(graph.query(counts)) == [{"words": len(graph.document("demo-001").text.split())}]
    graph.remove("demo-001")
    assert not graph.query(counts)
    assert pipeline.staleness(graph._session.read().state, "lengths") == "documents changed"
    monkeypatch.delitem(pipeline.STEPS, step.layer)  # Its layer is pruned even without the step.
    graph.remove("demo-002")
    assert not graph.query(counts.replace("demo-001", "demo-002"))


@pytest.mark.parametrize("name", generate.PAGES)
def test_generated_pages_are_current(name):
    is_current = (ROOT / "docs" / name).read_text("utf-8") == generate.page(name)
    assert is_current, "Run `python docs/generate.py`."


def test_every_command_has_a_description_and_an_example():
    shown = "".join(x.code for x in examples(ROOT / "docs" / "commands.md"))
    assert re.findall(r"eurovoc-kg (\S+)", shown) == list(COMMANDS)
    assert [name for name, x in COMMANDS.items() if x.help.startswith("Example:")] == []


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__name__)
def test_public_names_are_documented(thing):
    assert thing.__doc__
    if inspect.isclass(thing) and not issubclass(thing, Exception):
        assert ">>> " in thing.__doc__
        members = {name: getattr(thing, name) for name in vars(thing) if name[0] != "_"}
        methods = {x: y for x, y in members.items() if inspect.isroutine(y) or type(y) is property}
        assert [name for name, method in methods.items() if not method.__doc__] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings}


def test_links_lead_to_a_file_and_a_heading():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            assert not anchor or anchor in anchors(target), (page, name, anchor)


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(([^)#]+)", prose(ROOT / "README.md")))
    assert {x.relative_to(ROOT).as_posix() for x in PAGES} - linked == {"README.md"}
