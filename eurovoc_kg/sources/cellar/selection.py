"""Which acts to harvest. Checked here, since Cellar returns no rows for a faulty query."""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.sources.cellar.resource_types import type_codes
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.text.languages import EU_LANGUAGES, language_code

_EUROVOC = re.compile(r"(?:https?://eurovoc\.europa\.eu/)?(\d+|c_[0-9a-f]+)")


@dataclass(frozen=True)
class Selection:
    since: str = ""
    until: str = ""
    types: tuple[str, ...] = ()
    descriptors: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, since: str | None, until: str | None, types: Iterable[str], descriptors: Iterable[str]
    ) -> Self:
        first, last = _day(since, "first"), _day(until, "last")
        if first and last and first > last:
            raise InputError(f"The period ends on {last}, before it begins on {first}.")
        codes = dict.fromkeys(code for written in types for code in type_codes(written))
        return cls(first, last, tuple(codes), tuple(descriptors))


def cellar_language(written: str) -> str:
    language = language_code(written)
    if language not in EU_LANGUAGES:
        raise not_one_of("language of Cellar", written, EU_LANGUAGES)
    return language


def eurovoc_iri(written: str) -> str | None:
    """The IRI of a EuroVoc descriptor that is given by its id or IRI; None for other text."""
    found = _EUROVOC.fullmatch(written.strip())
    return f"http://eurovoc.europa.eu/{found[1]}" if found else None


def _day(written: str | None, which: str) -> str:
    """The first or last day of a year or a month."""
    try:
        date = iso_date((written or "").strip())
    except InputError as error:
        raise InputError(
            f"{written!r} is not a date. Write YYYY-MM-DD, YYYY-MM or YYYY."
        ) from error
    if len(date) == 4:
        date += "-01" if which == "first" else "-12"
    if len(date) == 7:
        day = 1 if which == "first" else calendar.monthrange(int(date[:4]), int(date[5:]))[1]
        date += f"-{day:02}"
    return date
