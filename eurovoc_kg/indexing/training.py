"""Training with cross-fitting: every document is also scored by parts that never saw its work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import Listed
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method, Settings
from eurovoc_kg.base.workers import spread
from eurovoc_kg.indexing.counts import StoredCounts
from eurovoc_kg.indexing.features import Features, Featurizer, LazyDocuments
from eurovoc_kg.indexing.model import DOCUMENTS_AT_ONCE, SCORES_KEPT, Model, TrainingSet
from eurovoc_kg.indexing.part import Candidates, TrainingData
from eurovoc_kg.indexing.parts import FORMAT_1_SIGNALS, PARTS
from eurovoc_kg.indexing.reranker import Reranker, as_matrix, cross_fitted
from eurovoc_kg.indexing.usage import Usage
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LARGE_CORPUS = 3000
_MOST_VARIANTS = 1500
_MOST_EXAMPLES = 600_000
# This many documents of a fold are enough to give _MOST_EXAMPLES candidates.
_MOST_JUDGED = 20_000
_LONG_FOLD = 6000

Outcome = TypeVar("Outcome")


class _Fold(NamedTuple):
    """The candidates for one fold's `rows`, from a model trained on the other folds."""

    model: Model
    rows: Array
    found: Candidates
    rest: Array
    """The fold's other documents, which are scored once the re-ranker is known."""
    examples: Array
    assigned: Array


def train_model(
    documents: BatchedDocuments,
    subjects: Sparse,
    thesaurus: Thesaurus,
    settings: Settings,
    folder: Path | None = None,
) -> Model:
    """Learn from the documents that have live subjects. The others help to learn translations.

    Term counts are kept in a temporary file in `folder`.
    """
    subjects = m.scale_columns(subjects, thesaurus.live)
    labelled = np.flatnonzero(np.diff(subjects.indptr))
    examples, subjects = documents.take(labelled), subjects[labelled]
    rng = np.random.default_rng(settings.seed)
    # With one thread, sums are taken in one order and the same seed gives the same model.
    with threadpool_limits(1):
        space = TermSpace.of_corpus(examples, thesaurus, documents)
        counts = StoredCounts(space, examples, folder)
        featurizer = Featurizer.fit(space, counts)
        trainer = _Trainer(examples, subjects, featurizer, counts, settings, rng)
        reranker, held_out = trainer.cross_fit()
        model = trainer.train_parts(np.arange(len(labelled)))
    training = TrainingSet.of(examples.entries, held_out, documents.entries)
    return replace(model, reranker=reranker, training=training)


def folds_by_work(documents: Sequence[Listed], count: int, seed: int) -> Array:
    """Each document's fold. The versions of a work share theirs, and so do copies of a text."""
    from scipy.sparse.csgraph import connected_components

    names = [*(f"id {d.id}" for d in documents), *(d.fingerprint for d in documents)]
    distinct, numbers = np.unique(names, return_inverse=True)
    works, texts = np.split(numbers, 2)
    groups, group = connected_components(
        m.from_cells(works, texts, (len(distinct),) * 2), directed=False
    )
    return np.random.default_rng(seed).permutation(groups)[group[works]] % count


