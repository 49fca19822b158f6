"""Training with cross-fitting: every document is also scored by parts that never saw its work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method, Settings
from eurovoc_kg.base.workers import spread
from eurovoc_kg.base.workers.threads import in_background
from eurovoc_kg.indexing.counts import StoredCounts
from eurovoc_kg.indexing.features import Features, Featurizer, LazyDocuments
from eurovoc_kg.indexing.model import (
    DOCUMENTS_AT_ONCE,
    SCORES_KEPT,
    Model,
    TrainingSet,
)
from eurovoc_kg.indexing.part import Candidates, TrainingData
from eurovoc_kg.indexing.parts import PARTS
from eurovoc_kg.indexing.reranker import Judged, Reranker, as_matrix, cross_fitted
from eurovoc_kg.indexing.sampling import Importance, drawn, folds_by_work
from eurovoc_kg.indexing.second_training import Fold, SecondTrainer
from eurovoc_kg.indexing.usage import Usage
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.encoder import Encoder
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LARGE_CORPUS = 3000
_MOST_VARIANTS = 1500
# The re-ranker learns from this many documents of a fold.
_MOST_JUDGED = 8000
_LONG_FOLD = 6000

Outcome = TypeVar("Outcome")


class _ScoredFold(NamedTuple):
    """The candidates for one fold's `rows`, from a model trained on the other folds."""

    model: Model
    rows: Array
    found: Candidates
    rest: Array
    """The fold's other documents, which are scored once the re-ranker is known."""
    judged: Judged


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
    if settings.encoder:
        Encoder.fetch(settings.encoder)  # So that a download is shown, and fails early.
    subjects = m.scale_columns(subjects, thesaurus.live)
    labelled = np.flatnonzero(np.diff(subjects.indptr))
    examples, subjects = documents.take(labelled), subjects[labelled]
    rng = np.random.default_rng(settings.seed)
    # With one thread, sums are taken in one order and the same seed gives the same model.
    with threadpool_limits(1):
        space = TermSpace.of_corpus(examples, thesaurus, documents)
        counts = StoredCounts(space, examples, folder)
        featurizer = Featurizer.fit(space, counts)
        rows = np.arange(len(labelled))
        days, wordings = counts.whole("days", rows), counts.whole("wordings", rows)
        importance = Importance.of(days, wordings, subjects)
        trainer = _Trainer(examples, subjects, featurizer, counts, importance, settings, rng)
        is_worth_it = bool(settings.encoder) or len(rows) > _LARGE_CORPUS
        if settings.indexer == Method.ENSEMBLE and is_worth_it:
            model, held_out = trainer.with_second_pass()
        else:
            model, held_out, _ = trainer.first_pass()
    training = TrainingSet.of(examples.entries, held_out, documents.entries, importance.newest)
    return replace(model, training=training)


