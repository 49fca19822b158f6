import gc
import os
import shutil
from pathlib import Path

import portalocker
import pytest

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from tests.browser import browser  # noqa: F401
from tests.proposals import fisheries  # noqa: F401
from tests.server import server  # noqa: F401
from tests.support import SMALL_DOCUMENTS, SMALL_THESAURUS, write_jsonl, write_turtle

DATA = Path(os.environ.get("EUROVOC_KG_DATA") or Path(__file__).parents[2] / "shared" / "data")

SLOW_FIXTURES = {"browser", "chromium", "data", "full", "server"}
# These start first, so that no worker is left alone with a long file at the end. The first loads
# EuroVoc, which the second does not need.
LONGEST_FILES = [
    "test_accuracy.py",
    "test_faults.py",
    "test_manual.py",
    "test_workbench.py",
    "test_cluster.py",
    "test_server.py",
    "test_audit.py",
    "test_profile.py",
    "test_thesaurus.py",
    "test_forms.py",
    "test_ontology.py",
    "test_workers.py",
    "test_workspace.py",
    "test_sequences.py",
]


def pytest_addoption(parser):
    parser.addoption(
        "--quick",
        action="store_true",
        help="leave out the tests that are marked slow, or use the server, the browser or real data",
    )


def pytest_configure(config):
    gc.set_threshold(100_000)  # As the command does. EuroVoc is millions of small objects.
    config.option.loadscopereorder = False  # xdist would start with the files of the most tests.
    if config.getoption("numprocesses", None):
        # xdist keeps all cores busy. More processes, or threads that spin as they wait, only cost.
        os.environ.setdefault("EUROVOC_KG_WORKERS", "1")
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def pytest_collection_modifyitems(config, items):
    ranks = {name: rank for rank, name in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.name, len(ranks)))
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    fixtures = getattr(item, "fixturenames", ())
    return bool(item.get_closest_marker("slow")) or not SLOW_FIXTURES.isdisjoint(fixtures)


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
def made_once(tmp_path_factory):
    """Gives a copy of the workspace that `make(graph)` makes, once for all xdist workers.

    `make` begins with a copy of the workspace in the folder `start`, or else with none.
    """
    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def workspace(name, make, start=None):
        original, done = common / f"{name}-original", common / f"{name}.done"
        with (common / f"{name}.lock").open("w") as lock:
            portalocker.lock(lock, portalocker.LOCK_EX)
            if not done.exists():
                if start:
                    shutil.copytree(start, original)
                make(KnowledgeGraph(original))
                done.touch()
        return shutil.copytree(original, tmp_path_factory.mktemp(name) / "kg")

    return workspace


@pytest.fixture(scope="session")
def eurovoc_folder(data, made_once):
    """A workspace with EuroVoc 4.5 and nothing else. Copy it before writing."""
    return made_once("eurovoc", lambda graph: graph.load(data / "eurovoc" / "eurovoc-4.5-skos.zip"))


@pytest.fixture(scope="session")
def eurovoc(eurovoc_folder):
    return KnowledgeGraph(eurovoc_folder)


@pytest.fixture(scope="session")
def sample_folder(made_once):
    return made_once("sample", lambda graph: graph.build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS))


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
