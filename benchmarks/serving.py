"""How fast `serve` answers 8 clients, and whether it fails any of them during a `build`.

    python benchmarks/serving.py WORKSPACE [--no-build]

Give a built workspace whose model is stale, so that `build` trains again: `add` a document to it,
for instance. Texts to index are acts of EURLEX57K's dev part. `against_release.py`
measures the pages that analyse a text.
"""

import argparse
import random
import subprocess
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
PROJECT = "/v1/projects/eurovoc"
SUGGEST = f"{PROJECT}/suggest"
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


def during_build(workspace: Path, server: Server, makers: Makers, http: httpx.Client) -> None:
    def training_time() -> str:
        return http.get(PROJECT).json()["modification_time"]

    before, deadline = training_time(), time.monotonic() + SECONDS_TO_BUILD
    with subprocess.Popen(command("build", "-w", workspace)) as build:

        def is_over() -> bool:
            has_moved = build.poll() == 0 and training_time() != before
            return has_moved or bool(build.poll()) or time.monotonic() > deadline

        load("During build, until the server has the new model", server, makers, is_over, pause=2)
    if training_time() == before:
        raise SystemExit("The server did not take up a new model.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--no-build", action="store_true")
    given = parser.parse_args()
    stale = {x.layer for x in KnowledgeGraph(given.workspace).status() if x.stale}
    if not given.no_build and "model" not in stale:
        parser.error("the model is not stale, so build would not train")
    with (
        clients.serving(given.workspace, "--query-timeout", "15") as server,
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
            during_build(given.workspace, server, suggest | pages | sparql, http)


if __name__ == "__main__":
    main()
