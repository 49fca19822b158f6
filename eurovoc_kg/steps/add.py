"""The `documents` layer: adding, replacing and removing documents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.batched import characters, in_batches
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import DCT, EKG, ELI, PREFIXES, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.terms import Minter, describe
from eurovoc_kg.graph.texts import Batch, Entry, NewBatch, Texts
from eurovoc_kg.graph.watchlist import forget_matches
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.authorities import authority_links
from eurovoc_kg.wording import first_few
from eurovoc_kg.workers import spread

Key = tuple[str, str]
_DATE_TYPES = {4: XSD.gYear, 7: XSD.gYearMonth, 10: XSD.date}


def add_documents(draft: Draft, corpus: Corpus) -> Counter[str]:
    """Count the documents as added, replaced, unchanged, and repeated within the run."""
    texts = Texts(draft)
    changes = _Changes(texts)
    batches = _written(draft, texts, in_batches(changes.new_documents(corpus), characters))
    if batches or changes.relabelled:
        _put(
            draft, texts, [*_revised(draft, texts, changes.replaced, changes.relabelled), *batches]
        )
    return changes.fates


class _Content(NamedTuple):
    """Enough of a record to tell whether a later one repeats it."""

    fingerprint: str
    subjects: int
    date: str

    def agrees_with(self, later: "_Content") -> bool:
        return self[:2] == later[:2] and later.date in ("", self.date)


class _Changes:
    """Tells what the documents of a run change."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._held = {entry.key: entry for entry in texts.entries()}
        self._owners = {x.id: (x.origin, x.fingerprint) for x in self._held.values()}
        self._seen: dict[Key, _Content] = {}
        self.fates: Counter[str] = Counter()
        self.replaced: set[Key] = set()
        self.relabelled: dict[Key, tuple[str, ...]] = {}
        """A title alone gives a document its subjects, and does not take the place of its text."""

    def new_documents(self, corpus: Corpus) -> Iterator[Document]:
        for given in progress.track(corpus.documents(self._texts.with_ids), "Reading documents"):
            document = _told_apart(given, self._owners)
            key, earlier = document.key, self._held.get(document.key)
            is_description = False
            if earlier and earlier.has_text and not document.text:
                is_description, subjects = True, document.subjects or earlier.subjects
                digest = earlier.digest if subjects == earlier.subjects else ""
                content = _Content(earlier.fingerprint, hash(subjects), "")
            else:
                document = _with_earlier_subjects(document, earlier)
                digest = document.digest
                content = _Content(document.fingerprint, hash(document.subjects), document.date)
            if key in self._seen and not self._seen[key].agrees_with(content):
                reason = "an earlier document of this run has the same id and language"
                corpus.left_out.append(LeftOut(corpus.location, f"{reason} ({document.id})"))
                continue
            fate = self._fate(key, digest)
            self.fates[fate] += 1
            self._seen[key] = content
            if fate == "replaced" and is_description:
                self.relabelled[key] = document.subjects
            elif fate in ("added", "replaced"):
                self.replaced.update([key] if earlier else [])
                yield document

    def _fate(self, key: Key, digest: str) -> str:
        if key in self._seen:
            return "repeated"
        if key not in self._held:
            return "added"
        return "unchanged" if self._held[key].digest == digest else "replaced"


def remove_documents(draft: Draft, ids: Iterable[str], language: str | None) -> int:
    texts = Texts(draft)
    wanted = set(map(document_id, ids))
    keys = {e.key for e in texts.entries() if e.id in wanted and language in (None, e.language)}
    unknown = sorted(wanted - {work for work, _ in keys})
    if unknown:
        version = f" in the language {language}" if language else ""
        raise InputError(f"The workspace has no document {first_few(unknown)}{version}.")
    _put(draft, texts, _revised(draft, texts, keys, {}))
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


def _revised(
    draft: Draft, texts: Texts, dropped: set[Key], subjects: dict[Key, tuple[str, ...]]
) -> list[Batch]:
    """The stored batches less some documents, and with new subjects for others."""
    changed = dropped | subjects.keys()
    left = [x for x in texts.batches if not dropped.issuperset(e.key for e in x.entries)]
    touched = [n for n, x in enumerate(left) if not changed.isdisjoint(e.key for e in x.entries)]
    rewritten = (
        [
            replace(document, subjects=subjects.get(document.key, document.subjects))
            for document in texts.read(left[number])
            if document.key not in dropped
        ]
        for number in touched
    )
    new = dict(zip(touched, _written(draft, texts, rewritten), strict=True))
    return [new.get(number, batch) for number, batch in enumerate(left)]


def _written(draft: Draft, texts: Texts, batches: Iterable[list[Document]]) -> list[Batch]:
    return list(map(texts.write, spread(partial(_new_batch, draft.mint), batches)))


def _new_batch(mint: Minter, documents: list[Document]) -> NewBatch:
    return NewBatch.of(documents, (x for document in documents for x in _triples(document, mint)))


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