@dataclass(frozen=True)
class _Trainer:
    documents: BatchedDocuments
    subjects: Sparse
    featurizer: Featurizer
    counts: StoredCounts
    importance: Importance
    settings: Settings
    rng: np.random.Generator

    def first_pass(self) -> tuple[Model, Sparse, list[Fold]]:
        """The model without its slow parts, the held-out scores, and the folds that gave them."""
        reranker, held_out, folds = self._cross_fit()
        model = self.train_parts(np.arange(len(self.documents)))
        return replace(model, reranker=reranker), held_out, folds

    def with_second_pass(self) -> tuple[Model, Sparse]:
        """The whole model, and the held-out scores."""
        second = SecondTrainer(
            self.documents, self.subjects, self.featurizer, self.importance, self.settings.seed
        )
        # The encoder uses whatever time the other work leaves on the cores.
        with in_background(partial(second.prepare, self._data(np.arange(0)))) as slow_parts:
            model, held_out, near = self.first_pass()
            distant = list(second.distant_folds(self.train_parts))
            with progress.task("Encoding labels and titles"):
                model = replace(model, parts=[*model.parts, *slow_parts()])
        return replace(model, second_pass=second.train(model, near, distant)), held_out

    def train_parts(self, rows: Array) -> Model:
        """A model of these documents, with an untrained re-ranker and no slow part."""
        data, kinds = self._data(rows), [kind for kind in PARTS if not kind.is_slow]
        settings, subjects, width = self.settings, data.subjects, self.subjects.shape[1]
        matches = (self.counts.whole(name, rows) for name in ("early_matches", "heading_matches"))
        return Model(
            settings.indexer,
            settings.formula,
            self.featurizer,
            [part for kind in kinds if (part := kind.train(data)) is not None],
            Usage.train(matches, subjects, self.counts.whole("days", rows) // 10_000),
            m.from_rows([[concept] for concept in range(width)], width),
            Reranker.untrained(),
            TrainingSet.none(width),
        )

    def _data(self, rows: Array) -> TrainingData:
        featurizer, blocks = self.featurizer, partial(self.counts.blocks, rows=rows)
        halves = map(featurizer.vectors, blocks("early_counts"), blocks("heading_counts"))
        return TrainingData(
            self.documents.take(rows),
            self.subjects[rows],
            m.stacked(halves, 2 * len(featurizer.space)),
            self.importance.times[rows],
            self.importance.weights[rows],
            blocks,
            featurizer,
            self.settings,
        )

    def _cross_fit(self) -> tuple[Reranker, Sparse, list[Fold]]:
        """The re-ranker, each document's scores from a model that did not see it, and the folds."""
        count = 3 if len(self.documents) > _LARGE_CORPUS else 5
        fold_of = folds_by_work(self.documents.entries, count, self.settings.seed)
        folds = [
            self._fold(np.flatnonzero(fold_of == n), self.train_parts(np.flatnonzero(fold_of != n)))
            for n in progress.track(np.unique(fold_of).tolist(), "Cross-fitting")
        ]
        names = list(folds[0].found.signals) if folds else []
        reranker = cross_fitted([fold.judged for fold in folds], names, self.settings.seed)
        rows, blocks = [np.empty(0, dtype=np.int64)], []
        for number, fold in enumerate(folds):
            unseen = replace(reranker, networks=reranker.networks[number : number + 1])
            model = replace(fold.model, reranker=unseen)
            blocks.append(m.top_cells(model.reranked(fold.found, len(fold.rows)), SCORES_KEPT))
            blocks += self._spread(partial(_best, model), fold.rest)
            rows += [fold.rows, fold.rest]
        held_out = m.stacked(blocks, self.subjects.shape[1])[np.argsort(np.concatenate(rows))]
        return reranker, held_out, [(x.model, np.union1d(x.rows, x.rest)) for x in folds]

    def _fold(self, rows: Array, model: Model) -> _ScoredFold:
        most = _MOST_JUDGED if self.settings.indexer == Method.ENSEMBLE else 0
        chosen, weights = drawn(self.importance.for_reranker[rows], most, self.rng)
        rows, rest = rows[chosen], np.delete(rows, chosen)
        find = partial(model.candidates, allowed=model.thesaurus.live)
        # The re-ranker must also know bare titles, and texts that come without one.
        changed = np.sort(self.rng.permutation(len(rows))[: min(len(rows) // 4, _MOST_VARIANTS)])
        varied = find(self.featurizer.features(_variants(self.documents.take(rows[changed]))))
        found = _joined(list(self._spread(find, rows)) or [varied])
        assigned = [found.at(self.subjects[rows]), varied.at(self.subjects[rows[changed]])]
        judged = Judged(
            np.vstack([as_matrix(x.signals, list(found.signals)) for x in (found, varied)]),
            np.concatenate(assigned) > 0,
            np.concatenate([weights[found.rows], weights[changed][varied.rows]]),
        )
        return _ScoredFold(model, rows, found, rest, judged)

    def _spread(self, work: Callable[[Features], Outcome], rows: Array) -> Iterator[Outcome]:
        spans = m.slices(len(rows), DOCUMENTS_AT_ONCE)
        batches = (self._features(rows[span]) for span in spans)
        return spread(work, batches, "Scoring a fold", len(spans), len(rows) > _LONG_FOLD)

    def _features(self, rows: Array) -> Features:
        documents = LazyDocuments(list(self.documents.take(rows).batches()))
        return self.featurizer.weighted(self.counts[rows], documents)


def _joined(batches: list[Candidates]) -> Candidates:
    """The candidates of consecutive batches."""
    names = batches[0].signals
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
