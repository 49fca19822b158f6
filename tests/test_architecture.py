import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import eurovoc_kg

PACKAGE = Path(eurovoc_kg.__file__).parent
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
    {"edits", "validation"},
    {"steps"},
    {"importing"},
    {"api"},
    {"cli", "web"},
]


def imports():
    """Each part of the package, with the names that it imports."""
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)


def floor(part):
    return next(number for number, parts in enumerate(FLOORS) if part in parts)


def test_imports_run_downwards_and_never_in_a_circle():
    uses = {}
    for part, name in imports():
        if name.startswith("eurovoc_kg.") and not part.startswith("__"):
            uses.setdefault(part, set()).update({name.split(".")[1]} - {part})
    assert [(part, used) for part in uses for used in uses[part] if floor(used) > floor(part)] == []
    assert "steps" in TopologicalSorter(uses).static_order()


def test_only_the_net_package_sends_requests():
    senders = ("urllib.request", "http.client", "requests", "urllib3", "SPARQLWrapper")
    assert {part for part, name in imports() if name.startswith(senders)} == {"net"}
    sends = re.compile(r"httpx\.(Client|AsyncClient|request|stream|get|post|put)\(|urlopen")
    sending = [file for file in PACKAGE.rglob("*.py") if sends.search(file.read_text("utf-8"))]
    assert sending == [PACKAGE / "net" / "client.py"]


def test_only_the_graph_package_opens_a_store_and_only_work_for_workers_is_pickled():
    opens = re.compile(r"Store\.read_only|\bStore\([^)]")
    opening = [file for file in PACKAGE.rglob("*.py") if opens.search(file.read_text("utf-8"))]
    assert {file.parent.name for file in opening} == {"graph"}
    found = set(imports())
    picklers = ("pickle", "cloudpickle", "joblib")
    assert {part for part, name in found if name.split(".")[0] in picklers} == {"base"}
