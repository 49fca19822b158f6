"""What a house's own documents add to a base: `python benchmarks/local_layer.py BASE.zip`.

Own documents are drawn from recent/belgian-questions. The test documents are those of `--test`, or
else the latest of that set, which are then not drawn. An EU set is split by time in the same way.
Only documents that the base has not seen are used. If those are too few, the others count too, with
the scores of a fold of the base that has not seen them.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from measure import DATA, command, measure

from eurovoc_kg import Corpus, Document, Indexer, KnowledgeGraph
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.local.encoding import concept_vectors
from eurovoc_kg.indexing.local.examples import Examples, key_of
from eurovoc_kg.indexing.local.layer import MOST_JUDGED, LocalLayer
from eurovoc_kg.indexing.local.model import HouseModel
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.thesaurus.subjects import SubjectResolver

QUESTIONS = DATA / "recent" / "belgian-questions.jsonl.gz"
EU_SETS = ("acts", "act-titles", "commission-papers", "parliament-reports")
DRAWS = 5
TESTED_SHARE = 0.3
MOST_OF_AN_EU_SET, FEWEST_UNSEEN = 600, 100


def by_date(file: Path) -> list[Document]:
    return sorted(Corpus([file]), key=lambda document: (document.date, document.id))


@dataclass(frozen=True)
class Pool:
    """The same documents, read with the encoder and without."""

    encoded: Examples
    plain: Examples

    def __getitem__(self, rows: Array) -> "Pool":
        return Pool(self.encoded[rows], self.plain[rows])

    def examples(self) -> Examples:
        """As `train` reads them: only the last get the encoder."""
        last = np.arange(len(self.plain))[-MOST_JUDGED:]
        return self.plain.followed_by(self.encoded[last], len(self.plain))


def pool_of(model: HouseModel, documents: list[Document]) -> Pool:
    """The documents that have a known subject. Each is read once, for all draws."""
    resolver = SubjectResolver(model.thesaurus)
    given = [resolver.resolve(x.subjects, x.language).descriptors for x in documents]
    kept = [document for document, own in zip(documents, given, strict=True) if own]
    subjects = m.from_rows(list(filter(None, given)), len(model.thesaurus))
    read = (model.described(BatchedDocuments.of(kept), None, n) for n in (len(kept), 0))
    return Pool(*(Examples(list(map(key_of, kept)), texts, subjects) for texts in read))


def split(pool: Pool, tested_share: float) -> tuple[Pool, Examples]:
    earlier, later = np.split(
        np.arange(len(pool.plain)), [int(len(pool.plain) * (1 - tested_share))]
    )
    return pool[earlier], pool.encoded[later]


def rp_at_5(scores: Sparse, gold: Sparse) -> float:
    hits = m.sums(m.binary(m.first_cells(scores, 5)).multiply(gold).tocsr(), axis=1)
    return float(100 * np.mean(hits / np.minimum(5, np.diff(gold.indptr))))


def overconfidence(scores: Sparse, gold: Sparse) -> float:
    """The mean score of the top 3, less the share of them that is right."""
    best = m.first_cells(scores, 3)
    return float((best.sum() - m.binary(best).multiply(gold).sum()) / best.nnz)


def layers(model: HouseModel, pool: Pool, size: int) -> Iterator[LocalLayer]:
    for seed in range(DRAWS):
        drawn = np.sort(np.random.default_rng(seed).permutation(len(pool.plain))[:size])
        yield LocalLayer.train(pool[drawn].examples(), concept_vectors(model))


def report(name: str, model: HouseModel, pool: Pool, test: Examples, sizes: list[int]) -> None:
    base, gold = test.texts.scores, test.subjects
    print(f"{name}, {len(test):,} tested")
    print(
        f"      0: RP@5 {rp_at_5(base, gold):.1f}, overconfidence {overconfidence(base, gold):+.2f}"
    )
    for size in sizes:
        runs = [x.scores(test.texts, concept_vectors(model)) for x in layers(model, pool, size)]
        found, excess = [rp_at_5(x, gold) for x in runs], [overconfidence(x, gold) for x in runs]
        print(
            f"{size:7,}: RP@5 {np.mean(found):.1f} ({min(found):.1f} to {max(found):.1f}), "
            f"overconfidence {np.mean(excess):+.2f}",
            flush=True,
        )


def report_accuracy(base: Path, test_file: Path | None) -> None:
    model = HouseModel.of(Indexer.load(base).model, None, [])
    pool = pool_of(model, by_date(QUESTIONS))
    if test_file:
        test = pool_of(model, by_date(test_file)).encoded
        texts = {key.fingerprint for key in test.keys}
        pool = pool[np.flatnonzero([key.fingerprint not in texts for key in pool.plain.keys])]
    else:
        pool, test = split(pool, TESTED_SHARE)
    report("Belgian questions", model, pool, test, [1, 5, 20, 50, 200, 1000])
    for name in EU_SETS:
        documents = by_date(DATA / "recent" / f"{name}.jsonl.gz")
        seen = model.training.seen_works(documents)
        if len(unseen := [x for x in documents if x.id not in seen]) >= FEWEST_UNSEEN:
            documents = unseen
        else:
            name += " (scored by the base's folds)"
        examples = pool_of(model, documents[:: len(documents) // MOST_OF_AN_EU_SET + 1])
        report(name, model, *split(examples, 0.5), [5, 20, 50])
        report(f"{name} after Belgian questions", model, pool, examples.encoded, [1000])


def report_cost(base: Path, folder: Path) -> None:
    *first, last = by_date(QUESTIONS)[:1001]
    records = (
        {x: asdict(y)[x] for x in ("id", "language", "title", "text", "subjects")} for y in first
    )
    (own := folder / "own.jsonl").write_text("".join(f"{json.dumps(x)}\n" for x in records))
    for step in (["load", base], ["add", own], ["train"]):
        print(step[0], measure(command(*step, "-w", folder / "kg")), flush=True)
    graph = KnowledgeGraph(folder / "kg")
    graph.suggest(last)
    graph.add(last)
    started = time.perf_counter(), time.process_time()
    graph.train()
    graph.suggest(last)
    wall, cpu = time.perf_counter() - started[0], time.process_time() - started[1]
    print(f"one more document, warm: train and suggest {wall:.2f} s wall, {cpu:.2f} s CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("--test", type=Path, help="Belgian questions to score.")
    parser.add_argument("--cost", action="store_true", help="Measure time and memory instead.")
    arguments = parser.parse_args()
    if arguments.cost:
        with tempfile.TemporaryDirectory() as scratch:
            report_cost(arguments.base, Path(scratch))
    else:
        report_accuracy(arguments.base, arguments.test)
