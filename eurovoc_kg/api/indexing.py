"""Assigning descriptors, and measuring how well that goes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from eurovoc_kg.api.access import Access, Outcome
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.batches import BatchedDocuments
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError, InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.evaluation.trials import Evaluation, Examiner
from eurovoc_kg.indexing.indexer import Indexed, Indexer, model_target
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.steps.model import TRAIN, trained_model, training_subjects
from eurovoc_kg.steps.suggestions import INDEX, unreadable

logger = logging.getLogger(__name__)


class Indexing(Access):
    def train(self, **settings: Any) -> Outcome:
        """Learn from the documents that have descriptors."""
        return self._refresh([TRAIN], settings)

    def index(self) -> Outcome:
        """Write suggestions for every document, each from a model that did not see it."""
        trained = "model" in self._reading().state.layers
        outcome = self._refresh([INDEX] if trained else [TRAIN, INDEX], {})
        outcome.left_out = self._unindexed(outcome)
        return outcome

    def suggest(
        self, *sources: Source | Corpus, language: str | None = None, **options: Any
    ) -> list[Indexed]:
        """Rank descriptors for documents, and store nothing. See `suggest_each` for `options`."""
        corpus = Corpus.of(sources, language)
        indexed = list(self.suggest_each(corpus, **options))
        _warn_of(corpus, sources)
        return indexed

    def suggest_each(
        self,
        corpus: Corpus,
        *,
        model: str | Path | None = None,
        indexer: str | None = None,
        formula: str | None = None,
        **options: Any,
    ) -> Iterator[Indexed]:
        """Suggestions as the documents are read. `options` are those of `Indexer.suggest`."""
        chosen = self.indexer(model).using(indexer, formula)
        corpus.allow_empty = True
        return chosen.suggest(_readable(corpus, chosen), **options)

    def evaluate(
        self,
        *sources: Source | Corpus,
        language: str | None = None,
        folds: int | None = None,
        from_year: int | None = None,
        model: str | Path | None = None,
        indexer: str | None = None,
        formula: str | None = None,
    ) -> Evaluation:
        """Score the model on the documents' own descriptors, and keep the figures in the graph.

        With `folds` or `from_year`, models are instead trained and tested on splits of the
        documents: the workspace's own, unless sources are given.
        """
        corpus = Corpus.of(sources, language)
        if sum(choice is not None for choice in (folds, from_year, model)) > 1:
            raise InputError("Choose one of --folds, --from-year and --model.")
        if folds is None and from_year is None:
            if not corpus.sources:
                raise InputError("Name labelled documents, or split the workspace's with --folds.")
            chosen = self.indexer(model).using(indexer, formula)
            examiner = Examiner(
                BatchedDocuments.of(_readable(corpus, chosen)), chosen.model.thesaurus
            )
            evaluation = examiner.test(chosen.model)
            made_from = {} if model else self._reading().state.digests("structure", "model")
        else:
            inputs = self._reading()
            settings = inputs.state.settings.changed({"indexer": indexer, "formula": formula})
            if corpus.sources:
                examiner = Examiner(BatchedDocuments.of(corpus), inputs.thesaurus)
                made_from = inputs.state.digests("structure")
            else:
                subjects = training_subjects(inputs)
                examiner = Examiner(inputs.texts.documents, inputs.thesaurus, subjects)
                made_from = inputs.state.digests(*TRAIN.inputs, "reviews")
            evaluation = (
                examiner.test_from_year(from_year, settings)
                if from_year is not None
                else examiner.cross_validate(folds or 0, settings)
            )
        _warn_of(corpus, sources)
        if model is None:
            # No document's id: the label would outlast its removal.
            names = (
                "documents" if isinstance(s, Document) else Path(s).name for s in corpus.sources
            )
            self._keep(
                evaluation, first_few(list(dict.fromkeys(names))) or "the workspace", made_from
            )
        return evaluation

    def export_model(self, file: str | Path) -> None:
        """Write the model and the thesaurus as one file, for `model=` or `Indexer.load`."""
        target = model_target(file)
        self._restore("model")
        Indexer(self._reading().model).save(target)

    def indexer(self, model: str | Path | None = None) -> Indexer:
        """An exported model, else the workspace's, else one that knows only the thesaurus."""
        if model is not None:
            return Indexer.load(model)
        with suppress(BusyError):
            self._restore("model")
        inputs = self._reading()
        if "model" in inputs.state.withheld:
            logger.info("The model is withheld, so one is trained for now and not stored.")
            return Indexer(trained_model(inputs))
        if "model" in inputs.state.layers:
            return Indexer(inputs.model)
        nothing = m.from_rows([], len(inputs.thesaurus))
        logger.info("No model has been trained, so suggestions come from the thesaurus alone.")
        return Indexer(train_model(BatchedDocuments.of([]), nothing, inputs.thesaurus, Settings()))

    def _unindexed(self, outcome: Outcome) -> list[LeftOut]:
        """The documents for which a run could write no suggestions, because of their language."""
        if INDEX.layer not in outcome.layers:
            return []
        return [
            LeftOut(
                entry.id,
                f"it has no suggestions, as the thesaurus has no labels in {entry.language}",
            )
            for entry in unreadable(self._reading())
        ]


def _readable(corpus: Corpus, indexer: Indexer) -> Iterator[Document]:
    refused: list[LeftOut] = []
    any_read = False
    for document in corpus:
        if objection := indexer.objection(document):
            refused.append(LeftOut(corpus.location, objection))
        else:
            any_read = True
            yield document
    if not any_read:
        raise InputError(f"Cannot index {refused[0]}.")
    corpus.left_out += refused


def _warn_of(corpus: Corpus, sources: Sequence[object]) -> None:
    """A caller who passed no Corpus has no other way to learn what was left out."""
    if not any(source is corpus for source in sources):
        for record in corpus.left_out:
            logger.warning("Left out %s.", record)
