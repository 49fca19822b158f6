"""The people and organisations in a text, each counted under its fullest name."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
_OFFICE = re.compile("Commissioner|[Pp]resident|Member")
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


class _Label(NamedTuple):
    """Where a text has the label of an organisation, in tokens."""

    position: int
    length: int
    concept: int


class _Found(NamedTuple):
    text: LetteredText
    people: dict[Span, Stems]
    bodies: dict[Span, Key]
    bare: dict[Span, Stems]
    """The organisations that only their neighbours show."""
    aliases: dict[str, Key]


class NameReader:
    """Finds the names in texts of one language. The surer rules go first, and take their words."""

    def __init__(self, thesaurus: Thesaurus, matcher: LabelMatcher, language: str) -> None:
        self._thesaurus, self._matcher, self._stem = thesaurus, matcher, search_stemmer(language)
        self._union = thesaurus.numbers.get(_EUROPEAN_UNION, -1)
        is_union = np.arange(len(thesaurus)) == self._union
        self._is_listed = in_branches(thesaurus, _ORGANISATION_CODES) | is_union
        tokens = matcher.label_tokens
        concepts = np.array([label.concept for label in matcher.labels], dtype=np.int32)
        is_subject = ~(self._is_listed | thesaurus.places)[concepts]
        in_subject = is_subject[tokens.owners(np.arange(len(tokens.numbers)))]
        ordinary = in_subject & ((tokens.cases == Case.LOWER) | (language == "de"))
        words = {folded(tokens.words[x]) for x in np.unique(tokens.numbers[ordinary]).tolist()}
        places = (x.text for x in matcher.labels if thesaurus.places[x.concept])
        self._regions = {folded(x) for x in places if not x.isupper()}
        self._classes = WordClasses(language, words, self._regions)
        self._language = language
        self._subjects = {x.text for x, own in zip(matcher.labels, is_subject, strict=True) if own}

    def names(self, texts: Sequence[tuple[str, Iterable[str]]], shown: str) -> list[Names]:
        """Each text comes with its place names. A descriptor's label is in `shown`."""
        labels = self._labels(content for content, _ in texts)
        found = [self._by_rules(*text, labels.get(n, [])) for n, text in enumerate(texts)]
        self._ask_pipeline(found)
        return [
            Names(_people(text, people), self._bodies(text, bodies | bare, aliases, shown))
            for text, people, bodies, bare, aliases in found
        ]

    def _labels(self, texts: Iterable[str]) -> dict[int, list[_Label]]:
        """By the text's number."""
        tokens = tokenize(texts)
        matches = self._matcher.find(tokens)
        # "Opinion of the European Parliament" is a label too, and still names the Parliament.
        in_a_label = (matches.lengths > 1) & (matches.concepts != self._union)
        chosen = self._is_listed[matches.concepts] & (matches.whole | in_a_label)
        positions, lengths, concepts = (column[chosen] for column in matches[:3])
        columns = tokens.owners(positions), tokens.offsets(positions), lengths, concepts
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return grouped((text, _Label(*label)) for text, *label in rows)

    def _by_rules(self, content: str, places: Iterable[str], labels: list[_Label]) -> _Found:
        capitals = {word for x in places for word in (x, *WORD.findall(x)) if word[0].isupper()}
        text = LetteredText(content, self._classes, capitals)
        listed = dict(self._listed(text, labels))
        # The text may define an abbreviation otherwise than the thesaurus does.
        short = {x: concept for x, concept in listed.items() if text.letters[slice(*x)] == "A"}
        bodies: dict[Span, Key] = {x: concept for x, concept in listed.items() if x not in short}
        text.take(bodies)
        text.take(rules.titles_of_texts(text))
        defined = list(rules.abbreviated(text))
        bodies |= self._taken(text, (name for name, _ in defined if name))
        headed = (x for x in rules.named_by_head(text) if not self._is_state(text.written(x)))
        bodies |= self._taken(text, headed)
        people = self._taken(text, people_in(text))
        aliases, other_things = self._abbreviations(text, defined, bodies, people)
        self._count_again(text, people, {key[-1:]: key[-1:] for key in people.values()})
        self._count_again(text, bodies, {(self._stem(x),): key for x, key in aliases.items()})
        bodies = {x: key for x, key in short.items() if text.words[x[0]] not in aliases} | bodies
        text.take(short)
        bare = self._taken(text, rules.named_by_neighbours(text, other_things | self._subjects))
        self._count_again(text, bare, {key: key for key in bare.values()})
        return _Found(text, people, bodies, bare, aliases)

    def _ask_pipeline(self, texts: list[_Found]) -> None:
        """Add what an installed spaCy pipeline finds, and move firms that have people's names."""
        asked = [(x.text, _perhaps_firms(x.people)) for x in texts]
        answers = recognised(asked, self._classes.language)
        for (text, people, _, bodies, _), (_, doubtful), own in zip(
            texts, asked, answers, strict=True
        ):
            for span, is_person in own:
                if span not in doubtful:
                    found = self._taken(text, [span])
                    short = {key[-1:] if is_person else key: key for key in found.values()}
                    self._count_again(text, found, short)
                    (people if is_person else bodies).update(found)
                elif not is_person:
                    bodies.update({use: people.pop(use) for use in doubtful[span]})

    def _listed(self, text: LetteredText, labels: list[_Label]) -> Iterator[tuple[Span, int]]:
        """The thesaurus's organisations in the text. Of names that overlap, the longest counts."""
        spans, reached = token_spans(text.text) if labels else [], 0
        for position, length, concept in sorted(labels, key=lambda x: (x.position, -x.length)):
            start, stop = spans[position][0], spans[position + length - 1][1]
            first, end = bisect_left(text.starts, start + 1) - 1, bisect_left(text.starts, stop)
            # The Belgian Court of Auditors is not the EU's.
            is_another = length > 1 and text.letters[first - 1 : first] == "P"
            if (
                first >= reached
                and not is_another
                and self._is_name(text.text[start:stop], concept)
            ):
                reached = end
                yield (first, end), concept

    def _is_name(self, written: str, concept: int) -> bool:
        """Whether these words name the concept, and it is one body (not "EU institution")."""
        label = self._thesaurus.label(concept).partition(" (")[0]
        is_proper = label[0].isupper() and label.split()[-1][0].isupper()
        own = label, self._thesaurus.label(concept, self._language)
        # One word may be an acronym that is also a word: IDEA, Eureka, WHO.
        stands_out = written.isupper() or " " in written or folded(written) in map(folded, own)
        stands_out = stands_out or self._classes.letter(written) == "N"
        # EEA is seldom the European Environment Agency.
        is_other = written in self._subjects or written in word_list("abbreviations")
        is_office = _OFFICE.search(label)
        return is_proper and stands_out and not (written.islower() or is_other or is_office)

    def _is_state(self, written: str) -> bool:
        """Whether it begins with a name such as "Swiss Confederation", whose head misleads."""
        opening = written.split()[:2]
        ends_in_head = self._classes.letter(opening[-1]) == "H"
        return ends_in_head and folded(" ".join(opening)) in self._regions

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
        return tuple(self._stem(x) for x in text.words[slice(*span)] if x not in ".,")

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
            elif bracket in after_people and word.isupper():  # A party.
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

    def _fuller_names(self, text: LetteredText, found: dict[Span, Key]) -> dict[Key, Key]:
        """For other spellings and short forms, the organisation that they mean."""
        same: dict[Key, Key] = {}
        meant: dict[Stems, set[Key]] = {}
        if self._union >= 0:
            label = self._thesaurus.label(self._union, self._language)
            same[tuple(map(self._stem, label.split()))] = self._union
        for span, key in found.items():
            stems = self._stems(text, span)
            if isinstance(key, int):
                same[stems] = key
                if self._thesaurus.iris[key] in _NAMED_BY_ONE_WORD:
                    same |= {(stem,): key for stem in stems}
            # "Security Council" may be the UN's, and "Joint Committee" the one on Fisheries.
            core = len(re.split("[of]", text.plain_letters[slice(*span)])[0])
            for part in {stems[start:core] for start in range(core - 1)} - {stems}:
                meant.setdefault(part, set()).add(key)
        only = {stems: next(iter(keys)) for stems, keys in meant.items() if len(keys) == 1}
        return {stems: same.get(key, key) for stems, key in only.items()} | same

    def _bodies(
        self, text: LetteredText, found: dict[Span, Key], aliases: dict[str, Key], shown: str
    ) -> list[Name]:
        short = {key: word for word, key in aliases.items()}
        same, names = self._fuller_names(text, found), []
        for key, spans in grouped((same.get(x, x), span) for span, x in found.items()).items():
            if isinstance(key, int):
                name, uri = self._thesaurus.label(key, shown), self._thesaurus.iris[key]
            else:
                name, uri = _usual(text, spans), ""
                name += f" ({short[key]})" if short.get(key, name) != name else ""
            names.append((min(spans), Name(name, len(spans), uri)))
        return _commonest(names)


