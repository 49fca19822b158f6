"""How reviews are written in the journal, and which text each belongs to.

Every key is a JSON list that starts with a document's id and language:

    [id, language, who]            a sheet, with the fingerprint of its `text`
    [id, language, who, concept]   a `verdict` or a `comment`, with the same
    [id, language]                 two fingerprints that stand for the `same` text

Entries of the first release have no fingerprint. They belong to the text that is held, and are
tied to it when the documents next change.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from rapidfuzz import fuzz

from eurovoc_kg.base.document import Document
from eurovoc_kg.evaluation.reviews import PARTS, Review, ReviewEdit, reviewer_key
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.journal import JournalEntry
from eurovoc_kg.graph.state import Draft

AREA = "reviews"
Key = tuple[str, str]

_UNSTATED = ""
_UNKNOWN = "unknown"
# In per cent. Unrelated texts in one language reach about 45.
_LEAST_LIKENESS = 70
_CHARACTERS_COMPARED = 20_000


def sheet_entry(review: Review) -> tuple[str, object]:
    names = ("suggested", "assigned", "blind", "saw_ranks", "text")
    key = json.dumps([review.id, review.language, review.who])
    return key, {name: getattr(review, name) for name in names}


def change_entry(review: Review, change: ReviewEdit) -> tuple[str, object]:
    key = json.dumps([review.id, review.language, review.who, change.concept])
    return key, {change.part: change.value, "at": change.at, "text": review.text}


class Ties:
    """Which fingerprints of a document stand for the same text."""

    def __init__(self, entries: Iterable[JournalEntry]) -> None:
        self._groups: dict[Key, dict[str, set[str]]] = defaultdict(dict)
        for entry in entries:
            if "same" in entry.content:
                groups = self._groups[document_of(entry)]
                joined = {x for text in entry.content["same"] for x in groups.get(text, [text])}
                groups.update(dict.fromkeys(joined, joined))

    def is_tied(self, key: Key, text: str) -> bool:
        return text in self._groups[key]

    def texts_of(self, entry: JournalEntry) -> set[str]:
        """The fingerprints of the texts that an entry belongs to."""
        text = entry.content.get("same", [_text(entry)])[0]
        return self._groups[document_of(entry)].get(text, {text}) - {_UNSTATED} or {_UNKNOWN}

    def is_same(self, key: Key, text: str, held: str) -> bool:
        if self.is_tied(key, text):
            return held in self._groups[key][text]
        return text in (held, _UNSTATED)


def reviews(contents: Contents) -> list[Review]:
    """The reviews of the held texts, with the newest entries of the journal."""
    journal = contents.state.journal
    length, found = contents.cache.get(AREA, (0, []))
    if (now := journal.length(AREA)) != length:
        found = recorded_reviews(journal.entries(AREA), contents.fingerprints)
        contents.cache[AREA] = now, found
    return list(found)


def recorded_reviews(entries: list[JournalEntry], held: Mapping[Key, str]) -> list[Review]:
    """The reviews of the `held` texts. A reviewer's name is spelt as it was first."""
    ties, found = Ties(entries), dict[tuple[Key, str], Review]()
    names: dict[str, str] = {}
    for entry in entries:
        id, language, *rest = json.loads(entry.key)
        key, content = (id, language), entry.content
        if not (rest and key in held and ties.is_same(key, _text(entry), held[key])):
            continue
        who = names.setdefault(reviewer_key(rest[0]), rest[0])
        # A sheet may come after its first verdicts. If there are several, the first holds.
        review = found.setdefault((key, who), Review(*key, who, [], [], True, text=held[key]))
        if len(rest) == 1:
            if not (review.suggested or review.assigned):
                review.suggested, review.assigned = content["suggested"], content["assigned"]
            review.blind &= content["blind"]
            review.saw_ranks |= content.get("saw_ranks", not content["blind"])
        for part in PARTS:
            if content.get(part) is not None:
                review.apply(
                    ReviewEdit(rest[1], part, content[part], content.get("at", 0)), entry.time
                )
    return list(found.values())


def tie_to_texts(draft: Draft, contents: Contents, area: str) -> None:
    """Note in the journal which entries stay with the documents that a draft changes.

    What is noted is also true if the draft is never published. A second call adds nothing.
    """
    found = _new_ties(draft.journal.entries(area), Contents(draft.published), contents)
    if entries := [(json.dumps(key), {"same": pair}) for key, *pair in found]:
        draft.journal.append(area, entries, "eurovoc-kg")


def _new_ties(
    entries: list[JournalEntry], before: Contents, after: Contents
) -> Iterator[tuple[Key, str, str]]:
    ties, old, new = Ties(entries), before.fingerprints, after.fingerprints
    for key in {document_of(x) for x in entries if "same" not in x.content and not _text(x)}:
        if not ties.is_tied(key, _UNSTATED):
            yield key, _UNSTATED, old.get(key, _UNKNOWN)
    reviewed = set(map(document_of, entries)) & old.keys() & new.keys()
    replaced = {key for key in reviewed if not ties.is_same(key, old[key], new[key])}
    ids = {id for id, _ in replaced}
    for_key = {document.key: document for document in before.texts.with_ids(ids)}
    for document in after.texts.with_ids(ids):
        if (key := document.key) in replaced and _is_corrected(for_key[key], document):
            yield key, old[key], new[key]


def _is_corrected(old: Document, new: Document) -> bool:
    """Whether the new text is the old one with corrections or additions."""
    if old.text in new.text:  # Also where there was only a title.
        return True
    openings = (x.text[:_CHARACTERS_COMPARED].casefold() for x in (old, new))
    return fuzz.ratio(*openings) >= _LEAST_LIKENESS


def document_of(entry: JournalEntry) -> Key:
    id, language, *_ = json.loads(entry.key)
    return id, language


def _text(entry: JournalEntry) -> str:
    return entry.content.get("text", _UNSTATED)
