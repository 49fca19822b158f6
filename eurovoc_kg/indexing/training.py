"""Training with cross-fitting: every document is also scored by parts that never saw its work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method, Settings
from eurovoc_kg.base.workers import spread
from eurovoc_kg.base.workers.spreading import cluster
from eurovoc_kg.base.workers.threads import in_background, on_all_cores
from eurovoc_kg.indexing.associates import keywords_of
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
# The re-ranker learns from this many documents for each fold.
_MOST_JUDGED = 6000
# Starting worker processes, and sending them a model, pays only for a fold of this size.
_LONG_FOLD = 25_000
_SCORING = "Scoring a fold"

_HeldOut = Callable[[], Sparse]
"""Computes each document's scores from a model that did not see it."""


class _Sample(NamedTuple):
    """The documents that the re-ranker learns from."""

    weights: Array
    """By document; 0 if it is not in the sample."""
    varied: Array
    """The rows that it also sees as a bare title, or without a title."""
    variants: Features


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
    # With one thread, sums are taken in one order and the same seed gives the same model.
    with threadpool_limits(1):
        space = TermSpace.of_corpus(examples, thesaurus, documents)
        counts = StoredCounts(space, examples, folder)
        featurizer = Featurizer.fit(space, counts)
        rows = np.arange(len(labelled))
        days, wordings = counts.whole("days", rows), counts.whole("wordings", rows)
        importance = Importance.of(days, wordings, subjects)
        trainer = _Trainer(examples, subjects, featurizer, counts, importance, settings)
        is_worth_it = bool(settings.encoder) or len(rows) > _LARGE_CORPUS
        if settings.indexer == Method.ENSEMBLE and is_worth_it:
            model, held_out = trainer.with_second_pass()
        else:
            model, scores, _ = trainer.first_pass()
            held_out = scores()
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

    def first_pass(self) -> tuple[Model, _HeldOut, list[Fold]]:
        """The model without its slow parts, the held-out scores, and the folds that give them."""
        count = 3 if len(self.documents) > _LARGE_CORPUS else 5
        fold_of = folds_by_work(self.documents.entries, count, self.settings.seed)
        folds, scoring = list[Fold](), []
        # Scoring often holds the GIL and training seldom does, so together they fill the cores.
        with ExitStack() as stack:
            sample = stack.enter_context(in_background(partial(self._sample, count)))
            for number in progress.track(np.unique(fold_of).tolist(), "Cross-fitting"):
                model = self.train_parts(np.flatnonzero(fold_of != number))
                folds.append(fold := (model, np.flatnonzero(fold_of == number)))
                score = partial(self._scored, sample, fold)
                scoring.append(stack.enter_context(in_background(score)))
            everything = partial(self.train_parts, np.arange(len(fold_of)))
            trained = stack.enter_context(in_background(everything))
            scored = [x() for x in progress.track(scoring, "Scoring the folds' samples")]
            reranker, held_out = self._cross_fit(scored)
            with progress.task("Training on all documents"):
                return replace(trained(), reranker=reranker), held_out, folds

    def with_second_pass(self) -> tuple[Model, Sparse]:
        """The whole model, and the held-out scores."""
        second = SecondTrainer(
            self.documents, self.subjects, self.featurizer, self.importance, self.settings.seed
        )
        prepare = partial(second.prepare, self._data(none := np.arange(0)), self.train_parts(none))
        # The encoder uses whatever time the other work leaves on the cores.
        with (
            in_background(prepare) as slow_parts,
            in_background(lambda: list(second.distant_folds(self.train_parts))) as distant,
        ):
            model, scores, near = self.first_pass()
            with progress.task("Encoding labels and titles"):
                model = replace(model, parts=[*model.parts, *slow_parts()])
            with in_background(partial(second.train, model, near, distant())) as second_pass:
                held_out = scores()
                with progress.task("Training the second pass"):
                    return replace(model, second_pass=second_pass()), held_out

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

    @cached_property
    def _vectors_and_keywords(self) -> list[Sparse]:
        """Of all documents. Neither depends on any subjects, so the folds may share them."""
        blocks = partial(self.counts.blocks, rows=np.arange(len(self.documents)))

        def vectors() -> Sparse:
            halves = map(self.featurizer.vectors, blocks("early_counts"), blocks("heading_counts"))
            return m.stacked(halves, 2 * len(self.featurizer.space))

        def keywords() -> Sparse:
            return keywords_of(partial(blocks, "counts"))

        return on_all_cores(lambda work: work(), [vectors, keywords])

    def _data(self, rows: Array) -> TrainingData:
        vectors, keywords = self._vectors_and_keywords
        return TrainingData(
            self.documents.take(rows),
            self.subjects[rows],
            m.rows_of(vectors, rows),
            m.rows_of(keywords, rows),
            self.importance.times[rows],
            self.importance.weights[rows],
            partial(self.counts.blocks, rows=rows),
            self.featurizer,
            self.settings,
        )

    def _sample(self, folds: int) -> _Sample:
        rng, weights = np.random.default_rng(self.settings.seed), np.zeros(len(self.documents))
        most = folds * _MOST_JUDGED if self.settings.indexer == Method.ENSEMBLE else 0
        rows, weights[rows] = drawn(self.importance.for_reranker, most, rng)
        varied = np.sort(rng.permutation(rows)[: len(rows) // 4])
        variants = self.featurizer.features(_variants(self.documents.take(varied)))
        return _Sample(weights, varied, variants)

    def _cross_fit(self, scored: list[_ScoredFold]) -> tuple[Reranker, _HeldOut]:
        """The re-ranker, and the held-out scores."""
        names = list(scored[0].found.signals) if scored else []
        reranker = cross_fitted([fold.judged for fold in scored], names, self.settings.seed)
        blocks, rests = [], []
        for number, fold in enumerate(scored):
            unseen = replace(reranker, networks=reranker.networks[number : number + 1])
            model = replace(fold.model, reranker=unseen)
            blocks.append(m.top_cells(model.reranked(fold.found, len(fold.rows)), SCORES_KEPT))
            rests.append((model, fold.rest))
        rows = [np.arange(0), *(fold.rows for fold in scored), *(fold.rest for fold in scored)]

        def held_out() -> Sparse:
            scores = m.stacked([*blocks, *self._best_scores(rests)], self.subjects.shape[1])
            return scores[np.argsort(np.concatenate(rows))]

        return reranker, held_out

    def _scored(self, drawn_sample: Callable[[], _Sample], fold: Fold) -> _ScoredFold:
        sample, (model, tested) = drawn_sample(), fold
        rows, rest = tested[sample.weights[tested] > 0], tested[sample.weights[tested] == 0]
        own = np.flatnonzero(np.isin(sample.varied, rows))
        find, changed = partial(model.candidates, allowed=model.thesaurus.live), sample.varied[own]
        found, varied = find(self._features(rows)), find(sample.variants[own])
        assigned = [found.at(self.subjects[rows]), varied.at(self.subjects[changed])]
        judged = Judged(
            np.vstack([as_matrix(x.signals, list(found.signals)) for x in (found, varied)]),
            np.concatenate(assigned) > 0,
            sample.weights[np.concatenate([rows[found.rows], changed[varied.rows]])],
        )
        return _ScoredFold(model, rows, found, rest, judged)

    def _best_scores(self, folds: list[Fold]) -> Iterator[Sparse]:
        """The best scores for the rows of each fold in turn, in blocks."""
        if cluster.get() or any(len(rows) > _LONG_FOLD for _, rows in folds):
            for model, rows in folds:
                batches = _batches(rows)
                features = map(self._features, batches)
                yield from spread(partial(_best, model), features, _SCORING, len(batches), True)
        else:
            tasks = [(model, batch) for model, rows in folds for batch in _batches(rows)]
            yield from on_all_cores(lambda x: _best(x[0], self._features(x[1])), tasks, _SCORING)

    def _features(self, rows: Array) -> Features:
        documents = LazyDocuments(list(self.documents.take(rows).batches()))
        return self.featurizer.weighted(self.counts[rows], documents)


def _batches(rows: Array) -> list[Array]:
    return [rows[span] for span in m.slices(len(rows), DOCUMENTS_AT_ONCE)]


def _best(model: Model, features: Features) -> Sparse:
    return m.top_cells(model.raw_scores(features, model.thesaurus.live), SCORES_KEPT)


def _variants(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents without titles. In every second one, the title replaces the text."""
    for number, document in enumerate(documents):
        bare = document.title or document.text[:200]
        yield replace(document, title="", text=bare if number % 2 else document.text or bare)
