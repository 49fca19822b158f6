"""The places that a text mentions. An adjective, a city or a region counts toward its country."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import log10
from typing import NamedTuple, TypeVar

from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile.place_context import PlaceContext
from eurovoc_kg.profile.place_matches import (
    SENTENCE_BREAK,
    PlaceMatch,
    PlaceMatcher,
    PlaceReading,
    SplitText,
)
from eurovoc_kg.profile.place_names import Location, PlaceKind, given_names, likeliest
from eurovoc_kg.profile.place_words import PlaceWords
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# People. A large place counts by itself, and a famous one even if its name is a word too.
_LARGE = {PlaceKind.CITY: 100_000, PlaceKind.REGION: 200_000}
_LARGE_OUTSIDE_EUROPE = {PlaceKind.CITY: 200_000, PlaceKind.REGION: 500_000}
_TOWN, _FAMOUS = 100_000, 1_000_000
# A reading scores the logarithm of its population and these, so a point is ten times the size.
_KIND = {PlaceKind.COUNTRY: 1.0, PlaceKind.AREA: 2.0, PlaceKind.CITY: 0.0, PlaceKind.REGION: -0.4}
_EUROPE, _LANGUAGE, _INFLECTED, _CALLED_REGION = 0.6, 0.3, -1.0, 2.5
_SMALL = -1.2  # Lille beside Brussels is still not the Belgian village.
_STATED, _COORDINATED, _IN_SENTENCE, _IN_TEXT = 9.0, 2.0, 1.2, 0.7
_MARGIN = 0.2  # If another country scores nearly as much, the name is left out.
_CLOSE = 1.0  # A reading so near the best is taken if a whole list then lies in one country.
_ENOUGH = 2  # Points of evidence, as many as a large place has by itself.
# So many countries in a row, with so few words between them, are a list and not the subject.
_LIST, _LIST_GAP = 7, 4
_STATING = re.compile(r"\s*[,(]\s*")
_GERMAN_PLURAL = re.compile(r"(?<!i)en$|e(s|rn?)?$")  # Marken, Landes
_FIGURE_IN_A_TABLE = re.compile(r"\s*\d+[,.]\d+\s*\n")

Item = TypeVar("Item")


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
        found = _Resolver(text, self._words).resolve(list(self._matcher.matches(text)))
        named = _countries_outside_lists(text, [x for x in found if x.place.country])
        places = FoundPlaces([], [], [])
        for x in found:
            own = places.named if x.place.country in named else places.listed
            (own if x.place.country else places.areas).append(PlaceMention(x.written, x.place))
        return places


@dataclass
class _Candidate:
    match: PlaceMatch
    written: str
    best: PlaceReading
    is_sure: bool = False
    """Whether it would count without the other names, and so may speak for them."""
    support: defaultdict[Location, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def place(self) -> Location:
        return self.best.place


class _Resolver:
    """Chooses the place that each name in one text means, if any."""

    def __init__(self, text: SplitText, words: PlaceWords) -> None:
        self._text, self._words, self._context = text, words, PlaceContext(text, words)

    def resolve(self, matches: list[PlaceMatch]) -> list[_Candidate]:
        context = self._context
        runs = _groups(list(self._without_plain_words(matches)), context.are_coordinated)
        found = self._candidates([x for run in runs if not context.are_no_places(run) for x in run])
        for x in found:
            x.is_sure = self._choose(x)
        coordinated = _groups(found, lambda a, b: context.are_coordinated(a.match, b.match))
        for group in coordinated:
            self._prefer_shared_country(group)
        _add_support([found], _IN_TEXT)
        _add_support(_groups(found, self._share_a_sentence), _IN_SENTENCE)
        _add_support(coordinated, _COORDINATED)
        unknown = {a.match.start for a, b in pairwise(found) if not self._fits_stated(a, b)}
        known = (x for x in found if x.match.start not in unknown)
        return [x for x in known if (x.is_sure and len(x.match.readings) == 1) or self._choose(x)]

    def _without_plain_words(self, matches: list[PlaceMatch]) -> Iterator[PlaceMatch]:
        """Annex and March are small towns too. Leaving them out early saves much time."""
        for close in _groups(matches, lambda a, b: b.start - a.end < 2):
            first = close[0]
            places = (x.place for x in first.readings)
            is_minor = not any(_is_large(x) or self._is_at_home(x) for x in places)
            if close[1:] or not (is_minor and self._context.is_common(self._text.written(first))):
                yield from close

    def _candidates(self, matches: list[PlaceMatch]) -> list[_Candidate]:
        """The matches that are not part of another name. A person stays one in the whole text."""
        text, context, found, people = self._text, self._context, [], set()
        large = [x for x in matches if any(_is_large(y.place) for y in x.readings)]
        ends, starts = {x.end for x in large}, {x.start for x in large}
        for match in matches:
            best, written = max(match.readings, key=self._prior), text.written(match)
            if context.is_in_a_name(match, best):
                continue
            follows_place = match.start in ends and text.before(match.start)
            is_apart = follows_place or (match.end in starts and text.after(match.end))
            if not best.is_adjective and context.is_person(match, best) and not is_apart:
                people.add(written)
            elif (
                is_apart
                or not context.is_in_unknown_name(match, best)
                or (_is_large(best.place) and context.is_in_heading(match))
            ):
                found.append(_Candidate(match, written, best))
        return [x for x in found if x.written not in people or context.follows_locative(x.match)]

    def _is_at_home(self, place: Location) -> bool:
        """Whether the text's language is that of the place. English is read everywhere."""
        return self._words.language in place.languages and self._words.language != "en"

    @memoized
    def _prior(self, reading: PlaceReading) -> float:
        place = reading.place
        bonus = _EUROPE * place.is_european + _LANGUAGE * self._is_at_home(place)
        is_town = place.population < _TOWN and not _is_large(place)
        size = log10(max(place.population, 10_000)) + _SMALL * is_town
        return size + _KIND[place.kind] + bonus + _INFLECTED * reading.is_inflected

    def _prefer_shared_country(self, group: list[_Candidate]) -> None:
        """Only Spain has all of "Córdoba, León y Burgos", so León must not speak for Mexico."""
        if len(group) < 2 or any(x.place.is_country for x in group):
            return
        options = []
        for x in group:
            ranked = sorted(x.match.readings, key=self._prior)
            least = self._prior(ranked[-1]) - _CLOSE
            options.append({y.place.country: y for y in ranked if self._prior(y) >= least})
        shared = [code for code in options[0] if all(code in own for own in options)]
        if len(shared) == 1:
            for x, own in zip(group, options, strict=True):
                if x.place.country != shared[0]:
                    x.best = own[shared[0]]

    def _share_a_sentence(self, first: _Candidate, second: _Candidate) -> bool:
        gaps = self._text.gaps[first.match.end : second.match.start + 1]
        return not SENTENCE_BREAK.search("".join(gaps))

    def _fits_stated(self, inner: _Candidate, outer: _Candidate) -> bool:
        """Favour the readings that fit "Paris, Texas". False if none does: "Perth (Ireland)"."""
        text, words, (start, end, readings) = self._text, self._words, inner.match
        between = [folded(x) for x in text.words[end : min(outer.match.start, end + 3)]]
        if between:
            is_in = between[0] in words.locatives and set(between[1:]) <= words.articles
            if not is_in or len(between) > 2 or not self._share_a_sentence(inner, outer):
                return True
        elif not _STATING.fullmatch(text.gaps[end]):
            return True
        in_brackets, closing = "(" in text.gaps[end], text.gaps[outer.match.end]
        goes_on = "," in closing or folded(text.after(outer.match.end)) in words.conjunctions
        is_list = not (between or in_brackets) and (goes_on or "," in text.gaps[start])
        if is_list and inner.place.is_country and outer.place.is_country:
            return True  # Armenia, Georgia and Colombia
        cities = (x.place for x in outer.match.readings if x.place.kind == PlaceKind.CITY)
        if is_list and _is_large(inner.place) and any(map(_is_famous, cities)):
            return True  # Amsterdam, New York and Tokyo
        around = [x.place for x in outer.match.readings if not x.is_adjective]
        pairs = [(a.place, b) for a in readings for b in around if _contains(b, a.place)]
        for a, b in pairs:
            inner.support[a] = outer.support[b] = _STATED
        is_closed = not (between or is_list) and closing.lstrip().startswith((")", "."))
        is_local = inner.place.kind in (PlaceKind.CITY, PlaceKind.REGION)
        return bool(pairs) or not (is_closed and is_local and around and outer.place.is_country)

    def _choose(self, x: _Candidate) -> bool:
        """Set the best reading, and say whether there is enough evidence for it."""
        readings, is_region = x.match.readings, self._context.names_a_region(x.match)
        states = {y.place.country for y in readings if y.place.is_country and not y.is_inflected}

        def score(reading: PlaceReading) -> float:
            place = reading.place
            is_abroad = place.country not in states
            called = _CALLED_REGION * (is_region and is_abroad and place.kind == PlaceKind.REGION)
            # Grenada is also another name of Granada.
            is_alias = bool(states) and is_abroad and place.name != x.written
            return self._prior(reading) + x.support[place] + called - is_alias * 0.5

        x.best = best = max(readings, key=score)
        for rival in (y for y in readings if y.place.country != best.place.country):
            # Size does not tell which Congo is meant.
            is_twin = rival.place.is_country and best.place.is_country and rival[1:] == best[1:]
            is_twin = is_twin and x.support[best.place] <= x.support[rival.place]
            if is_twin or score(best) - score(rival) < _MARGIN:
                return False
        if not (is_region or best.place.is_country):
            near = (y for y in readings if score(y) > score(best) - 2)
            own = {y.place: y for y in near if y.place.country == best.place.country}
            x.best = own[likeliest(own)]
        if self._is_homograph(x):
            return False
        if x.best.is_adjective or x.support[x.place] == _STATED:
            return True
        is_placed = is_region or self._context.follows_locative(x.match)
        if x.place.kind in (PlaceKind.COUNTRY, PlaceKind.AREA):
            return is_placed or self._is_plausible_country(x)
        return self._is_plausible_part(x, is_placed)

    def _is_homograph(self, x: _Candidate) -> bool:
        """Whether the capital comes from a sentence's start or a title: Υπουργείο Γεωργίας."""
        text, start = self._text, x.match.start
        if self._words.nouns.fullmatch(key := folded(x.written)):
            is_a_thing = not text.distinct.isdisjoint((key, f"{key}s"))  # Turkey prices, turkeys
            return is_a_thing and text.opens_sentence(start) and not x.support[x.place]
        if not self._words.homographs.fullmatch(key):
            return False
        before = text.before(start - (folded(text.before(start)) in self._words.conjunctions))
        opens = text.opens_sentence(start) and not x.support[x.place]
        is_title = before.istitle() and len(before) > 3
        return (opens or is_title) and self._context.is_common(x.written)

    def _is_plausible_country(self, x: _Candidate) -> bool:
        """Not for US in a column of codes, "Réunion du Conseil", or a woman called Dominique."""
        if x.written.isupper() and _FIGURE_IN_A_TABLE.match(self._text.gaps[x.match.end]):
            return len(x.written) > 2
        is_small = x.place.population < _FAMOUS and not x.place.is_european
        if x.support[x.place] or not (is_small or (x.best.is_inflected and len(x.written) < 5)):
            return True
        is_word = self._text.opens_sentence(x.match.start) and self._context.is_common(x.written)
        return not (is_word or folded(x.written) in given_names())

    def _is_plausible_part(self, x: _Candidate, is_placed: bool) -> bool:
        """Whether the evidence for a city or a region outweighs the doubts about its name."""
        place, is_inflected, words = x.place, x.best.is_inflected, self._words
        is_large, is_famous, at_home = _is_large(place), _is_famous(place), self._is_at_home(place)
        is_likely = is_large or x.support[place] > 0 or words.language == "en"
        is_near = at_home or (place.is_european and is_likely)
        # A language without prepositions says "in" with an ending.
        has_ending = is_inflected and words.has_cases and words.head_last
        is_placed = is_placed or (has_ending and (at_home or place.is_capital))
        is_region = place.kind == PlaceKind.REGION and self._context.names_a_region(x.match)
        evidence = (
            (3.5 if is_famous else 2 if is_large else 0.5 * (place.population >= _TOWN))
            + (is_near or place.is_capital or (is_large and " " in x.written))
            + 1.5 * is_placed
            + {0: 0, _IN_TEXT: 1}.get(x.support[place], 2)
            - 2 * (folded(x.written) in given_names() and not is_region)
            - 2.5 * (len(x.written) < 4)
            - 2.5 * x.written.isupper()
            - (is_inflected and not is_near)
        )
        if is_region:
            return evidence >= _ENOUGH
        is_own_name = is_famous and place.name == x.written
        opens = self._text.opens_sentence(x.match.start) and not is_own_name
        as_a_word = (
            (3.5 if not is_large else 2.5 if not at_home else 0 if is_famous else 1)
            + 2 * (opens or (self._context.follows_article(x.match) and not is_famous))
            + 2 * self._context.is_surely_common(x.written)
            + 3 * (words.language == "de")
            - 1.5 * (" " in x.written)
        )
        # The dictionary is slow to load, so it is asked last.
        return evidence - as_a_word >= _ENOUGH or (evidence >= _ENOUGH and not self._is_word(x))

    def _is_word(self, x: _Candidate) -> bool:
        context, words = self._context, self._text.words[x.match.start : x.match.end]
        if len(words) > 2:  # Bergen op Zoom is three words, but not by chance.
            return False
        if self._words.language != "de" or not _is_large(x.place):
            return all(map(context.is_common, words))
        # The German dictionary has names too. A city takes no article: das Essen.
        is_city = x.place.kind == PlaceKind.CITY
        if is_city and context.follows_article(x.match) and not x.best.is_inflected:
            return True
        if self._is_at_home(x.place) or (is_city and _is_famous(x.place)):
            return all(map(context.is_surely_common, words))
        is_inflected = x.best.is_inflected or bool(_GERMAN_PLURAL.search(x.written))
        return is_inflected or (
            x.written != x.place.name and is_city and context.is_common(x.written)
        )


