import os
import shutil
from pathlib import Path

import pytest

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from tests.browser import browser  # noqa: F401
from tests.server import server  # noqa: F401
from tests.support import SMALL_DOCUMENTS, SMALL_THESAURUS, write_jsonl, write_turtle

DATA = Path(os.environ.get("EUROVOC_KG_DATA") or Path(__file__).parents[2] / "shared" / "data")


def pytest_sessionfinish(session):
    """With EUROVOC_KG_NO_SKIPS set, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped") and os.environ.get("EUROVOC_KG_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the real data: set EUROVOC_KG_DATA")
    return DATA


@pytest.fixture(scope="session")
def eurovoc_folder(data, tmp_path_factory):
    """A workspace with EuroVoc 4.5 and nothing else. Copy it before writing."""
    folder = tmp_path_factory.mktemp("eurovoc") / "kg"
    KnowledgeGraph(folder).load(data / "eurovoc" / "eurovoc-4.5-skos.zip")
    return folder


@pytest.fixture(scope="session")
def eurovoc(eurovoc_folder):
    return KnowledgeGraph(eurovoc_folder)


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "kg"
    KnowledgeGraph(folder).build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS)
    return folder


@pytest.fixture(scope="session")
def sample(sample_folder):
    """The bundled sample, built. For reading only."""
    return KnowledgeGraph(sample_folder)


@pytest.fixture
def copy(sample_folder, tmp_path):
    """The folder of a copy of the built sample."""
    return Path(shutil.copytree(sample_folder, tmp_path / "copy"))


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A graph small enough to work its answers out by hand. For reading only."""
    folder = tmp_path_factory.mktemp("small")
    graph = KnowledgeGraph(folder / "kg")
    graph.build(
        write_turtle(folder / "small.ttl", SMALL_THESAURUS),
        write_jsonl(folder / "small.jsonl", SMALL_DOCUMENTS),
    )
    return graph


@pytest.fixture
def loaded(tmp_path):
    """Loads Turtle into a new workspace."""

    def load(turtle):
        graph = KnowledgeGraph(tmp_path / "kg")
        graph.load(write_turtle(tmp_path / "thesaurus.ttl", turtle))
        return graph

    return load
