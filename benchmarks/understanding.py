"""What one search, or one text's neighbours, cost in EURLEX57K train.

Run: python benchmarks/understanding.py [WORKSPACE]
A workspace that is given must hold EuroVoc and train. It is written to.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import DATA, EUROVOC, command, measure

QUERIES = [
    *("fishing quota", "olive oil", "state aid", "the", "import duties on cereals"),
    *("dumping China", '"animal health"', '"of the council"', "1408/71", "milk -butter"),
    *("sécurité nucléaire", "Fischerei", "vino", "avian influenza", "protected designation"),
]
FILTERED = [
    {"concepts": ["fisheries"]},
    {"concepts": ["plant product"], "since": "2010"},
    {"text": "wine", "place": "Portugal"},
    {"text": "steel", "place": "Ukraine", "until": "2005", "language": "en"},
]


def run(folder: Path, workspace: Path) -> None:
    def timed(*arguments: str | Path) -> None:
        cost = measure(command(*arguments, "-w", workspace), stdout=subprocess.DEVNULL, cwd=folder)
        print(f"{' '.join(Path(x).name for x in arguments)}: {cost}", flush=True)

    if not workspace.exists():
        timed("load", EUROVOC)
        timed("add", DATA / "eurlex57k" / "train.jsonl.gz")
    timed("relate", "--full")
    timed("similar", DATA / "samples" / "plutonium.txt")
    timed("search", "first search")
    timed("search", "olive oil")
    timed("map-places")
    warm_searches(workspace)


def warm_searches(workspace: Path) -> None:
    """Other queries than the timed ones warm the process."""
    from eurovoc_kg import KnowledgeGraph

    graph = KnowledgeGraph(workspace)
    graph.search('"free trade" beef', place="France", concepts=["trade policy"])
    graph.search("tobacco", language="en")
    for query in [*({"text": text} for text in QUERIES), *FILTERED]:
        wall, cpu = time.perf_counter(), time.thread_time()
        total = graph.search(**query).total
        wall, cpu = time.perf_counter() - wall, time.thread_time() - cpu
        print(f"{query}: {total:,} found, {wall * 1000:.0f} ms wall, {cpu * 1000:.0f} ms CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), Path(sys.argv[1]).resolve() if sys.argv[1:] else Path(scratch) / "kg")
