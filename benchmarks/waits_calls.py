"""What `waits.py` does in a warm Python process: timing a call, and finding what has no row."""

import os
import re
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def warm_up(environment: dict[str, str]) -> int:
    """Import and load what the sample needs. Returns this process's id."""
    from eurovoc_kg import Document, KnowledgeGraph
    from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS

    with TemporaryDirectory() as folder:
        os.environ.update(EUROVOC_KG_CACHE=f"{folder}/cache")
        graph = KnowledgeGraph(Path(folder, "kg"))
        graph.build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS)
        graph.profile(Document("new", "Trawlers from Spain land cod in Vigo.", "en"))
    os.environ.update(environment)
    return os.getpid()


@cache
def _kept_graph(workspace: Path) -> Any:
    from eurovoc_kg import KnowledgeGraph

    return KnowledgeGraph(workspace)


def timed(call: str, values: dict[str, Any], workspace: Path, is_kept: bool) -> float:
    """The seconds of a call in the folder above `workspace`. A kept graph serves later calls."""
    from eurovoc_kg import Corpus, KnowledgeGraph, setup

    os.chdir(workspace.parent)
    graph = _kept_graph(workspace) if is_kept else KnowledgeGraph(workspace)
    names = {**values, "g": graph, "Corpus": Corpus, "setup": setup, "every_query": every_query}
    start = time.perf_counter()
    eval(call, names)
    return time.perf_counter() - start


def every_query(graph: Any, concept: str, id: str) -> None:
    from eurovoc_kg.graph.queries import questions

    given = {"concept": concept, "id": id, "other": concept}
    for name, query in questions().items():
        graph.query(name, **{x: given[x] for x, default in query.parameters.items() if not default})


def without_row(commands: list[str], calls: list[str]) -> list[str]:
    """The commands and the methods of `KnowledgeGraph` that none of these runs."""
    import typer

    from eurovoc_kg import KnowledgeGraph
    from eurovoc_kg.cli import app

    known = {*typer.main.get_command(app).commands} - {x.partition(" ")[0] for x in commands}
    methods = {x for x in vars(KnowledgeGraph) if not x.startswith("_")}
    return sorted(known) + sorted(methods - {*re.findall(r"\bg\.(\w+)", " ".join(calls))})


def routes_without_row(workspace: Path, requests: list[tuple[str, str]]) -> list[str]:
    """The server's routes that none of these methods and paths reaches. Aliases count as one."""
    from fastapi.routing import iter_route_contexts

    from eurovoc_kg.web.app import create_app
    from eurovoc_kg.web.options import ServerOptions

    app = create_app(ServerOptions(workspace, read_only=True))
    routes = [x for x in iter_route_contexts(app.routes) if x.methods]
    reached = {
        next(x.endpoint for x in routes if method in x.methods and x.path_regex.match(path))
        for method, path in requests
    }
    return [f"{min(x.methods)} {x.path}" for x in routes if x.endpoint not in reached]
