"""The columns of the count matrices: the terms of each language of a corpus."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from eurovoc_kg.archive import Archive
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import Tokens, tokenize
from eurovoc_kg.text.vocabulary import choose_terms, content_lemmas
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


class TermSpace:
    def __init__(self, members: Archive | Mapping[str, Any]) -> None:
        self.terms: list[str] = members["terms"]
        self._stop_words: dict[str, list[str]] = members["stop_words"]

    @classmethod
    def fit(cls, analysis: Analysis, thesaurus: Thesaurus) -> Self:
        terms: set[str] = set()
        stop_words = {language: general_stop_words(language) for language in analysis.parts}
        for language, part in analysis.parts.items():
            labels = tokenize(label.text for label in thesaurus.labels(language))
            phrases = content_lemmas(labels, language, stop_words[language]).phrases()
            lemmas = content_lemmas(part.tokens, language, stop_words[language])
            terms.update(choose_terms(lemmas, phrases))
        lists = {language: sorted(words) for language, words in stop_words.items()}
        return cls({"terms": sorted(terms), "stop_words": lists})

    def members(self) -> dict[str, Any]:
        return {"terms": self.terms, "stop_words": self._stop_words}

    def count(self, analysis: Analysis) -> Sparse:
        return analysis.matrix(len(self.terms), self._count)

    def _count(self, language: str, tokens: Tokens) -> Sparse:
        stop_words = set(self._stop_words.get(language, ()))
        return self._finder.count(content_lemmas(tokens, language, stop_words))

    @cached_property
    def _finder(self) -> TermFinder:
        return TermFinder(self.terms)
