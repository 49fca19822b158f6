"""Tests a model, or trains and tests on splits. A work that was trained on is never tested."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method, Settings
from eurovoc_kg.evaluation.measurements import (
    HEADLINE_RANK,
    OVERALL,
    Measurement,
    Predictions,
    measure,
)
from eurovoc_kg.indexing.indexer import in_shares
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.sampling import folds_by_work
from eurovoc_kg.indexing.selection import select
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.thesaurus.subjects import SubjectResolver
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

logger = logging.getLogger(__name__)


@dataclass
class Evaluation:
    method: str
    measurements: list[Measurement]
    skipped: Counter[str] = field(default_factory=Counter)
    """How many documents were not scored, by reason."""

    def value(
        self,
        metric: str,
        rank: int | None = HEADLINE_RANK,
        subset: str = OVERALL,
        match: str = "exact",
    ) -> float:
        """One figure, from 0 to 1: `value("rp", 5)`, `value("micro-f1", subset="language:fr")`."""
        for found in self.measurements:
            is_wanted = (found.metric, found.subset, found.match) == (metric, subset, match)
            if is_wanted and found.rank in (rank, None):
                return found.value
        raise KeyError((metric, rank, subset, match))


class Evaluator:
    def __init__(
        self, documents: BatchedDocuments, thesaurus: Thesaurus, subjects: Sparse | None = None
    ) -> None:
        """`subjects`, documents by concepts, are used in place of the documents' own."""
        self._documents = documents
        self._records = [replace(document, title="", text="") for document in documents]
        resolver = SubjectResolver(thesaurus)
        resolved = [resolver.resolve(d.subjects, d.language) for d in self._records]
        for problem in resolver.problems():
            logger.warning("%s", problem)
        self._thesaurus = thesaurus
        own = m.from_rows([found.descriptors for found in resolved], len(thesaurus))
        self._gold = own if subjects is None else subjects
        self._unknown = np.array([len(found.unknown) for found in resolved])
        self._skipped: Counter[str] = Counter()

    def test(self, model: Model) -> Evaluation:
        run = self._predict(model, np.arange(len(self._documents)))
        return self._evaluation([run], model.method, "")

    def cross_validate(self, folds: int, settings: Settings) -> Evaluation:
        documents = self._documents.entries
        works = len({document.id for document in documents})
        if not 2 <= folds <= works:
            raise InputError(f"Give from 2 folds to as many as there are works, here {works:,}.")
        fold_of = folds_by_work(documents, folds, settings.seed)
        numbers = progress.track(range(folds), "Folds")
        runs = [self._train_and_predict(fold_of != n, fold_of == n, settings) for n in numbers]
        return self._evaluation(runs, settings.indexer, f", {folds} folds")

    def test_from_year(self, year: int, settings: Settings) -> Evaluation:
        years = np.array([document.year or 0 for document in self._records])
        before, since = (years > 0) & (years < year), years >= year
        if not before.any() or not since.any():
            raise InputError(f"A split at {year} needs documents dated before it, and from it on.")
        self._skipped["without a date"] += int(np.sum(years == 0))
        run = self._train_and_predict(before, since, settings)
        return self._evaluation([run], settings.indexer, f", trained before {year}")

    def _train_and_predict(self, training: Array, tested: Array, settings: Settings) -> Predictions:
        rows = np.flatnonzero(training)
        model = train_model(self._documents.take(rows), self._gold[rows], self._thesaurus, settings)
        return self._predict(model, np.flatnonzero(tested))

    def _predict(self, model: Model, rows: Array) -> Predictions:
        documents = self._documents.take(rows).entries
        seen = model.training.seen_works(documents)
        unlabelled = np.diff(self._gold.indptr)[rows] == 0
        trained_on = np.array([document.id in seen for document in documents]) & ~unlabelled
        self._skipped["without a known descriptor"] += int(unlabelled.sum())
        self._skipped["of works that the model was trained on"] += int(trained_on.sum())
        rows = rows[~unlabelled & ~trained_on]
        blocks = []
        with progress.task("Suggesting", len(rows)) as advance:
            tested = self._documents.take(rows)
            for batch, block in in_shares(partial(_scores, model.for_scoring()), tested):
                blocks.append(block)
                advance(len(batch))
        scores = m.stacked(blocks, len(self._thesaurus))
        records, selected = [self._records[row] for row in rows], select(model, scores)
        gold, unknown = self._gold[rows], self._unknown[rows]
        return Predictions(records, scores, selected, gold, unknown, model.usage.frequencies)

    def _evaluation(self, runs: list[Predictions], method: Method, protocol: str) -> Evaluation:
        skipped = +self._skipped
        if not any(run.documents for run in runs):
            reasons = "; ".join(f"{count:,} {reason}" for reason, count in skipped.items())
            raise InputError(
                f"No document is left to evaluate on: {reasons}. "
                "Give other labelled documents, or split these with --folds."
            )
        measurements = measure(runs, self._thesaurus, calibrated=method == Method.ENSEMBLE)
        return Evaluation(method + protocol, measurements, skipped)


def _scores(model: Model, documents: Iterable[Document]) -> Sparse:
    return model.scores(model.featurizer.features(documents), model.thesaurus.live)
