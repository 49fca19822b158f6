"""Document profiles, and summaries by subject."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, tee
from pathlib import Path

from eurovoc_kg import progress
from eurovoc_kg.api.documents import is_id, is_stored, one_document, stored
from eurovoc_kg.api.indexing import indexer_of
from eurovoc_kg.api.profiler import GivenWords, Profiler, Request
from eurovoc_kg.api.relating import COLUMNS, duplicates_of, similar_rows
from eurovoc_kg.api.session import IN_MEMORY_UP_TO, Outcome, Session, Write
from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import BusyError, InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.base.workers import share
from eurovoc_kg.edits.confirmations import as_confirmed, confirmations
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.importing.goods import put_goods, stored_goods
from eurovoc_kg.profile.profile import Profile, Summary
from eurovoc_kg.profile.summary import subject_summary
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.model import MODEL
from eurovoc_kg.steps.profiles import put_profiles, put_summary
from eurovoc_kg.steps.search import gazetteers
from eurovoc_kg.steps.similarity import SIMILARITY
from eurovoc_kg.steps.step import Step
from eurovoc_kg.steps.word_counts import WORDS, uncounted_documents, word_counts
from eurovoc_kg.text.languages import language_code

_CHARACTERS_AT_ONCE = 100_000


def located(
    contents: Contents, source: Source | Corpus, language: str | None
) -> tuple[Document, str]:
    """A source's document, and the file or address that it came from, if any."""
    document = one_document(contents, source, language)
    if isinstance(source, Corpus):
        return document, source.location
    return document, "" if isinstance(source, Document) or is_id(contents, source) else str(source)


def profiles(
    session: Session,
    documents: Iterable[tuple[Document, str]],
    label_language: str | None,
    reference: Sequence[Source],
    with_descriptors: bool = True,
) -> Iterator[Profile]:
    """The profiles of documents with their locations, related documents included.

    Suggesting takes half the time, so a caller that shows no descriptors can leave that out.
    """
    contents = (
        session.read(MODEL, SIMILARITY) if reference else _read_counted(session, MODEL, SIMILARITY)
    )
    shown = contents.label_language(label_language)
    layer = contents.state.layers.get(SIMILARITY.layer)
    requests, again = tee(
        Request(*x, is_stored(contents, x[0]), with_descriptors) for x in documents
    )

    def with_related(profile: Profile, request: Request) -> Profile:
        profile = replace(profile, duplicates=duplicates_of(contents, request.document))
        if layer and layer.files:
            rows = similar_rows(contents, request.document, "", None, shown or profile.language)
            return replace(profile, related=[dict(zip(COLUMNS, x, strict=True)) for x in rows])
        if contents.versions:
            profile.notes.append("For related documents, run: eurovoc-kg relate")
        return profile

    made = _profiles(contents, requests, shown, reference, with_descriptors)
    return map(with_related, made, again)


def store_profiles(
    session: Session, ids: Sequence[str], label_language: str | None, reference: Sequence[Source]
) -> Outcome:
    contents = session.read(MODEL) if reference else _read_counted(session, MODEL)
    contents.require("documents")
    # `stored` reads the text, so it is called only for its error.
    works = {document_id(x) if is_id(contents, x) else stored(contents, x, None).id for x in ids}
    rows = [n for n, entry in enumerate(contents.texts.entries()) if not ids or entry.id in works]
    confirmed = confirmations(contents)
    requests = (
        Request(as_confirmed(x, confirmed), "", True) for x in contents.texts.documents.take(rows)
    )
    made = _profiles(contents, requests, contents.label_language(label_language), reference)
    # Without a reference, keywords are measured against the other documents.
    used = contents.state.digests("structure", "goods", *(() if reference else ("documents",)))
    with _writing_about(session, contents) as write:
        put_profiles(write.draft, progress.track(made, "Profiling", len(rows)), used)
    return write.outcome


def summary(
    session: Session,
    document: Document,
    concept: str,
    label_language: str | None,
    sentences: int,
    store: bool,
) -> Summary:
    if sentences < 1:
        raise InputError("A summary needs at least 1 sentence.")
    contents = session.read(MODEL)
    shown = contents.label_language(label_language, document.language)
    thesaurus = contents.thesaurus
    number, indexer = contents.lookup.one(concept), indexer_of(contents)
    if objection := indexer.objection(document):
        raise InputError(f"Cannot summarise {document.id}: {objection}.")
    if store and not is_stored(contents, document):
        raise InputError("Only a stored document's summary can be kept. Add it first.")
    found = subject_summary(document, number, indexer.model, sentences)
    made = Summary(*document.key, thesaurus.iris[number], thesaurus.label(number, shown), found)
    if store:
        with _writing_about(session, contents) as write:
            put_summary(write.draft, made, contents.state.digests("structure", MODEL.layer))
    return made


def load_goods(session: Session, file: Path, language: str | None, encoding: str | None) -> int:
    from eurovoc_kg.sources.goods import read_goods  # A profile need not wait for the RDF reader.

    Corpus([], language, encoding)  # It checks both.
    goods = read_goods(file, language_code(language) if language else "", encoding or "utf-8")
    with session.writing(creating=True) as write:
        put_goods(write.draft, goods)
    return len({entry.code[:4] for entry in goods})


def _read_counted(session: Session, *needed: Step) -> Contents:
    """The newest state, after a large collection has had its word counts written."""
    if (waiting := uncounted_documents(session.read(*needed))) > IN_MEMORY_UP_TO:
        session.try_to_run(
            WORDS, why=f"Counting the words of {counted(waiting, 'document')}, once."
        )
    return session.read()


@cached
def _profiler(contents: Contents) -> Profiler:
    goods = stored_goods(contents.state)
    return Profiler(indexer_of(contents), gazetteers(contents), goods, contents.mint)


def _profiles(
    contents: Contents,
    requests: Iterable[Request],
    shown: str,
    reference: Sequence[Source],
    with_descriptors: bool = True,
) -> Iterator[Profile]:
    sources = [reference] if isinstance(reference, str | Path) else reference
    words = GivenWords(list(Corpus(sources))) if sources else word_counts(contents)
    batches = in_batches(requests, lambda x: characters(x.document), weight=_CHARACTERS_AT_ONCE)
    work = partial(_profiler(contents).profiles, words, shown, with_descriptors)
    return chain.from_iterable(share(work, batches))


@contextmanager
def _writing_about(session: Session, contents: Contents) -> Iterator[Write]:
    """A write for results that were computed from `contents` before the lock was taken."""
    with session.writing() as write:
        sources = ("documents", "structure")
        if write.draft.digests(*sources) != contents.state.digests(*sources):
            raise BusyError("Another command has just changed the workspace. Try again.")
        yield write
