"""Documents' final subjects, as they are written in the journal.

The key of an entry is a JSON list of a document's id and language. It belongs to the `text` with
its fingerprint, as a review does. An entry whose `subjects` are null undoes the earlier ones.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from eurovoc_kg.base.document import Document
from eurovoc_kg.edits.review_entries import Key, Ties, document_of
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.journal import JournalEntry
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

AREA = "confirmations"


@dataclass(frozen=True)
class Confirmation:
    """The subjects that a person settled on for one document. Concepts are IRIs."""

    id: str
    language: str
    subjects: tuple[str, ...]
    suggested: tuple[str, ...]
    """What the indexer offered before the document was first confirmed, the best first."""
    selected: tuple[str, ...]
    """Those of `suggested` that the indexer would have assigned."""
    who: str = ""
    time: str = ""
    """Of the last change, in UTC, as an xsd:dateTime."""

    @property
    def key(self) -> Key:
        """The document's id and language."""
        return self.id, self.language

    @property
    def added(self) -> tuple[str, ...]:
        """The subjects that were not suggested."""
        return tuple(x for x in self.subjects if x not in self.suggested)

    @property
    def rejected(self) -> tuple[str, ...]:
        """The selected suggestions that are not among the subjects."""
        return tuple(x for x in self.selected if x not in self.subjects)


def confirmation_entry(confirmation: Confirmation, text: str) -> tuple[str, dict[str, object]]:
    lists = {name: getattr(confirmation, name) for name in ("subjects", "suggested", "selected")}
    return json.dumps(confirmation.key), {**lists, "text": text}


def undoing_entry(key: Key, text: str) -> tuple[str, object]:
    return json.dumps(key), {"subjects": None, "text": text}


def confirmations(contents: Contents) -> Mapping[Key, Confirmation]:
    """The standing confirmations of the held texts, in the order they were first made.

    They include the journal's newest entries. An obsolete concept has given way to its successors.
    Each call opens the journal, so ask once for many documents.
    """
    journal = contents.state.journal
    length, found = contents.cache.get(AREA, (0, {}))
    if (now := journal.length(AREA)) != length:
        found = _standing(journal.entries(AREA), contents.fingerprints, contents.thesaurus)
        contents.cache[AREA] = now, found
    return found


def as_confirmed(document: Document, confirmed: Mapping[Key, Confirmation]) -> Document:
    """A stored document with its confirmed subjects, if it has any, in place of its source's."""
    found = confirmed.get(document.key)
    return replace(document, subjects=found.subjects) if found else document


def follow_languages(draft: Draft, contents: Contents) -> None:
    """Repeat the confirmation of each text whose language a draft corrects."""
    if "structure" not in draft.published.layers:
        return
    before = Contents(draft.published)
    for (id, language), old in confirmations(before).items():
        if (id, language) in contents.fingerprints:
            continue
        text, known = before.fingerprints[id, language], before.versions[id]
        for key in ((id, x) for x in contents.versions.get(id, ()) if x not in known):
            if contents.fingerprints[key] == text:
                name, content = confirmation_entry(replace(old, language=key[1]), text)
                draft.journal.append(AREA, [(name, {**content, "time": old.time})], old.who)


def _standing(
    entries: list[JournalEntry], held: Mapping[Key, str], thesaurus: Thesaurus
) -> dict[Key, Confirmation]:
    def current(iris: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(x for iri in iris for x in _successors(thesaurus, iri)))

    ties, found = Ties(entries), dict[Key, Confirmation]()
    for entry in entries:
        key, content = document_of(entry), entry.content
        if not ("text" in content and key in held):
            continue
        if not ties.is_same(key, content["text"], held[key]):
            continue
        if content["subjects"] is None:
            found.pop(key, None)
            continue
        lists = (current(content[name]) for name in ("subjects", "suggested", "selected"))
        subjects, suggested, selected = lists
        if first := found.get(key):
            suggested, selected = first.suggested, first.selected
        time = content.get("time", entry.time)
        found[key] = Confirmation(*key, subjects, suggested, selected, entry.who, time)
    return found


def _successors(thesaurus: Thesaurus, iri: str) -> Iterator[str]:
    """The concepts that have replaced this one, or else itself."""
    heirs = thesaurus.in_use(thesaurus.numbers[iri]) if iri in thesaurus.numbers else []
    yield from [thesaurus.iris[heir] for heir in heirs] or [iri]
