"""The words of a text that may name a place, each with all the places of that name."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple, TypeVar

from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile import place_names as names
from eurovoc_kg.profile.place_names import OWN, Location, NameTable
from eurovoc_kg.profile.place_readings import PlaceReading
from eurovoc_kg.profile.place_sources import adjectives, descriptor_places
from eurovoc_kg.profile.place_words import PlaceWords
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

_WORD = re.compile(rf"({LETTERS.pattern})")
_ASCII_WORD = re.compile(r"([A-Za-z]+)")  # Nearly twice as fast.
_INSIDE_A_NAME = re.compile(r"\s{1,3}|['’] ?|[‘ʻ‑-]|\. ?| & ")
_JOINING = re.compile(r"[ \xa0]+|-|['’] ?")
SENTENCE_BREAK = re.compile(r"[!?:;\n|•]|\.(?!\d)")
# These put the country's own name in that of its currency, or write adjectives with a capital.
_KEEP_CAPITALS = {"el", "en", "et", "ga", "lt", "lv"}

Item = TypeVar("Item")


class PlaceMatch(NamedTuple):
    start: int
    end: int
    """`start` and `end` count words."""
    readings: tuple[PlaceReading, ...]


class SplitText:
    """A text's words, and in `gaps` all that is before each word, and after the last."""

    def __init__(self, content: str) -> None:
        parts = (_ASCII_WORD if content.isascii() else _WORD).split(content)
        self.words, self.gaps = parts[1::2], parts[0::2]
        self.distinct = set(self.words)

    def written(self, match: PlaceMatch) -> str:
        if match.end == match.start + 1:
            return self.words[match.start]
        rest = (self.gaps[n] + self.words[n] for n in range(match.start + 1, match.end))
        return " ".join((self.words[match.start] + "".join(rest)).split())

    def opens_sentence(self, at: int) -> bool:
        is_item = self.gaps[at].startswith(")") and len(self.words[at - 1]) == 1
        return at == 0 or is_item or bool(SENTENCE_BREAK.search(self.gaps[at]))

    def before(self, at: int) -> str:
        """The word before this one, if only a space, a hyphen or an apostrophe parts them."""
        is_joined = at > 0 and (self.gaps[at] == " " or _JOINING.fullmatch(self.gaps[at]))
        return self.words[at - 1] if is_joined else ""

    def after(self, end: int) -> str:
        """The word at `end`, if only a space or a hyphen parts it from the one before."""
        gap = self.gaps[end] if end < len(self.words) else "."
        is_joined = gap == "-" or not gap.strip(" \xa0")
        return self.words[end] if is_joined else ""


