"""Choosing an indexer, and measuring how well it does."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from eurovoc_kg.api.session import Outcome, Session
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError, InputError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.evaluation.evaluator import Evaluation, Evaluator
from eurovoc_kg.evaluation.measurements import Predictions
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Digests
from eurovoc_kg.importing.base_model import STANDARD, model_path, note_age
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.indexing.local.examples import Examples
from eurovoc_kg.indexing.local.model import with_local_layer
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.steps.evaluations import put_evaluation
from eurovoc_kg.steps.house_rules import BASE
from eurovoc_kg.steps.model import (
    MODEL,
    base_model,
    has_model,
    model_digests,
    stored_model,
    trained_model,
    with_rules,
)
from eurovoc_kg.steps.reviews import reviewed_subjects
from eurovoc_kg.steps.suggestions import SUGGESTIONS, unreadable
from eurovoc_kg.text.batched_documents import BatchedDocuments

logger = logging.getLogger(__name__)

Sources = Sequence[Source | Corpus]


@cached
def indexer_of(contents: Contents) -> Indexer:
    """The workspace's model, or else one that knows only the thesaurus."""
    if MODEL.layer in contents.state.withheld:
        logger.info("The model is withheld, so one is trained for now and not stored.")
        return Indexer(with_rules(contents, trained_model(contents)))
    if has_model(contents.state):
        return Indexer(stored_model(contents))
    nothing = m.from_rows([], len(contents.thesaurus))
    logger.info(
        "No model has been trained, so suggestions come from the thesaurus alone. For EuroVoc, "
        "run `eurovoc-kg setup` once, and then `eurovoc-kg load standard`."
    )
    untrained = train_model(BatchedDocuments.of([]), nothing, contents.thesaurus, Settings())
    return Indexer(with_rules(contents, untrained))


def chosen_indexer(session: Session, model: str | Path | None) -> Indexer:
    """The named model, else the workspace's, else, with no workspace, the standard one."""
    if model is None and not session.has_no_workspace:
        return indexer_of(session.read(MODEL))
    file = model_path(STANDARD if model is None else model, by_default=model is None)
    indexer = Indexer.load(file)
    note_age(indexer.model, file)
    return indexer


def train(
    session: Session,
    seed: int | None,
    part: str | None,
    formula: str | None,
    encoder: str | Path | None,
) -> Outcome:
    if encoder == "none":
        encoder = ""
    elif encoder and (folder := Path(encoder).expanduser()).is_dir():
        encoder = folder.resolve()  # A later command may run in another folder.
    name = None if encoder is None else str(encoder)
    return session.run(MODEL, seed=seed, indexer=part, formula=formula, encoder=name)


def readable(
    sources: Sources, language: str | None, indexer: Indexer | None, allow_empty: bool = False
) -> Iterator[Document]:
    """The documents that the indexer can read. The others are logged, or go to a given Corpus."""
    corpus, refused, any_read = Corpus.of(sources, language), list[LeftOut](), False
    for document in corpus.documents(allow_empty=allow_empty):
        if objection := indexer and indexer.objection(document):
            refused.append(LeftOut(corpus.location, objection))
        else:
            any_read = True
            yield document
    if not any_read:
        raise InputError(f"Cannot index {refused[0]}.")
    corpus.left_out += refused
    for record in () if any(source is corpus for source in sources) else corpus.left_out:
        logger.warning("Left out %s.", record)


def unindexed(session: Session, outcome: Outcome) -> list[LeftOut]:
    """The documents for which a run could write no suggestions, because of their language."""
    entries = unreadable(session.read()) if SUGGESTIONS.layer in outcome.layers else []
    reason = "has no suggestions, as the thesaurus has no labels in that language"
    return [LeftOut(entry.id, f"its text in {entry.language!r} {reason}") for entry in entries]


def evaluate(
    session: Session,
    sources: Sources,
    language: str | None,
    folds: int | None,
    from_year: int | None,
    model: str | Path | None,
    part: str | None,
    formula: str | None,
) -> Evaluation:
    if sum(choice is not None for choice in (folds, from_year, model)) > 1:
        raise InputError("Choose one of --folds, --from-year and --model.")
    has_sources = bool(Corpus.of(sources, language).sources)
    if folds is None and from_year is None:
        if not has_sources:
            raise InputError("Name labelled documents, or split the workspace's with --folds.")
        is_own = model is None and not session.has_no_workspace
        made_from = model_digests(session.read(MODEL).state) if is_own else {}
        chosen = chosen_indexer(session, model).using(part, formula)
        documents = BatchedDocuments.on_disk(readable(sources, language, chosen))
        evaluation = Evaluator(documents, chosen.model.thesaurus).test(chosen.model)
        return keep(session, evaluation, made_from, sources) if is_own else evaluation
    contents = session.read()
    settings = contents.state.settings.changed({"indexer": part, "formula": formula})
    if has_sources:
        documents = BatchedDocuments.on_disk(readable(sources, language, None))
        subjects, used = None, ["structure"]
    else:
        documents = contents.texts.documents
        subjects, used = reviewed_subjects(contents), [*MODEL.inputs, "reviews"]
    if BASE in contents.state.layers:
        base = Indexer(with_rules(contents, base_model(contents))).using(part, formula).model
        evaluator: Evaluator = _LocalEvaluator(documents, base, subjects)
        settings, used = replace(settings, indexer=base.method), [*used, BASE]
    else:
        evaluator = Evaluator(documents, contents.thesaurus, subjects)
    if from_year is None:
        evaluation = evaluator.cross_validate(folds or 0, settings)
    else:
        evaluation = evaluator.test_from_year(from_year, settings)
    return keep(session, evaluation, contents.state.digests(*used), sources)


class _LocalEvaluator(Evaluator):
    """Trains only a local layer on each split."""

    def __init__(self, documents: BatchedDocuments, base: Model, subjects: Sparse | None) -> None:
        super().__init__(documents, base.thesaurus, subjects)
        self._base = base
        self._read: Examples | None = None

    def _train_and_predict(self, training: Array, tested: Array, settings: Settings) -> Predictions:
        rows = np.flatnonzero(training)
        model = with_local_layer(
            self._base, self._documents.take(rows), self._gold[rows], self._read
        )
        self._read = model.layer.examples if model.layer else None
        return self._predict(model, np.flatnonzero(tested))


def keep(
    session: Session, evaluation: Evaluation, made_from: Digests, sources: Sources = ()
) -> Evaluation:
    """Store the figures and return them. A busy workspace does not cost minutes of work."""
    # No document's id: the label would outlast its removal.
    names = (
        "documents" if isinstance(x, Document) else Path(x).name for x in Corpus.of(sources).sources
    )
    label = first_few(list(dict.fromkeys(names))) or "the workspace"
    try:
        with session.writing() as write:
            put_evaluation(write.draft, evaluation, label, made_from)
    except BusyError as error:
        logger.warning("The figures are not stored in the graph. %s", error)
    return evaluation
