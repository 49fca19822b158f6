"""The one index from a written name to a concept, for every command, parameter and page."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.language_tags import matching
from eurovoc_kg.base.messages import first_few
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Label, Role, Thesaurus, local_name

# Without + and #, which tell C from C++ and C#.
_PUNCTUATION = re.compile(r"[ !\"$-*,-/:-@\[-`{-~¡-¿\u2010-\u205e]+")
# With the newer ids of EuroVoc, which an older release lacks.
_FIGURES = re.compile(r"(?:[\W\d]|c_[0-9a-f]{8})*+")
_LEADING_CODE = re.compile(r"^\d+\s+")
_SHORT_PREFIXES = {"ev": "eurovoc", "wd": "wikidata"}
# Penalties for a label that fits less well. Each outweighs all the smaller ones together.
_NON_PREFERRED, _NO_ACCENTS, _FOREIGN, _OTHER_ACCENTS = 1, 2, 4, 8
Table = dict[str, list[int]]


class By(IntEnum):
    """What a name matched, the strongest kind first."""

    ID = 0
    """An IRI, a prefixed name or an id."""
    NOTATION = 1
    LABEL = 2
    ID_IN_ANOTHER_CASE = 3
    LABEL_WITHOUT_CODE = 4
    """As "fisheries" for the microthesaurus "5641 fisheries"."""


class NameMatch(NamedTuple):
    by: By
    penalty: int
    """0 for an id or a preferred label as it is written, and at most 13."""
    concept: int
    text: str
    language: str = UNTAGGED


class KeyedLabels(NamedTuple):
    labels: list[Label]
    keys: list[str]
    positions: Table
    """By key."""


def name_keys(names: Iterable[str]) -> list[str]:
    """Each name without its case, accents and punctuation."""
    # As one text, which is several times faster.
    lines = folded("".join(f"{' '.join(name.split())}\n" for name in names))
    return [key.strip() for key in _PUNCTUATION.sub(" ", lines).split("\n")[:-1]]


class Lookup:
    def __init__(self, thesaurus: Thesaurus) -> None:
        self.thesaurus = thesaurus

    def one(self, written: str, language: str = "en") -> int:
        """The concept that `written` means. An unknown or ambiguous name is an error."""
        found = self.candidates(written, language)
        if not found:
            raise InputError(f"The thesaurus has no concept with the IRI, id or label {written!r}.")
        if len(found) > 1:
            choices = first_few([self.thesaurus.iris[concept] for concept in found])
            raise InputError(f"{written!r} names several concepts. Use one of: {choices}.")
        return found[0]

    def candidates(self, written: str, language: str = "en") -> list[int]:
        """What `written` may mean: none if it is unknown, several if it is ambiguous."""
        found: list[NameMatch] = []
        for stage in self._stages(written, language, self.thesaurus.languages):
            found += stage
            if any(self.thesaurus.kinds[match.concept] <= Kind.OBSOLETE for match in stage):
                break
        return self.best(found)

    def with_fields(self, written: str) -> list[int]:
        """The concept that `written` means, and the domains and microthesauri of that name."""
        fields = {x.concept for x in self._by_field_name(written)}
        return sorted(fields.union(self.candidates(written) if fields else [self.one(written)]))

    def best(self, matches: Iterable[NameMatch]) -> list[int]:
        """The concepts of the best matches; several if these are equally good.

        A live descriptor is preferred to an obsolete one, and both to a microthesaurus, whose
        code may equal a descriptor's id.
        """
        kinds = self.thesaurus.kinds
        containers: list[int] = []
        for _, equals in groupby(matches, key=lambda match: (match.by, match.penalty)):
            found = {match.concept for match in equals}
            best = min(kinds[concept] for concept in found)
            meant = sorted(concept for concept in found if kinds[concept] == best)
            if best <= Kind.OBSOLETE:
                return meant
            containers = containers or meant
        return containers

    def matches(
        self, written: str, language: str = "en", among: Sequence[str] | None = None
    ) -> list[NameMatch]:
        """All matches of this name, the best first. `among` limits the languages of labels."""
        languages = self.thesaurus.languages if among is None else among
        return [match for stage in self._stages(written, language, languages) for match in stage]

    @memoized
    def labels(self, language: str) -> KeyedLabels:
        labels = [x for x in self.thesaurus.texts(language) if x.role != Role.NOTE]
        keys = name_keys(label.text for label in labels)
        positions = grouped((key, position) for position, key in enumerate(keys) if key)
        return KeyedLabels(labels, keys, positions)

    def _stages(
        self, written: str, language: str, languages: Sequence[str]
    ) -> Iterator[list[NameMatch]]:
        """The matches in groups, the best first. A caller that stops early reads fewer labels."""
        name = written.strip()
        bare = name.removeprefix("<").removesuffix(">").strip()
        yield [NameMatch(By.ID, 0, concept, name) for concept in self._identified(bare)]
        if "://" in bare:
            return
        yield [
            NameMatch(By.NOTATION, 0, concept, name) for concept in self._notations.get(name, ())
        ]
        own = [*matching(language, languages), *([UNTAGGED] if language else [])]
        labelled = self._by_label(name, own, 0)
        if _FIGURES.fullmatch(name):  # These are alike in all languages, and 6.7 is not 6-7.
            yield [match for match in labelled if match.text == name]
            return
        yield [match for match in labelled if match.penalty < _FOREIGN]
        foreign = self._by_label(name, [x for x in languages if x not in own], _FOREIGN)
        yield sorted([*foreign, *(match for match in labelled if match.penalty >= _FOREIGN)])
        alike = self._caseless_ids.get(bare.casefold(), ())
        yield [NameMatch(By.ID_IN_ANOTHER_CASE, 0, concept, name) for concept in alike]
        yield self._by_field_name(name)

    def _identified(self, name: str) -> list[int]:
        if name in self.thesaurus.numbers:
            return [self.thesaurus.numbers[name]]
        if found := self._ids.get(unquote(name)):
            return found
        if "/" in name or ":" in name:
            return self._iris.get(_address(name)) or self._prefixed(name)
        return []

    def _prefixed(self, name: str) -> list[int]:
        """The prefix must be a word of the namespace: gnd:1234 is not EuroVoc's 1234."""
        prefix, colon, id = name.partition(":")
        word, iris = _SHORT_PREFIXES.get(prefix.lower(), prefix.lower()), self.thesaurus.iris
        found = self._ids.get(unquote(id), []) if colon else []
        return [x for x in found if not word or word in re.findall(r"\w+", iris[x].lower())]

    def _by_label(self, name: str, languages: Sequence[str], penalty: int) -> list[NameMatch]:
        [key], typed, found = name_keys([name]), _spelling(name), []
        loose = _NO_ACCENTS if folded(typed) == typed else _OTHER_ACCENTS
        for language in languages:
            labels, _, positions = self.labels(language)
            for concept, role, text in (labels[at] for at in positions.get(key, ())):
                own = loose * (_spelling(text) != typed) + _NON_PREFERRED * (role != Role.PREFERRED)
                found.append(NameMatch(By.LABEL, penalty + own, concept, text, language))
        return sorted(found)

    def _by_field_name(self, name: str) -> list[NameMatch]:
        found = self._fields.get(name_keys([name])[0], ())
        return [NameMatch(By.LABEL_WITHOUT_CODE, 0, concept, name) for concept in found]

    @cached_property
    def _iris(self) -> Table:
        return grouped((_address(iri), n) for iri, n in self.thesaurus.numbers.items())

    @cached_property
    def _ids(self) -> Table:
        return grouped((unquote(local_name(iri)), n) for iri, n in self.thesaurus.numbers.items())

    @cached_property
    def _notations(self) -> Table:
        return grouped((code, concept) for concept, code in self.thesaurus.codes)

    @cached_property
    def _caseless_ids(self) -> Table:
        named = (*self._ids.items(), *self._notations.items())
        return grouped((id.casefold(), concept) for id, concepts in named for concept in concepts)

    @cached_property
    def _fields(self) -> Table:
        is_field = (self.thesaurus.kinds >= Kind.MICROTHESAURUS).tolist()
        labels = [
            (_LEADING_CODE.sub("", label.text), label.concept)
            for language in (self.thesaurus.languages if any(is_field) else ())
            for label in self.thesaurus.texts(language)
            if is_field[label.concept] and label.role != Role.NOTE
        ]
        keys = name_keys(text for text, _ in labels)
        return grouped(sorted({(key, x) for key, (_, x) in zip(keys, labels, strict=True) if key}))


def _spelling(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _address(iri: str) -> str:
    return unquote(iri.removeprefix("http://").removeprefix("https://").rstrip("/"))
