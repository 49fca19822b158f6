"""Linking GEMET to EuroVoc: the cost of the command, and its accuracy beside a vote of labels.

Run: python benchmarks/alignment.py [--acceptance] [--model MODEL.zip]
"""

import argparse
import tempfile
import zlib
from pathlib import Path

from measure import DATA, EUROVOC, command, measure

GEMET = DATA / "thesauri" / "gemet.ttl.gz"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--acceptance", action="store_true", help="score the held-out links")
    parser.add_argument("--model", type=Path, help="a model, for its thesaurus and its encoder")
    options = parser.parse_args()
    data = DATA / "acceptance" if options.acceptance else DATA
    with tempfile.TemporaryDirectory() as folder:
        workspace, output = Path(folder, "kg"), Path(folder, "gemet.tsv")
        measure(command("load", options.model or EUROVOC, "-w", workspace))
        print("link:", measure(command("link", GEMET, "--output", output, "-w", workspace)))
        report(workspace, output, data / "thesauri" / "gemet-eurovoc-gold.tsv")


def report(workspace: Path, output: Path, published: Path) -> None:
    # Imported late, since a command's peak memory starts at this process's.
    from alignment_scores import calibration, gold_links, label_vote, score

    from eurovoc_kg import KnowledgeGraph
    from eurovoc_kg.linking.skos import Statements
    from eurovoc_kg.linking.sssom import read_sssom
    from eurovoc_kg.sources.rdf import read_rdf

    mappings = read_sssom(output.read_text("utf-8"))
    gemet = Statements(next(read_rdf(GEMET, "urn:x:"))).vocabulary(())
    vote = label_vote(KnowledgeGraph(workspace).thesaurus, gemet)
    gold = gold_links(published)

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
    judged = {other for _, other in gold}
    computed = [*mappings, *KnowledgeGraph(workspace).queued_links()]
    exact = (x for x in computed if x.relation == "exact" and x.other in judged)
    print("exact, written or queued, against the published links:")
    print(
        calibration([(x.confidence or 0, gold.get((x.concept, x.other)) == "exact") for x in exact])
    )


if __name__ == "__main__":
    main()
