"""Acts from Cellar, with their official titles, dates and descriptors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError, not_one_of
from eurovoc_kg.sources.cellar import SECONDS_BETWEEN
from eurovoc_kg.sources.cellar.catalogue import Catalogue, Record
from eurovoc_kg.sources.cellar.texts import NoText, Texts, UnknownAct
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.identifiers import three_letters
from eurovoc_kg.sources.patience import LONGEST_WAIT, Unavailable
from eurovoc_kg.sources.reading import Located
from eurovoc_kg.sources.tidy import tidied
from eurovoc_kg.sources.web import Refused, Web
from eurovoc_kg.text.languages import EU_LANGUAGES, language_code

_ACTS_A_QUERY = 50
_FAILURES_IN_A_ROW = 3


class Status(StrEnum):
    FETCHED = "fetched"
    HELD = "already held"
    NO_TEXT = "no text"
    UNKNOWN = "unknown"
    FAILED = "failed"
    NOT_TRIED = "not tried"


class Fate(NamedTuple):
    id: str
    language: str
    status: Status
    detail: str = ""
    """The title, or what went wrong."""


def cellar_language(written: str) -> str:
    language = language_code(written)
    if language not in EU_LANGUAGES:
        raise not_one_of("language of Cellar", written, EU_LANGUAGES)
    return language


def harvested(wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[Fate, Document | None]]:
    """Each CELEX number and language in turn. It gives up on a service that stays down."""
    catalogue, records = Catalogue(), dict[str, Record]()
    failures = 0
    with Web(SECONDS_BETWEEN) as web:
        texts = Texts(web, catalogue)
        for at, (celex, language) in enumerate(wanted):
            if failures >= _FAILURES_IN_A_ROW:
                yield Fate(celex, language, Status.NOT_TRIED, "Cellar is not answering"), None
                continue
            try:
                if celex not in records:
                    numbers = dict.fromkeys(number for number, _ in wanted[at : at + _ACTS_A_QUERY])
                    records = dict.fromkeys(numbers, Record()) | catalogue.records(numbers)
                document = _described(texts.document(celex, language), celex, language, records)
            except Unavailable as error:
                failures += _FAILURES_IN_A_ROW if error.wait > LONGEST_WAIT else 1
                yield Fate(celex, language, Status.FAILED, str(error)), None
            except (Refused, InputError) as error:
                failures = 0
                known: dict[type, Status] = {UnknownAct: Status.UNKNOWN, NoText: Status.NO_TEXT}
                yield Fate(celex, language, known.get(type(error), Status.FAILED), str(error)), None
            else:
                failures = 0
                yield Fate(celex, language, Status.FETCHED, document.title), document


def fetched_acts(wanted: Sequence[tuple[str, str]]) -> Iterator[Located]:
    """For a corpus that names acts by their CELEX numbers."""
    for fate, document in harvested([(celex, cellar_language(code)) for celex, code in wanted]):
        location = f"{fate.id} ({fate.language})"
        yield (location, document) if document else LeftOut(location, fate.detail)


def _described(text: Document, celex: str, language: str, records: dict[str, Record]) -> Document:
    record = records[celex]
    official = replace(
        text,
        id=celex,
        language=language,
        title=record.titles.get(three_letters(language), text.title),
        date=record.date or text.date,
        subjects=tuple(sorted(record.descriptors)),
        origin="",
    )
    return tidied(official)
