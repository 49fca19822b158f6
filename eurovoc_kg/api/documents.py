"""Finding a stored document, and removing documents."""

import logging
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from eurovoc_kg.api.session import Outcome, Session
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.edits.confirmations import as_confirmed, confirmations
from eurovoc_kg.edits.deciding import one_at_a_time
from eurovoc_kg.edits.sealing import seal_entries
from eurovoc_kg.graph.clearing import discard_note, notes
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.importing.documents import remove_documents
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.search import search_index, unindexed_documents
from eurovoc_kg.text.celex import celex_number
from eurovoc_kg.text.languages import language_code

logger = logging.getLogger(__name__)


def stored(contents: Contents, id: str, language: str | None) -> Document:
    work = document_id(id)
    versions = sorted(contents.versions.get(work, ()))
    if not versions:
        raise InputError(f"The workspace has no document {work}.")
    wanted = language_code(language) if language else min(versions, key="en".__ne__)
    chosen = closest(wanted, versions)
    if chosen is None:
        raise InputError(f"{work} is not held in {wanted}, only in {', '.join(versions)}.")
    if not unindexed_documents(contents):
        document = search_index(contents).document(contents.versions[work][chosen])
    else:
        document = next(d for d in contents.texts.with_ids({work}) if d.language == chosen)
    return as_confirmed(document, confirmations(contents))


def is_stored(contents: Contents, document: Document) -> bool:
    """Whether this very text is stored under this id."""
    return contents.fingerprints.get(document.key) == document.fingerprint


def is_id(contents: Contents, source: object) -> bool:
    return isinstance(source, str) and document_id(source) in contents.versions


def one_document(contents: Contents, source: Source | Corpus, language: str | None) -> Document:
    if is_id(contents, source):
        return stored(contents, str(source), language)
    is_bare = isinstance(source, str) and not re.search(r"[/\\.:]|^-$", source)
    if is_bare and not Path(str(source)).exists() and not celex_number(str(source)):
        raise InputError(f"The workspace has no document {source}, and there is no such file.")
    found = list(islice(Corpus.of([source], language), 2))
    if len(found) > 1:
        raise InputError(
            "This source holds several documents. Give one, or add them and give an id."
        )
    return found[0]


def remove(session: Session, ids: Iterable[str], language: str | None) -> Outcome:
    session.workspace.require()
    with one_at_a_time(session.workspace.root), session.writing() as (draft, outcome, _):
        seal_entries(draft)  # An earlier run may have been stopped just after it published.
        remove_documents(draft, ids, language and language_code(language))
        outcome.documents["removed"] = len(draft.removed)
        for note in notes(draft.root):  # An interrupted run may have left work on them.
            discard_note(note)
        draft.discard_store()  # A store keeps the strings of deleted triples.
        draft.afterwards.append(seal_entries)  # The first review may come while this runs.
    if withheld := sorted(draft.withheld - set(draft.manifest.withheld)):
        logger.info(
            "Withheld what had learnt from these documents: %s. `eurovoc-kg build` makes it "
            "again, and so does a command that needs it.",
            ", ".join(withheld),
        )
    if session.workspace.has_old_states():
        logger.warning(
            "Another program is reading the old state. It is deleted when that has ended."
        )
    return outcome
