"""How fast `serve` answers 8 clients, and whether it fails any of them during a `build`.

    python benchmarks/serving.py WORKSPACE [--no-build]

Give a workspace built from EURLEX57K's train part, with a stale layer for `build` to redo: `add`
a document to it, for instance. Texts to index are acts of the dev part.
"""

import argparse
import os
import random
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import httpx
import numpy as np
import psutil
from measure import DATA, command

from eurovoc_kg import Corpus, KnowledgeGraph

CLIENTS = 8
SECONDS_A_PHASE = 15
SECONDS_TO_BUILD = 1800
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"

Request = tuple[str, dict[str, str] | None]
"""A path, and a form if it is to be posted."""
Makers = dict[str, Callable[[random.Random], Request]]


class Server(NamedTuple):
    address: str
    process: psutil.Process

    @property
    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


def average_acts() -> list[str]:
    """The 300 that are nearest to the mean length."""
    texts = [act.full_text for act in Corpus([DATA / "eurlex57k" / "dev.jsonl.gz"], "en")]
    mean = np.mean([len(text) for text in texts])
    print(f"An average act has {mean:,.0f} characters.")
    return sorted(texts, key=lambda text: abs(len(text) - mean))[:300]


def requests_to(http: httpx.Client) -> tuple[Makers, Makers, Makers, Makers]:
    def column(pattern: str) -> list[str]:
        reply = http.post("/sparql", data={"query": f"SELECT DISTINCT ?x {{ {pattern} }}"})
        return sorted(row["x"]["value"] for row in reply.json()["results"]["bindings"])

    def page(path: str, name: str, values: list[str], **fixed: str) -> Callable:
        return lambda dice: (f"{path}?{urlencode({name: dice.choice(values), **fixed})}", None)

    acts, ids = average_acts(), column("?d dct:identifier ?x ; ekg:language ?language")
    concepts = column("?d dct:subject ?x")
    labels = column("?c a ekg:Descriptor ; ekg:name ?x")
    queries = [f"SELECT * {{ <{iri}> ?p ?o }}" for iri in concepts]
    suggest = {"suggest": lambda x: ("/v1/projects/eurovoc/suggest", {"text": x.choice(acts)})}
    pages = {
        "thesaurus": lambda _: ("/browse", None),
        "concept": page("/concept", "iri", concepts),
        "search": page("/search", "q", labels),
        "document": page("/document", "id", ids),
        "audit": page("/audit", "page", list("123456789")),
        "review": page("/review", "id", ids),
    }
    analyses = {
        "summaries": page("/document", "id", ids, view="summaries"),
        "profile": page("/document", "id", ids, view="profile"),
        "pasted act": lambda dice: ("/", {"text": dice.choice(acts)}),
    }
    return suggest, pages, analyses, {"sparql": page("/sparql", "query", queries)}


def load(
    title: str, server: Server, makers: Makers, is_over: Callable[[], bool] | None = None, pause=0.0
) -> None:
    """Each client sends its next request `pause` seconds after the last was answered."""
    times, errors, started = defaultdict(list), [], time.monotonic()
    cpu = server.cpu_seconds
    is_over = is_over or (lambda: time.monotonic() > started + SECONDS_A_PHASE)

    def client(number: int) -> None:
        dice = random.Random(f"{title} {number}")
        with httpx.Client(base_url=server.address, timeout=120, trust_env=False) as http:
            while not is_over():
                name = dice.choice(list(makers))
                path, form = makers[name](dice)
                sent = time.perf_counter()
                try:
                    http.request("POST" if form else "GET", path, data=form).raise_for_status()
                except httpx.HTTPError as error:
                    errors.append(f"{path}: {error}")
                times[name].append(1000 * (time.perf_counter() - sent))
                time.sleep(dice.uniform(0, 2 * pause))

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    seconds, average = time.monotonic() - started, os.getloadavg()[0]
    print(f"\n{title}: {seconds:.0f} s, {len(errors)} errors, load average {average:.1f}")
    cpu = 1000 * (server.cpu_seconds - cpu) / sum(map(len, times.values()))
    print(f"  {cpu:.0f} ms of the server's CPU a request")
    together = {"all": [x for own in times.values() for x in own]} if len(times) > 1 else {}
    for name, own in (dict(sorted(times.items())) | together).items():
        median, p95 = np.percentile(own, [50, 95])
        print(f"  {name:12}{len(own):6} requests  median {median:5.0f} ms  p95 {p95:5.0f} ms")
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
    given, started, moved = parser.parse_args(), time.monotonic(), threading.Event()
    if not given.no_build and not any(x.stale for x in KnowledgeGraph(given.workspace).status()):
        parser.error("no layer is stale, so build would have nothing to do")
    serve = command("serve", "-w", given.workspace, "--port", "0", "--query-timeout", "15")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(serve, **pipes) as process:

        def watch() -> None:
            for line in process.stderr:
                print(f"  serve: {line}", end="")
                if line.startswith("Now serving"):
                    moved.set()

        threading.Thread(target=watch, daemon=True).start()
        try:
            server = Server(process.stdout.readline().split()[-1], psutil.Process(process.pid))
            seconds, memory = time.monotonic() - started, server.process.memory_info().rss / 2**20
            print(f"Ready in {seconds:.0f} s ({server.cpu_seconds:.0f} s CPU), {memory:,.0f} MiB.")
            http = httpx.Client(base_url=server.address, timeout=120, trust_env=False)
            suggest, pages, analyses, sparql = requests_to(http)
            load("Suggest", server, suggest)
            load("Pages", server, pages)
            with ThreadPoolExecutor() as pool:
                runaway = pool.submit(http.post, "/sparql", data={"query": ENDLESS})
                load("Beside a runaway query", server, suggest | sparql, runaway.done)
            print(f"The runaway query got: {runaway.result().json()['detail']}")
            if not given.no_build:
                during_build(given.workspace, server, suggest | pages | sparql, moved)
            load("Analyses", server, analyses)
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
