"""How fast `serve` answers 8 clients, and whether it fails any of them during a `build`.

    python benchmarks/serving.py WORKSPACE [--no-build]

Give a workspace built from EURLEX57K's train part, with a stale layer for `build` to redo: `add`
a document to it, for instance. Texts to index are acts of the dev part. `against_release.py`
measures the pages that analyse a text.
"""

import argparse
import os
import random
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import clients
import httpx
from clients import Request, Server
from corpora import average_acts
from measure import DATA, command

from eurovoc_kg import Corpus, KnowledgeGraph

SECONDS_A_PHASE = 15
SECONDS_TO_BUILD = 1800
SUGGEST = "/v1/projects/eurovoc/suggest"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"

Makers = dict[str, Callable[[], tuple[str, dict[str, str] | None]]]
"""Each gives a path, and a form if it is to be posted."""
dice = random.Random(0)


def requests_to(http: httpx.Client) -> tuple[Makers, Makers, Makers]:
    def column(pattern: str) -> list[str]:
        reply = http.post("/sparql", data={"query": f"SELECT DISTINCT ?x {{ {pattern} }}"})
        return sorted(row["x"]["value"] for row in reply.json()["results"]["bindings"])

    def page(path: str, name: str, values: list[str], **fixed: str) -> Callable:
        return lambda: (f"{path}?{urlencode({name: dice.choice(values), **fixed})}", None)

    acts = average_acts(list(Corpus([DATA / "eurlex57k" / "dev.jsonl.gz"], "en")), 3000)
    ids = column("?d dct:identifier ?x ; ekg:language ?language")
    concepts = column("?d dct:subject ?x")
    labels = column("?c a ekg:Descriptor ; ekg:name ?x")
    queries = [f"SELECT * {{ <{iri}> ?p ?o }}" for iri in concepts]
    suggest = {"suggest": lambda: (SUGGEST, {"text": dice.choice(acts).full_text})}
    pages = {
        "thesaurus": lambda: ("/browse", None),
        "concept": page("/concept", "iri", concepts),
        "search": page("/search", "q", labels),
        "document": page("/document", "id", ids),
        "audit": page("/audit", "page", list("123456789")),
        "review": page("/review", "id", ids),
    }
    return suggest, pages, {"sparql": page("/sparql", "query", queries)}


def load(
    title: str, server: Server, makers: Makers, is_over: Callable[[], bool] | None = None, pause=0.0
) -> None:
    """Each client sends its next request `pause` seconds after the last was answered."""
    started = time.monotonic()
    is_over = is_over or (lambda: time.monotonic() > started + SECONDS_A_PHASE)

    def request() -> Request | None:
        time.sleep(dice.uniform(0, 2 * pause))
        name = dice.choice(list(makers))
        return None if is_over() else Request(name, *makers[name]())

    times, errors = clients.load(server, request)
    print(f"\n{title}: {time.monotonic() - started:.0f} s, {len(errors)} errors")
    together = {"all": [x for own in times.values() for x in own]} if len(times) > 1 else {}
    for name, own in (times | together).items():
        middle, p95 = 1000 * median(own), 1000 * clients.p95(own)
        print(f"  {name:12}{len(own):6} requests  median {middle:5.0f} ms  p95 {p95:5.0f} ms")
    print(*errors[:5], sep="\n", end="", flush=True)


def during_build(workspace: Path, server: Server, makers: Makers, moved: threading.Event) -> None:
    deadline = time.monotonic() + SECONDS_TO_BUILD
    with subprocess.Popen(command("build", "-w", workspace)) as build:

        def is_over() -> bool:
            return moved.is_set() or bool(build.poll()) or time.monotonic() > deadline

        load("During build, until the server has moved on", server, makers, is_over, pause=2)
    if not moved.is_set():
        raise SystemExit("The server did not move to a new state.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--no-build", action="store_true")
    given, moved = parser.parse_args(), threading.Event()
    if not given.no_build and not any(x.stale for x in KnowledgeGraph(given.workspace).status()):
        parser.error("no layer is stale, so build would have nothing to do")
    reading, writing = os.pipe()

    def watch() -> None:
        for line in os.fdopen(reading):
            print(f"  serve: {line}", end="")
            if line.startswith("Now serving"):
                moved.set()

    threading.Thread(target=watch, daemon=True).start()
    with (
        clients.serving(given.workspace, "--query-timeout", "15", stderr=writing) as server,
        server.client() as http,
    ):
        print(f"Ready in {server.seconds:.1f} s, {server.peak_mb:,.0f} MiB.")
        suggest, pages, sparql = requests_to(http)
        load("Suggest", server, suggest)
        load("Pages", server, pages)
        with ThreadPoolExecutor() as pool:
            runaway = pool.submit(http.post, "/sparql", data={"query": ENDLESS})
            load("Beside a runaway query", server, suggest | sparql, runaway.done)
        print(f"The runaway query got: {runaway.result().json()['detail']}")
        if not given.no_build:
            during_build(given.workspace, server, suggest | pages | sparql, moved)


if __name__ == "__main__":
    main()
