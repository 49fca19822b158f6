"""Training with cross-fitting: every document is also scored by parts that never saw its work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.document import Document
from eurovoc_kg.indexing.candidates import Candidates, candidates
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.labels import LabelEvidence
from eurovoc_kg.indexing.model import DOCUMENTS_AT_ONCE, SCORES_KEPT, Model, TrainingSet
from eurovoc_kg.indexing.parts import Parts
from eurovoc_kg.indexing.reranker import Reranker, cross_fitted
from eurovoc_kg.matrices import Array, Sparse
from eurovoc_kg.parallel import on_all_cores
from eurovoc_kg.settings import Method, Settings
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LARGE_CORPUS = 3000
_MOST_VARIANTS = 1500
_MOST_EXAMPLES = 600_000


class _Fold(NamedTuple):
    """What parts trained on the other folds made of one fold's documents."""

    rows: Array
    found: Candidates
    examples: Array
    assigned: Array


def train_model(
    analysis: Analysis,
    subjects: Sparse,
    thesaurus: Thesaurus,
    settings: Settings,
) -> Model:
    """Learn from the documents that have live subjects. The others may teach translations."""
    subjects = m.scale_columns(subjects, thesaurus.live)
    labelled = np.flatnonzero(np.diff(subjects.indptr))
    examples, subjects = analysis.take(labelled), subjects[labelled]
    # With one thread, sums are taken in one order and the same seed gives the same model.
    with threadpool_limits(1):
        with progress.task("Counting terms"):
            space = TermSpace.fit(examples, thesaurus, analysis.documents)
            featurizer, features = Featurizer.fit(space, examples)
        trainer = _Trainer(examples.documents, subjects, featurizer, features, settings)
        reranker, held_out = trainer.cross_fit()
        parts = trainer.parts(np.arange(len(labelled)))
    training = TrainingSet.of(examples.documents, held_out, analysis.documents)
    return Model(settings.indexer, settings.formula, featurizer, parts, reranker, training)


def folds_by_work(documents: Sequence[Document], count: int, seed: int) -> Array:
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
        documents: Sequence[Document],
        subjects: Sparse,
        featurizer: Featurizer,
        features: Features,
        settings: Settings,
    ) -> None:
        self._documents = documents
        self._subjects = subjects
        self._featurizer = featurizer
        self._features = features
        self._settings = settings
        self._labels = LabelEvidence(featurizer)
        self._thesaurus = featurizer.space.thesaurus
        self._years = np.array([document.year or 0 for document in documents], dtype=np.int64)
        self._chance = np.random.default_rng(settings.seed)

    def parts(self, rows: Array) -> Parts:
        return Parts.train(
            self._features[rows],
            self._subjects[rows],
            self._years[rows],
            self._labels,
            self._settings.seed,
        )

    def cross_fit(self) -> tuple[Reranker, Sparse]:
        """The re-ranker, and each document's scores from a model that did not see it."""
        count = 3 if len(self._documents) > _LARGE_CORPUS else 5
        fold_of = folds_by_work(self._documents, count, self._settings.seed)
        numbers = progress.track(np.unique(fold_of).tolist(), "Cross-fitting")
        fitted = (
            (np.flatnonzero(fold_of == n), self.parts(np.flatnonzero(fold_of != n)))
            for n in numbers
        )
        width, method = len(self._thesaurus), self._settings.indexer
        if method == Method.ENSEMBLE:
            folds = [self._fold(rows, parts) for rows, parts in fitted]
            with progress.task("Fitting the re-ranker"):
                reranker, own = cross_fitted(
                    [(f.examples, f.assigned) for f in folds], self._settings.seed
                )
            blocks = [
                fold.found.scored(unseen.probabilities(fold.found.signals), len(fold.rows), width)
                for fold, unseen in zip(folds, own, strict=True)
            ]
        else:
            reranker, _ = cross_fitted([], self._settings.seed)
            blocks = [
                parts.scores(
                    method, self._features[rows[span]], SCORES_KEPT, self._settings.formula
                )
                for rows, parts in fitted
                for span in m.slices(len(rows), DOCUMENTS_AT_ONCE)
            ]
        held_out = m.stacked(blocks, width)[np.argsort(np.argsort(fold_of, kind="stable"))]
        return reranker, m.top_cells(held_out, SCORES_KEPT)

    def _fold(self, rows: Array, parts: Parts) -> _Fold:
        found = self._candidates(parts, self._features[rows])
        # The re-ranker must also know bare titles, and texts that come without one.
        chosen = self._chance.permutation(rows)[: min(len(rows) // 4, _MOST_VARIANTS)]
        variants = Analysis.of(list(_variants([self._documents[row] for row in chosen])))
        varied = self._candidates(parts, self._featurizer.features(variants))
        assigned = np.concatenate(
            [
                m.values_at(self._subjects, of[x.rows], x.concepts) > 0
                for of, x in ((rows, found), (chosen, varied))
            ]
        )
        kept = self._chance.permutation(len(assigned))[:_MOST_EXAMPLES]
        return _Fold(rows, found, np.vstack([found.signals, varied.signals])[kept], assigned[kept])

    def _candidates(self, parts: Parts, features: Features) -> Candidates:
        def of_span(span: slice) -> Candidates:
            found = candidates(parts, features[span], self._thesaurus, self._thesaurus.live)
            return found._replace(rows=found.rows + span.start)

        spans = m.slices(len(features), DOCUMENTS_AT_ONCE) or [slice(0, 0)]
        pieces = on_all_cores(of_span, spans, "Scoring a fold")
        return Candidates(*map(np.concatenate, zip(*pieces, strict=True)))


def _variants(documents: Sequence[Document]) -> Iterator[Document]:
    for number, document in enumerate(documents):
        bare = document.title or document.text[:200]
        yield replace(document, title="", text=bare if number % 2 else document.text or bare)
