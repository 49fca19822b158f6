"""The bundled places, and their names in each language. assets/README.md gives the sources."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from babel import Locale, localedata

from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.language_tags import code_of
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.languages import EU_LANGUAGES
from eurovoc_kg.text.words import LETTERS

ASSETS = Path(__file__).with_name("assets")
OWN = "own"
"""In place of a language: the English and local names, which may occur in any text."""
_BILINGUAL = {"BE", "CA", "CH", "FI", "IE", "LU"}
_SAINT = dict.fromkeys(("st", "sankt", "sint"), "saint") | {"ste": "sainte"}
_KIND_OF_REGION = re.compile(
    r"^(County|Province|Region|State|Community|Principality|Canton|Department|City) of (the )?"
    r"| (County|Province|Region|State|Oblast|Governorate|District|Department|Prefecture)$"
    r"|^County | Voivodeship$| \(.*",
    re.IGNORECASE,
)

NameTable = dict[str, str]
"""From a `name_key` to its places, as row:name|row:name. What starts a longer key is a key too.

Strings load several times faster than lists, and few of them are ever read.
"""


class PlaceKind(IntEnum):
    COUNTRY = 0
    CITY = 1
    REGION = 2
    AREA = 3
    """A sea, or land in several countries."""


class Location(NamedTuple):
    geoname: int
    """Below zero, the number of a Wikidata item. For a descriptor, that of its country, or 0."""
    name: str
    country: str
    """ISO 3166-1 alpha-2; empty for an area."""
    latitude: float
    longitude: float
    population: int
    kind: PlaceKind
    region: int = 0
    """The same number for all places in one first-level region."""
    descriptor: str = ""
    """The IRI of a place that only the thesaurus knows."""

    @property
    def is_country(self) -> bool:
        return self.kind == PlaceKind.COUNTRY

    @property
    def is_european(self) -> bool:
        return self._of_country("continentcode") == "EU"

    @property
    def is_capital(self) -> bool:
        return self.kind == PlaceKind.CITY and self._of_country("capital").strip() == self.name

    @property
    def languages(self) -> list[str]:
        """The main languages of its country."""
        return (self._of_country("languages") or [])[: 1 + (self.country in _BILINGUAL)]

    def _of_country(self, fact: str) -> Any:
        return geonames_countries()[self.country][fact] if self.country else None

    @property
    def uri(self) -> str:
        if self.geoname < 0:
            return f"http://www.wikidata.org/entity/Q{-self.geoname}"
        return self.descriptor or f"https://sws.geonames.org/{self.geoname}/"


@lru_cache(maxsize=100)
def locale(language: str) -> Locale:
    code = code_of(language)
    return Locale.parse(code if localedata.exists(code) else "en")


def word_key(word: str) -> str:
    plain = folded(word)
    return _SAINT.get(plain, plain)


def name_key(name: str) -> str:
    return " ".join(map(word_key, LETTERS.findall(name)))


def short_name(name: str) -> str:
    """An English name without the kind of region: Namur for Province of Namur."""
    return _KIND_OF_REGION.sub("", name)


def add_name(table: NameTable, name: str, row: int) -> None:
    key, entry = name_key(name), f"{row}:{name}"
    if entry not in (held := table.get(key, "")).split("|"):
        table[key] = f"{held}|{entry}" if held else entry
    while key := key.rpartition(" ")[0]:
        table.setdefault(key, "")


def entries(table: NameTable, key: str) -> Iterator[tuple[int, str]]:
    """The row and the spelling of each name with this key."""
    for entry in filter(None, table.get(key, "").split("|")):
        row, _, name = entry.partition(":")
        yield int(row), name


@cache
def _bundled(member: str) -> Any:
    """None if there is no such member. The file is not kept open, since workers fork."""
    with (ASSETS / "places.zip").open("rb") as file:
        archive = Archive(file, EurovocKgError("The gazetteer is damaged. Install again."))
        return archive[member] if member in archive else None  # noqa: SIM401


def name_table(language: str) -> NameTable:
    return _bundled(f"names/{'no' if language in ('nb', 'nn') else language}") or {}


@cache
def given_names() -> frozenset[str]:
    return frozenset(_bundled("given_names"))


def geonames_countries() -> dict[str, Any]:
    """Each country's isonumeric, continentcode, capital, languages and English demonyms."""
    return _bundled("countries")


@cache
def location(row: int) -> Location:
    geoname, country, latitude, longitude, size, kind, region = _bundled("places")[row].tolist()
    where = (country.decode(), round(latitude, 4), round(longitude, 4))
    return Location(geoname, _bundled("names")[row], *where, size, PlaceKind(kind), region)


@cache
def country_rows() -> dict[str, int]:
    rows = np.flatnonzero(_bundled("places")["kind"] == PlaceKind.COUNTRY).tolist()
    return {location(row).country: row for row in rows}


@cache
def countries() -> dict[str, Location]:
    return {code: location(row) for code, row in country_rows().items()}


@cache
def locations() -> dict[int, Location]:
    return {x.geoname: x for x in map(location, range(len(_bundled("places"))))}


def _row(place: Location) -> int:
    geonames: Array = _bundled("places")["geoname"]
    return int(np.searchsorted(geonames, place.geoname))


def country_label(code: str, language: str) -> str:
    own = locale(language)
    if own.language == "en" and code in ("CD", "CG"):  # CLDR has "Congo - Kinshasa".
        return countries()[code].name
    return str(own.territories.get(code) or countries()[code].name)


def country_names(language: str) -> Iterator[tuple[str, str]]:
    """Each name of a country in this language, with the country's code."""
    yield from ((country_label(code, language), code) for code in countries())
    yield from ((name, x.country) for x, name in _named(language) if x.is_country)


@cache
def cities() -> dict[Location, list[str]]:
    """Each city with its names in the EU's languages."""
    named = (pair for language in (OWN, *EU_LANGUAGES) for pair in _named(language))
    return grouped(dict.fromkeys(pair for pair in named if pair[0].kind == PlaceKind.CITY))


def _named(language: str) -> Iterator[tuple[Location, str]]:
    table = name_table(language)
    return ((location(row), name) for key in table for row, name in entries(table, key))


def place_label(place: Location, language: str) -> str:
    """The place's name in this language, or else its usual one."""
    if place.is_country:
        return country_label(place.country, language)
    labels = {} if place.descriptor else _bundled(f"labels/{code_of(language)}") or {}
    return labels.get(str(_row(place)), place.name)


@lru_cache(maxsize=1000)
def place_named(written: str) -> Location | None:
    """A country by its code, or a place by its name in an EU language.

    Of several, a country comes first, and then the largest. A city comes before its region.
    """
    key = name_key(written)
    code = {"uk": "GB", "el": "GR"}.get(key, key.upper())
    if code in countries():
        return countries()[code]
    for language in ("en", *EU_LANGUAGES):
        for code, country in countries().items():
            if folded(country_label(code, language)) == folded(written.strip()):
                return country
    tables = map(name_table, (OWN, *EU_LANGUAGES))
    found = [location(row) for table in tables for row, _ in entries(table, key)]
    return likeliest(found) if found else None


def likeliest(places: Iterable[Location]) -> Location:
    """The place that a bare name means. A region is often named after a far smaller city."""
    weights = {
        PlaceKind.COUNTRY: 1000,
        PlaceKind.CITY: 20,
        PlaceKind.REGION: 1,
        PlaceKind.AREA: 100,
    }
    return max(places, key=lambda x: x.population * weights[x.kind])
