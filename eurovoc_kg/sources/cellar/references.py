"""The addresses under which an act is cited: ELIs, and those of EUR-Lex and Cellar.

EUR-Lex admits only browsers, so each is turned into the names that Cellar has for the act.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from eurovoc_kg.sources.identifiers import ELI_TYPES, three_letters
from eurovoc_kg.text.celex import celex_number
from eurovoc_kg.text.languages import EU_LANGUAGES

_SITE = r"(?:https?://)?(?:(?:\w+\.)?eur-lex|data|publications)\.europa\.eu"
_ELI = re.compile(rf"{_SITE}(?:/resource)?/eli/(\w+/\w+/[\w()/-]+?)/?(?:[?#].*)?", re.I | re.A)
# What follows `uri=` at EUR-Lex, or /resource/ at Cellar. There a dot marks a file, not a work.
_NAME = re.compile(
    rf"(?:{_SITE}/(?:resource/(?![^?]*\.)|\S*[?&;]uri=)|(?=(?:OJ|ECLI):))"
    r"(\w+)[:/]([\w.:/()-]+)(?:[?&#].*)?",
    re.I | re.A,
)
_LANGUAGE = re.compile(
    r"/legal-content/(\w\w)(?=[/-])|[?&]locale=(\w\w)\b|:(\w\w):(?:HTML|PDF|NOT)\b"
    r"|(?:/oj/|-\d\d/|\.\d\d\.)([a-z]{3})\b",
    re.I,
)
_LETTERS = {kind: letter for letter, kind in ELI_TYPES.items()}


class NamedAct(NamedTuple):
    act: str
    """Its CELEX number, or an address that Cellar has to look up."""
    language: str = ""
    """The language that the address names, if any."""


class ActReference(NamedTuple):
    names: tuple[str, ...]
    """Paths below Cellar's /resource/, the most reliable first. They are safe inside an IRI."""
    guesses: tuple[str, ...] = ()
    """Possible CELEX numbers. One is accepted if it is the only one that Cellar knows."""


def named_act(written: str) -> NamedAct | None:
    """The act that a CELEX number or an address names; None for any other text."""
    written = written.strip()
    act = celex_number(written) or (written if reference_in(written) else None)
    if not act:
        return None
    found = _LANGUAGE.search(unquote(written))
    code = found[found.lastindex or 0].lower() if found else ""
    known = (x for x in EU_LANGUAGES if code and code in (x, three_letters(x)))
    return NamedAct(act, next(known, ""))


def reference_in(written: str) -> ActReference | None:
    """How to look up an act's address that has no CELEX number; None for any other text."""
    address = unquote(written.strip())
    if eli := _ELI.fullmatch(address):
        return _from_eli(eli[1])
    if not (found := _NAME.fullmatch(address)):
        return None
    system, name = found[1].lower(), found[2].upper()
    if system == "oj":
        return _from_journal(name)
    if system == "uriserv" and name.startswith("OJ."):
        return ActReference((f"uriserv/{name}",))
    if system == "cellar" and (work := re.match(r"[\dA-F-]{36}", name)):
        return ActReference((f"cellar/{work[0].lower()}",))
    if system == "ecli" and (case := re.fullmatch(r"(?:ECLI:)?(EU:\w:\d+:\d+)", name)):
        return ActReference((f"ecli/ECLI:{case[1]}",))
    if system == "consleg" and (version := re.match(r"(\d{4}[A-Z]\d{4}):(\d{8})", name)):
        return ActReference((), (f"0{version[1]}-{version[2]}",))
    if system in ("com", "swd", "sec", "join") and (paper := re.match(r"(\d{4}):(\d+)", name)):
        year, number = paper[1], paper[2].zfill(4)
        kinds = {"com": ("PC", "DC"), "join": ("JC",)}.get(system, ("SC",))
        guesses = tuple(f"5{year}{kind}{number}" for kind in kinds)
        return ActReference((f"comnat/{system.upper()}_{year}_{number}_FIN",), guesses)
    return None


def _from_eli(path: str) -> ActReference:
    # A language and a format may follow the version, which is "oj" or a date.
    versioned = re.match(r".*/(?:oj|\d{4}-\d\d-\d\d)(?=/|$)", path)
    exact = versioned[0] if versioned else f"{path}/oj"
    whole = re.sub(r"/(?:art|anx|rct|cpt|par|pnt)_\w+", "", exact)
    act = re.fullmatch(r"(reg|dir|dec|reco)(?:_\w+)?/(\d{4})/(\d{1,4})/(oj|[\d-]+)", whole)
    guesses: tuple[str, ...] = ()
    if act:
        number = f"{act[2]}{_LETTERS[act[1]]}{act[3].zfill(4)}"
        guesses = (f"3{number}" if act[4] == "oj" else f"0{number}-{act[4].replace('-', '')}",)
    return ActReference(tuple(dict.fromkeys((f"eli/{exact}", f"eli/{whole}"))), guesses)


def _from_journal(name: str) -> ActReference:
    if pages := re.match(r"([LC]):(\d{4}):(\d+):(\d+)", name):
        series, year, issue, page = pages[1], pages[2], pages[3].zfill(3), pages[4].zfill(4)
        work = f"oj/JO{series}_{year}_{issue}_R_{page}"
        english = f"uriserv/OJ.{series}_.{year}.{issue}.01.{page}.01.ENG"
        return ActReference((work, f"{work}_01", english))
    work = name.partition(".")[0]
    # Since October 2023, an act in the L series is published under its own number.
    own = re.fullmatch(r"L_(\d{4})0(\d{4})", work)
    guesses = tuple(f"3{own[1]}{letter}{own[2]}" for letter in _LETTERS.values()) if own else ()
    return ActReference((f"oj/{work}",), guesses)
