"""A thesaurus as arrays: concepts are numbered, and links are sparse matrices."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from eurovoc_kg.archive import Archive
from eurovoc_kg.errors import InputError
from eurovoc_kg.matrices import Array, Sparse, from_cells

UNTAGGED = ""
LINKS = ("broader", "related", "ancestors", "successors", "top_terms", "microthesauri", "domains")


class Kind(IntEnum):
    DESCRIPTOR = 0
    OBSOLETE = 1
    MICROTHESAURUS = 2
    DOMAIN = 3


class Role(IntEnum):
    """What a text is to its concept, the most telling first."""

    PREFERRED = 0
    ALTERNATIVE = 1
    HIDDEN = 2
    NOTE = 3


class Label(NamedTuple):
    concept: int
    role: int
    text: str


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/"))[-1]


class Thesaurus:
    """Concepts are numbered in the order of their IRIs; a language is read on first use."""

    def __init__(self, members: Archive | Mapping[str, Any]) -> None:
        self._members = members
        self._texts: dict[str, list[Label]] = {}
        self._preferred: dict[str, dict[int, str]] = {}
        self._links: dict[str, Sparse] = {}
        self.iris: list[str] = members["iris"]
        self.kinds: Array = members["kinds"]
        self.languages: list[str] = members["languages"]
        """Those with labels, the best covered first."""

    @classmethod
    def of(
        cls,
        kinds: Mapping[str, Kind],
        links: Mapping[str, Iterable[tuple[str, str]]],
        codes: Iterable[tuple[str, str]],
        texts: Iterable[tuple[str, Role, str, str]],
    ) -> Self:
        """`texts` holds IRI, role, language and text. What names an unknown IRI is ignored."""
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
        by_language: dict[str, set[tuple[int, int, str]]] = {}
        for iri, role, tag, text in texts:
            if iri in number and text.strip():
                by_language.setdefault(tag.split("-")[0], set()).add((number[iri], role, text))
        coverage = {
            language: len({concept for concept, role, _ in found if role != Role.NOTE})
            for language, found in sorted(by_language.items())
        }
        members["languages"] = sorted(filter(coverage.get, coverage), key=lambda x: -coverage[x])
        for language in members["languages"]:
            members[f"texts/{language}"] = sorted(by_language[language])
        return cls(members)

    def members(self) -> dict[str, Any]:
        texts = [f"texts/{language}" for language in self.languages]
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

    def subtrees(self, roots: Iterable[int]) -> Array:
        """Which concepts are one of `roots`, or lie under or in one."""
        chosen = np.zeros(len(self), dtype=np.float32)
        chosen[list(roots)] = 1
        above = self.links("ancestors") + self.links("microthesauri") + self.links("domains")
        return above @ chosen + chosen > 0

    @cached_property
    def codes(self) -> list[tuple[int, str]]:
        return [(concept, code) for concept, code in self._members["codes"]]

    def links(self, name: str) -> Sparse:
        """One of `LINKS`: a row holds the concepts that the row's concept points to."""
        if name not in self._links:
            self._links[name] = self._members[name]
        return self._links[name]

    def linked(self, name: str, concept: int) -> list[int]:
        matrix = self.links(name)
        return list(matrix.indices[matrix.indptr[concept] : matrix.indptr[concept + 1]].tolist())

    def texts(self, language: str) -> list[Label]:
        """Labels and notes in exactly this language."""
        if language not in self._texts:
            stored = self._members[f"texts/{language}"] if language in self.languages else []
            self._texts[language] = [Label(*entry) for entry in stored]
        return self._texts[language]

    def labels(self, language: str) -> list[Label]:
        """The labels that may occur in a text of this language: its own and the untagged."""
        texts = (self.texts(tag) for tag in dict.fromkeys((language, UNTAGGED)))
        return [label for found in texts for label in found if label.role != Role.NOTE]

    def label(self, concept: int, language: str = "en") -> str:
        """A name to show: in `language`, untagged, in English, in any language, or the id."""
        for tag in (language, UNTAGGED, "en", *self.languages):
            if tag not in self._preferred:
                shown = (x for x in reversed(self.texts(tag)) if x.role <= Role.ALTERNATIVE)
                self._preferred[tag] = {label.concept: label.text for label in shown}
            if concept in self._preferred[tag]:
                return self._preferred[tag][concept]
        return local_name(self.iris[concept])

    def require_language(self, language: str) -> None:
        if self.languages and not {language, UNTAGGED} & set(self.languages):
            raise InputError(
                f"The thesaurus has no labels in {language!r}. "
                f"It has: {', '.join(sorted(self.languages))}."
            )
