"""How often computed links are right, on random samples that a model judged.

The judge saw the labels, a parent of each and the relation, but not the confidence. Nothing was
tuned on these samples. After a change to the matcher they are no longer random, so draw new ones.

Run: python benchmarks/alignment_judged.py
"""

import csv
import tempfile
from pathlib import Path

from alignment_scores import calibration
from measure import DATA, EUROVOC

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.base.dicts import grouped


def main() -> None:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        samples = grouped((row["vocabulary"], row) for row in csv.DictReader(file, delimiter="\t"))
    with tempfile.TemporaryDirectory() as folder:
        graph = KnowledgeGraph(Path(folder, "kg"))
        graph.load(EUROVOC)
        for name, rows in samples.items():
            report(graph, name, rows)


def report(graph: KnowledgeGraph, name: str, rows: list[dict[str, str]]) -> None:
    written, queued = graph.link(DATA / "thesauri" / f"{name}.ttl.gz"), graph.queued_links(name)
    verdicts = {(x["concept"], x["relation"], x["other"]): x["verdict"] == "right" for x in rows}
    keyed = (((x.concept, str(x.relation), x.other), x) for x in (*written, *queued))
    judged = [(link, verdicts[key]) for key, link in keyed if key in verdicts]
    print(
        f"{name}: {len(written)} written, {len(queued)} queued; {len(judged)} of {len(rows)} found"
    )
    for kind, found in sorted(grouped((f"{x.origin} {x.relation}", y) for x, y in judged).items()):
        print(f"{kind}: {sum(found)} of {len(found)} right")
    print(calibration([(link.confidence or 0, is_right) for link, is_right in judged]))


if __name__ == "__main__":
    main()
