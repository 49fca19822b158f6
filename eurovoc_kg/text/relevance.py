"""How much a text is about some words, by how often it names them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.text.lemmas import lemmatizer
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import numbered
from eurovoc_kg.text.words import WORD

# Unlike `tokenize`, this keeps capitals and digits: people follow WHO and COP28.
_TOKEN = re.compile(rf"{WORD.pattern}|[.,;:!?()\n]")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
TITLE_WEIGHT = 3
# As in BM25: this many mentions in an article of the usual length give a score of one half.
_HALF_AT = 4
_USUAL_WORDS = 500


class Relevance(NamedTuple):
    score: float
    """0 if no term occurs, and close to 1 if they occur very often."""
    terms: list[str]
    """The terms that occur, the most frequent first."""


class Terms:
    """The terms of one language, found in any inflection. An acronym must be in capitals."""

    def __init__(self, terms: Iterable[str], language: str) -> None:
        self._lemma = lemmatizer(language)
        bare = {x: _QUALIFIER.sub("", unicodedata.normalize("NFC", x)) or x for x in terms}
        words = {term: _TOKEN.findall(text) for term, text in bare.items()}
        self._acronyms = {x for own in words.values() for x in own if _is_acronym(x)}
        by_key: dict[str, str] = {}
        for term, own in words.items():
            by_key.setdefault(" ".join(map(self._key, own)), term)
        self._finder, self._terms = TermFinder(list(by_key)), list(by_key.values())

    def relevance(self, document: Document) -> Relevance:
        found = Counter(self._mentions(document.text.removeprefix(document.title)))
        for term in self._mentions(document.title):
            found[term] += TITLE_WEIGHT
        score = score_of_mentions(found.total(), document)
        return Relevance(score, [term for term, _ in found.most_common()])

    def _mentions(self, text: str) -> list[str]:
        tokens = numbered([_TOKEN.findall(text)]).rewritten(self._key)
        found, whole = self._finder.find_in_order(tokens)
        return [self._terms[number] for number in found.terms[whole].tolist()]

    def _key(self, word: str) -> str:
        return word if word in self._acronyms else self._lemma(word.lower())


def score_of_mentions(count: float, document: Document) -> float:
    length = 0.25 + 0.75 * len(document.full_text.split()) / _USUAL_WORDS
    return count / (count + _HALF_AT * length)


def _is_acronym(word: str) -> bool:
    return 2 <= len(word) <= 4 and word.isupper()
