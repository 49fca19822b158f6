"""Product groups: the four-digit headings whose goods a text names, or whose codes it gives."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count
from typing import NamedTuple

from eurovoc_kg.base.folding import shared_start
from eurovoc_kg.profile.branches import in_branches
from eurovoc_kg.profile.product_names import LONGEST_NAME, TOKEN, ProductNames
from eurovoc_kg.profile.tables import profile_tables
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_CODE = re.compile(r"(\d(?<![\d/.,]\d)(?<!\d \d)\d{3})[ \xa0](\d\d)(?:[ \xa0]\d\d)*(?![\d/])")
# EuroVoc's food, energy and industry; its means of farming, and fisheries.
_PRODUCT_CODES = ("60", "66", "68", "5626", "5641")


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


class GoodsFinder:
    """Finds products in texts. A product name is an item in the description of one heading."""

    def __init__(self, goods: Sequence[Goods], language: str, thesaurus: Thesaurus) -> None:
        self._stem, self._stop_words = search_stemmer(language), general_stop_words(language)
        self._subheadings = {entry.code[:6] for entry in goods if len(entry.code) >= 6}
        is_product = in_branches(thesaurus, _PRODUCT_CODES).tolist()
        labels = [x for x in thesaurus.labels(language) if is_product[x.concept]]
        own = [(x.code[:4], x.description) for x in goods if x.language == language]
        sources = [*map(" ".join, own), *(f"{x.role:d}:{x.text}" for x in labels)]
        tables = profile_tables(
            f"goods {language}",
            sources,
            lambda: {"names": ProductNames(language, labels).of(own) if own else []},
        )
        self._names = {tuple(key): (code, last) for key, code, last in tables["names"]}
        self._first_stems = {key[0] for key in self._names}

    def find(self, text: str) -> dict[str, Counter[str]]:
        """For each heading, the names and codes that the text uses. Longer names are preferred."""
        found: dict[str, Counter[str]] = {}
        tokens = TOKEN.findall(text.lower())
        stems, reached = tuple(map(self._stem, tokens)), 0
        for at in compress(count(), map(self._first_stems.__contains__, stems)):
            keys = (stems[at : at + n] for n in range(LONGEST_NAME, 0, -1))
            if at >= reached and (key := next(filter(self._names.__contains__, keys), None)):
                reached, (heading, last) = at + len(key), self._names[key]
                if self._is_form(tokens[reached - 1], last):
                    found.setdefault(heading, Counter())[" ".join(tokens[at:reached])] += 1
        for code in _CODE.finditer(text):
            if code[1] + code[2] in self._subheadings:
                found.setdefault(code[1], Counter())[code[0]] += 1
        return found

    def _is_form(self, written: str, listed: str) -> bool:
        """Whether two words differ at most by a plural: "seals" matches "seal", "sealed" not."""
        is_near = shared_start(written, listed) >= max(len(written), len(listed), 6) - 3
        is_noun = written not in self._stop_words and not written.endswith(("ed", "ing"))
        return written == listed or (is_near and is_noun)
