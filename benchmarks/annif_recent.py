"""Annif's Omikuji Bonsai on the sets of `recent.py`: `python benchmarks/annif_recent.py WORKDIR`.

Annif gets the same English documents, with obsolete descriptors replaced as they are for us.
"""

import csv
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from annif_baseline import JOBS, PROJECT, K, environment, install, score
from measure import measure
from recent_sets import EU_TESTS, TESTS, THESAURUS, TRAINING

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.thesaurus.subjects import SubjectResolver
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

BONSAI = PROJECT + "cluster_balanced=False\ncluster_k=100\nmax_depth=3\n"


def write(file: Path, documents: Iterable[Document], thesaurus: Thesaurus) -> dict[str, set[str]]:
    """Writes the labelled documents for Annif, and returns their subjects by id."""
    resolver, gold = SubjectResolver(thesaurus), {}
    with file.open("w", encoding="utf-8", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(["document_id", "text", "subject_uris"])
        for document in documents:
            found = resolver.resolve(document.subjects, document.language)
            if iris := [thesaurus.iris[concept] for concept in found.descriptors]:
                writer.writerow([document.id, document.full_text, " ".join(iris)])
                gold[document.id] = {*iris, *found.unknown}
    return gold


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    env, graph = environment(work), KnowledgeGraph(work / "kg")
    program = install(work, env)
    graph.load(THESAURUS)
    (work / "projects.cfg").write_text(BONSAI, encoding="utf-8")
    with zipfile.ZipFile(THESAURUS) as archive:
        vocabulary = archive.extract(archive.namelist()[0], work)

    def annif(*arguments: str) -> object:
        with (work / f"{arguments[0]}.log").open("w") as log:
            return measure([program, *arguments], cwd=work, env=env, stdout=log)

    english = (x for x in Corpus(TRAINING) if x.language == "en")
    seen = write(work / "train.csv", english, graph.thesaurus)
    annif("load-vocab", "--force", "eurovoc", vocabulary)
    print("train:", annif("train", "omikuji", "train.csv", "--jobs", str(JOBS)), flush=True)
    scores = {}
    for name, (file, language) in TESTS.items():
        unseen = (x for x in Corpus([file]) if x.language == language and x.id not in seen)
        gold = write(work / "test.csv", unseen, graph.thesaurus)
        annif(
            "index", "omikuji", "test.csv", f"-l{K}", "--no-include-doc", "-f", "-O", "test.jsonl"
        )
        scores[name] = 100 * score(work / "test.jsonl", gold)[0]
        print(f"{name}, {len(gold):,} documents: RP@{K} {scores[name]:.1f}", flush=True)
    print(f"Mean of the EU sets: {fmean(scores[name] for name in EU_TESTS):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
