"""The document profile of Steinberger et al. (2003), as plain data."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.profile.goods import ProductGroup
from eurovoc_kg.profile.keywords import Keyword
from eurovoc_kg.profile.names import Name
from eurovoc_kg.profile.place_names import countries, country_label, place_label
from eurovoc_kg.profile.places import PlaceMention
from eurovoc_kg.text.passages import Passage


@dataclass(frozen=True)
class Descriptor:
    uri: str
    label: str
    score: float | None
    """None for one that people assigned."""


@dataclass(frozen=True)
class PlaceName:
    written: str
    uri: str
    """The IRI of the city or region, or of the country for a country's name or demonym."""
    count: int


@dataclass(frozen=True)
class Country:
    code: str
    label: str
    uri: str
    count: int
    mentions: list[PlaceName]


@dataclass(frozen=True)
class Area:
    """A sea, or land in several countries."""

    label: str
    uri: str
    count: int


@dataclass(frozen=True)
class Mention:
    """A date in ISO 8601 or a CELEX number, and how the text first gives it."""

    value: str
    written: str
    count: int
    uri: str = ""


@dataclass(frozen=True)
class Profile:
    id: str
    title: str
    author: str
    source: str
    language: str
    language_name: str
    date: str
    words: int
    keywords: list[Keyword]
    reference: str
    """What the keywords were measured against."""
    descriptors: list[Descriptor]
    people: list[Name]
    organisations: list[Name]
    places: list[Country]
    listed_countries: list[Country]
    """Those that occur only in a long list or a table."""
    areas: list[Area]
    dates: list[Mention]
    citations: list[Mention]
    goods: list[ProductGroup]
    summary: list[Passage]
    related: list[dict[str, Any]]
    """The rows of `similar`."""
    duplicates: list[dict[str, Any]]
    """The rows of the query `duplicates-of`."""
    notes: list[str]
    """What is missing, and how to get it."""


@dataclass(frozen=True)
class Summary:
    id: str
    language: str
    uri: str
    label: str
    """The label of the descriptor."""
    sentences: list[Passage]


def by_country(mentions: Iterable[PlaceMention], language: str) -> list[Country]:
    commonest = Counter(mentions).most_common()
    names = grouped((x.country, PlaceName(written, x.uri, n)) for (written, x), n in commonest)
    found = []
    for code, own in names.items():
        label, total = country_label(code, language), sum(x.count for x in own)
        found.append(Country(code, label, countries()[code].uri, total, own))
    return sorted(found, key=lambda country: -country.count)


def by_area(mentions: Iterable[PlaceMention], language: str) -> list[Area]:
    commonest = Counter(x.place for x in mentions).most_common()
    return [Area(place_label(x, language), x.uri, n) for x, n in commonest]


def counted_mentions(found: Iterable[tuple[str, str]], namespace: str = "") -> list[Mention]:
    """One mention for each value, with its count and first spelling, in the order of the text."""
    forms = grouped(found)
    return [Mention(x, own[0], len(own), namespace and namespace + x) for x, own in forms.items()]