def _add_support(groups: Iterable[list[_Candidate]], points: float) -> None:
    """Favour the readings in a country to which another name of the group points."""
    for group in groups:
        sure = {(x.written, x.place) for x in group if x.is_sure and x.place.country}
        # Only nearby places inside a country overrule another: not "Washington warns Georgia".
        inside = {x for x in sure if not (x[1].is_country or x[1].is_capital or points == _IN_TEXT)}
        tallies = [(own, Counter(x[1].country for x in own)) for own in (sure, inside)]
        for x in group:
            for place, *_ in x.match.readings:
                own, counts = tallies[x.place.is_country and not place.is_country]
                is_itself = place.country == x.place.country and (x.written, x.place) in own
                if counts[place.country] > is_itself:
                    x.support[place] = points


def _groups(items: list[Item], belong_together: Callable[[Item, Item], bool]) -> list[list[Item]]:
    groups: list[list[Item]] = []
    for item in items:
        if groups and belong_together(groups[-1][-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _countries_outside_lists(text: SplitText, found: list[_Candidate]) -> set[str]:
    """The countries that are in the first line, or anywhere but in a long list."""
    title = next((at for at, gap in enumerate(text.gaps) if at and "\n" in gap), len(text.words))
    outside: set[str] = set()
    for run in _groups(found, lambda a, b: b.match.start - a.match.end <= _LIST_GAP):
        is_list = len({x.place.country for x in run}) >= _LIST
        outside.update(x.place.country for x in run if not is_list or x.match.start < title)
    return outside


def _contains(outer: Location, inner: Location) -> bool:
    if outer.country != inner.country or inner.is_country or outer == inner:
        return False
    is_around = outer.kind == PlaceKind.REGION and outer.region in (0, inner.region)
    return outer.is_country or (is_around and outer.population >= inner.population)


def _is_famous(place: Location) -> bool:
    return place.population >= _FAMOUS or (place.is_capital and place.is_european)


def _is_large(place: Location) -> bool:
    sizes = _LARGE if place.is_european else _LARGE_OUTSIDE_EUROPE
    return place.population >= sizes.get(place.kind, 0) or place.is_capital
