"""One place that a name may mean, and how likely that is before its context is read."""

from math import log10
from typing import NamedTuple, Self

from eurovoc_kg.profile.place_names import Location, PlaceKind

# People. A large place counts by itself, and a famous one even if its name is a word too.
_LARGE = {PlaceKind.CITY: 100_000, PlaceKind.REGION: 200_000}
_LARGE_OUTSIDE_EUROPE = {PlaceKind.CITY: 200_000, PlaceKind.REGION: 500_000}
TOWN, FAMOUS = 100_000, 1_000_000
# A reading scores the logarithm of its population and these, so a point is ten times the size.
_KIND = {PlaceKind.COUNTRY: 1.0, PlaceKind.AREA: 2.0, PlaceKind.CITY: 0.0, PlaceKind.REGION: -0.4}
_EUROPE, _LANGUAGE, _INFLECTED = 0.6, 0.3, -1.0
_SMALL = -1.2  # Lille beside Brussels is still not the Belgian village.


class PlaceReading(NamedTuple):
    place: Location
    is_adjective: bool
    is_inflected: bool
    is_country: bool
    is_local: bool
    """Whether it is a city or a region."""
    is_large: bool
    is_famous: bool
    is_at_home: bool
    """Whether the text's language is that of the place. English is read everywhere."""
    prior: float

    @classmethod
    def of(cls, place: Location, is_adjective: bool, is_inflected: bool, language: str) -> Self:
        sizes = _LARGE if place.is_european else _LARGE_OUTSIDE_EUROPE
        is_large = place.population >= sizes.get(place.kind, 0) or place.is_capital
        is_at_home = language in place.languages and language != "en"
        is_town = place.population < TOWN and not is_large
        size = log10(max(place.population, 10_000)) + _SMALL * is_town
        bonus = _EUROPE * place.is_european + _LANGUAGE * is_at_home
        return cls(
            place,
            is_adjective,
            is_inflected,
            place.is_country,
            is_local=place.kind in (PlaceKind.CITY, PlaceKind.REGION),
            is_large=is_large,
            is_famous=place.population >= FAMOUS or (place.is_capital and place.is_european),
            is_at_home=is_at_home,
            prior=size + _KIND[place.kind] + bonus + _INFLECTED * is_inflected,
        )
