"""How one language inflects a place's name, and the words around one: assets/place_words.toml."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.language_tags import code_of
from eurovoc_kg.profile.place_names import ASSETS

_SHORTEST_ROOT = 3
_LONGEST_ENDING = 6
# An Ghearmáin, sa Ghearmáin, na Gearmáine, i nGaillimh, na hÉireann
_IRISH_MUTATION = re.compile(r"^(?:bh|[a-z])(?=[A-ZÁÉÍÓÚ])|(?<=^[BCDFGMPST])h")


@cache
def _lists() -> dict[str, dict[str, Any]]:
    return tomllib.loads((ASSETS / "place_words.toml").read_text("utf-8"))


class PlaceWords:
    """The lists of one language. Sets and patterns are for folded words."""

    def __init__(self, language: str) -> None:
        self.language = code_of(language)
        own = _lists().get(self.language, {})
        self._own = _lists()[own["like"]] if "like" in own else own
        self.head_last: bool = self._own.get("head_last", False)
        self.locatives, self.links, self.conjunctions, self.articles, self.titles = map(
            self._set, ("in", "of", "and", "articles", "titles")
        )
        self.joining = self.conjunctions | self.articles | self.links
        self.not_adjectives = self._set("not_adjectives")
        self.signed, self.languages, self.kinds, self.namesakes = map(
            self._pattern, ("signed", "languages", "kinds", "namesakes")
        )
        self.bodies, self.regions, self.parts = map(self._pattern, ("bodies", "regions", "parts"))
        self.given, self.nouns = map(self._pattern, ("given", "nouns"))
        self.legal_forms = set(_lists()["all"]["legal_forms"].split())
        accession = _with_wildcards(folded(self._own.get("accession", ""))) or "(?!)"
        self.states, self.homographs = map(self._pattern, ("states", "homographs"))
        self.accession_before = re.compile(
            rf"(?:{accession})(?: \w{{1,5}}| {self.states.pattern.replace('|', '| ')}){{0,3}}$"
        )
        self.accession_after = re.compile(accession if self.head_last else "(?!)")
        self._cases = self._set("cases")
        self._endings = self._cases | self._set("agreement")
        self._longest_ending = min(max(map(len, self._endings), default=0), _LONGEST_ENDING)
        self._bases = ["", *sorted(self._set("bases"))]
        self._changes = [x.split(":") for x in sorted(self._set("changes"))]
        self.has_cases = len(self._cases) > 2

    def _words(self, name: str) -> list[str]:
        return folded(f"{self._own.get(name, '')} {_lists()['all'].get(name, '')}").split()

    def _set(self, name: str) -> set[str]:
        return set(self._words(name))

    def _pattern(self, name: str) -> re.Pattern[str]:
        return re.compile(_with_wildcards("|".join(self._words(name))) or "(?!)")

    def by_country(self, name: str) -> Iterator[tuple[str, str]]:
        """The `names` or the `adjectives`, each with its country."""
        for entry in filter(None, self._own.get(name, "").split("|")):
            code, _, written = entry.strip().partition(":")
            yield written, code

    def unmutated(self, word: str) -> str:
        """The word without what Irish grammar does to its first letter."""
        return _IRISH_MUTATION.sub("", word) if self.language == "ga" else word

    def dictionary_forms(self, word: str) -> dict[str, bool]:
        """What a folded word may be a form of, and whether that can be a name of one word."""
        forms: dict[str, bool] = {}
        for cut in range(max(_SHORTEST_ROOT, len(word) - self._longest_ending), len(word) + 1):
            root, ending = word[:cut], word[cut:] or "-"
            if ending == "-" or ending in self._endings:
                for stem, base in product(self._roots(root), self._bases):
                    form = stem + base
                    is_noun = ending in self._cases and (self.has_cases or form == root)
                    forms[form] = forms.get(form, False) or is_noun
        if self.language == "ga":
            forms |= {f"{x[0]}h{x[1:]}": True for x in (word, *forms)}
        forms.pop(word, None)
        return forms

    def _roots(self, root: str) -> list[str]:
        if not self._changes:
            return [root]
        # Finnish changes a consonant before the last vowel too: Turku, Turussa.
        parts = [(root, ""), *[(root[:-1], root[-1])] * (self.language == "fi")]
        return [root] + [
            stem.removesuffix(a) + b + vowel
            for stem, vowel in parts
            for a, b in self._changes
            if stem.endswith(a)
        ]


def _with_wildcards(words: str) -> str:
    return words.replace("*", r"\w*").replace("?", r"\w?")
