"""CELEX numbers: as people write them, in file names, and worked out from an act's title."""

import re
from urllib.parse import unquote

from eurovoc_kg.base.document import CELEX
from eurovoc_kg.text.languages import EU_LANGUAGES

_PREFIXED = re.compile(
    r"(?:https?://publications\.europa\.eu/resource/celex/"
    r"|https?://(?:\w+\.)?eur-lex\.europa\.eu/\S*[?&;]uri=celex(?::|%3A)|celex: ?)([^&#:?]+).*",
    re.IGNORECASE,
)
_IN_NAME = re.compile(
    rf"(?:CELEX[ _:-]?)?(\d{{5}}[A-Z]{{1,2}}\d{{4,5}}R?(?:\(\d\d\))?(?:-\d{{8}})?)"
    rf"(?:[ _.:-]({'|'.join(EU_LANGUAGES).upper()}))?(?:[ _:-]TXT)?"
)
# The start of each kind's name in the 24 languages, by the letter that CELEX gives it.
_KINDS = {
    "R": "regula|regol|règlem|reglam|verord|f[oö]rordn|\\w*asetus|rozporz|nařízen|nariaden|uredb"
    "|\\w*rendelet|регламент|κανονισμ|\\w*määrus|rialach|\\w+verord|\\w+f[oö]rordn",
    "L": "dire[ckt]+[iyī]v|\\w*richtli|\\w+direktiv|dyrektyw|sm[eě]rnic"
    "|irányelv|директив|οδηγ|treoir",
    "D": "d[eé][cċ]i[szż]|\\w*beschluss|entscheidung|\\w*besl[u]i?t|beschikking|\\w*afgørelse"
    "|\\w*päätös|decyzj|rozhodnut|sklep|odločb|odluk|határozat|решение|απ[οό]φασ|sprendim"
    "|lēmum|\\w*otsus|cinneadh",
    "H": "re[ck]omm?[ae]nd|raccomand|rakkomand|empfehlung|aanbeveling|henstilling|suositus"
    "|zalecen|doporučen|odporúčan|priporočil|preporuk|ajánlás|препоръка|σ[υύ]σταση|ieteikum"
    "|soovitus|moladh",
}
_KIND = re.compile(
    "|".join(rf"\b(?P<{letter}>{names})" for letter, names in _KINDS.items()), re.IGNORECASE
)
# These quote an act's number without being that act.
_CORRIGENDUM = re.compile(
    r"\b(corrig|berichtig|berigtig|re[ck]?t+ifi[ck]|correcc|rättelse|oikais|sprostow|oprav|korigend"
    r"|poprav|isprav|helyesb|поправк|διορθωτ|klaidų|labojum|parandus|ceartú)",
    re.IGNORECASE,
)
_TREATY = (
    r"(?:E[UCGFYKBÜZSLO]|[CUKWA]E|EEC|CEE|EWG|EEG|EØF|ETY|[ΕЕ][ΕΚСО]|CFSP|PESC|GASP"
    r"|(?i:Euratom))"
)
_NUMBER = re.compile(r"(\d{1,4}) ?/ ?(\d{1,4})")
_OWN_NUMBER = re.compile(
    rf"\({_TREATY}(?:, ?\w+)*\)[^\d()]{{0,8}}\d{{1,4}}/\d{{1,4}}|\d{{1,4}}/\d{{1,4}}/{_TREATY}\b"
)
_YEAR = re.compile(r"(?<![\d/])(?:19|20)\d\d(?![\d/])")
_COMMISSION = re.compile(r"\b(COM|SWD|JOIN) ?\((\d{4})\) ?(\d{1,4})\b")


def celex_number(written: str) -> str | None:
    """The number in `32016R0679`, `celex:32016r0679`, its IRI or its EUR-Lex address."""
    prefixed = _PREFIXED.fullmatch(written.strip())
    number = unquote(prefixed[1]).partition(":")[0] if prefixed else written.strip()
    return number.upper() if CELEX.fullmatch(number.upper()) else None


def celex_in_name(stem: str) -> tuple[str, str] | None:
    """The number and language in a name such as EUR-Lex gives: CELEX_32016R0679_EN_TXT."""
    found = _IN_NAME.fullmatch(unquote(stem).upper())
    return (found[1], (found[2] or "").lower()) if found else None


def act_celex(title: str, year: int, number: int) -> str:
    """The CELEX number of an act in the L series; empty if its title names no known kind."""
    # After the date come the acts that it amends.
    kind = _KIND.search(_YEAR.split(title[:160])[0])
    if not kind or _CORRIGENDUM.search(title[: kind.start()]):
        return ""
    return f"3{year}{kind.lastgroup}{number:04}"


def celex_from_title(title: str) -> str:
    """The CELEX number; empty unless the title clearly gives the act's own number."""
    dated, own, first = _YEAR.search(title), _OWN_NUMBER.search(title), _NUMBER.search(title)
    # Decisions up to 2014 end with their number, and may cite others before it.
    last = re.search(rf"\((\d{{2,4}})/(\d{{1,4}})/{_TREATY}(?:, ?\w+)*\)$", title)
    leads = own and first and dated and own.start() <= first.start() < dated.start()
    numbers = last or (first if leads else None)
    if not numbers or not dated:
        return ""
    adopted = int(dated[0])
    readings = [
        (year, int(number))
        for written, number in (numbers.groups(), numbers.groups()[::-1])
        for year in (adopted, adopted + 1)
        if written in (str(year), str(year)[2:])
    ]
    if not readings:
        return ""
    # Only regulations, and only before 2015, put the year last.
    year_last = adopted < 2015 and title[numbers.end() :][:1] != "/"
    return act_celex(title, *readings[-1 if year_last else 0])


def commission_celex(reference: str, is_proposal: bool) -> str:
    """The CELEX number of a Commission document such as COM(2025) 11."""
    found = _COMMISSION.search(reference)
    if not found:
        return ""
    kind = {"SWD": "SC", "JOIN": "JC", "COM": "PC" if is_proposal else "DC"}[found[1]]
    return f"5{found[2]}{kind}{int(found[3]):04}"


def act_title(lines: list[str]) -> str:
    """The title that opens an act's text: the lines before the enacting body, in capitals."""
    title = lines[:1]
    for line in lines[1:12]:
        in_capitals = line.isupper() or line.partition(",")[0].isupper()
        if (in_capitals and (not title[-1].isupper() or line.endswith(","))) or line.endswith(":"):
            return " ".join(title)
        if re.match(r"\(\w{2,4}\.? L ?\d", line):  # Where it was published.
            return " ".join(title)
        title.append(line)
    return " ".join(lines[:1])


def opens_an_act(line: str) -> bool:
    capitals = " ".join(word for word in line.split() if word.isupper())
    return bool(_KIND.search(capitals)) and len(capitals) > len(line) / 2
