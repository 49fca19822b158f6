"""Acts from Cellar, with their official titles, dates and descriptors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache
from itertools import chain
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.net.retry import LONGEST_WAIT
from eurovoc_kg.sources.cellar.catalogue import Catalogue, Record
from eurovoc_kg.sources.cellar.references import reference_in
from eurovoc_kg.sources.cellar.selection import cellar_language
from eurovoc_kg.sources.cellar.texts import NoText, TextFetcher, UnknownAct
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.identifiers import three_letters
from eurovoc_kg.sources.reading import Located
from eurovoc_kg.sources.tidy import tidied
from eurovoc_kg.text.celex import celex_number

_ACTS_A_QUERY = 50
_FAILURES_IN_A_ROW = 3  # After these, Cellar is probably down, and more requests only add load.
_NOT_ANSWERING = "Cellar is not answering"


class Status(StrEnum):
    FETCHED = "fetched"
    HELD = "already held"
    NO_TEXT = "no text"
    UNKNOWN = "unknown"
    FAILED = "failed"
    NOT_TRIED = "not tried"


class FetchResult(NamedTuple):
    id: str
    language: str
    status: Status
    detail: str = ""
    """The title, or what went wrong."""


def numbered(wanted: Sequence[tuple[str, str]]) -> tuple[list[tuple[str, str]], list[FetchResult]]:
    """Each act's CELEX number and language, and a result for each address that has no number."""
    number_of, is_down = cache(Catalogue().number), False
    found, missed = [], []
    for written, language in wanted:
        celex, reference = celex_number(written), reference_in(written)
        status, detail = Status.UNKNOWN, "Cellar knows no single act at this address"
        if not celex and is_down:
            status, detail = Status.NOT_TRIED, _NOT_ANSWERING
        elif not celex and reference:
            try:
                celex = number_of(reference)
            except (Unavailable, Refused) as error:
                status, detail, is_down = Status.FAILED, str(error), isinstance(error, Unavailable)
        if celex:
            found.append((celex, language))
        else:
            missed.append(FetchResult(written, language, status, detail))
    return list(dict.fromkeys(found)), missed


def harvested(wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[FetchResult, Document | None]]:
    """Fetches each CELEX number in its language. Stops asking if Cellar keeps failing."""
    catalogue, records = Catalogue(), dict[str, Record]()
    failures = 0
    texts = TextFetcher(catalogue)
    for at, (celex, language) in enumerate(wanted):
        if failures >= _FAILURES_IN_A_ROW:
            yield FetchResult(celex, language, Status.NOT_TRIED, _NOT_ANSWERING), None
            continue
        try:
            if celex not in records:
                numbers = dict.fromkeys(number for number, _ in wanted[at : at + _ACTS_A_QUERY])
                records = dict.fromkeys(numbers, Record()) | catalogue.records(numbers)
            document = _described(texts.document(celex, language), celex, language, records[celex])
        except Unavailable as error:
            failures += _FAILURES_IN_A_ROW if error.wait > LONGEST_WAIT else 1
            yield FetchResult(celex, language, Status.FAILED, str(error)), None
        except (Refused, InputError) as error:
            failures = 0
            known: dict[type, Status] = {UnknownAct: Status.UNKNOWN, NoText: Status.NO_TEXT}
            status = known.get(type(error), Status.FAILED)
            yield FetchResult(celex, language, status, str(error)), None
        else:
            failures = 0
            yield FetchResult(celex, language, Status.FETCHED, document.title), document


def fetched_acts(wanted: Sequence[tuple[str, str]]) -> Iterator[Located]:
    """The documents of acts that are given by CELEX number or address, each with a language."""
    keys, missed = numbered([(act, cellar_language(code)) for act, code in wanted])
    for result, document in chain(harvested(keys), ((result, None) for result in missed)):
        location = f"{result.id} ({result.language})"
        yield (location, document) if document else LeftOut(location, result.detail)


def _described(text: Document, celex: str, language: str, record: Record) -> Document:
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
