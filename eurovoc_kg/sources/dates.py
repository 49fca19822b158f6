"""Converting the value of a date field to ISO 8601. For dates in running text, see `profile`."""

import datetime
import re
from collections.abc import Iterable

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.text.languages import EU_LANGUAGES

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.] ?(\d\d?)(?:[-/.] ?(\d\d?)(?:[T ;,+].*|Z|\.)?)?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
# A data frame writes whole numbers as 2020.0 if their column has a gap.
_WHOLE_NUMBER = re.compile(r"(\d{4}|\d{8})[.,]0+")
# A spreadsheet counts days, here from 1927 to 2091. Four digits are a year.
_SERIAL = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
_DAY_ZERO = datetime.date(1899, 12, 30)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?(?:[ ;,].*)?")


def iso_date(written: str, day_first: bool | None = None) -> str:
    if not written:
        return ""
    if number := _WHOLE_NUMBER.fullmatch(written):
        written = number[1]
    if serial := _SERIAL.fullmatch(written):
        return (_DAY_ZERO + datetime.timedelta(int(serial[1]))).isoformat()
    try:
        if parts := _YEAR_FIRST.fullmatch(written) or _COMPACT.fullmatch(written):
            numbers = [int(part) for part in parts.groups() if part]
            year, month, day = [*numbers, 1, 1][:3]
            return datetime.date(year, month, day).isoformat()[: 1 + 3 * len(numbers)]
        if parts := _YEAR_LAST.fullmatch(written):
            return _day_and_month(parts, day_first)
    except ValueError as error:
        raise InputError(f"its date {written!r} does not exist") from error
    return _spelt_out(written)


def is_day_first(dates: Iterable[str]) -> bool | None:
    """Whether a column's dates put the day first, as 13/09/2023 shows; None if unclear."""
    found = filter(None, map(_YEAR_LAST.fullmatch, dates))
    orders = {int(p[1]) > 12 for p in found if (int(p[1]) > 12) != (int(p[3]) > 12)}
    return orders.pop() if len(orders) == 1 else None


def _day_and_month(parts: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(parts[1]), int(parts[3]), parts[4]
    if len(year) == 2:
        raise InputError(f"its date {parts[0]!r} has no century; write it as YYYY-MM-DD")
    if day_first is None:
        # Dotted dates are day-first everywhere; with slashes and dashes it depends on the country.
        if parts[2] != "." and first != second and max(first, second) <= 12:
            raise InputError(
                f"its date {parts[0]!r} can be read two ways; write it as YYYY-MM-DD, "
                "or give --date-order dmy or mdy"
            )
        day_first = second <= 12
    day, month = (first, second) if day_first else (second, first)
    return datetime.date(int(year), month, day).isoformat()


def _spelt_out(written: str) -> str:
    if re.search(r"\d{4}", written) and re.search(r"[^\W\d]{3}", written):
        from dateparser.date import DateDataParser

        settings = {"REQUIRE_PARTS": ["month", "year"], "PARSERS": ["absolute-time"]}
        parser = DateDataParser(languages=["en", *EU_LANGUAGES], settings=settings)
        found = parser.get_date_data(written[:100])
        if found.date_obj:
            return str(found.date_obj.date().isoformat()[: 7 if found.period == "month" else 10])
    raise InputError(f"its date {written!r} is not understood; write it as YYYY-MM-DD")
