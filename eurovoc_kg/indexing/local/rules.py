"""A house's synonyms and bans, which hold whatever a model has learnt."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.language_tags import matching
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.indexing.explanation import Span
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import numbered
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

# A mention at the start gives a score of one half. One this many characters later counts half.
_HALF_WEIGHT = 1500
_TITLE_WEIGHT = 2
_HIGHEST_SCORE = 0.9
_LONGEST_ACRONYM = 5


class HouseRule(NamedTuple):
    """A synonym of a descriptor or, without a `term`, a ban on it."""

    concept: str
    term: str = ""
    language: str = ""
    """Of the texts in which the term counts; empty for all."""
    who: str = ""
    time: str = ""

    @property
    def key(self) -> str:
        """The same for rules of which only the latest holds."""
        return "\t".join((self.concept, self.term.casefold(), self.language))


class HouseRules:
    """Rules with their concepts numbered. A synonym passes on to an obsolete concept's heirs."""

    def __init__(self, listed: Iterable[HouseRule], thesaurus: Thesaurus) -> None:
        self.listed = list(listed)
        self._thesaurus = thesaurus
        numbers = thesaurus.numbers
        known = [(rule, numbers[rule.concept]) for rule in self.listed if rule.concept in numbers]
        self.synonyms = [(x, heir) for x, n in known if x.term for heir in thesaurus.in_use(n)]
        self.allowed = thesaurus.live.copy()
        """Which concepts may be suggested."""
        self.allowed[[concept for rule, concept in known if not rule.term]] = False

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.listed, self._thesaurus)

    def with_synonyms(self) -> Thesaurus:
        """The thesaurus, with the synonyms as hidden labels."""
        members = self._thesaurus.members()
        for tag in self._thesaurus.tags:
            own = [(x, Role.HIDDEN, term) for term, x in self._terms(tag)]
            members[f"texts/{tag}"] = sorted([*map(tuple, members[f"texts/{tag}"]), *own])
        return Thesaurus(members)

    def applied(self, scores: Sparse, documents: Iterable[Document]) -> Sparse:
        """The scores, raised where a synonym occurs, and without banned descriptors."""
        if self.synonyms:
            scores = scores.maximum(m.stacked(map(self._floors, documents), len(self.allowed)))
        return m.scale_columns(scores, self.allowed)

    def mentions(self, document: Document) -> Iterator[tuple[int, Span]]:
        """Each place where a synonym occurs, with its concept."""
        finder = self._finder(document.language)
        for field, text in (("title", document.title), ("text", document.text)):
            for concept, start, end in finder.find(text):
                yield concept, Span(field, start, end, text[start:end])

    def _floors(self, document: Document) -> Sparse:
        odds = np.zeros((1, len(self.allowed)), np.float32)
        for concept, span in self.mentions(document):
            is_title = span.field == "title"
            odds[0, concept] += _TITLE_WEIGHT if is_title else 1 / (1 + span.start / _HALF_WEIGHT)
        return Sparse(np.minimum(odds / (1 + odds), _HIGHEST_SCORE))

    @memoized
    def _finder(self, language: str) -> "_SynonymFinder":
        return _SynonymFinder(self._terms(language), language)

    def _terms(self, language: str) -> list[tuple[str, int]]:
        return [
            (rule.term, concept)
            for rule, concept in self.synonyms
            if not rule.language or matching(language, [rule.language])
        ]


class _SynonymFinder:
    """Unlike the labels of a thesaurus, a house's terms are often acronyms, or hold figures."""

    def __init__(self, terms: list[tuple[str, int]], language: str) -> None:
        self._stem = search_stemmer(language)
        words = [(WORD.findall(term), concept) for term, concept in terms]
        short = (word for own, _ in words for word in own if 1 < len(word) <= _LONGEST_ACRONYM)
        self._acronyms = set(filter(str.isupper, short))
        self._concepts = grouped((" ".join(map(self._key, own)), x) for own, x in words)
        self._finder = TermFinder(list(self._concepts))

    def find(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The concept, start and end of each mention."""
        words = list(WORD.finditer(text))
        tokens = numbered([[word[0] for word in words]]).rewritten(self._key)
        found, whole = self._finder.find_in_order(tokens)
        for first, length, term in zip(*(x[whole].tolist() for x in found), strict=True):
            for concept in set(self._concepts[self._finder.terms[term]]):
                yield concept, words[first].start(), words[first + length - 1].end()

    def _key(self, word: str) -> str:
        return word if word in self._acronyms else self._stem(word)
