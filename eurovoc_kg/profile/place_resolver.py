"""Chooses the place that each name in a text means, with the help of the other names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter

from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile.place_context import PlaceContext
from eurovoc_kg.profile.place_evidence import (
    COORDINATED,
    IN_SENTENCE,
    IN_TEXT,
    STATED,
    PlaceCandidate,
    PlaceEvidence,
)
from eurovoc_kg.profile.place_matches import SENTENCE_BREAK, PlaceMatch, SplitText, runs
from eurovoc_kg.profile.place_names import Location, PlaceKind, likeliest
from eurovoc_kg.profile.place_readings import PlaceReading
from eurovoc_kg.profile.place_words import PlaceWords

_CALLED_REGION = 2.5
_MARGIN = 0.2  # If another country scores nearly as much, the name is left out.
_CLOSE = 1.0  # A reading so near the best is taken if a whole list then lies in one country.
_STATING = re.compile(r"\s*[,(]\s*")
_PRIOR = attrgetter("prior")
# The country of a community's origin, and the one where it lives. Word order does not tell.
_COMMUNITIES = {("TR", "CY"), ("GR", "CY"), ("RS", "BA"), ("HR", "BA"), ("AL", "XK"), ("RS", "XK")}


class PlaceResolver:
    def __init__(self, text: SplitText, words: PlaceWords) -> None:
        self._text, self._words, self._context = text, words, PlaceContext(text, words)
        self._evidence = PlaceEvidence(text, words, self._context)

    def resolve(self, matches: list[PlaceMatch]) -> list[PlaceCandidate]:
        """The matches that do mean a place, each with its best reading."""
        context = self._context
        lists = runs(self._without_plain_words(matches), context.are_coordinated)
        found = self._candidates([x for y in lists if not context.are_no_places(y) for x in y])
        for x in found:
            x.is_sure = self._choose(x)
        if not all(x.is_settled for x in found):
            coordinated = runs(found, lambda a, b: context.are_coordinated(a.match, b.match))
            for group in coordinated:
                _prefer_shared_country(group)
            _add_support([found], IN_TEXT)
            _add_support(runs(found, self._share_a_sentence), IN_SENTENCE)
            _add_support(coordinated, COORDINATED)
        unknown = {a.match.start for a, b in pairwise(found) if not self._fits_stated(a, b)}
        known = (x for x in found if x.match.start not in unknown)
        return self._without_origins([x for x in known if x.is_settled or self._choose(x)])

    def _without_origins(self, found: list[PlaceCandidate]) -> list[PlaceCandidate]:
        """A community counts toward where it lives: Turkish Cypriots toward Cyprus."""
        origins = {
            origin.match.start
            for a, b in pairwise(found)
            if a.match.end == b.match.start and self._text.gaps[b.match.start] == " "
            for origin, home in ((a, b), (b, a))
            if origin.best.is_adjective
            and (origin.place.country, home.place.country) in _COMMUNITIES
        }
        return [x for x in found if x.match.start not in origins]

    def _without_plain_words(self, matches: list[PlaceMatch]) -> Iterator[PlaceMatch]:
        """Annex and March are small towns too. Leaving them out early saves much time."""
        for close in runs(matches, lambda a, b: b.start - a.end < 2):
            first = close[0]
            is_minor = not any(x.is_large or x.is_at_home for x in first.readings)
            if close[1:] or not (is_minor and self._context.is_common(self._text.written(first))):
                yield from close

    def _candidates(self, matches: list[PlaceMatch]) -> list[PlaceCandidate]:
        """The matches that are not part of another name. A person stays one in the whole text."""
        text, context, found, people = self._text, self._context, [], set()
        large = [x for x in matches if any(y.is_large for y in x.readings)]
        ends, starts = {x.end for x in large}, {x.start for x in large}
        for match in matches:
            best, written = max(match.readings, key=_PRIOR), text.written(match)
            if context.is_in_a_name(match, best):
                continue
            follows_place = match.start in ends and text.before(match.start)
            is_apart = follows_place or (match.end in starts and text.after(match.end))
            if not best.is_adjective and context.is_person(match, best) and not is_apart:
                people.add(written)
            elif (
                is_apart
                or not context.is_in_unknown_name(match, best)
                or (best.is_large and context.is_in_heading(match))
            ):
                found.append(PlaceCandidate(match, written, best))
        return [x for x in found if x.written not in people or context.follows_locative(x.match)]

    def _share_a_sentence(self, first: PlaceCandidate, second: PlaceCandidate) -> bool:
        gaps = self._text.gaps[first.match.end : second.match.start + 1]
        return not SENTENCE_BREAK.search("".join(gaps))

    def _fits_stated(self, inner: PlaceCandidate, outer: PlaceCandidate) -> bool:
        """Favour the readings that fit "Paris, Texas". False if none does: "Perth (Ireland)"."""
        text, words, (start, end, readings) = self._text, self._words, inner.match
        if outer.match.start - end > 2:
            return True
        between = [folded(x) for x in text.words[end : outer.match.start]]
        if between:
            is_in = between[0] in words.locatives and set(between[1:]) <= words.articles
            if not is_in or not self._share_a_sentence(inner, outer):
                return True
        elif not _STATING.fullmatch(text.gaps[end]):
            return True
        in_brackets, closing = "(" in text.gaps[end], text.gaps[outer.match.end]
        goes_on = "," in closing or folded(text.after(outer.match.end)) in words.conjunctions
        is_list = not (between or in_brackets) and (goes_on or "," in text.gaps[start])
        if is_list and inner.place.is_country and outer.place.is_country:
            return True  # Armenia, Georgia and Colombia
        cities = (x.is_famous for x in outer.match.readings if x.place.kind == PlaceKind.CITY)
        if is_list and inner.best.is_large and any(cities):
            return True  # Amsterdam, New York and Tokyo
        around = [x.place for x in outer.match.readings if not x.is_adjective]
        pairs = [(a.place, b) for a in readings for b in around if _contains(b, a.place)]
        for a, b in pairs:
            inner.support[a] = outer.support[b] = STATED
        is_closed = not (between or is_list) and closing.lstrip().startswith((")", "."))
        is_misplaced = is_closed and inner.best.is_local and around and outer.best.is_country
        return bool(pairs) or not is_misplaced

    def _choose(self, x: PlaceCandidate) -> bool:
        """Set the best reading, and say whether there is enough evidence for it."""
        return (len(x.match.readings) == 1 or self._choose_among(x)) and self._evidence.is_enough(x)

    def _choose_among(self, x: PlaceCandidate) -> bool:
        """Set the best of several readings. False if another country fits as well."""
        readings, is_region = x.match.readings, self._context.names_a_region(x.match)
        states = {y.place.country for y in readings if y.is_country and not y.is_inflected}

        def score(reading: PlaceReading) -> float:
            place = reading.place
            is_abroad = place.country not in states
            called = _CALLED_REGION * (is_region and is_abroad and place.kind == PlaceKind.REGION)
            # Grenada is also another name of Granada.
            is_alias = bool(states) and is_abroad and place.name != x.written
            return reading.prior + x.support[place] + called - is_alias * 0.5

        x.best = best = max(readings, key=score)
        for rival in (y for y in readings if y.place.country != best.place.country):
            # Size does not tell which Congo is meant.
            is_twin = rival.is_country and best.is_country and rival[1:3] == best[1:3]
            is_twin = is_twin and x.support[best.place] <= x.support[rival.place]
            if is_twin or score(best) - score(rival) < _MARGIN:
                return False
        if not (is_region or best.is_country):
            near = (y for y in readings if score(y) > score(best) - 2)
            own = {y.place: y for y in near if y.place.country == best.place.country}
            x.best = own[likeliest(own)]
        return True


def _prefer_shared_country(group: list[PlaceCandidate]) -> None:
    """Only Spain has all of "Córdoba, León y Burgos", so León must not speak for Mexico."""
    if len(group) < 2 or any(x.place.is_country for x in group):
        return
    options = []
    for x in group:
        ranked = sorted(x.match.readings, key=_PRIOR)
        least = ranked[-1].prior - _CLOSE
        options.append({y.place.country: y for y in ranked if y.prior >= least})
    shared = [code for code in options[0] if all(code in own for own in options)]
    if len(shared) == 1:
        for x, own in zip(group, options, strict=True):
            if x.place.country != shared[0]:
                x.best = own[shared[0]]


def _add_support(groups: Iterable[list[PlaceCandidate]], points: float) -> None:
    """Favour the readings in a country to which another name of the group points."""
    for group in groups:
        if len(group) < 2 or all(x.is_settled for x in group):
            continue
        sure = {(x.written, x.place) for x in group if x.is_sure and x.place.country}
        # Only nearby places inside a country overrule another: not "Washington warns Georgia".
        inside = {x for x in sure if not (x[1].is_country or x[1].is_capital or points == IN_TEXT)}
        tallies = [(own, Counter(x[1].country for x in own)) for own in (sure, inside)]
        for x in (x for x in group if not x.is_settled):
            for place, *_ in x.match.readings:
                own, counts = tallies[x.place.is_country and not place.is_country]
                is_itself = place.country == x.place.country and (x.written, x.place) in own
                if counts[place.country] > is_itself:
                    x.support[place] = points


def _contains(outer: Location, inner: Location) -> bool:
    if outer.country != inner.country or inner.is_country or outer == inner:
        return False
    is_around = outer.kind == PlaceKind.REGION and outer.region in (0, inner.region)
    return outer.is_country or (is_around and outer.population >= inner.population)
