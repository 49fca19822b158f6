"""How many descriptors `trends` lists for a workspace, and how many once its years are shuffled.

Usage: python benchmarks/trends.py WORKSPACE
"""

import random
import sys
from collections import Counter

from pyoxigraph import Quad, Store

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.graph.namespaces import EKG, PREFIXES
from eurovoc_kg.graph.queries import named_queries

_SHUFFLES = 5


def main(workspace: str) -> None:
    graph = KnowledgeGraph(workspace)
    print("Real years:", dict(Counter(row["trend"] for row in graph.query("trends"))))
    facts = "CONSTRUCT WHERE { ?document dct:subject ?concept ; dct:identifier ?id }"
    triples = graph.query(facts).triples()
    dated = graph.query("SELECT * { ?document a ekg:Document ; ekg:year ?year } ORDER BY ?document")
    documents, years = map(list, zip(*dated.terms, strict=True))
    for seed in range(_SHUFFLES):
        random.Random(seed).shuffle(years)
        store = Store()
        store.extend(Quad(x.subject, x.predicate, x.object) for x in triples)
        store.extend(Quad(x, EKG.year, year) for x, year in zip(documents, years, strict=True))
        found = store.query(named_queries()["trends"].text, prefixes=PREFIXES)
        print("Shuffled:", len(list(found)))  # type: ignore[arg-type]


if __name__ == "__main__":
    main(*sys.argv[1:])
