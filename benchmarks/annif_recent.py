"""Annif's Omikuji Bonsai on the sets of `recent.py`: `python benchmarks/annif_recent.py WORKDIR`.

Annif gets the same English documents, with obsolete descriptors replaced as they are for us. A
project that is already trained in WORKDIR is used as it is.
"""

import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from annif_project import BONSAI, Gold, K, Project, install, read_corpus, score, write_corpus
from recent_sets import EU_TESTS, TESTS, THESAURUS, TRAINING

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.thesaurus.subjects import SubjectResolver
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


def thesaurus_in(work: Path) -> Thesaurus:
    if not (graph := KnowledgeGraph(work / "kg")).exists:
        graph.load(THESAURUS)
    return graph.thesaurus


def write(file: Path, documents: Iterable[Document], thesaurus: Thesaurus) -> Gold:
    """Writes the labelled documents for Annif, and returns their subjects."""
    resolver, gold, rows = SubjectResolver(thesaurus), {}, []
    for document in documents:
        found = resolver.resolve(document.subjects, document.language)
        if iris := [thesaurus.iris[concept] for concept in found.descriptors]:
            rows.append((document.id, document.full_text, iris))
            gold[document.id] = {*iris, *found.unknown}
    write_corpus(file, rows)
    return gold


def trained_bonsai(work: Path) -> Project:
    """What it learnt from is in train.csv. Training takes far longer than Parabel's."""
    install(work)
    if not (bonsai := Project(work, work)).is_trained:
        bonsai.configure(BONSAI)
        english = (x for x in Corpus(TRAINING) if x.language == "en")
        write(work / "train.csv", english, thesaurus_in(work))
        with zipfile.ZipFile(THESAURUS) as archive:
            vocabulary = archive.extract(archive.namelist()[0], work)
        bonsai.run(work, "load-vocab", "--force", "eurovoc", vocabulary)
        print("Bonsai, train:", bonsai.train(work / "train.csv"), flush=True)
    return bonsai


def main(work: Path) -> None:
    bonsai, thesaurus, scores = trained_bonsai(work), thesaurus_in(work), {}
    seen = {id for id, *_ in read_corpus(work / "train.csv")}
    for name, (file, language) in TESTS.items():
        unseen = (x for x in Corpus([file]) if x.language == language and x.id not in seen)
        gold = write(work / "test.csv", unseen, thesaurus)
        scores[name] = score(bonsai.suggestions(work / "test.csv"), gold)
        print(f"{name}, {len(gold):,} documents: RP@{K} {scores[name]:.1f}", flush=True)
    print(f"Mean of the EU sets: {fmean(scores[name] for name in EU_TESTS):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
