"""The `documents` layer: adding, replacing and removing documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import DCT, EKG, ELI, PREFIXES, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter, describe
from eurovoc_kg.graph.texts import BATCH_SIZE, Batch, Entry, Texts
from eurovoc_kg.graph.watchlist import forget_matches
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.authorities import authority_links
from eurovoc_kg.wording import first_few

Key = tuple[str, str]
_DATE_TYPES = {4: XSD.gYear, 7: XSD.gYearMonth, 10: XSD.date}


def add_documents(draft: Draft, corpus: Corpus) -> Counter[str]:
    """Count the documents as added, replaced, unchanged, and repeated within the run."""
    texts = Texts(draft)
    held = {entry.key: entry for entry in texts.entries()}
    owners = {entry.id: (entry.origin, entry.fingerprint) for entry in held.values()}
    stored = cache(lambda: {document.key: document for document in texts.documents()})
    seen: dict[Key, str] = {}
    fates: Counter[str] = Counter()
    replaced: set[Key] = set()
    batches: list[Batch] = []
    waiting: list[Document] = []
    for document in progress.track(corpus.documents(texts.with_ids), "Reading documents"):
        document = _told_apart(document, owners)
        earlier = held.get(document.key)
        if earlier and earlier.has_text and not document.text:
            document = _with_earlier_text(document, stored()[document.key])
        document = _with_earlier_subjects(document, earlier)
        digest = document.digest
        if document.key in seen:
            if seen[document.key] != digest:
                reason = "an earlier document of this run has the same id and language"
                corpus.left_out.append(LeftOut(corpus.location, f"{reason} ({document.id})"))
            else:
                fates["repeated"] += 1
            continue
        seen[document.key] = digest
        if earlier and earlier.digest == digest:
            fates["unchanged"] += 1
            continue
        fates["replaced" if earlier else "added"] += 1
        if earlier:
            replaced.add(document.key)
        waiting.append(document)
        if len(waiting) == BATCH_SIZE:
            batches.append(_batch(draft, texts, waiting))
            waiting = []
    batches += [_batch(draft, texts, waiting)] if waiting else []
    if batches:
        _put(draft, texts, [*_without(draft, texts, replaced), *batches])
    return fates


def remove_documents(draft: Draft, ids: Iterable[str], language: str | None) -> int:
    texts = Texts(draft)
    wanted = set(map(document_id, ids))
    keys = {e.key for e in texts.entries() if e.id in wanted and language in (None, e.language)}
    unknown = sorted(wanted - {work for work, _ in keys})
    if unknown:
        version = f" in the language {language}" if language else ""
        raise InputError(f"The workspace has no document {first_few(unknown)}{version}.")
    _put(draft, texts, list(_without(draft, texts, keys)))
    forget_matches(draft, wanted - {entry.id for entry in texts.entries()})
    return len(keys)


def _told_apart(document: Document, owners: dict[str, tuple[str, str]]) -> Document:
    """A file's name is no identity: another file with the same name gets an id of its own."""
    if not document.origin:
        owners.setdefault(document.id, ("", ""))
        return document
    origin, fingerprint = owners.setdefault(document.id, (document.origin, document.fingerprint))
    if document.origin == origin or document.id.endswith(f"~{document.origin}"):
        return document
    if fingerprint == document.fingerprint:
        return document
    return replace(document, id=f"{document.id}~{document.origin}")


def _with_earlier_text(document: Document, earlier: Document) -> Document:
    """A title alone describes a document; it does not take the place of its text."""
    return replace(earlier, subjects=document.subjects or earlier.subjects)


def _with_earlier_subjects(document: Document, earlier: Entry | None) -> Document:
    """Subjects from a notice or a table outlast a rerun, and pass from a title to its full text.

    They also outlast the editing of a plain file, which has no place for subjects of its own.
    """
    if document.subjects or not earlier:
        return document
    inherits = (
        document.origin or not earlier.has_text or document.fingerprint == earlier.fingerprint
    )
    return replace(document, subjects=tuple(earlier.subjects)) if inherits else document


def _without(draft: Draft, texts: Texts, keys: set[Key]) -> Iterator[Batch]:
    for batch in texts.batches:
        if keys.isdisjoint(entry.key for entry in batch.entries):
            yield batch
        elif kept := [document for document in texts.read(batch) if document.key not in keys]:
            yield _batch(draft, texts, kept)


def _batch(draft: Draft, texts: Texts, documents: Sequence[Document]) -> Batch:
    triples = (triple for document in documents for triple in _triples(document, draft.mint))
    return texts.write(documents, draft.objects.put_triples(triples))


def _put(draft: Draft, texts: Texts, batches: list[Batch]) -> None:
    texts.batches = batches
    if batches:
        draft.put("documents", Recipe(1), [batch.segment for batch in batches], texts.files())
    else:
        draft.layers.pop("documents", None)


def _triples(document: Document, mint: Minter) -> Iterator[Triple]:
    date = document.date and Literal(document.date, datatype=_DATE_TYPES[len(document.date)])
    # Cellar's own IRIs escape brackets and slashes.
    work = NamedNode(PREFIXES["celex"] + quote(document.id, safe="")) if document.is_celex else None
    return describe(
        mint.document(document.key),
        EKG.Document,
        (DCT.identifier, document.id),
        (EKG.language, document.language),
        (DCT.title, document.title),
        (DCT.date, date),
        (EKG.year, document.year),
        (ELI.realizes, work),
        *authority_links(document),
    )