class PlaceMatcher:
    """Finds the longest names in texts of one language."""

    def __init__(self, thesaurus: Thesaurus, words: PlaceWords, language: str) -> None:
        self._words = words
        self._added: list[Location] = []
        own: NameTable = {}
        for name, place in self._names(thesaurus, language):
            names.add_name(own, name, len(self._added))
            self._added.append(place)
        self._first_adjective, taken = len(self._added), set(words.not_adjectives)
        for name, code in (*words.by_country("adjectives"), *adjectives(words.language)):
            if (key := names.name_key(name)) not in taken:
                names.add_name(own, name, len(self._added))
                self._added.append(names.countries()[code])
                taken.add(key)
        self._tables = (own, names.name_table(words.language), names.name_table(OWN))
        self._first_keys = lru_cache(maxsize=1 << 18)(self._starting_keys)
        self._known = lru_cache(maxsize=1 << 16)(self._keys_and_readings)

    def _names(self, thesaurus: Thesaurus, language: str) -> Iterator[tuple[str, Location]]:
        countries, places = names.countries(), descriptor_places(thesaurus)
        yield from ((name, countries[code]) for name, code in self._words.by_country("names"))
        listed = [(names.country_label(code, language), x) for code, x in countries.items()]
        for concept, role, text in thesaurus.labels(language):
            # Other labels of a region or a sea are often its parts, or things in it.
            if (place := places.get(concept)) and (
                role == Role.PREFERRED
                or place.is_country
                or text in thesaurus.label(concept, language).split()
            ):
                listed.append((text, place))
        for name, place in listed:
            first, *rest = re.split(r"[ -]", name.partition(" (")[0], maxsplit=1)
            name = rest[0] if rest and first in self._words.articles else name.partition(" (")[0]
            if LETTERS.search(name):
                yield name, place
                yield from (
                    (name.replace("&", x), place) for x in self._words.conjunctions if "&" in name
                )

    def matches(self, text: SplitText) -> Iterator[PlaceMatch]:
        starts, reached = set(filter(self._first_keys, text.distinct)), 0
        for start in compress(count(), map(starts.__contains__, text.words)):
            if start >= reached and (match := self._longest(text, start)):
                reached = match.end
                yield match

    def _longest(self, text: SplitText, start: int) -> PlaceMatch | None:
        found = None
        for end in range(start + 1, len(text.words) + 1):
            keys, readings = self._known(*text.words[start:end])
            if readings:
                found = PlaceMatch(start, end, readings)
            if not keys or not (text.gaps[end] == " " or _INSIDE_A_NAME.fullmatch(text.gaps[end])):
                break
        return found

    def _keys_and_readings(self, *written: str) -> tuple[tuple[str, ...], tuple[PlaceReading, ...]]:
        """The keys of the names that begin with these words, and the places that they name."""
        if len(written) == 1:
            keys = self._first_keys(written[0])
        else:
            earlier, _ = self._known(*written[:-1])
            keys = tuple(x for key in earlier for x in self._keys(f"{key} ", written[-1]))
        return keys, self._look_up(written, keys) if keys else ()

    def _starting_keys(self, word: str) -> tuple[str, ...]:
        if word in self._words.articles or word in self._words.locatives:
            return ()
        own, local, _ = self._tables  # No English or local name starts in lower case.
        keys = self._keys("", word)
        return tuple(x for x in keys if x in own or x in local) if keys and word.islower() else keys

    def _keys(self, prefix: str, word: str) -> tuple[str, ...]:
        """The keys that this word, in any form, adds to a prefix."""
        own, local, shared = self._tables
        keys = map(prefix.__add__, _forms(self._words, word))
        return tuple([key for key in keys if key in own or key in local or key in shared])

    def _look_up(self, written: tuple[str, ...], keys: tuple[str, ...]) -> tuple[PlaceReading, ...]:
        written = tuple(map(self._words.unmutated, written))
        plain, found = " ".join(map(names.word_key, written)), []
        for key, table in ((key, table) for key in keys for table in self._tables):
            is_own = table is self._tables[0]
            can_be_noun = len(written) > 1 or _forms(self._words, written[0]).get(key)
            for row, name in names.entries(table, key):
                place = self._added[row] if is_own else names.location(row)
                is_adjective = is_own and row >= self._first_adjective
                reading = PlaceReading.of(place, is_adjective, key != plain, self._words.language)
                if (can_be_noun or is_adjective) and self._fits(written, name, reading):
                    found.append(reading)
        return tuple(dict.fromkeys(found))

    def _fits(self, written: tuple[str, ...], name: str, reading: PlaceReading) -> bool:
        """Whether the capitals and the accents allow the words to be this name."""
        listed = LETTERS.findall(name)
        if name.isupper():
            return list(written) == listed
        # Accents may be left out, but not added: Palù is not Palu, nor część czeski.
        same = 4 - (len(listed[0]) < 6) if reading.is_inflected else None
        first, own = written[0][:same], listed[0][:same]
        if own.isascii() and not first.isascii() and folded(first) == own.lower():
            return False
        if reading.is_adjective:
            if written[0].isupper() and len(written[0]) < 5:
                return False
            any_case = self._words.language not in _KEEP_CAPITALS or name.islower()
            return any_case or written[0][0].isupper()
        if not all(x.isupper() or x[1:].islower() or x.islower() or x in listed for x in written):
            return False
        capitals = [word[0].isupper() for word in written]
        if not reading.is_local:
            return any(capitals) and written[0] not in self._words.articles
        is_cased = all(x or word[0].islower() for x, word in zip(capitals, listed, strict=True))
        return is_cased and (any(capitals) or len(written) > 1)


def runs(items: Iterable[Item], belong_together: Callable[[Item, Item], bool]) -> list[list[Item]]:
    """The items, cut wherever two neighbours do not belong together."""
    groups: list[list[Item]] = []
    for item in items:
        if groups and belong_together(groups[-1][-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


@lru_cache(maxsize=1 << 16)
def _forms(words: PlaceWords, word: str) -> dict[str, bool]:
    key = names.word_key(words.unmutated(word))
    return {key: True, **words.dictionary_forms(key)}
