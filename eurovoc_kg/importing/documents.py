"""The `documents` layer: adding, replacing and removing documents."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.base.workers import share
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import DCT, EKG, ELI, PREFIXES, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter, stated
from eurovoc_kg.graph.texts import Batch, NewBatch, Texts
from eurovoc_kg.importing.document_changes import DocumentChanges
from eurovoc_kg.importing.stored_documents import Key
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.identifiers import eli, language_iri
from eurovoc_kg.sources.merging import merged
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.news import forget_matches

_DATE_TYPES = {4: XSD.gYear, 7: XSD.gYearMonth, 10: XSD.date}


def add_documents(draft: Draft, corpus: Corpus) -> Counter[str]:
    """Store the documents. Returns how many were added, replaced, unchanged or repeated."""
    texts = Texts(draft)
    changes = DocumentChanges(texts, corpus)
    new = _written(draft, texts, in_batches(changes.new_documents(), characters))
    if new or changes.amendments:
        old = _revised(draft, texts, texts.batches, changes.dropped, changes.amendments)
        _put(draft, texts, [*old, *_revised(draft, texts, new, set(), changes.amendments)])
    return changes.counts(texts.entries())


def remove_documents(draft: Draft, ids: Iterable[str], language: str | None) -> None:
    """Remove documents from their layer and from the news. Other layers follow later."""
    texts = Texts(draft)
    wanted = set(map(document_id, ids))
    keys = {e.key for e in texts.entries() if e.id in wanted}
    if language:
        stored = {work: [x for own, x in keys if own == work] for work, _ in keys}
        keys = {(work, x) for work in stored if (x := closest(language, stored[work]))}
    unknown = sorted(wanted - {work for work, _ in keys})
    if unknown:
        version = f" in the language {language}" if language else ""
        raise InputError(f"The workspace has no document {first_few(unknown)}{version}.")
    _put(draft, texts, _revised(draft, texts, texts.batches, keys, {}))
    draft.removed = keys
    forget_matches(draft, wanted - {entry.id for entry in texts.entries()})


def _revised(
    draft: Draft,
    texts: Texts,
    batches: list[Batch],
    dropped: set[Key],
    amendments: dict[Key, Document],
) -> list[Batch]:
    """The batches without the `dropped` documents, and with the `amendments` merged in."""
    changed = dropped | amendments.keys()
    left = [x for x in batches if not dropped.issuperset(e.key for e in x.entries)]
    touched = [n for n, x in enumerate(left) if not changed.isdisjoint(e.key for e in x.entries)]
    rewritten = (
        [
            merged(document, amendments[document.key]) if document.key in amendments else document
            for document in texts.read(left[number])
            if document.key not in dropped
        ]
        for number in touched
    )
    new = dict(zip(touched, _written(draft, texts, rewritten), strict=True))
    return [new.get(number, batch) for number, batch in enumerate(left)]


def _written(draft: Draft, texts: Texts, batches: Iterable[list[Document]]) -> list[Batch]:
    return list(map(texts.write, share(partial(_new_batch, draft.mint), batches)))


def _new_batch(mint: Minter, documents: list[Document]) -> NewBatch:
    return NewBatch.of(documents, (x for document in documents for x in _triples(document, mint)))


def _put(draft: Draft, texts: Texts, batches: list[Batch]) -> None:
    texts.batches = batches
    if batches:
        draft.put("documents", Recipe(1), [batch.segment for batch in batches], texts.files())
    else:
        draft.layers.pop("documents", None)


def _triples(document: Document, mint: Minter) -> list[str]:
    date = document.date and Literal(document.date, datatype=_DATE_TYPES[len(document.date)])
    # Cellar's own IRIs escape brackets and slashes.
    celex = PREFIXES["celex"] + quote(document.id, safe="") if document.is_celex else ""
    authorities = (DCT.language, language_iri(document.language)), (EKG.eli, eli(document))
    return stated(
        mint.document(document.key),
        EKG.Document,
        (DCT.identifier, document.id),
        (EKG.language, document.language),
        (DCT.title, document.title),
        (DCT.date, date),
        (EKG.year, document.year),
        *((ELI.realizes, NamedNode(iri)) for iri in dict.fromkeys((celex, document.work)) if iri),
        *((link, NamedNode(iri)) for link, iri in authorities if iri),
    )
