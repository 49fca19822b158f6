"""Choosing an indexer, and measuring how well it does."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from eurovoc_kg.api.session import Outcome, Session
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError, InputError
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.evaluation.evaluator import Evaluation, Evaluator
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import Digests
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.indexing.training import train_model
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.steps.evaluations import put_evaluation
from eurovoc_kg.steps.model import MODEL, stored_model, trained_model
from eurovoc_kg.steps.reviews import reviewed_subjects
from eurovoc_kg.steps.suggestions import SUGGESTIONS, unreadable
from eurovoc_kg.text.batched_documents import BatchedDocuments

logger = logging.getLogger(__name__)

Sources = Sequence[Source | Corpus]


@cached
def indexer_of(contents: Contents) -> Indexer:
    """The workspace's model, or else one that knows only the thesaurus."""
    if MODEL.layer in contents.state.layers:
        return Indexer(stored_model(contents))
    if MODEL.layer in contents.state.withheld:
        logger.info("The model is withheld, so one is trained for now and not stored.")
        return Indexer(trained_model(contents))
    nothing = m.from_rows([], len(contents.thesaurus))
    logger.info("No model has been trained, so suggestions come from the thesaurus alone.")
    return Indexer(train_model(BatchedDocuments.of([]), nothing, contents.thesaurus, Settings()))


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
    reason = "it has no suggestions, as the thesaurus has no labels in"
    return [LeftOut(entry.id, f"{reason} {entry.language}") for entry in entries]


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
        made_from = {} if model else session.read(MODEL).state.digests("structure", MODEL.layer)
        chosen = (Indexer.load(model) if model else indexer_of(session.read())).using(part, formula)
        documents = BatchedDocuments.of(readable(sources, language, chosen))
        evaluation = Evaluator(documents, chosen.model.thesaurus).test(chosen.model)
        return evaluation if model else keep(session, evaluation, made_from, sources)
    contents = session.read()
    settings = contents.state.settings.changed({"indexer": part, "formula": formula})
    if has_sources:
        documents = BatchedDocuments.of(readable(sources, language, None))
        evaluator, used = Evaluator(documents, contents.thesaurus), ["structure"]
    else:
        subjects, used = reviewed_subjects(contents), [*MODEL.inputs, "reviews"]
        evaluator = Evaluator(contents.texts.documents, contents.thesaurus, subjects)
    if from_year is None:
        evaluation = evaluator.cross_validate(folds or 0, settings)
    else:
        evaluation = evaluator.test_from_year(from_year, settings)
    return keep(session, evaluation, contents.state.digests(*used), sources)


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
