"""The words that a text uses markedly more than a reference does, by log-likelihood."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from eurovoc_kg.text.common_words import general_frequencies
from eurovoc_kg.text.keyness import log_likelihood
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import WORD

# The log-likelihood that is significant at 5%.
_LEAST_KEYNESS = 3.84
_SHORTEST = 3
# The assumed size of the corpus behind the general frequencies, which are only shares.
_GENERAL_SIZE = 10_000_000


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
    uses: Callable[[Counter[str]], float]
    """How often the reference has a word, given the word's forms in the text."""

    @classmethod
    def of_texts(cls, name: str, texts: Iterable[str], language: str) -> Self:
        stem = search_stemmer(language)
        counts = Counter(stem(word) for text in texts for word in WORD.findall(text))
        return cls(name, counts.total(), lambda forms: counts[stem(next(iter(forms)))])

    @classmethod
    def general(cls, language: str) -> Self:
        shares = general_frequencies(language)

        def uses(forms: Counter[str]) -> float:
            return _GENERAL_SIZE * sum(shares.get(x, 0) for x in {f.casefold() for f in forms})

        return cls("general word frequencies", _GENERAL_SIZE if shares else 0, uses)


def keywords(text: str, language: str, reference: Reference) -> list[Keyword]:
    """The keywords by falling keyness. Words that occur only once come last."""
    stem, by_stem = search_stemmer(language), dict[str, Counter[str]]()
    for word, uses in Counter(WORD.findall(text)).items():
        by_stem.setdefault(stem(word), Counter())[word] = uses
    every = by_stem.values()
    length, stop_words = sum(forms.total() for forms in every), general_stop_words(language)
    usable = [
        forms
        for forms in every
        if all(x.isalpha() and len(x) >= _SHORTEST and x.lower() not in stop_words for x in forms)
    ]
    counts = [forms.total() for forms in usable]
    scores = log_likelihood(counts, length, list(map(reference.uses, usable)), reference.size)
    found = [
        Keyword(_usual(forms), forms.total(), round(score, 2))
        for forms, score in zip(usable, scores.tolist(), strict=True)
        if score >= _LEAST_KEYNESS
    ]
    return sorted(found, key=lambda x: (x.count == 1, -x.keyness, x.word))


def _usual(forms: Counter[str]) -> str:
    """The commonest form. One in capitals, as in a heading, is taken only if it is the only one."""
    return min(forms, key=lambda x: (x.isupper(), -forms[x], not x.islower(), len(x)))
