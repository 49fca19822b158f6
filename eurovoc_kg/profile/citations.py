"""The EU acts that a text cites, as CELEX numbers."""

import datetime
import re
from collections.abc import Iterator
from functools import lru_cache

from eurovoc_kg.profile.windows import matches_in, windows
from eurovoc_kg.text.celex import act_celex, commission_celex
from eurovoc_kg.text.words import LETTERS

_TREATY = r"(?:[^\W\d_a-z]{2,4}|Euratom)"
_CITATION = re.compile(
    rf"(?P<before>\({_TREATY}(?:, ?{_TREATY})*\) ?)?"
    r"(?P<sign>(?:№|\b(?:[Nn](?:[or]s?|um|ru|:o)?|[čČ]|št|br|αριθ))[.º°o ]{1,4})?"
    rf"(?<![\d/])(?P<first>\d{{1,4}})/(?P<second>\d{{1,4}})(?!\d|/\d)"
    rf"(?P<after>/{_TREATY}\b| \({_TREATY}\))?"
)
_SLASH = re.compile(r"/(?<=\d/)\d")
_REACH = 50, 20  # Characters of a citation before and after its slash.
# A pattern is several times as fast if it starts with a letter or a figure instead of \b.
_BARE = re.compile(r"3(?<!\w3)(?:19|20)\d\d[RLDH]\d{4}\b")
_COMMISSION = re.compile(r"(?:S(?<!\wS)WD|J(?<!\wJ)OIN) ?\(\d{4}\) ?\d{1,4}\b")
# Inflected names of acts. `act_celex` knows only the forms that titles use.
_INFLECTED = re.compile(
    r"(?P<R>\w*asetuk|nařízení|rozporząd|regul[aāu])|(?P<L>\w*dire[kt]t[iy]i?v|smerni|treora)"
    r"|(?P<D>\w*päätök|lēmum|de[cċ]i[zż]|αποφάσ)|(?P<H>suosituk)"
)
# These languages put the kind of act after its number: a 95/46/EK irányelv.
_KIND_LAST = {"hu"}
_NEAR = 3
_FIRST_YEAR = 1952
_YEAR_FIRST_SINCE = 2015
# Between two acts of one list there is at most a comma and a conjunction.
_IN_A_LIST = re.compile(r"(?: ?[(\[]\*?\d*[)\]])?,? ?(?:\w{1,4} )?")


def citations_in(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each cited CELEX number, with the citing words. The text must name the kind of act."""
    plain = " ".join(text.split())
    letter, reached = "", 0
    for found in matches_in(windows(_SLASH.finditer(plain), *_REACH), _CITATION, plain):
        start, end = found.span()
        is_marked = found["before"] or found["after"]
        if language in _KIND_LAST:
            near = list(LETTERS.finditer(plain, end, end + 60))[: _NEAR + 3]
        else:
            near = list(LETTERS.finditer(plain, max(start - 60, reached), start))[::-1]
            near = near[: _NEAR + 3 if is_marked else 1]
        named = next((word for word in near if _letter(word[0])), None)
        if named:
            letter, start, end = _letter(named[0]), min(start, named.start()), max(end, named.end())
        elif not _IN_A_LIST.fullmatch(plain, reached, start):
            letter = ""
        reached = found.end()
        # Bodies such as joint committees number their own decisions, without a treaty.
        if letter and (is_marked or letter in "RL") and (act := _year_and_number(found, letter)):
            yield f"3{act[0]}{letter}{act[1]:04}", plain[start:end]
    yield from ((number, number) for number in _BARE.findall(plain))
    yield from ((commission_celex(x, False), x) for x in _COMMISSION.findall(plain))


def names_an_act(word: str) -> bool:
    return bool(_letter(word)) and not word.lower().startswith("regulator")


@lru_cache(maxsize=1 << 14)
def _letter(word: str) -> str:
    """The CELEX letter (R, L, D or H) of the kind of act that a word names; else empty."""
    inflected = _INFLECTED.match(word.lower())
    return str(inflected.lastgroup) if inflected else act_celex(word, 2000, 1)[5:6]


def _year_and_number(found: re.Match[str], letter: str) -> tuple[int, int] | None:
    first, second = found["first"], found["second"]
    year_first, year_last = (_year(first), int(second)), (_year(second), int(first))
    if found["sign"] or letter == "R":
        # Regulations put the year last until 2015, as did whatever had "No" before its number.
        is_recent = year_first[0] >= _YEAR_FIRST_SINCE and len(first) == 4
        could_be_old = 0 < year_last[0] < _YEAR_FIRST_SINCE
        is_new_style = is_recent and not (could_be_old and (found["sign"] or not _of_union(found)))
        readings = [year_first] if is_new_style else [year_last, year_first][: 1 + (letter != "R")]
    else:
        readings = [year_first, year_last]
    return next((act for act in readings if all(act)), None)


def _of_union(found: re.Match[str]) -> bool:
    """False if the citation names a Community (EC, EEC), which no act has done since 2009."""
    treaty = found["before"] or found["after"] or ""
    return not re.search(r"\b(E[EW]?[CG]|CEE?|E[YK]|E[TØ]?[FY]|WE)\b", treaty)


def _year(written: str) -> int:
    """The year that two or four digits stand for; 0 if no act can be from that year."""
    year = int(written) + 1900 * (len(written) == 2)
    is_possible = len(written) in (2, 4) and _FIRST_YEAR <= year <= datetime.date.today().year
    return year if is_possible else 0
