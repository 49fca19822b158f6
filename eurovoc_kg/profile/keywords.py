"""The words that a text uses markedly more than a reference does, by log-likelihood."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

from eurovoc_kg.text.common_words import general_frequency
from eurovoc_kg.text.keyness import log_likelihood
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import WORD

# The log-likelihood that is significant at 5%.
_LEAST_KEYNESS = 3.84
_SHORTEST = 3
# The assumed size of the corpus behind the general frequencies, which are only shares.
_GENERAL_SIZE = 10_000_000

Forms = dict[str, int]
"""How often a text has each form of one word."""


@dataclass(frozen=True)
class Keyword:
    word: str
    """Its commonest form in the text."""
    count: int
    keyness: float


class Reference(NamedTuple):
    name: str
    size: int
    """In words."""
    uses: Callable[[Forms], float]
    """How often the reference has a word, given the word's forms in the text."""

    @classmethod
    def of_texts(cls, name: str, texts: Iterable[str], language: str) -> Self:
        stem, counts = search_stemmer(language), stem_counts(texts, language)
        return cls(name, counts.total(), lambda forms: counts[stem(next(iter(forms)))])

    @classmethod
    def general(cls, language: str) -> Self:
        share = general_frequency(language)

        def uses(forms: Forms) -> float:
            return _GENERAL_SIZE * sum(map(share, {form.casefold() for form in forms}))

        has_list = any(map(share, "123"))  # Every language's list has these.
        return cls("general word frequencies", _GENERAL_SIZE * has_list, uses)


def stem_counts(texts: Iterable[str], language: str) -> Counter[str]:
    # Splitting at spaces is far quicker than the pattern, which then sees each piece only once.
    stem, counts = search_stemmer(language), Counter[str]()
    for piece, uses in Counter(chain.from_iterable(map(str.split, texts))).items():
        for word in WORD.findall(piece):
            counts[stem(word)] += uses
    return counts


def keywords(words: Counter[str], language: str, reference: Reference, limit: int) -> list[Keyword]:
    """The best of a text's words, by falling keyness. Those that occur only once come last."""
    stem, by_stem = search_stemmer(language), dict[str, Forms]()
    stop_words, unusable = general_stop_words(language), set()
    for word, uses in words.items():
        by_stem.setdefault(key := stem(word), {})[word] = uses
        if len(word) < _SHORTEST or not word.isalpha() or word.lower() in stop_words:
            unusable.add(key)
    usable = [forms for key, forms in by_stem.items() if key not in unusable]
    counts, length = [sum(forms.values()) for forms in usable], words.total()
    scores = log_likelihood(counts, length, list(map(reference.uses, usable)), reference.size)
    found = [
        (count == 1, -round(score, 2), _usual(forms), count)
        for forms, count, score in zip(usable, counts, scores.tolist(), strict=True)
        if score >= _LEAST_KEYNESS
    ]
    return [Keyword(word, count, -score) for _, score, word, count in sorted(found)[:limit]]


def _usual(forms: Forms) -> str:
    """The commonest form. One in capitals, as in a heading, is taken only if it is the only one."""
    if len(forms) == 1:
        return next(iter(forms))
    return min(forms, key=lambda x: (x.isupper(), -forms[x], not x.islower(), len(x)))
