"""How much a text is about some descriptors and words, by how often it names them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from eurovoc_kg.base.document import Document
from eurovoc_kg.text.lemmas import lemmatizer

# Words, and the marks that no term reaches across.
_TOKEN = re.compile(r"[^\W_]+|[.,;:!?()\n]")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_TITLE_WEIGHT = 3
# As in BM25: this many mentions in an article of the usual length give a score of one half.
_HALF_AT = 4
_USUAL_WORDS = 500


class Relevance(NamedTuple):
    score: float
    """From 0, never named, towards 1."""
    terms: list[str]
    """Those that were found, the most frequent first."""


class Terms:
    """The terms of one language, found in any inflection."""

    def __init__(self, terms: Iterable[str], language: str) -> None:
        self._lemma: Callable[[str], str] = lemmatizer(language)
        self._by_first: dict[str, dict[tuple[str, ...], str]] = {}
        for term in terms:
            words = _TOKEN.findall(_QUALIFIER.sub("", unicodedata.normalize("NFC", term)) or term)
            # WHO and IT are acronyms only in capitals.
            forms = tuple(w if _is_acronym(w) else self._lemma(w.lower()) for w in words)
            if forms:
                self._by_first.setdefault(forms[0], {}).setdefault(forms, term)

    def relevance(self, document: Document) -> Relevance:
        found = Counter(self._mentions(document.text.removeprefix(document.title)))
        for term in self._mentions(document.title):
            found[term] += _TITLE_WEIGHT
        length = 0.25 + 0.75 * len(document.full_text.split()) / _USUAL_WORDS
        score = found.total() / (found.total() + _HALF_AT * length)
        return Relevance(score, [term for term, _ in found.most_common()])

    def _mentions(self, text: str) -> Iterable[str]:
        """The longest term at each place, so that "sea fish" does not count as "fish" too."""
        words = _TOKEN.findall(text)
        forms = [(word, word.lower(), self._lemma(word.lower())) for word in words]
        at = 0
        while at < len(words):
            fitting = [
                (len(wanted), term)
                for form in forms[at]
                for wanted, term in self._by_first.get(form, {}).items()
                if at + len(wanted) <= len(words)
                and all(part in forms[at + n] for n, part in enumerate(wanted))
            ]
            length, term = max(fitting, default=(1, ""))
            if term:
                yield term
            at += length


def _is_acronym(word: str) -> bool:
    return 2 <= len(word) <= 4 and word.isupper()
