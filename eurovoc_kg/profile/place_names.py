"""The names of countries, their people and their cities, from GeoNames, CLDR and the thesaurus."""

import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale, localedata
from babel.core import get_global

from eurovoc_kg.base.folding import folded, shared_start
from eurovoc_kg.base.language_tags import code_of
from eurovoc_kg.text.languages import EU_LANGUAGES
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

_ALTERNATIVES_FROM = 100_000  # People. The other names of smaller cities cause false matches.
_PLAIN_NAME = re.compile(r"\D{4,}(?<![A-Z])")
_UNITED_KINGDOM = ("Britain", "England", "Scotland", "Wales", "Northern Ireland")
# Languages of so many countries that their names point to none.
_WORLD_LANGUAGES = {"en", "ar", "la"}


@dataclass(frozen=True)
class Location:
    geoname: int
    name: str
    country: str
    """ISO 3166-1 alpha-2."""
    latitude: float
    longitude: float
    population: int
    is_country: bool = False

    @property
    def uri(self) -> str:
        return f"https://sws.geonames.org/{self.geoname}/"


class CityName(NamedTuple):
    name: str
    city: Location
    is_main: bool


def locale(language: str) -> Locale:
    code = code_of(language)
    return Locale.parse(code if localedata.exists(code) else "en")


@cache
def _geonames() -> dict[str, Any]:
    file = Path(__file__).with_name("assets") / "geonames.json.xz"
    return json.loads(lzma.decompress(file.read_bytes()))


def geonames_countries() -> dict[str, Any]:
    return _geonames()["countries"]


@cache
def _country_facts() -> dict[str, Any]:
    """Centres, English demonyms and official names, which neither CLDR nor GeoNames gives."""
    from countryinfo import all_countries

    # Wales is listed under GB too; the larger entry is the state.
    by_area = sorted(all_countries(), key=lambda x: x.info().get("area") or 0)
    return {str(country.iso(2)): country.info() for country in by_area}


@cache
def countries() -> dict[str, Location]:
    largest = {city.country: (city.latitude, city.longitude) for city in reversed(cities())}
    found = {}
    for code, country in geonames_countries().items():
        centre = _country_facts().get(code, {}).get("latlng") or largest.get(code)
        if centre and code in locale("en").territories:
            where = (code, centre[0], centre[1], country["population"])
            found[code] = Location(country["geonameid"], country["name"].strip(), *where, True)
    return found


@cache
def cities() -> dict[Location, list[str]]:
    """The cities of 15,000 people or more, the largest first, each with its other names."""
    return {Location(*fields): others for *fields, others in _geonames()["cities"]}


@cache
def locations() -> dict[int, Location]:
    return {place.geoname: place for place in (*cities(), *countries().values())}


def country_label(code: str, language: str) -> str:
    return str(locale(language).territories.get(code) or countries()[code].name)


def country_concepts(thesaurus: Thesaurus) -> dict[int, str]:
    """The descriptors that are countries, by their English labels."""
    codes = {folded(name): code for name, code in country_names("en")}
    labels = sorted(thesaurus.labels("en"), key=lambda label: -label.role)
    return {
        concept: codes[folded(text)]
        for concept, role, text in labels
        if folded(text) in codes
        and text[0].isupper()
        and (role == Role.PREFERRED or (thesaurus.places[concept] and not text.isupper()))
    }


def country_names(language: str) -> Iterator[tuple[str, str]]:
    for code, country in countries().items():
        yield country_label(code, language), code
        if language == "en":
            others = _country_facts().get(code, {}).get("altSpellings") or ()
            long = (name for name in others if " " in name and "," not in name)
            yield from ((name, code) for name in (country.name, *long))
    if language == "en":
        yield from ((name, "GB") for name in (*_UNITED_KINGDOM, "UK"))
        yield from (("USA", "US"), ("US", "US"), ("Turkey", "TR"), ("Russia", "RU"))


def demonyms(language: str) -> Iterator[tuple[str, str]]:
    """Adjectives of nationality. The most populous country comes first where two share one."""
    for country in sorted(countries().values(), key=lambda x: -x.population):
        code = country.country
        if language == "en":
            listed = _country_facts().get(code, {}).get("demonym") or ""
            yield from ((name.strip(), code) for name in re.split("[,/]", listed) if name)
        yield from ((name, code) for name in _adjectives(code, locale(language)))


def _adjectives(code: str, names: Locale) -> Iterator[str]:
    """A country's adjectives, taken from CLDR's names of languages and currencies: franc belge."""
    country = folded(names.territories.get(code, ""))
    own = re.split("[,-]", geonames_countries()[code]["languages"])[0]
    english = (locale("en").languages.get(own, ""), countries()[code].name)
    is_its_own = own.upper() == code or shared_start(*english) >= 3
    if is_its_own and own not in _WORLD_LANGUAGES and own in names.languages:
        yield from (x for x in names.languages[own].split()[:1] if len(x) > 3)
    for currency, *_ in get_global("territory_currencies").get(code, ()):
        words = names.currencies.get(currency, "").split()
        if currency.startswith(code) and len(words) == 2:
            for word, unit in (words, words[::-1]):
                resembles = shared_start(folded(word), country) >= 3 and " " not in country
                uses = _currency_words(names)
                stands_out = len(uses[unit]) > 3 and word != "sterling"
                is_its_own = len(uses[word]) == 1 and word.replace("-", "").isalpha()
                if (resembles or stands_out) and is_its_own and len(word) > 3:
                    yield word


@cache
def _currency_words(names: Locale) -> dict[str, set[str]]:
    """Each word of a currency's name, with the countries that use it."""
    uses: dict[str, set[str]] = {}
    for currency, name in names.currencies.items():
        for word in name.split():
            uses.setdefault(word, set()).add(currency[:2])
    return uses


def city_names(language: str) -> Iterator[CityName]:
    zones = locale(language).time_zones
    local = {
        zone.rpartition("/")[2].replace("_", " "): zones[zone].get("city")
        for zone in zones.keys()  # noqa: SIM118
    }
    states = {country.name for country in countries().values()}
    for city, others in cities().items():
        if city.country in countries():
            yield CityName(city.name, city, True)
            if city.population >= _ALTERNATIVES_FROM:
                if name := local.get(city.name):
                    yield CityName(name, city, True)
                usable = (x for x in others if _PLAIN_NAME.fullmatch(x) and x[:2].istitle())
                yield from (CityName(name, city, False) for name in usable if name not in states)


@lru_cache(maxsize=1000)
def place_named(written: str) -> Location | None:
    """A country by its code or its name in an EU language, or else the largest such city."""
    key = folded(written.strip())
    if not key:
        return None
    code = {"uk": "GB", "el": "GR"}.get(key, key.upper())
    if code in countries():
        return countries()[code]
    for language in ("en", *EU_LANGUAGES):
        for name, code in country_names(language):
            if folded(name) == key:
                return countries()[code]
    by_name = (city for city in cities() if folded(city.name) == key)
    by_other = (city for city, others in cities().items() if key in map(folded, others))
    return next(chain(by_name, by_other), None)
