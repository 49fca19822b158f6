"""Each document's final subjects, as the entries of a catalogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from eurovoc_kg.api.confirming import offers
from eurovoc_kg.api.indexing import indexer_of
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.catalogue.entries import CatalogueEntry, Heading
from eurovoc_kg.edits.confirmations import AREA, Confirmation, confirmations
from eurovoc_kg.edits.review_entries import Key, document_of
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.texts import Entry
from eurovoc_kg.indexing.indexer import Indexed
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.thesaurus.subjects import SubjectResolver

_OPENING = 200


@dataclass(frozen=True)
class CatalogueChoice:
    since: str | None = None
    """Only documents that were confirmed on or after this day, in local time."""
    with_suggestions: bool = False
    label_language: str | None = None


def catalogue_entries(contents: Contents, choice: CatalogueChoice) -> list[CatalogueEntry]:
    """An entry for each chosen document, in the order in which they are stored."""
    contents.require("structure", "documents")
    final, since, entries = FinalSubjects(contents), _first_day(choice.since), []
    for batch in contents.texts.batches:
        chosen = [at for at, x in enumerate(batch.entries) if final.day(x.key) >= since]
        documents = list(contents.texts.read(batch, chosen))
        found = [
            final.entry(x, contents.label_language(choice.label_language, x.language))
            for x in documents
        ]
        wanted = [
            at for at, x in enumerate(found) if choice.with_suggestions and x.status == "open"
        ]
        offered = (
            offers(indexer_of(contents).model, [documents[at] for at in wanted]) if wanted else []
        )
        for at, (scores, selected) in zip(wanted, offered, strict=True):
            language = found[at].label_language
            guesses = [final.heading(x, language)._replace(score=scores[x]) for x in scores]
            found[at] = replace(
                found[at],
                headings=[x for x in guesses if x.iri in selected],
                other_suggestions=[x for x in guesses if x.iri not in selected],
            )
        entries += found
    return entries


class FinalSubjects:
    """Makes the entries of stored documents."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self._confirmed = confirmations(contents)
        self._stored = {entry.key: entry for entry in contents.texts.entries()}
        self._resolver = SubjectResolver(contents.thesaurus, contents.lookup)
        journal = contents.state.journal.entries(AREA)
        self._ever_confirmed = grouped(
            (document_of(x), iri) for x in journal for iri in x.content.get("subjects") or ()
        )

    def day(self, key: Key) -> str:
        found = self._confirmed.get(key)
        return datetime.fromisoformat(found.time).astimezone().date().isoformat() if found else ""

    def iris(self, names: Sequence[str], language: str) -> list[str]:
        """The descriptors for these names, with successors in place of obsolete ones."""
        concepts = self._resolver.resolve(names, language).descriptors
        return [self.contents.thesaurus.iris[concept] for concept in concepts]

    def heading(self, iri: str, language: str) -> Heading:
        thesaurus = self.contents.thesaurus
        concept = thesaurus.numbers[iri]
        label = one_line(thesaurus.label(concept, language))
        return Heading(iri, label, bool(thesaurus.places[concept]))

    def entry(self, document: Document, language: str) -> CatalogueEntry:
        """The entry of a stored document."""
        key, known = document.key, self.contents.thesaurus.numbers
        subjects = final_subjects(self.contents, key, self._confirmed)
        found = self._confirmed.get(key, Confirmation(*key, (), (), ()))
        headings = [
            self.heading(iri, language)._replace(was_suggested=iri in found.suggested)
            for iri in subjects
            if iri in known
        ]
        before = [*self._stored[key].subjects, *self._ever_confirmed.get(key, ())]
        return CatalogueEntry(
            replace(document, text=document.text[:_OPENING]),
            self._stored[key].fingerprint,
            language,
            headings,
            who=found.who,
            day=self.day(key),
            dropped=set(self.iris(before, document.language)) - set(subjects),
            is_translation=next(iter(self.contents.versions[document.id])) != document.language,
        )


def suggested_entry(indexed: Indexed, final: FinalSubjects | None) -> CatalogueEntry:
    """The entry for a text's suggestions. If it is stored with subjects, they come first."""
    document, suggestions = indexed.document, indexed.suggestions
    guesses = [Heading(x.uri, one_line(x.label), score=x.score) for x in suggestions]
    language = next((tag for x in suggestions for tag in x.labels), document.language)
    opening = replace(document, text=document.text[:_OPENING])
    file = document.path if Path(document.path).is_file() else ""
    entry = CatalogueEntry(opening, document.fingerprint, language, guesses, is_held=False)
    text = document.key, document.fingerprint, bool(document.origin)
    if final and (key := key_of_text(final.contents, *text)):
        entry = final.entry(replace(document, id=key[0], language=key[1]), language)
        others = [x for x in guesses if x.iri not in entry.subjects]
        if entry.status == "open":
            return replace(entry, headings=guesses, file=file)
        entry = replace(entry, other_suggestions=others)
    return replace(entry, file=file)


def _first_day(since: str | None) -> str:
    try:
        return iso_date(one_line(since or ""))
    except InputError as error:
        raise InputError(f"{since!r} is not a date such as 2026-03-31.") from error


def final_subjects(
    contents: Contents, key: Key, confirmed: Mapping[Key, Confirmation]
) -> list[str]:
    """The IRIs of a stored document's confirmed subjects, or else of those that its source gave."""
    iris = contents.thesaurus.iris
    if found := confirmed.get(key):
        return [iri for iri in found.subjects if iri in contents.thesaurus.numbers]
    resolver, given = _given(contents)
    concepts = resolver.resolve(given[key], key[1]).descriptors
    return [iris[concept] for concept in concepts]


@cached
def _given(contents: Contents) -> tuple[SubjectResolver, dict[Key, Sequence[str]]]:
    resolver = SubjectResolver(contents.thesaurus, contents.lookup)
    return resolver, {entry.key: entry.subjects for entry in contents.texts.entries()}


def key_of_text(contents: Contents, key: Key, fingerprint: str, is_file: bool) -> Key | None:
    """The stored document with this text. A file may be stored under another name."""
    found = _by_text(contents).get(fingerprint, [])
    own = sorted((x for x in found if x.id == key[0]), key=lambda x: x.key != key)
    return next((x.key for x in [*own, *(x for x in found if is_file and x.origin)]), None)


@cached
def _by_text(contents: Contents) -> dict[str, list[Entry]]:
    return grouped((entry.fingerprint, entry) for entry in contents.texts.entries())
