"""The names that are not bundled: adjectives from CLDR, and the labels of the thesaurus."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale
from babel.core import get_global

from eurovoc_kg.base.folding import folded, shared_start
from eurovoc_kg.profile import place_names as names
from eurovoc_kg.profile.place_names import OWN, Location, PlaceKind
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

# Languages of so many countries that their names point to none.
_WORLD_LANGUAGES = {"en", "ar", "la"}
_REGIONS_OF = re.compile(r"regions (?:and communities )?of (?:the )?(.+)")
_NOT_A_PLACE = re.compile(
    r"countries|Community$|OCT$|overseas|-speaking|Member State|Serbia and|^[a-z]"
)
_UNKNOWN_SIZE = 500_000


def adjectives(language: str) -> Iterator[tuple[str, str]]:
    """Adjectives of nationality. The most populous country comes first where two share one."""
    own = names.locale(language)
    for country in sorted(names.countries().values(), key=lambda x: -x.population):
        code = country.country
        if language == "en":
            yield from ((x, code) for x in names.geonames_countries()[code]["demonyms"])
        if language == "fi":  # Its names of languages are those of the countries.
            yield f"{names.country_label(code, language)}lainen", code
        elif language != "ga":  # Its names of languages are no adjectives.
            yield from ((x, code) for x in _language_name(code, own))
        yield from ((x, code) for x in _currency_adjectives(code, own))


def _language_name(code: str, own: Locale) -> Iterator[str]:
    spoken = names.geonames_countries()[code]["languages"][0]
    english = (names.locale("en").languages.get(spoken, ""), names.countries()[code].name)
    is_its_own = spoken.upper() == code or shared_start(*english) >= 3
    if is_its_own and spoken not in _WORLD_LANGUAGES and spoken in own.languages:
        yield from (x for x in own.languages[spoken].split()[:1] if len(x) > 3)


def _currency_adjectives(code: str, own: Locale) -> Iterator[str]:
    """The adjectives in the names of a country's currencies: franc belge."""
    country, uses = folded(own.territories.get(code, "")), _currency_words(own)
    for currency, *_ in get_global("territory_currencies").get(code, ()):
        words = own.currencies.get(currency, "").split()
        if currency.startswith(code) and len(words) == 2:
            for word, unit in (words, words[::-1]):
                resembles = shared_start(folded(word), country) >= 3 and " " not in country
                stands_out = len(uses[unit]) > 3 and "rlin" not in word  # Sterling.
                is_its_own = len(uses[word]) == 1 and word.replace("-", "").isalpha()
                if (resembles or stands_out) and is_its_own and len(word) > 3:
                    yield word


@cache
def _currency_words(own: Locale) -> dict[str, set[str]]:
    """Each word of a currency's name, with the countries that use it."""
    uses: dict[str, set[str]] = {}
    for currency, name in own.currencies.items():
        for word in name.split():
            uses.setdefault(word, set()).add(currency[:2])
    return uses


def descriptor_places(thesaurus: Thesaurus) -> dict[int, Location]:
    """The descriptors that are countries, regions or seas, by their English labels."""
    labels = [x for x in thesaurus.labels("en") if x.role == Role.PREFERRED]
    found: dict[int, Location] = {}
    states: dict[int, str] = {}
    for concept, _, text in labels:
        if heading := _REGIONS_OF.fullmatch(text):
            states[concept] = next((x.country for x in _bundled(heading[1]) if x.is_country), "")
        elif text[0].isupper() and (known := _bundled(text)):
            place = min(known, key=lambda x: x.kind)
            if place.is_country or (place.kind == PlaceKind.AREA and " " in text):
                found[concept], states[concept] = place, place.country
    for concept, _, text in labels:
        if thesaurus.places[concept] and concept not in found and not _NOT_A_PLACE.search(text):
            above = (states.get(x) for x in thesaurus.linked("ancestors", concept))
            if thesaurus.live[concept]:
                found[concept] = _region(
                    text, next(filter(None, above), ""), thesaurus.iris[concept]
                )
    return found


def _bundled(name: str) -> list[Location]:
    key = names.name_key(name)
    tables = map(names.name_table, ("en", OWN))
    return [names.location(row) for table in tables for row, _ in names.entries(table, key)]


def _region(label: str, country: str, iri: str) -> Location:
    """The bundled place of this name, or else one that stands for the descriptor."""
    known = _bundled(label) + _bundled(names.short_name(label))
    fitting = [
        x for x in known if x.country == country or (not country and x.kind != PlaceKind.CITY)
    ]
    if fitting:
        return max(fitting, key=lambda x: (x.kind, x.population))
    if not country:
        return Location(0, label, "", 0, 0, _UNKNOWN_SIZE, PlaceKind.AREA, descriptor=iri)
    state = names.countries()[country]
    return state._replace(
        name=label, population=_UNKNOWN_SIZE, kind=PlaceKind.REGION, descriptor=iri
    )
