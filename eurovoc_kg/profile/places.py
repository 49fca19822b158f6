"""The places that a text mentions. An adjective, a city or a region counts toward its country."""

from typing import NamedTuple

from eurovoc_kg.profile.place_evidence import PlaceCandidate
from eurovoc_kg.profile.place_matches import PlaceMatcher, SplitText, runs
from eurovoc_kg.profile.place_names import Location
from eurovoc_kg.profile.place_resolver import PlaceResolver
from eurovoc_kg.profile.place_words import PlaceWords
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# So many countries in a row, with so few words between them, are a list and not the subject.
_LIST, _LIST_GAP = 7, 4


class PlaceMention(NamedTuple):
    written: str
    place: Location


class FoundPlaces(NamedTuple):
    """A text's mentions, in their order."""

    named: list[PlaceMention]
    """Of countries, and of the places in them."""
    listed: list[PlaceMention]
    """The same, for the countries that occur only in a long list or a table."""
    areas: list[PlaceMention]
    """Of seas, and of land in several countries."""


class Gazetteer:
    """Finds the countries, regions, cities and seas in texts of one language."""

    def __init__(self, thesaurus: Thesaurus, language: str) -> None:
        self._words = PlaceWords(language)
        self._matcher = PlaceMatcher(thesaurus, self._words, language)

    def find(self, content: str) -> list[PlaceMention]:
        return self.read(content).named

    def read(self, content: str) -> FoundPlaces:
        text = SplitText(content)
        found = PlaceResolver(text, self._words).resolve(list(self._matcher.matches(text)))
        named = _countries_outside_lists(text, [x for x in found if x.place.country])
        places = FoundPlaces([], [], [])
        for x in found:
            own = places.named if x.place.country in named else places.listed
            (own if x.place.country else places.areas).append(PlaceMention(x.written, x.place))
        return places


def _countries_outside_lists(text: SplitText, found: list[PlaceCandidate]) -> set[str]:
    """The countries that are in the first line, or anywhere but in a long list."""
    if len(every := {x.place.country for x in found}) < _LIST:
        return every
    title = next((at for at, gap in enumerate(text.gaps) if at and "\n" in gap), len(text.words))
    outside: set[str] = set()
    for run in runs(found, lambda a, b: b.match.start - a.match.end <= _LIST_GAP):
        is_list = len({x.place.country for x in run}) >= _LIST
        outside.update(x.place.country for x in run if not is_list or x.match.start < title)
    return outside
