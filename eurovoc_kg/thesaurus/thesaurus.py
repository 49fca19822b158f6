"""A thesaurus as arrays: concepts are numbered, and links are sparse matrices."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cached_property
from itertools import groupby, repeat
from typing import Any, NamedTuple, Self

import numpy as np

from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import closest, code_of, matching, standard_tag
from eurovoc_kg.base.matrices import Array, Sparse, from_cells

UNTAGGED = ""
_ANY_LANGUAGE = ("und", "mul")
LINKS = ("broader", "related", "ancestors", "successors", "top_terms", "microthesauri", "domains")


class Kind(IntEnum):
    DESCRIPTOR = 0
    OBSOLETE = 1
    MICROTHESAURUS = 2
    DOMAIN = 3


class Role(IntEnum):
    """The kind of a label or note, the most important first."""

    PREFERRED = 0
    ALTERNATIVE = 1
    HIDDEN = 2
    NOTE = 3


class Label(NamedTuple):
    concept: int
    role: int
    text: str


class TextColumns(NamedTuple):
    """Labels and notes. A tuple for each would take far longer to make and to free."""

    iris: list[str]
    roles: list[Role]
    tags: list[str]
    texts: list[str]

    @classmethod
    def of(cls, rows: Iterable[tuple[str, Role, str, str]]) -> Self:
        listed: list[Any] = list(rows)
        return cls._make([row[column] for row in listed] for column in range(len(cls._fields)))

    def extend(self, more: "TextColumns") -> None:
        self.iris.extend(more.iris)
        self.roles.extend(more.roles)
        self.tags.extend(more.tags)
        self.texts.extend(more.texts)


_Text = tuple[int, int, str]
"""A `Label` as it is stored."""


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/"))[-1]


class Thesaurus:
    """Concepts are numbered in the order of their IRIs; a language is read on first use."""

    def __init__(self, members: Archive | Mapping[str, Any]) -> None:
        self._members = members
        self.iris: list[str] = members["iris"]
        self.kinds: Array = members["kinds"]
        self.tags: list[str] = members["languages"]
        """Like `languages`, but with a tag for each variant (en-gb, en-us) if there are several."""
        self.languages = list(dict.fromkeys(map(code_of, self.tags)))
        """The codes of the languages that have labels, the most complete first."""

    @classmethod
    def of(
        cls,
        kinds: Mapping[str, Kind],
        links: Mapping[str, Iterable[tuple[str, str]]],
        codes: Iterable[tuple[str, str]],
        texts: TextColumns,
    ) -> Self:
        """Entries with an unknown IRI are ignored."""
        iris = sorted(kinds)
        number = {iri: position for position, iri in enumerate(iris)}
        members: dict[str, Any] = {
            "iris": iris,
            "kinds": np.array([kinds[iri] for iri in iris], dtype=np.int8),
            "codes": sorted({(number[iri], code) for iri, code in codes if iri in number}),
        }
        for name in LINKS:
            pairs = {(number[a], number[b]) for a, b in links[name] if a in number and b in number}
            ends = np.array(sorted(pairs), dtype=np.int32).reshape(-1, 2)
            members[name] = from_cells(ends[:, 0], ends[:, 1], (len(iris), len(iris)))
        by_tag = _by_tag(texts, number)
        members["languages"] = list(by_tag)
        return cls(members | {f"texts/{tag}": found for tag, found in by_tag.items()})

    def members(self) -> dict[str, Any]:
        texts = [f"texts/{tag}" for tag in self.tags]
        names = ["iris", "kinds", "codes", "languages", *LINKS, *texts]
        return {name: self._members[name] for name in names}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._members,)

    def __len__(self) -> int:
        return len(self.iris)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {iri: position for position, iri in enumerate(self.iris)}

    @cached_property
    def live(self) -> Array:
        """Which concepts may be assigned to a document."""
        return np.equal(self.kinds, Kind.DESCRIPTOR)

    @cached_property
    def places(self) -> Array:
        """Which descriptors are in the domain 72 GEOGRAPHY, where there is one."""
        geography = np.zeros(len(self), dtype=np.float32)
        for domain in np.flatnonzero(self.kinds == Kind.DOMAIN).tolist():
            geography[domain] = self.label(domain).upper().endswith("GEOGRAPHY")
        return self.links("domains") @ geography > 0

    @cached_property
    def above(self) -> Sparse:
        """A row holds the concept's ancestors, microthesauri and domains."""
        return self.links("ancestors") + self.links("microthesauri") + self.links("domains")

    def subtrees(self, roots: Iterable[int]) -> Array:
        """Which concepts are one of `roots`, or lie under or in one."""
        chosen = np.zeros(len(self), dtype=np.float32)
        chosen[list(roots)] = 1
        return self.above @ chosen + chosen > 0

    @cached_property
    def codes(self) -> list[tuple[int, str]]:
        return [(concept, code) for concept, code in self._members["codes"]]

    @memoized
    def links(self, name: str) -> Sparse:
        """One of `LINKS`: a row holds the concepts that the row's concept points to."""
        return self._members[name]

    def linked(self, name: str, concept: int) -> list[int]:
        matrix = self.links(name)
        return list(matrix.indices[matrix.indptr[concept] : matrix.indptr[concept + 1]].tolist())

    def in_use(self, concept: int) -> list[int]:
        """The concept itself or, if it is obsolete, its successors."""
        is_obsolete = self.kinds[concept] == Kind.OBSOLETE
        return self.linked("successors", concept) if is_obsolete else [concept]

    def has_language(self, language: str) -> bool:
        """Whether some labels are tagged with this language or a variant of it."""
        return bool(matching(language, self.languages))

    @memoized
    def texts(self, language: str) -> list[Label]:
        """Labels and notes in the closest language that there is, in all its variants."""
        code = language if language in self.languages else closest(language, self.languages)
        parts = [self._tagged(tag) for tag in self.tags if code_of(tag) == code]
        return parts[0] if len(parts) == 1 else sorted(set().union(*parts))

    def labels(self, language: str) -> list[Label]:
        """The labels that may occur in a text of this language: its own and the untagged."""
        texts = map(self.texts, dict.fromkeys((*matching(language, self.languages), UNTAGGED)))
        return [label for found in texts for label in found if label.role != Role.NOTE]

    def label(self, concept: int, language: str = "en") -> str:
        """A name to show: the closest in `language`, untagged, English, any other, or the id."""
        for tags in self._fallbacks(language):
            if found := [names[concept] for names in map(self._names, tags) if concept in names]:
                return min(found, key=lambda label: label.role).text
        return local_name(self.iris[concept])

    def label_language(self, language: str) -> str:
        """The closest tag to show labels in. A language without labels is an error."""
        tag = closest(language, dict.fromkeys((*self.tags, *self.languages)))
        if tag is None and self.languages and UNTAGGED not in self.languages:
            raise InputError(
                f"The thesaurus has no labels in {language!r}. "
                f"It has: {', '.join(sorted(self.tags))}."
            )
        return tag or code_of(language)

    @memoized
    def _tagged(self, tag: str) -> list[Label]:
        """Labels and notes with exactly this one of `tags`."""
        return [Label(*entry) for entry in self._members[f"texts/{tag}"]]

    @memoized
    def _fallbacks(self, language: str) -> list[list[str]]:
        return [matching(each, self.tags) for each in (language, UNTAGGED, "en", *self.languages)]

    @memoized
    def _names(self, tag: str) -> dict[int, Label]:
        return {x.concept: x for x in reversed(self._tagged(tag)) if x.role <= Role.ALTERNATIVE}


