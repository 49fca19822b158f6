"""The places that a text mentions. A demonym or a city counts toward its country."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import chain, compress, count, repeat
from typing import NamedTuple

from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile import place_names as names
from eurovoc_kg.profile.place_names import CityName, Location
from eurovoc_kg.text.common_words import is_common_word
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

_WORD = re.compile(rf"({LETTERS.pattern})")
_ASCII_WORD = re.compile(r"([A-Za-z]+)")  # Nearly twice as fast.
_INSIDE_A_NAME = re.compile(r"[ \xa0'’-]|\. ?| & ")
_SENTENCE_BREAK = re.compile(r"[.!?:;\n|]")
_PERSONAL_TITLE = re.compile(r"M|Mr|Mrs|Ms|Mme|Dr|Herrn?|Frau|Sra?|Sig")
# "The German text is authentic" is not about Germany.
_OF_LANGUAGE = re.compile(r"l[aei]ngu|sprache|text|versi|editi|fassung|jezyk|taal|idioma")
_OF_A_CONTINENT = {"Latin", "North", "South", "Central", "Pan", "Inter"}
# These put the country's own name in that of its currency, or write demonyms with a capital.
_KEEP_CAPITALS = {"el", "en", "et", "fi", "ga", "lt", "lv"}
_LARGE_CITY = 100_000  # People. A smaller city counts only if the text names its country too.
_WORLD_CITY = 1_000_000
_ALIKE = 0.65

Words = tuple[str, ...]


class PlaceMention(NamedTuple):
    written: str
    place: Location


class _Name(NamedTuple):
    """A country's name or demonym. `country` is None for a name such as Indian Ocean."""

    words: Words
    country: Location | None
    is_demonym: bool


@dataclass
class _NameTree:
    """A prefix tree of names by their words' stems, since hundreds start with "Republic of"."""

    names: list[_Name] = field(default_factory=list)
    longer: dict[str, "_NameTree"] = field(default_factory=dict)

    def __iter__(self) -> Iterator[_Name]:
        return chain(self.names, *self.longer.values())


class _FirstWord(NamedTuple):
    """The places that a word names by itself, and the longer names that start with it."""

    name: _Name | None
    cities: list[CityName]
    longer_names: dict[str, _NameTree]
    city_lengths: dict[str, int]
    """For each second word, the number of words in the longest such city name."""


class _Text(NamedTuple):
    words: list[str]
    gaps: list[str]
    """The spaces and punctuation before each word."""

    def written(self, at: int, length: int) -> str:
        rest = (self.gaps[n] + self.words[n] for n in range(at + 1, at + length))
        return self.words[at] + "".join(rest)

    def run(self, at: int, length: int) -> list[str]:
        """`length` words from `at`; none if punctuation between them would end a name."""
        found = self.words[at : at + length]
        joined = all(map(_INSIDE_A_NAME.fullmatch, self.gaps[at + 1 : at + length]))
        return found if joined and len(found) == length else []

    def opens_sentence(self, at: int) -> bool:
        return at == 0 or bool(_SENTENCE_BREAK.search(self.gaps[at]))

    def neighbours(self, at: int, length: int) -> tuple[str, str]:
        end = at + length
        before = self.words[at - 1] if at and self.gaps[at] in (" ", "-") else ""
        return before, self.words[end] if end < len(self.words) and self.gaps[end] == " " else ""