def _perhaps_firms(people: dict[Span, Stems]) -> dict[Span, list[Span]]:
    """Names' uses, by the first. Morgan Stanley comes back, and is never just Stanley."""
    uses = grouped((key, span) for span, key in people.items())
    return {x[0]: x for key, x in uses.items() if len(x) > 1 and key[-1:] not in uses}


def _people(text: LetteredText, found: dict[Span, Stems]) -> list[Name]:
    """A shorter name counts toward the first full one that ends with it."""
    by_key = grouped((key, span) for span, key in sorted(found.items()))
    by_surname = grouped((key[-1], key) for key in sorted(by_key, key=len, reverse=True))
    fullest = {key: next(x for x in by_surname[key[-1]] if set(key) <= set(x)) for key in by_key}
    names = grouped((fullest[key], span) for span, key in found.items())
    return _commonest(
        (min(spans), Name(_usual(text, by_key[key]), len(spans))) for key, spans in names.items()
    )


def _usual(text: LetteredText, spans: list[Span]) -> str:
    """The commonest way in which the full name is written, and of those the shortest."""
    length = max(end - first for first, end in spans)
    forms = Counter(text.written(span) for span in spans if span[1] - span[0] == length)
    return min(forms, key=lambda x: (x.count("-"), x.isupper(), -forms[x], len(x)))


def _commonest(names: Iterable[tuple[Span, Name]]) -> list[Name]:
    return [name for _, name in sorted(names, key=lambda x: (-x[1].count, x[0]))]
