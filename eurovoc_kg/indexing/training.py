"""Training with cross-fitting: every document is also scored by parts that never saw its work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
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
from eurovoc_kg.indexing.candidates import Candidates, candidates
from eurovoc_kg.indexing.counts import StoredCounts
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.labels import LabelEvidence
from eurovoc_kg.indexing.model import DOCUMENTS_AT_ONCE, SCORES_KEPT, Model, TrainingSet
from eurovoc_kg.indexing.parts import Parts
from eurovoc_kg.indexing.reranker import Reranker, cross_fitted
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LARGE_CORPUS = 3000
_MOST_VARIANTS = 1500
_MOST_EXAMPLES = 600_000
# This many documents of a fold give more candidates than that.
_MOST_JUDGED = 20_000
_LONG_FOLD = 6000

Outcome = TypeVar("Outcome")


class _Fold(NamedTuple):
    """What parts trained on the other folds made of some of one fold's documents."""

    parts: Parts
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
    """Learn from the documents that have live subjects. The others may teach translations.

    Their counts wait on disk, in `folder`.
    """
    subjects = m.scale_columns(subjects, thesaurus.live)
    labelled = np.flatnonzero(np.diff(subjects.indptr))
    examples, subjects = documents.take(labelled), subjects[labelled]
    # With one thread, sums are taken in one order and the same seed gives the same model.
    with threadpool_limits(1):
        space = TermSpace.of_corpus(examples, thesaurus, documents)
        tallies = StoredCounts(space, examples, folder)
        trainer = _Trainer(examples, subjects, Featurizer.fit(space, tallies), tallies, settings)
        reranker, held_out = trainer.cross_fit()
        model = trainer.model(trainer.parts(np.arange(len(labelled))), reranker)
    return replace(model, training=TrainingSet.of(examples.entries, held_out, documents.entries))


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


class _Trainer:
    def __init__(
        self,
        documents: BatchedDocuments,
        subjects: Sparse,
        featurizer: Featurizer,
        tallies: StoredCounts,
        settings: Settings,
    ) -> None:
        self._documents = documents
        self._subjects = subjects
        self._featurizer = featurizer
        self._tallies = tallies
        self._settings = settings
        self._labels = LabelEvidence(featurizer)
        self._thesaurus = featurizer.space.thesaurus
        self._chance = np.random.default_rng(settings.seed)

    def parts(self, rows: Array) -> Parts:
        counts = (self._tallies.blocks(x, rows) for x in ("early_counts", "heading_counts"))
        width = 2 * len(self._featurizer.space)
        vectors = m.stacked(map(self._featurizer.vectors, *counts), width)
        subjects, seed = self._subjects[rows], self._settings.seed
        return Parts.train(self._tallies, rows, vectors, subjects, self._labels, seed)

    def model(self, parts: Parts, reranker: Reranker) -> Model:
        method, formula = self._settings.indexer, self._settings.formula
        nothing = TrainingSet.none(len(self._thesaurus))
        return Model(method, formula, self._featurizer, parts, reranker, nothing)

    def cross_fit(self) -> tuple[Reranker, Sparse]:
        """The re-ranker, and each document's scores from a model that did not see it."""
        seed, width = self._settings.seed, len(self._thesaurus)
        count = 3 if len(self._documents) > _LARGE_CORPUS else 5
        fold_of = folds_by_work(self._documents.entries, count, seed)
        folds = [
            self._fold(np.flatnonzero(fold_of == n), self.parts(np.flatnonzero(fold_of != n)))
            for n in progress.track(np.unique(fold_of).tolist(), "Cross-fitting")
        ]
        reranker, own = cross_fitted([(fold.examples, fold.assigned) for fold in folds], seed)
        rows, blocks = [np.empty(0, dtype=np.int64)], []
        for fold, unseen in zip(folds, own, strict=True):
            judged = fold.found.scored(
                unseen.probabilities(fold.found.signals), len(fold.rows), width
            )
            rest = self._spread(partial(_best, self.model(fold.parts, unseen)), fold.rest)
            blocks += [m.top_cells(judged, SCORES_KEPT), *rest]
            rows += [fold.rows, fold.rest]
        return reranker, m.stacked(blocks, width)[np.argsort(np.concatenate(rows))]

    def _fold(self, rows: Array, parts: Parts) -> _Fold:
        most = _MOST_JUDGED if self._settings.indexer == Method.ENSEMBLE else 0
        shuffled = self._chance.permutation(rows)
        rows, rest = np.sort(shuffled[:most]), np.sort(shuffled[most:])
        find = partial(candidates, parts, thesaurus=self._thesaurus, allowed=self._thesaurus.live)
        # The re-ranker must also know bare titles, and texts that come without one.
        chosen = np.sort(shuffled[: min(len(rows) // 4, _MOST_VARIANTS)])
        varied = find(self._featurizer.features(_variants(self._documents.take(chosen))))
        pieces = [
            piece._replace(rows=piece.rows + number * DOCUMENTS_AT_ONCE)
            for number, piece in enumerate(self._spread(find, rows))
        ]
        found = Candidates(*map(np.concatenate, zip(*pieces or [varied], strict=True)))
        assigned = np.concatenate(
            [
                m.values_at(self._subjects, of[x.rows], x.concepts) > 0
                for of, x in ((rows, found), (chosen, varied))
            ]
        )
        kept = self._chance.permutation(len(assigned))[:_MOST_EXAMPLES]
        examples = np.vstack([found.signals, varied.signals])[kept]
        return _Fold(parts, rows, found, rest, examples, assigned[kept])

    def _spread(self, work: Callable[[Features], Outcome], rows: Array) -> Iterator[Outcome]:
        spans = m.slices(len(rows), DOCUMENTS_AT_ONCE)
        batches = (self._featurizer.weighted(self._tallies[rows[span]]) for span in spans)
        return spread(work, batches, "Scoring a fold", len(spans), len(rows) > _LONG_FOLD)


def _best(model: Model, features: Features) -> Sparse:
    return m.top_cells(model.raw_scores(features, model.thesaurus.live), SCORES_KEPT)


def _variants(documents: Iterable[Document]) -> Iterator[Document]:
    for number, document in enumerate(documents):
        bare = document.title or document.text[:200]
        yield replace(document, title="", text=bare if number % 2 else document.text or bare)
