"""The names of products in a list of goods: the items in the descriptions of its headings."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from eurovoc_kg.profile.place_names import locale
from eurovoc_kg.text.common_words import general_frequency
from eurovoc_kg.text.lemmas import general_stop_words, lemmatizer
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Label, Role

TOKEN = re.compile(rf"{LETTERS.pattern}|\d+|[^\w\s-]|\n")
_PIECE = re.compile(rf"{LETTERS.pattern}(?:-{LETTERS.pattern})*|\d+|[,:]")
_EXCLUSION = re.compile(
    r"\b(other than|excl|except|not\b|n\.e\.[cs]|autres? que|sauf|à l.exclusion|non\b"
    r"|ausg|ander\w+ als"
    r"|nicht|m\.u\.v|andere dan|esclus|divers\w da"
    r"|exceto|z wyłącz|inn\w+ niż|undtagen|utom|ei kuitenkaan).*",
    re.IGNORECASE,
)
# Brackets and possessives are ignored: "pigs' bristles" does not name pigs.
_IGNORED = re.compile(r"\([^()]*\)|\w+s['’](?!\w)")
_PARTICIPLE = re.compile(r"\w{2,}[^e]ed|\w{4,}ing")
LONGEST_NAME = 4
_MOST_CANDIDATES = 3
_MOST_HEADINGS = 8
# Shares of general text. Above the first, the thesaurus must agree that a word is a product.
# Above the second, as "date" and "light" are, a word alone never is.
_RARE, _EVERYDAY = 6e-6, 1e-4

Words = tuple[str, ...]


class Position(IntEnum):
    """Where an item stands in a description. The first item is what the description is about."""

    LEADING = 0
    LISTED = 1
    AFTER_A_PREPOSITION = 2


class _Item(NamedTuple):
    heading: str
    position: Position
    words: Words
    """As the description writes them."""


class ProductNames:
    def __init__(self, language: str, labels: Iterable[Label]) -> None:
        """`labels` are those of the thesaurus's products."""
        self._stem = search_stemmer(language)
        self._lemma = lemmatizer(language)
        self._stop_words = general_stop_words(language)
        self._frequency = general_frequency(language)
        patterns = locale(language).list_patterns
        self._conjunctions = {*patterns["standard"]["end"].split(), *patterns["or"]["end"].split()}
        ranked = sorted(labels, key=lambda label: -label.role)
        self._roles = {self._key(x.text.lower().split()): x.role for x in ranked}

    def of(self, descriptions: Iterable[tuple[str, str]]) -> list[tuple[Words, str, str]]:
        """From headings with descriptions: each name's stems, its heading and its last word."""
        items: dict[Words, list[_Item]] = {}
        uses: dict[str, set[str]] = {}
        for heading, description in descriptions:
            for word in TOKEN.findall(description.lower()):
                uses.setdefault(self._stem(word), set()).add(heading)
            for words, position in self._items(description):
                # suit-cases is also suit cases and suitcases.
                for form in {" ".join(words).replace("-", hyphen) for hyphen in (" ", "")}:
                    item = _Item(heading, position, tuple(form.split()))
                    items.setdefault(self._key(item.words), []).append(item)
        chosen = {
            key: self._choice(key, own, len(uses.get(key[0], ()))) for key, own in items.items()
        }
        return sorted((key, x.heading, x.words[-1]) for key, x in chosen.items() if x)

    def _key(self, words: Iterable[str]) -> Words:
        return tuple(map(self._stem, words))

    def _choice(self, key: Words, items: list[_Item], headings: int) -> _Item | None:
        """The item that a name refers to, or None. A common word needs the thesaurus's support.

        `headings` is how many have the name's first word.
        """
        # The lowest heading wins, since the nomenclature lists raw goods before processed ones.
        best = min(items, key=lambda item: (item.position, item.heading))
        candidates = {item.heading for item in items if item.position == best.position}
        role, last = self._roles.get(key), best.words[-1]
        is_plural = self._lemma(last) != last
        if _PARTICIPLE.fullmatch(last) and is_plural:
            return None
        if len(candidates) > (_MOST_CANDIDATES if role is not None else 1):
            return None
        if best.position == Position.AFTER_A_PREPOSITION and role is None:
            return None
        if len(key) > 1:
            is_noun = role is not None or is_plural or best.position == Position.LEADING
            return best if is_noun and best.position != Position.AFTER_A_PREPOSITION else None
        frequency = max(map(self._frequency, (last, self._lemma(last))))
        if frequency >= _EVERYDAY:
            return None
        if frequency >= _RARE:
            is_sure = role == Role.PREFERRED or (role is not None and frequency < 3 * _RARE)
            return best if is_sure and best.position != Position.AFTER_A_PREPOSITION else None
        is_particular = headings <= _MOST_HEADINGS
        return best if role is not None or (is_particular and is_plural) else None

    def _items(self, description: str) -> Iterator[tuple[list[str], Position]]:
        for number, part in enumerate(_IGNORED.sub("", description.lower()).split(";")):
            position = Position.LISTED if number else Position.LEADING
            words, is_cut = list[str](), False
            for piece in [*_PIECE.findall(_EXCLUSION.sub("", part)), ","]:
                if piece in ",:" or piece in self._conjunctions:
                    if words and len(words) <= LONGEST_NAME and len("".join(words)) > 2:
                        yield words, max(position, Position.LISTED) if is_cut else position
                    after = Position.AFTER_A_PREPOSITION if is_cut else Position.LISTED
                    position, words, is_cut = max(position, after), [], False
                elif piece in self._stop_words or piece.isdigit() or len(piece) == 1:
                    is_cut = True
                elif not is_cut:
                    words.append(piece)
