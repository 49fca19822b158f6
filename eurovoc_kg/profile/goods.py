"""Product groups: the four-digit headings whose goods a text names, or whose codes it gives."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import compress, count
from typing import NamedTuple

from eurovoc_kg.base.folding import shared_start
from eurovoc_kg.profile.branches import in_branches
from eurovoc_kg.profile.place_names import locale
from eurovoc_kg.text.common_words import general_frequencies
from eurovoc_kg.text.lemmas import general_stop_words, lemmatizer
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import LETTERS
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

_TOKEN = re.compile(rf"{LETTERS.pattern}|\d+|[^\w\s-]|\n")
_PIECE = re.compile(rf"{LETTERS.pattern}(?:-{LETTERS.pattern})*|\d+|[,:]")
_CODE = re.compile(r"(\d(?<![\d/.,]\d)(?<!\d \d)\d{3})[ \xa0](\d\d)(?:[ \xa0]\d\d)*(?![\d/])")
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
# EuroVoc's food, energy and industry; its means of farming, and fisheries.
_PRODUCT_CODES = ("60", "66", "68", "5626", "5641")
_LONGEST_NAME = 4
_MOST_CANDIDATES = 3
_MOST_HEADINGS = 8
# Shares of general text. Above the first, the thesaurus must agree that a word is a product.
# Above the second, as "date" and "light" are, a word alone never is.
_RARE, _EVERYDAY = 6e-6, 1e-4

Words = tuple[str, ...]


class Goods(NamedTuple):
    """An entry of a list of goods codes."""

    code: str
    """Digits only. The first four are the heading."""
    language: str
    description: str
    uri: str = ""

    @property
    def is_heading(self) -> bool:
        return len(self.code.rstrip("0")) <= 4


class Position(IntEnum):
    """Where an item stands in a description. The first item is what the description is about."""

    LEADING = 0
    LISTED = 1
    AFTER_A_PREPOSITION = 2


@dataclass(frozen=True)
class ProductGroup:
    code: str
    label: str
    uri: str
    count: int
    mentions: dict[str, int]


def headings(goods: Sequence[Goods], language: str) -> dict[str, Goods]:
    """For each heading, its own entry or else its first: in `language` where the list has it."""
    order = sorted(
        goods, key=lambda x: (not x.is_heading, x.language != language, x.language != "en", x.code)
    )
    return {entry.code[:4]: entry for entry in reversed(order)}


class _Item(NamedTuple):
    heading: str
    position: Position
    words: Words
    """As the description writes them."""


class GoodsFinder:
    """Finds products in texts. A product name is an item in the description of one heading."""

    def __init__(self, goods: Sequence[Goods], language: str, thesaurus: Thesaurus) -> None:
        self._stem = search_stemmer(language)
        self._lemma = lemmatizer(language)
        self._stop_words = general_stop_words(language)
        self._frequencies = general_frequencies(language)
        patterns = locale(language).list_patterns
        self._conjunctions = {*patterns["standard"]["end"].split(), *patterns["or"]["end"].split()}
        self._subheadings = {entry.code[:6] for entry in goods if len(entry.code) >= 6}
        is_product = in_branches(thesaurus, _PRODUCT_CODES)
        labels = sorted(thesaurus.labels(language), key=lambda label: -label.role)
        self._roles = {
            self._key(x.text.lower().split()): x.role for x in labels if is_product[x.concept]
        }
        items: dict[Words, list[_Item]] = {}
        self._headings_of_stem: dict[str, set[str]] = {}
        for entry in (entry for entry in goods if entry.language == language):
            for word in _TOKEN.findall(entry.description.lower()):
                self._headings_of_stem.setdefault(self._stem(word), set()).add(entry.code[:4])
            for words, position in self._items(entry.description):
                # suit-cases is also suit cases and suitcases.
                for form in {" ".join(words).replace("-", hyphen) for hyphen in (" ", "")}:
                    item = _Item(entry.code[:4], position, tuple(form.split()))
                    items.setdefault(self._key(item.words), []).append(item)
        self._names = {key: x for key, found in items.items() if (x := self._choice(key, found))}
        self._first_stems = {key[0] for key in self._names}

    def find(self, text: str) -> dict[str, Counter[str]]:
        """For each heading, the names and codes that the text uses. Longer names are preferred."""
        found: dict[str, Counter[str]] = {}
        tokens = _TOKEN.findall(text.lower())
        stems, reached = self._key(tokens), 0
        for at in compress(count(), map(self._first_stems.__contains__, stems)):
            if at < reached:
                continue
            keys = (stems[at : at + n] for n in range(_LONGEST_NAME, 0, -1))
            item = next((self._names[key] for key in keys if key in self._names), None)
            words = tokens[at : at + len(item.words)] if item else []
            if item and self._is_form(words[-1], item.words[-1]):
                found.setdefault(item.heading, Counter())[" ".join(words)] += 1
            reached = at + len(words)
        for code in _CODE.finditer(text):
            if code[1] + code[2] in self._subheadings:
                found.setdefault(code[1], Counter())[code[0]] += 1
        return found

    def _key(self, words: Iterable[str]) -> Words:
        return tuple(map(self._stem, words))

    def _choice(self, key: Words, items: list[_Item]) -> _Item | None:
        """The item that a name refers to, or None. A common word needs the thesaurus's support."""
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
        frequency = max(self._frequencies.get(x, 0) for x in (last, self._lemma(last)))
        if frequency >= _EVERYDAY:
            return None
        if frequency >= _RARE:
            is_sure = role == Role.PREFERRED or (role is not None and frequency < 3 * _RARE)
            return best if is_sure and best.position != Position.AFTER_A_PREPOSITION else None
        is_particular = len(self._headings_of_stem.get(key[0], ())) <= _MOST_HEADINGS
        return best if role is not None or (is_particular and is_plural) else None

    def _is_form(self, written: str, listed: str) -> bool:
        """Whether two words differ at most by a plural: "seals" matches "seal", "sealed" not."""
        is_near = shared_start(written, listed) >= max(len(written), len(listed), 6) - 3
        is_noun = written not in self._stop_words and not written.endswith(("ed", "ing"))
        return written == listed or (is_near and is_noun)

    def _items(self, description: str) -> Iterator[tuple[list[str], Position]]:
        for number, part in enumerate(_IGNORED.sub("", description.lower()).split(";")):
            position = Position.LISTED if number else Position.LEADING
            words, is_cut = list[str](), False
            for piece in [*_PIECE.findall(_EXCLUSION.sub("", part)), ","]:
                if piece in ",:" or piece in self._conjunctions:
                    if words and len(words) <= _LONGEST_NAME and len("".join(words)) > 2:
                        yield words, max(position, Position.LISTED) if is_cut else position
                    after = Position.AFTER_A_PREPOSITION if is_cut else Position.LISTED
                    position, words, is_cut = max(position, after), [], False
                elif piece in self._stop_words or piece.isdigit() or len(piece) == 1:
                    is_cut = True
                elif not is_cut:
                    words.append(piece)
