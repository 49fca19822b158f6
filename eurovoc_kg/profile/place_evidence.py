"""Whether there is enough evidence that a name means its likeliest place."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile.place_context import PlaceContext
from eurovoc_kg.profile.place_matches import PlaceMatch, SplitText
from eurovoc_kg.profile.place_names import Location, PlaceKind, given_names
from eurovoc_kg.profile.place_readings import FAMOUS, TOWN, PlaceReading
from eurovoc_kg.profile.place_words import PlaceWords

# What another name adds to the score of a reading that it fits.
STATED, COORDINATED, IN_SENTENCE, IN_TEXT = 9.0, 2.0, 1.2, 0.7
_ENOUGH = 2  # Points of evidence, as many as a large place has by itself.
_GERMAN_PLURAL = re.compile(r"(?<!i)en$|e(s|rn?)?$")  # Marken, Landes
_FIGURE_IN_A_TABLE = re.compile(r"\s*\d+[,.]\d+\s*\n")


@dataclass(slots=True)
class PlaceCandidate:
    match: PlaceMatch
    written: str
    best: PlaceReading
    is_sure: bool = False
    """Whether it would count without the other names, and so may speak for them."""
    support: defaultdict[Location, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def place(self) -> Location:
        return self.best.place

    @property
    def is_settled(self) -> bool:
        """Whether no other name can change what it means."""
        return self.is_sure and len(self.match.readings) == 1


class PlaceEvidence:
    def __init__(self, text: SplitText, words: PlaceWords, context: PlaceContext) -> None:
        self._text, self._words, self._context = text, words, context

    def is_enough(self, x: PlaceCandidate) -> bool:
        if self._is_homograph(x):
            return False
        if x.best.is_adjective or x.support[x.place] == STATED:
            return True
        if x.best.is_local:
            return self._is_plausible_part(x, self._is_placed(x))
        return self._is_plausible_country(x) or self._is_placed(x)

    def _is_placed(self, x: PlaceCandidate) -> bool:
        return self._context.follows_locative(x.match) or self._context.names_a_region(x.match)

    def _is_homograph(self, x: PlaceCandidate) -> bool:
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

    def _is_plausible_country(self, x: PlaceCandidate) -> bool:
        """Not for US in a column of codes, "Réunion du Conseil", or a woman called Dominique."""
        if x.written.isupper() and _FIGURE_IN_A_TABLE.match(self._text.gaps[x.match.end]):
            return len(x.written) > 2
        is_small = x.place.population < FAMOUS and not x.place.is_european
        if x.support[x.place] or not (is_small or (x.best.is_inflected and len(x.written) < 5)):
            return True
        is_word = self._text.opens_sentence(x.match.start) and self._context.is_common(x.written)
        return not (is_word or folded(x.written) in given_names())

    def _is_plausible_part(self, x: PlaceCandidate, is_placed: bool) -> bool:
        """Whether the evidence for a city or a region outweighs the doubts about its name."""
        place, is_inflected, words = x.place, x.best.is_inflected, self._words
        is_large, is_famous, at_home = x.best.is_large, x.best.is_famous, x.best.is_at_home
        is_likely = is_large or x.support[place] > 0 or words.language == "en"
        is_near = at_home or (place.is_european and is_likely)
        # A language without prepositions says "in" with an ending.
        has_ending = is_inflected and words.has_cases and words.head_last
        is_placed = is_placed or (has_ending and (at_home or place.is_capital))
        is_region = place.kind == PlaceKind.REGION and self._context.names_a_region(x.match)
        evidence = (
            (3.5 if is_famous else 2 if is_large else 0.5 * (place.population >= TOWN))
            + (is_near or place.is_capital or (is_large and " " in x.written))
            + 1.5 * is_placed
            + {0: 0, IN_TEXT: 1}.get(x.support[place], 2)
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

    def _is_word(self, x: PlaceCandidate) -> bool:
        context, words = self._context, self._text.words[x.match.start : x.match.end]
        if len(words) > 2:  # Bergen op Zoom is three words, but not by chance.
            return False
        if self._words.language != "de" or not x.best.is_large:
            return all(map(context.is_common, words))
        # The German dictionary has names too. A city takes no article: das Essen.
        is_city = x.place.kind == PlaceKind.CITY
        if is_city and context.follows_article(x.match) and not x.best.is_inflected:
            return True
        if x.best.is_at_home or (is_city and x.best.is_famous):
            return all(map(context.is_surely_common, words))
        is_inflected = x.best.is_inflected or bool(_GERMAN_PLURAL.search(x.written))
        return is_inflected or (
            x.written != x.place.name and is_city and context.is_common(x.written)
        )
