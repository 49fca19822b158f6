"""The dates that a text mentions, in ISO 8601. Month names come from CLDR."""

import datetime
import re
from collections.abc import Iterator
from functools import cache

from eurovoc_kg.base.folding import folded, shared_start
from eurovoc_kg.profile.place_names import locale
from eurovoc_kg.profile.windows import matches_in, windows

_YEAR = r"(?P<year>1[5-9]\d\d|20\d\d)(?![\d/])"
_DAY = r"(?P<day>[0-3]?\d)(?!\d)"
_ORDINAL = r"(?:\.?[º°ª]|st|nd|rd|th| ?er|[οη]ς?|:\w+|-\w{1,3}| ?\.)?"
# 10 de agosto de 1994, 10 päivänä elokuuta 1994, 10 ta' Awwissu 1994
_LINK = r"(?:(?:of|del?|päivä\w+|ta['’]) ?|t['’])?"
_MONTH = r"(?P<name>[^\W\d_]{3,})\.?"
_START = r"(?<![\w/.])(?<!\d-)"
_WRITTEN = [
    rf"{_START}{_DAY}{_ORDINAL} ?{_LINK}{_MONTH},? {_LINK}{_YEAR}",
    rf"{_START}{_MONTH} {_DAY}{_ORDINAL},? {_YEAR}",
    rf"{_START}{_YEAR}\.? (?:m\. )?{_MONTH} {_DAY}",
    rf"{_START}{_YEAR}\. ?gada {_DAY}\. ?{_MONTH}",
    rf"{_START}{_DAY}(?P<mark>[./-]) ?(?P<month>[01]?\d)(?P=mark) ?{_YEAR}",
    rf"{_START}{_YEAR}(?P<mark>[.-]) ?(?P<month>[01]?\d)(?P=mark) ?{_DAY}",
    rf"{_START}(?P<month>[01]?\d)/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
    rf"{_START}{_MONTH} {_LINK}{_YEAR}",
]
_ANY_YEAR = re.compile(r"[12](?<!\d{3}/.)\d{3}(?![\d/])")  # Not that of 1380/2013.
_REACH = 60  # Characters from a year to the other end of its date.
_PATTERNS = list(map(re.compile, _WRITTEN))
_YEAR_FIRST_LANGUAGES = {"hu", "lt", "lv"}
# These languages inflect months, though CLDR lists one form: oktober and oktobra.
_INFLECTING = {"et", "hu", "lv", "sl"}
_LONGEST_ENDING = 4


def dates_in(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each date in the text, in ISO 8601 and as written. 01/02/2024 is read as 1 February."""
    plain = " ".join(text.split())
    taken: set[int] = set()
    found = []
    patterns = _PATTERNS[2:4] + _PATTERNS if language in _YEAR_FIRST_LANGUAGES else _PATTERNS
    years = list(_ANY_YEAR.finditer(plain))
    before, after = windows(years, _REACH, 1), windows(years, 0, _REACH)
    for pattern in patterns:
        is_year_first = pattern.groupindex["year"] == 1
        for match in matches_in(after if is_year_first else before, pattern, plain):
            parts, span = match.groupdict(), range(*match.span())
            month = _month(parts["name"], language) if "name" in parts else int(parts["month"])
            if 1 <= month <= 12 and taken.isdisjoint(span):
                taken.update(span)
                if date := _iso(int(parts["year"]), month, parts.get("day")):
                    found.append((match.start(), date, match[0]))
    return ((date, written) for _, date, written in sorted(found))


def _iso(year: int, month: int, day: str | None) -> str:
    try:
        return datetime.date(year, month, int(day or 1)).isoformat()[: 10 if day else 7]
    except ValueError:
        return ""


def _month(word: str, language: str) -> int:
    exact, roots = _month_names(language)
    key = folded(word)
    if language == "en" and word.islower():
        return 0  # may, march
    inflected = (
        n for root, n in roots if key.startswith(root) and len(key) - len(root) <= _LONGEST_ENDING
    )
    return exact.get(key) or next(inflected, 0)


@cache
def _month_names(language: str) -> tuple[dict[str, int], list[tuple[str, int]]]:
    """The month of each name in CLDR, and the roots of inflected months, the longest first."""
    months = locale(language).months
    exact, roots = {}, []
    for number in range(1, 13):
        wide, short = (
            [folded(months[use][width][number]).rstrip(".") for use in ("format", "stand-alone")]
            for width in ("wide", "abbreviated")
        )
        exact.update(dict.fromkeys([*short, *(name.split()[-1] for name in wide)], number))
        if wide[0] != wide[1]:
            roots.append((wide[0][: shared_start(*wide)], number))
        elif language in _INFLECTING:
            roots.append((re.sub("(e[rc]|i?s)$", "", wide[0]), number))
    return exact, sorted((x for x in roots if len(x[0]) > 2), key=lambda x: -len(x[0]))
