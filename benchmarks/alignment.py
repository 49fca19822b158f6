"""Linking GEMET to EuroVoc: the cost of the command, and its accuracy beside a vote of labels.

Run: python benchmarks/alignment.py
"""

import tempfile
import zlib
from pathlib import Path

from measure import DATA, EUROVOC, command, measure

GEMET = DATA / "thesauri" / "gemet.ttl.gz"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace, output = Path(folder, "kg"), Path(folder, "gemet.tsv")
        measure(command("load", EUROVOC, "-w", workspace))
        print("link:", measure(command("link", GEMET, "--output", output, "-w", workspace)))
        report(workspace, output)


def report(workspace: Path, output: Path) -> None:
    # Imported late, since a command's peak memory starts at this process's.
    from alignment_scores import gold_links, label_vote, score

    from eurovoc_kg import KnowledgeGraph
    from eurovoc_kg.linking.skos import Statements
    from eurovoc_kg.linking.sssom import read_sssom
    from eurovoc_kg.sources.rdf import read_rdf

    mappings = read_sssom(output.read_text("utf-8"))
    gemet = Statements(next(read_rdf(GEMET, "urn:x:"))).vocabulary(())
    vote = label_vote(KnowledgeGraph(workspace).thesaurus, gemet)
    gold = gold_links(DATA / "thesauri" / "gemet-eurovoc-gold.tsv")

    def found(relation: str, least: float = 0) -> set[tuple[str, str]]:
        chosen = (x for x in mappings if x.relation == relation and (x.confidence or 0) >= least)
        return {(x.concept, x.other) for x in chosen}

    for name, halves in (("half 0", [0]), ("half 1", [1]), ("all", [0, 1])):
        part = {x: gold[x] for x in gold if zlib.crc32(x[1].encode()) % 2 in halves}
        print(f"exact, {name:8}  link: {score(found('exact'), part)}   vote: {score(vote, part)}")
    for least in (0.7, 0.9):
        print(f"exact, confidence from {least}: {score(found('exact', least), gold)}")
    for relation in ("narrow", "broad"):
        print(f"{relation}: {score(found(relation), gold, relation)}")


if __name__ == "__main__":
    main()