class Gazetteer:
    """Finds the countries, demonyms and cities in texts of one language."""

    def __init__(self, thesaurus: Thesaurus, language: str) -> None:
        self._language = language
        self._key = _stemmer(language)
        self._names = _NameTree()
        self._cities, self._inflected_cities, self._city_lengths = _city_tables(language)
        for name, code, is_demonym in _country_names(thesaurus, language):
            if words := tuple(_WORD.findall(name.partition("(")[0])):
                tree = self._names
                for word in words:
                    tree = tree.longer.setdefault(self._key(word), _NameTree())
                tree.names.append(_Name(words, names.countries().get(code), is_demonym))
        self._first_word = lru_cache(maxsize=1 << 18)(self._look_up)

    def find(self, content: str) -> list[PlaceMention]:
        parts = (_ASCII_WORD if content.isascii() else _WORD).split(content)
        text = _Text(parts[1::2], parts[0::2])
        distinct = set(text.words)
        first_words = {word: entry for word in distinct if (entry := self._first_word(word))}
        found: list[PlaceMention] = []
        towns: list[tuple[int, int, list[CityName]]] = []
        reached, last = 0, len(text.words) - 1
        for at in compress(count(), map(first_words.__contains__, text.words)):
            if at < reached:
                continue
            name, cities, longer_names, city_lengths = first_words[text.words[at]]
            length = 1
            following = text.words[at + 1] if at < last else ""
            if longer_names and self._key(following) in longer_names:
                name = self._longer_name(text, at, longer_names) or name
            if city_lengths and (longest := city_lengths.get(folded(following))):
                length, cities = self._cities_at(text, at, longest) or (1, cities)
            if name and len(name.words) >= length:
                reached = at + len(name.words)
                if name.country and not (name.is_demonym and _is_not_national(text, at, name)):
                    found.append(PlaceMention(text.written(at, len(name.words)), name.country))
            elif cities:
                reached = at + length
                towns.append((at, length, cities))
        named = {mention.place.country for mention in found}
        for at, length, cities in towns:
            likely = [x for x in cities if x.city.country in named or _stands_alone(x.city)]
            for city in sorted(likely, key=lambda x: (not x.is_main, x.city.country not in named)):
                if self._is_meant(city, text, at, length, city.city.country in named, distinct):
                    found.append(PlaceMention(text.written(at, length), city.city))
                    break
        return found

    def _look_up(self, word: str) -> _FirstWord | None:
        key, plain = self._key(word), folded(word)
        tree = self._names.longer.get(key, _NameTree())
        fitting = [name for name in tree if self._is_form(word, name.words[0], name)]
        name = next((x for x in fitting if len(x.words) == 1), None)
        cities, lengths = [], {}
        if word[0].isupper():
            inflected = self._inflected_cities.get(key, ())
            cities = self._cities.get((plain,)) or [
                x for x in inflected if plain.startswith(folded(x.name)[:-1])
            ]
            lengths = self._city_lengths.get(plain, {})
        first_word = _FirstWord(name, cities, tree.longer if fitting else {}, lengths)
        return first_word if any(first_word) else None

    def _longer_name(self, text: _Text, at: int, following: dict[str, _NameTree]) -> _Name | None:
        candidates: list[_Name] = []
        for n in range(at + 1, len(text.words)):
            if not (tree := following.get(self._key(text.words[n]))):
                break
            candidates, following = tree.names + candidates, tree.longer
        for name in candidates:
            run = text.run(at, len(name.words))
            if run and all(map(self._is_form, run, name.words, repeat(name))):
                return name
        return None

    def _is_form(self, written: str, listed: str, name: _Name) -> bool:
        if listed.isupper() and len(listed) > 1:
            return written == listed
        # An adjective may have its capital only from a currency's name: Belgischer Franc.
        is_adjective = name.is_demonym and self._language not in _KEEP_CAPITALS
        is_language = name.is_demonym and self._language == "fi"  # samoa, and so "samoin"
        any_case = (listed[0].islower() and not is_language) or is_adjective
        if not (any_case or written[0].isupper()):
            return False
        ours, theirs = folded(written), folded(listed)
        if self._language == "en":
            return ours == theirs or (name.is_demonym and ours == f"{theirs}s")
        # A shared stem is not enough: "francs" and "français" have one.
        root = theirs[: max(4, len(theirs) - 2)]
        if name.is_demonym and self._language != "de":
            root = theirs.rstrip("aeiouy")
            if len(ours) < len(theirs) - theirs.endswith(("a", "e")):
                return False
        return self._key(written) == self._key(listed) and ours.startswith(root)

    def _cities_at(self, text: _Text, at: int, longest: int) -> tuple[int, list[CityName]] | None:
        for length in range(longest, 1, -1):
            run = text.run(at, length)
            found = self._cities.get(tuple(map(folded, run)))
            if found and run[-1][0].isupper():
                return length, found
        return None

    def _is_meant(
        self, name: CityName, text: _Text, at: int, length: int, country_named: bool, used: set[str]
    ) -> bool:
        """Whether the words mean the city. Small cities and common words need more evidence."""
        written, city = text.written(at, length), name.city
        before, after = text.neighbours(at, length)
        is_abbreviation = len(written) < 4 and (written.isupper() or not country_named)
        is_heading = written.isupper() and not _is_famous(city)
        if is_abbreviation or is_heading or _PERSONAL_TITLE.fullmatch(before):
            return False
        is_word = all(is_common_word(word, self._language) for word in text.run(at, length))
        # The German dictionary lists names too, so it counts only against small cities.
        is_plain = is_word and self._language != "de"
        is_own = name.is_main or _are_alike(written, city.name)
        if _is_famous(city) and (name.is_main or (is_own and not is_plain)):
            is_doubtful = is_plain and not (country_named or _is_european(city))
            return written.lower() not in used and not (is_doubtful and text.opens_sentence(at))
        # Next to another capitalised word, it is probably part of some other name.
        in_a_name = self._language != "de" and (
            after[:1].isupper() or (before[:1].isupper() and not text.opens_sentence(at - 1))
        )
        if is_word:
            stands_out = not (in_a_name or text.opens_sentence(at))
            is_plausible = is_own and country_named and city.population >= _LARGE_CITY
            return is_plausible and stands_out and written.lower() not in used
        if city.population >= _LARGE_CITY and is_own:
            is_known = name.is_main or _is_european(city)
            return country_named or (is_known and not in_a_name)
        return country_named and not in_a_name


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    stem = (lambda word: word.removesuffix("s")) if language == "en" else stemmer(language)
    return lru_cache(maxsize=1 << 17)(lambda word: folded(stem(word.lower())))


