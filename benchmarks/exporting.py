"""What it costs to export a workspace, which is only read.

Run: python benchmarks/exporting.py WORKSPACE
"""

import sys
import tempfile
from pathlib import Path

from measure import command, measure

EXPORTS = {
    "graph.ttl": (),
    "graph.nq.gz": (),
    "graph.jsonld": (),
    "graph.rdf": (),
    "strong.ttl": ("--min-score", "0.5"),
    "query.nt": ("--query", "CONSTRUCT WHERE { ?s ?p ?o }"),
}


def main(workspace: str) -> None:
    for name, options in EXPORTS.items():
        with tempfile.TemporaryDirectory() as folder:
            cost = measure(command("export", Path(folder, name), *options, "-w", workspace))
        print(name, *options, cost, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
