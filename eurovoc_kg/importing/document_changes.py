"""Works out which stored documents the records of one `add` replace or amend."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from eurovoc_kg import progress
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.graph.texts import Entry, Texts
from eurovoc_kg.importing.stored_documents import Key, StoredDocuments, may_be_in
from eurovoc_kg.sources.corpus import Corpus
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.formats import without_suffix
from eurovoc_kg.sources.merging import merged, stated_fields
from eurovoc_kg.sources.readers.sheet import ReturnedSheet

logger = logging.getLogger(__name__)


class DocumentChanges:
    def __init__(self, texts: Texts, corpus: Corpus) -> None:
        self.dropped: set[Key] = set()
        """The stored documents that `new_documents` has replaced."""
        self.amendments: dict[Key, Document] = {}
        """Records to merge into their documents after all new documents are stored."""
        self._stored = StoredDocuments(texts)
        self._corpus = corpus
        self._stated: dict[Key, dict[str, int]] = {}
        """For each document of the run, a hash of each field that was stated."""
        self._described: dict[Key, dict[str, int]] = {}
        """The same for records without a text."""
        self._languages: defaultdict[str, list[str]] = defaultdict(list)
        self._new_keys: dict[Key, Key] = {}
        """The new key of each stored document whose language has changed."""
        self._first_with_id: dict[str, tuple[str, int]] = {}
        """The origin and a hash of the text of the first document with each id."""
        self._suffixed: list[str] = []
        self._repeats = 0

    def new_documents(self) -> Iterator[Document]:
        """The documents to store. Records without a full text come last."""
        corpus, others = self._corpus, []
        for document in progress.track(corpus.documents(self._versions), "Reading documents"):
            if document.text and "text" not in document.guessed:
                yield from self._take(corpus.location, *self._identified(document))
            else:
                others.append((corpus.location, document))
        in_full = set(self._stated)
        for location, record in sorted(others, key=lambda x: not (x[1].text or x[1].title)):
            if not record.text:
                yield from self._describe(location, record)
            elif work := self._work_in_full(record, in_full):
                yield from self._describe(location, replace(record, id=work, text=""))
            else:
                yield from self._take(location, *self._identified(record))
        if not self._stated and not any(isinstance(x, ReturnedSheet) for x in corpus.left_out):
            raise corpus.nothing_read()
        if self._suffixed:
            logger.warning(
                "Other documents have the same names, so these files got new ids: %s.",
                first_few(self._suffixed),
            )

    def counts(self, entries: Iterable[Entry]) -> Counter[str]:
        """How many documents were added, replaced, unchanged, or repeated within the run."""
        counts, stored = Counter[str](), self._stored.entries
        renamed = set(self._new_keys.values())
        for entry in (entry for entry in entries if entry.key in self._stated):
            if entry.key in stored:
                counts["unchanged" if stored[entry.key].digest == entry.digest else "replaced"] += 1
            else:
                counts["replaced" if entry.key in renamed else "added"] += 1
        return counts + Counter(repeated=self._repeats)

    def _versions(self, work: str) -> list[Document]:
        entries = self._stored.versions(work)
        return [Document(work, "", x.language, origin=x.origin) for x in entries]

    def _work_in_full(self, abstract: Document, in_run: set[Key]) -> str:
        """The id under which the abstract's full text is stored or in this run; else empty."""
        for work in (abstract.id, without_suffix(abstract.id)):
            stored = (x.language for x in self._stored.versions(work) if self._stored.is_full(x))
            languages = {
                *stored,
                *(x for x in self._languages.get(work, ()) if (work, x) in in_run),
            }
            if abstract.language in languages or (languages and "language" in abstract.guessed):
                return work
        return ""

    def _identified(self, document: Document) -> tuple[Document, Entry | None]:
        """The document with its final id and language, and the stored entry that it replaces."""
        stored, earlier = self._stored, None
        if document.origin:
            earlier = stored.same_file(document)
            document = replace(document, id=self._file_id(document, earlier))
            earlier = earlier if earlier and earlier.id == document.id else None
        self._first_with_id.setdefault(document.id, (document.origin, hash(document.text)))
        if document.key in stored.entries:
            return document, stored.entries[document.key]
        earlier = earlier or stored.same_text(document)
        if not earlier or earlier.key in self._stated or earlier.key in self._new_keys:
            return document, None
        if "language" in document.guessed:
            is_stated = "language" not in stored.opening(earlier.key).guessed
            is_same = is_stated and stored.same_text(document)
            if is_same or may_be_in(document.full_text, earlier.language):
                guessed = tuple(x for x in document.guessed if x != "language" or not is_stated)
                return replace(document, language=earlier.language, guessed=guessed), earlier
        self._new_keys[earlier.key] = document.key
        return document, earlier

    def _file_id(self, document: Document, earlier: Entry | None) -> str:
        """The id for a file's document. It gets a suffix if another file has the same name."""
        work = earlier.id if earlier else document.id
        if first := self._first_with_id.get(work):
            is_free = first[0] == document.origin or first[1] == hash(document.text)
        else:
            is_free = bool(earlier) or not any(
                map(self._stored.is_full, self._stored.versions(work))
            )
        if is_free:
            return work
        work = f"{document.id}~{document.origin}"
        if work not in self._first_with_id and not self._stored.versions(work):
            self._suffixed.append(f"{work} ({self._corpus.location})")
        return work

    def _take(self, location: str, record: Document, earlier: Entry | None) -> Iterator[Document]:
        if record.key in self._stated:
            if self._adds_to(self._stated[record.key], location, record):
                self._amend(replace(record, text=""))
            return
        self._stated[record.key] = _hashes(record)
        self._languages[record.id].append(record.language)
        if earlier is None:
            yield record
            return
        # Digests show that a record is unchanged without reading the stored text.
        if record.key == earlier.key and record.digest == earlier.digest:
            return
        document = merged(self._stored.opening(earlier.key), record)
        if document.key != earlier.key or document.digest != earlier.digest:
            self.dropped.add(earlier.key)
            yield document

    def _describe(self, location: str, record: Document) -> Iterator[Document]:
        """Amends the documents of a record without a text, or else stores its title as one."""
        work = record.id
        stored = (self._new_keys.get(x.key, x.key)[1] for x in self._stored.versions(work))
        languages = list(dict.fromkeys([*stored, *self._languages.get(work, ())]))
        if "language" not in record.guessed:
            language = self._new_keys.get(record.key, record.key)[1]
            languages = [language] if language in languages else []
        elif record.title:
            languages = [x for x in languages if self._is_title_of(record, x, len(languages) == 1)]
        for language in languages:
            version = replace(record, language=language)
            if self._adds_to(self._described.setdefault(version.key, {}), location, version):
                self._stated.setdefault(version.key, {})
                self._amend(version)
        if languages:
            return
        if record.title or self._corpus.allow_empty:
            record, earlier = self._identified(record)
            self._described[record.key] = _hashes(record)
            yield from self._take(location, record, earlier)
        else:
            self._corpus.left_out.append(LeftOut(location, "it has no text"))

    def _is_title_of(self, record: Document, language: str, is_only_version: bool) -> bool:
        """Whether a title whose language was detected belongs to the version in `language`."""
        if record.language == language:
            return True
        key = record.id, language
        stored = self._stored.entries.get(key)
        has_text = "text" in self._stated.get(key, ()) or bool(stored and stored.has_text)
        # An act has an official title in each language, so its title and text must agree.
        may_differ = not record.is_celex
        return is_only_version and has_text and (may_differ or may_be_in(record.title, language))

    def _adds_to(self, earlier: dict[str, int], location: str, record: Document) -> bool:
        """Whether the record adds fields to `earlier`. One that contradicts it is left out."""
        stated = _hashes(record)
        if any(earlier.get(name, value) != value for name, value in stated.items()):
            reason = f"an earlier document of this run has the same id and language ({record.id})"
            self._corpus.left_out.append(LeftOut(location, reason))
            return False
        is_repeat = stated.keys() <= earlier.keys()
        self._repeats += is_repeat
        earlier.update(stated)
        return not is_repeat

    def _amend(self, record: Document) -> None:
        key = record.key
        if key in self.amendments:
            record = merged(self.amendments[key], record)
        elif key in self._stored.entries and key not in self.dropped:
            stored = self._stored.opening(key)
            if merged(stored, record) == stored:
                return
        self.amendments[key] = record


def _hashes(record: Document) -> dict[str, int]:
    return {name: hash(value) for name, value in stated_fields(record).items()}