def _by_tag(given: TextColumns, number: Mapping[str, int]) -> dict[str, list[_Text]]:
    """Texts by tag, the most complete language first. A sole variant gets the plain code."""
    standard = {written: _standard(written) for written in set(given.tags)}
    names = sorted(set(standard.values()))
    places = {written: names.index(tag) for written, tag in standard.items()}
    tags = np.fromiter(map(places.__getitem__, given.tags), np.int32)
    concepts = np.fromiter(map(number.get, given.iris, repeat(-1)), np.int32)
    roles, texts = np.frombuffer(bytes(given.roles), np.uint8), np.array(given.texts, object)
    tags[(concepts < 0) | ~np.fromiter(map(str.strip, given.texts), bool)] = -1
    languages = grouped((code_of(names[x]), x) for x in np.unique(tags[tags >= 0]).tolist())
    coverage = {
        code: len(np.unique(concepts[np.isin(tags, variants) & (roles != Role.NOTE)]))
        for code, variants in sorted(languages.items())
    }

    def in_order(tag: int) -> list[_Text]:
        own = np.flatnonzero(tags == tag)
        own = own[np.lexsort((roles[own], concepts[own]))]  # Little is then left to sort.
        found = zip(concepts[own].tolist(), roles[own].tolist(), texts[own].tolist(), strict=True)
        return [text for text, _ in groupby(sorted(found))]

    return {
        names[tag] if len(languages[code]) > 1 else code: in_order(tag)
        for code in sorted(filter(coverage.get, coverage), key=lambda code: -coverage[code])
        for tag in languages[code]
    }


def _standard(written: str) -> str:
    tag = written and standard_tag(written)
    return UNTAGGED if code_of(tag) in _ANY_LANGUAGE else tag