@cache
def _city_tables(
    language: str,
) -> tuple[dict[Words, list[CityName]], dict[str, list[CityName]], dict[str, dict[str, int]]]:
    """Cities by name, famous cities by stem, and name lengths by their first two words."""
    exact: dict[Words, list[CityName]] = {}
    inflected: dict[str, list[CityName]] = {}
    lengths: dict[str, dict[str, int]] = {}
    for city in names.city_names(language):
        if words := tuple(_WORD.findall(folded(city.name))):
            exact.setdefault(words, []).append(city)
            if words[1:]:
                longest = lengths.setdefault(words[0], {})
                longest[words[1]] = max(len(words), longest.get(words[1], 0))
            inflects = language != "en" and len(words) == 1 and len(words[0]) > 3
            if inflects and city.is_main and _is_famous(city.city):
                inflected.setdefault(_stemmer(language)(city.name), []).append(city)
    return exact, inflected, lengths


def _country_names(thesaurus: Thesaurus, language: str) -> Iterator[tuple[str, str, bool]]:
    """Each name with its country, and whether it is a demonym. Of equal names, the first wins."""
    yield from ((name, code, False) for name, code in names.country_names(language))
    codes, labels = names.country_concepts(thesaurus), thesaurus.labels(language)
    yield from (
        (x.text, codes[x.concept], False)
        for x in labels
        if x.concept in codes and x.text[0].isupper()
    )
    yield from ((name, code, True) for name, code in names.demonyms(language))
    # Indian Ocean, Uruguay Round
    others = (x.text for x in labels if x.role == Role.PREFERRED and x.text.istitle())
    yield from ((name, "", False) for name in others if name.count(" ") == 1)


def _is_not_national(text: _Text, at: int, name: _Name) -> bool:
    before, after = text.neighbours(at, len(name.words))
    nearby = [before, after, *text.words[at + 2 : at + 3]]
    return before in _OF_A_CONTINENT or any(
        _OF_LANGUAGE.match(folded(word)) and "textil" not in word for word in nearby
    )


def _is_european(city: Location) -> bool:
    return bool(names.geonames_countries()[city.country]["continentcode"] == "EU")


def _is_famous(city: Location) -> bool:
    is_capital = names.geonames_countries()[city.country]["capital"] == city.name
    return city.population >= _WORLD_CITY or (is_capital and _is_european(city))


def _stands_alone(city: Location) -> bool:
    """Whether the city counts even in a text that does not name its country."""
    return city.population >= _LARGE_CITY or _is_famous(city)


@lru_cache(maxsize=1 << 14)
def _are_alike(written: str, name: str) -> bool:
    return SequenceMatcher(None, folded(written), folded(name)).ratio() >= _ALIKE
