"""The people and organisations in a text, each counted under its fullest name."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile import organisations as rules
from eurovoc_kg.profile.branches import in_branches
from eurovoc_kg.profile.name_pipeline import recognised
from eurovoc_kg.profile.name_words import LetteredText, WordClasses, word_list
from eurovoc_kg.profile.people import people_in
from eurovoc_kg.text.label_matches import LabelMatcher
from eurovoc_kg.text.passages import Span
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.tokens import Case, token_spans, tokenize
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# EuroVoc's domain of international organisations, and its microthesaurus of EU institutions.
_ORGANISATION_CODES = ("76", "1006")
_EUROPEAN_UNION = "http://eurovoc.europa.eu/4060"
# A text that names these in full means them by "the Commission" and "the Council".
_NAMED_BY_ONE_WORD = ("http://eurovoc.europa.eu/4038", "http://eurovoc.europa.eu/114")

Stems = tuple[str, ...]
Key = int | Stems
"""A descriptor, or the stems of a name."""
AnyKey = TypeVar("AnyKey", Key, Stems)


@dataclass(frozen=True)
class Name:
    name: str
    count: int
    uri: str = ""
    """The descriptor, for an organisation that the thesaurus knows."""


class Names(NamedTuple):
    people: list[Name]
    organisations: list[Name]


class NameReader:
    """Finds the names in texts of one language. The surer rules go first, and take their words."""

    def __init__(self, thesaurus: Thesaurus, matcher: LabelMatcher, language: str) -> None:
        self._thesaurus, self._matcher, self._stem = thesaurus, matcher, search_stemmer(language)
        self._is_listed = in_branches(thesaurus, _ORGANISATION_CODES).copy()
        if _EUROPEAN_UNION in thesaurus.numbers:
            self._is_listed[thesaurus.numbers[_EUROPEAN_UNION]] = True
        tokens = matcher.label_tokens
        concepts = np.array([label.concept for label in matcher.labels], dtype=np.int32)
        is_subject = ~(self._is_listed | thesaurus.places)[concepts]
        in_subject = is_subject[tokens.owners(np.arange(len(tokens.numbers)))]
        ordinary = in_subject & ((tokens.cases == Case.LOWER) | (language == "de"))
        words = {folded(tokens.words[x]) for x in np.unique(tokens.numbers[ordinary]).tolist()}
        self._classes = WordClasses(language, words)
        self._subjects = {x.text for x, own in zip(matcher.labels, is_subject, strict=True) if own}

    def names(self, content: str, places: Iterable[str], shown: str) -> Names:
        """`places` are the place names in the text. A descriptor's label is in `shown`."""
        capitals = {word for x in places for word in (x, *WORD.findall(x)) if word[0].isupper()}
        text = LetteredText(content, self._classes, capitals)
        listed = dict(self._listed(text))
        # The text may define an abbreviation otherwise than the thesaurus does.
        short = {x: concept for x, concept in listed.items() if text.letters[slice(*x)] == "A"}
        bodies: dict[Span, Key] = {x: concept for x, concept in listed.items() if x not in short}
        text.take(bodies)
        text.take(rules.titles_of_texts(text))
        defined = list(rules.abbreviated(text))
        bodies |= self._taken(text, (name for name, _ in defined if name))
        bodies |= self._taken(text, rules.named_by_head(text))
        people = self._taken(text, people_in(text))
        aliases, other_things = self._abbreviations(text, defined, bodies, people)
        self._count_again(text, people, {key[-1:]: key[-1:] for key in people.values()})
        self._count_again(text, bodies, {(self._stem(x),): key for x, key in aliases.items()})
        bodies = {x: key for x, key in short.items() if text.words[x[0]] not in aliases} | bodies
        text.take(short)
        bare = self._taken(text, rules.named_by_neighbours(text, other_things | self._subjects))
        self._count_again(text, bare, {key: key for key in bare.values()})
        for span, is_person in recognised(text):
            found = self._taken(text, [span])
            self._count_again(text, found, {x[-1:] if is_person else x: x for x in found.values()})
            (people if is_person else bare).update(found)
        return Names(_people(text, people), self._bodies(text, bodies | bare, aliases, shown))

    def _listed(self, text: LetteredText) -> Iterator[tuple[Span, int]]:
        """The thesaurus's organisations that have a proper name (not "EU institution")."""
        matches, spans = self._matcher.find(tokenize([text.text])), token_spans(text.text)
        starts = [start for start, _ in text.spans]
        for at in np.flatnonzero(matches.whole & self._is_listed[matches.concepts]).tolist():
            concept, position = int(matches.concepts[at]), matches.positions[at]
            start, stop = spans[position][0], spans[position + matches.lengths[at] - 1][1]
            label, written = (
                self._thesaurus.label(concept).partition(" (")[0],
                text.text[start:stop],
            )
            first, end = bisect_left(starts, start + 1) - 1, bisect_left(starts, stop)
            if written in self._subjects or written in word_list("abbreviations"):
                continue  # EEA is seldom the European Environment Agency.
            last = label.split()[-1]
            is_proper = label[0].isupper() and last[0].isupper() and last != "Commissioner"
            # One word may be an acronym that is also a word: IDEA, Eureka, WHO.
            stands_out = written.isupper() or " " in written or folded(written) == folded(label)
            # The Belgian Court of Auditors is not the EU's.
            is_another = " " in written and text.letters[first - 1 : first] == "P"
            if is_proper and not written.islower() and stands_out and not is_another:
                yield (first, end), concept

    def _taken(self, text: LetteredText, spans: Iterable[Span]) -> dict[Span, Stems]:
        """The key of each name. Of names that overlap, the first is kept."""
        found, used = {}, set[int]()
        for span in spans:
            if used.isdisjoint(range(*span)):
                used.update(range(*span))
                found[span] = self._stems(text, span)
        text.take(found)
        return found

    def _stems(self, text: LetteredText, span: Span) -> Stems:
        return tuple(map(self._stem, text.words[slice(*span)]))

    def _abbreviations(
        self,
        text: LetteredText,
        defined: list[tuple[Span | None, int]],
        bodies: dict[Span, Key],
        people: Iterable[Span],
    ) -> tuple[dict[str, Key], set[str]]:
        """The abbreviations in brackets that mean organisations, and those that do not."""
        aliases: dict[str, Key] = {}
        others = set()
        ending, after_people = {span[1]: span for span in bodies}, {end for _, end in people}
        for _, at in defined:
            word, bracket = text.words[at], text.letters.rfind("(", 0, at)
            if (name := ending.get(bracket)) and rules.abbreviates(text, name, at):
                aliases.setdefault(word, bodies[name])
                text.take([(at, at + 1)])
            elif bracket in after_people and word not in self._subjects:  # A party.
                aliases.setdefault(word, (self._stem(word),))
            else:
                others.add(word)
        return aliases, others - aliases.keys()

    def _count_again(
        self, text: LetteredText, found: dict[Span, AnyKey], keys: Mapping[Stems, AnyKey]
    ) -> None:
        """Add the other uses of these short names, also in compounds such as "NDR-Reporter"."""
        if not keys:
            return
        more = {}
        for word in re.finditer("[NGgCcAU]", text.letters):
            at = word.start()
            for form in (text.words[at], text.words[at].partition("-")[0]):
                if (key := keys.get((self._stem(form),))) is not None and form[0].isupper():
                    more[at, at + 1] = key
        text.take(more)
        found.update(more)

    def _bodies(
        self, text: LetteredText, found: dict[Span, Key], aliases: dict[str, Key], shown: str
    ) -> list[Name]:
        short = {key: word for word, key in aliases.items()}
        same: dict[Key, Key] = {}
        for span, key in found.items():
            if isinstance(key, int):
                same[stems := self._stems(text, span)] = key
                if self._thesaurus.iris[key] in _NAMED_BY_ONE_WORD:
                    same |= {(stem,): key for stem in stems}
        names = []
        for key, spans in grouped((same.get(x, x), span) for span, x in found.items()).items():
            if isinstance(key, int):
                name, uri = self._thesaurus.label(key, shown), self._thesaurus.iris[key]
            else:
                name, uri = _usual(text, spans, len(key)), ""
                name += f" ({short[key]})" if short.get(key, name) != name else ""
            names.append((min(spans), Name(name, len(spans), uri)))
        return _commonest(names)


def _people(text: LetteredText, found: dict[Span, Stems]) -> list[Name]:
    """A shorter name counts toward the first full one that ends with it."""
    by_key = grouped((key, span) for span, key in sorted(found.items()))
    by_surname = grouped((key[-1], key) for key in sorted(by_key, key=len, reverse=True))
    fullest = {key: next(x for x in by_surname[key[-1]] if set(key) <= set(x)) for key in by_key}
    names = grouped((fullest[key], span) for span, key in found.items())
    return _commonest(
        (min(spans), Name(_usual(text, by_key[key], len(key)), len(spans)))
        for key, spans in names.items()
    )


def _usual(text: LetteredText, spans: list[Span], length: int) -> str:
    """The commonest way in which the full name is written, and of those the shortest."""
    forms = Counter(text.written(span) for span in spans if span[1] - span[0] == length)
    return min(forms, key=lambda x: (x.count("-"), x.isupper(), -forms[x], len(x)))


def _commonest(names: Iterable[tuple[Span, Name]]) -> list[Name]:
    return [name for _, name in sorted(names, key=lambda x: (-x[1].count, x[0]))]