@dataclass(frozen=True)
class _Trainer:
    documents: BatchedDocuments
    subjects: Sparse
    featurizer: Featurizer
    counts: StoredCounts
    settings: Settings
    rng: np.random.Generator

    def train_parts(self, rows: Array) -> Model:
        """A model of these documents, with an untrained re-ranker."""
        featurizer, settings, subjects = self.featurizer, self.settings, self.subjects[rows]
        blocks, width = partial(self.counts.blocks, rows=rows), subjects.shape[1]
        halves = map(featurizer.vectors, blocks("early_counts"), blocks("heading_counts"))
        vectors = m.stacked(halves, 2 * len(featurizer.space))
        documents = self.documents.take(rows)
        data = TrainingData(documents, subjects, vectors, blocks, featurizer, settings)
        matches = (self.counts.whole(name, rows) for name in ("early_matches", "heading_matches"))
        return Model(
            settings.indexer,
            settings.formula,
            featurizer,
            [part for kind in PARTS if (part := kind.train(data)) is not None],
            Usage.train(matches, subjects, self.counts.whole("years", rows)),
            m.from_rows([[concept] for concept in range(width)], width),
            Reranker.untrained(),
            TrainingSet.none(width),
        )

    def cross_fit(self) -> tuple[Reranker, Sparse]:
        """The re-ranker, and each document's scores from a model that did not see it."""
        count = 3 if len(self.documents) > _LARGE_CORPUS else 5
        fold_of = folds_by_work(self.documents.entries, count, self.settings.seed)
        folds = [
            self._fold(np.flatnonzero(fold_of == n), self.train_parts(np.flatnonzero(fold_of != n)))
            for n in progress.track(np.unique(fold_of).tolist(), "Cross-fitting")
        ]
        names = list(folds[0].found.signals) if folds else []
        examples = [(fold.examples, fold.assigned) for fold in folds]
        reranker = cross_fitted(examples, names, self.settings.seed)
        rows, blocks = [np.empty(0, dtype=np.int64)], []
        for number, fold in enumerate(folds):
            unseen = replace(reranker, networks=reranker.networks[number : number + 1])
            model = replace(fold.model, reranker=unseen)
            blocks.append(m.top_cells(model.reranked(fold.found, len(fold.rows)), SCORES_KEPT))
            blocks += self._spread(partial(_best, model), fold.rest)
            rows += [fold.rows, fold.rest]
        return reranker, m.stacked(blocks, self.subjects.shape[1])[np.argsort(np.concatenate(rows))]

    def _fold(self, rows: Array, model: Model) -> _Fold:
        most = _MOST_JUDGED if self.settings.indexer == Method.ENSEMBLE else 0
        shuffled = self.rng.permutation(rows)
        rows, rest = np.sort(shuffled[:most]), np.sort(shuffled[most:])
        find = partial(model.candidates, allowed=model.thesaurus.live)
        # The re-ranker must also know bare titles, and texts that come without one.
        chosen = np.sort(shuffled[: min(len(rows) // 4, _MOST_VARIANTS)])
        varied = find(self.featurizer.features(_variants(self.documents.take(chosen))))
        found = _joined(list(self._spread(find, rows)) or [varied])
        assigned = np.concatenate([found.at(self.subjects[rows]), varied.at(self.subjects[chosen])])
        kept = self.rng.permutation(len(assigned))[:_MOST_EXAMPLES]
        examples = np.vstack([as_matrix(x.signals, list(found.signals)) for x in (found, varied)])
        return _Fold(model, rows, found, rest, examples[kept], assigned[kept] > 0)

    def _spread(self, work: Callable[[Features], Outcome], rows: Array) -> Iterator[Outcome]:
        spans = m.slices(len(rows), DOCUMENTS_AT_ONCE)
        batches = (self._features(rows[span]) for span in spans)
        return spread(work, batches, "Scoring a fold", len(spans), len(rows) > _LONG_FOLD)

    def _features(self, rows: Array) -> Features:
        documents = LazyDocuments(list(self.documents.take(rows).batches()))
        return self.featurizer.weighted(self.counts[rows], documents)


def _joined(batches: list[Candidates]) -> Candidates:
    """The candidates of consecutive batches, with their signals in the order of training."""
    # The order affects the learnt weights. Keeping that of format 1 keeps results reproducible.
    given = batches[0].signals
    names = dict.fromkeys([*(name for name in FORMAT_1_SIGNALS if name in given), *given])
    return Candidates(
        np.concatenate([x.rows + number * DOCUMENTS_AT_ONCE for number, x in enumerate(batches)]),
        np.concatenate([x.concepts for x in batches]),
        {name: np.concatenate([x.signals[name] for x in batches]) for name in names},
    )


def _best(model: Model, features: Features) -> Sparse:
    return m.top_cells(model.raw_scores(features, model.thesaurus.live), SCORES_KEPT)


def _variants(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents without titles. In every second one, the title replaces the text."""
    for number, document in enumerate(documents):
        bare = document.title or document.text[:200]
        yield replace(document, title="", text=bare if number % 2 else document.text or bare)
