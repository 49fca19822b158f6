"""Finding the stored document that matches a new one, even after a move or a small edit."""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.graph.texts import Entry, Texts
from eurovoc_kg.text.languages import detect_language
from eurovoc_kg.text.words import LETTERS

Key = tuple[str, str]

_OPENING = 200
_SUFFIX = re.compile(r"~[0-9a-f]{8}$")


class StoredDocuments:
    """The documents that were stored before a run. Batches are read only when needed."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self.entries = {entry.key: entry for entry in texts.entries()}
        self._batches = {entry.key: batch for batch in texts.batches for entry in batch.entries}
        self._by_name = grouped((_name(entry.id), entry) for entry in self.entries.values())
        files = [entry for entry in self.entries.values() if entry.origin]
        self._files = {(_file_name(entry.id), entry.origin): entry for entry in files}
        # By file name without folders, and by fingerprint.
        self._alike = grouped((key, x) for x in files for key in (_file_name(x.id), x.fingerprint))
        self._openings: dict[Key, Document] = {}

    def versions(self, work: str) -> list[Entry]:
        return [entry for entry in self._by_name.get(_name(work), ()) if entry.id == work]

    def is_full(self, entry: Entry) -> bool:
        """Whether it has a full text, and not only a title or an abstract."""
        return entry.has_text and "text" not in self.opening(entry.key).guessed

    def opening(self, key: Key) -> Document:
        """The stored document, with only the start of its text."""
        if key not in self._openings:
            for document in self._texts.read(self._batches[key]):
                self._openings[document.key] = replace(document, text=document.text[:_OPENING])
        return self._openings[key]

    def same_file(self, document: Document) -> Entry | None:
        """The entry that was read from this file, from a copy of it, or before it was moved."""
        name = _file_name(document.id)
        if entry := self._files.get((name, document.origin)):
            return entry
        gone = (entry for key in (document.fingerprint, name) for entry in self._gone_files(key))
        moved = (entry for entry in gone if _is_edit(self._text(entry), document.text))
        same_name = self._by_name.get(_name(document.id), ())
        copies = (entry for entry in same_name if self._has_text_of(entry, document))
        return next(copies, None) or next(moved, None)

    def same_text(self, document: Document) -> Entry | None:
        """The entry with nearly this text in another language, if either language is a guess."""
        for entry in self.versions(document.id):
            old = self.opening(entry.key)
            if "language" not in (*old.guessed, *document.guessed):
                continue
            if not old.text and not document.text:
                is_same = _is_edit(old.title, document.title)
            elif not old.text:
                is_same = "language" in old.guessed and may_be_in(old.title, document.language)
            else:
                # The openings rule out most translations without reading a whole text.
                is_same = self._has_text_of(entry, document) or (
                    _is_edit(old.text, document.text[:_OPENING])
                    and _is_edit(self._text(entry), document.text)
                )
            if is_same:
                return entry
        return None

    @memoized
    def _gone_files(self, key: str) -> list[Entry]:
        return [x for x in self._alike.get(key, ()) if _is_gone(self.opening(x.key).path)]

    def _has_text_of(self, entry: Entry, document: Document) -> bool:
        titled = replace(document, title=self.opening(entry.key).title)
        return entry.has_text and titled.fingerprint == entry.fingerprint

    def _text(self, entry: Entry) -> str:
        batch = self._batches[entry.key]
        [document] = self._texts.read(batch, [batch.entries.index(entry)])
        return document.text


def may_be_in(text: str, language: str) -> bool:
    return detect_language(text, language) == language


def _name(work: str) -> str:
    """An id without the suffix that tells files of one name apart."""
    return _SUFFIX.sub("", work) if "~" in work else work


def _file_name(work: str) -> str:
    return _name(work).rpartition("/")[2]


def _is_gone(path: str) -> bool:
    """Whether the file no longer exists. A path inside an archive exists while the archive does."""
    return bool(path) and not any(x.is_file() for x in (Path(path), *Path(path).parents))


def _is_edit(before: str, after: str) -> bool:
    """Whether most words stayed, or words were only added or cut, or one was respelt."""
    old, new = (Counter(LETTERS.findall(text.casefold())) for text in (before, after))
    shared = (old & new).total()
    shorter, longer = sorted((old.total(), new.total()))
    if shared and (shared >= 0.8 * longer or shared == shorter > 2):
        return True
    return longer - 1 == shared > 0 and SequenceMatcher(None, before, after).quick_ratio() >= 0.85
