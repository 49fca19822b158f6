"""The rules for how the source is laid out."""

import ast
import inspect
import re
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path

import eurovoc_kg
from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.steps.pipeline import STEPS
from eurovoc_kg.steps.step import Step

PACKAGE, TESTS = Path(eurovoc_kg.__file__).parent, Path(__file__).parent
FLOORS = [
    {"progress"},
    {"base"},
    {"net", "thesaurus"},
    {"text"},
    {
        "audit",
        "evaluation",
        "indexing",
        "linking",
        "maps",
        "profile",
        "report",
        "search",
        "similarity",
    },
    {"sources"},
    {"graph"},
    {"catalogue", "edits", "validation"},
    {"steps"},
    {"importing"},
    {"api"},
    {"cli", "web"},
]
# Class names that may stand twice, each with its reason.
SHARED_NAMES = {}
# Packages without a test folder, each with the place of its tests.
TESTED_ELSEWHERE = {"validation": "graph/test_ontology.py"}


@cache
def modules():
    """The syntax tree of each module, by its full name."""
    trees = {}
    for file in PACKAGE.rglob("*.py"):
        path = file.relative_to(PACKAGE.parent).with_suffix("")
        trees[".".join(path.parts).removesuffix(".__init__")] = ast.parse(file.read_text("utf-8"))
    return trees


@cache
def imports():
    """Each module with each name that it imports, even inside a function or only for types."""
    found = set()
    for module, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                found.update((module, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                found.update((module, alias.name) for alias in node.names)
    return found


def own_imports():
    """Each module with each module of the package that it imports."""
    for module, name in imports():
        if name.startswith("eurovoc_kg."):
            yield module, name if name in modules() else name.rpartition(".")[0]


def part_of(module):
    """The package or loose module at the top that holds it; empty for `eurovoc_kg` itself."""
    return module.partition(".")[2].partition(".")[0]


def parts_importing(*libraries):
    prefixes = tuple(f"{library}." for library in libraries)
    return {part_of(module) for module, name in imports() if f"{name}.".startswith(prefixes)}


def files_matching(pattern):
    return [file for file in PACKAGE.rglob("*.py") if re.search(pattern, file.read_text("utf-8"))]


def cycle_in(edges):
    sorter = TopologicalSorter()
    for user, used in edges:
        sorter.add(user, used)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_imports_run_downwards_and_never_in_a_circle():
    floors = {part: number for number, parts in enumerate(FLOORS) for part in parts}
    assert floors.keys() == set(map(part_of, modules())) - {"", "__main__"}
    uses = {(part_of(user), part_of(used)) for user, used in own_imports()}
    uses = {(user, used) for user, used in uses if user in floors and user != used}
    assert [(user, used) for user, used in uses if floors[used] > floors[user]] == []
    assert cycle_in(uses) is None


def test_no_modules_import_each_other_in_a_circle():
    edges = set(own_imports())
    assert ("eurovoc_kg.steps.pipeline", "eurovoc_kg.steps.step") in edges
    assert cycle_in(edges) is None


def test_at_most_five_modules_lie_outside_a_package():
    assert len(list(PACKAGE.glob("*.py"))) <= 5


def test_each_module_of_steps_declares_a_step_that_the_pipeline_lists():
    names = {file.stem for file in (PACKAGE / "steps").glob("*.py")}
    for name in names - {"__init__", "step", "pipeline", "attached"}:
        module = import_module(f"eurovoc_kg.steps.{name}")
        imported = {x.rpartition(".")[2] for user, x in imports() if user == module.__name__}
        own = [x for key, x in vars(module).items() if isinstance(x, Step) and key not in imported]
        assert own, f"{name} declares no step"
        assert [step.layer for step in own if STEPS.get(step.layer) is not step] == []


def test_each_step_comes_after_its_inputs():
    for place, step in enumerate(STEPS.values()):
        assert {*step.inputs, *step.optional}.isdisjoint(list(STEPS)[place:]), step.layer


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(module)
    shared = {name: found for name, found in homes.items() if len(found) > 1}
    assert {name: found for name, found in shared.items() if name not in SHARED_NAMES} == {}
    assert SHARED_NAMES.keys() <= shared.keys()


def test_the_knowledge_graph_is_one_class_whose_methods_name_their_parameters():
    assert KnowledgeGraph.__bases__ == (object,)
    open_ended = {
        (name, parameter.name)
        for name, method in inspect.getmembers(KnowledgeGraph, inspect.isfunction)
        for parameter in inspect.signature(method).parameters.values()
        if parameter.kind is parameter.VAR_KEYWORD
    }
    assert open_ended == {("query", "parameters"), ("query_within", "parameters")}


def test_the_test_folders_mirror_the_packages():
    packages = {file.parent.name for file in PACKAGE.glob("*/__init__.py")}
    folders = {file.parent.name for file in TESTS.glob("*/test_*.py")}
    assert folders == packages - TESTED_ELSEWHERE.keys()
    assert all((TESTS / place).is_file() for place in TESTED_ELSEWHERE.values())


def test_only_the_net_package_sends_requests():
    senders = ("urllib.request", "http.client", "requests", "urllib3", "SPARQLWrapper")
    assert parts_importing(*senders) == {"net"}
    sends = r"httpx\.(Client|AsyncClient|request|stream|get|post|put)\(|urlopen"
    assert files_matching(sends) == [PACKAGE / "net" / "client.py"]


def test_only_the_graph_package_opens_a_store_and_only_work_for_workers_is_pickled():
    assert {x.parent.name for x in files_matching(r"Store\.read_only|\bStore\([^)]")} == {"graph"}
    assert parts_importing("pickle", "cloudpickle", "joblib") == {"base"}
