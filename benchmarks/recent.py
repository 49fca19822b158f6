"""The standard model's recipe on recent texts: `python benchmarks/recent.py MODEL.zip`.

If that file is missing, `setup` makes it first from the EU sets, with no Belgian record.
"""

import sys
from pathlib import Path
from statistics import fmean

import numpy as np
from measure import command, measure
from recent_sets import EU_TESTS, PARALLEL_TESTS, TESTS, THESAURUS, TRAINING

from eurovoc_kg import Corpus, Indexer, KnowledgeGraph
from eurovoc_kg.thesaurus.subjects import SubjectResolver


def report_sets(file: Path) -> None:
    scores = {}
    for name, (source, language) in TESTS.items():
        documents = [x for x in Corpus([source]) if x.language == language]
        found = KnowledgeGraph().evaluate(*documents, model=file)
        scores[name] = 100 * found.value("rp")
        print(
            f"{name}, {found.measurements[0].documents:,} documents: RP@5 {scores[name]:.1f}, "
            f"micro-F1 {100 * found.value('micro-f1'):.1f}, "
            f"calibration error {found.value('calibration-error', 10):.3f}",
            flush=True,
        )
    print(f"Mean of the EU sets: {fmean(scores[name] for name in EU_TESTS):.2f}")


def report_confidence(file: Path, name: str) -> None:
    indexer, (source, language) = Indexer.load(file), TESTS[name]
    documents = [x for x in Corpus([source]) if x.language == language and x.subjects]
    resolver, iris = SubjectResolver(indexer.model.thesaurus), indexer.model.thesaurus.iris
    gold = [
        {iris[n] for n in resolver.resolve(x.subjects, language).descriptors} for x in documents
    ]
    best = zip(indexer.suggest(documents, limit=3), gold, strict=True)
    excess = fmean(s.score - (s.uri in own) for x, own in best for s in x.suggestions)
    chosen = np.array([len(x.suggestions) for x in indexer.suggest(documents)])
    print(
        f"{name}: the top 3 score {excess:+.3f} above the share that is right; "
        f"{chosen.mean():.1f} chosen for {fmean(map(len, gold)):.1f} assigned, "
        f"none for {np.mean(chosen == 0):.1%}",
        flush=True,
    )


def report_languages(file: Path, source: Path) -> None:
    found = KnowledgeGraph().evaluate(source, model=file)
    subsets = {x.subset for x in found.measurements if x.subset.startswith("language:")}
    english = 100 * found.value("rp", subset="language:en")
    others = 100 * fmean(found.value("rp", subset=x) for x in subsets - {"language:en"})
    print(f"{source.name}: English {english:.1f}, others {others:.1f}, {others / english:.1%}")


def main(file: Path) -> None:
    if not file.exists():
        print("setup:", measure(command("setup", THESAURUS, *TRAINING, "--output", file)))
    report_sets(file)
    for name in ("Belgian questions", "major acts"):
        report_confidence(file, name)
    for source in PARALLEL_TESTS:
        report_languages(file, source)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
