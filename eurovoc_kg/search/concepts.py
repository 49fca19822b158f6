"""Concept look-up as one types: any language, any case, with or without accents."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eurovoc_kg.matrices import Array
from eurovoc_kg.text.folding import folded
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Kind, Label, Role, Thesaurus

_IDENTIFIER = re.compile(r"<?\w+://\S+|\d+|c_[0-9a-f]+")
_NOT_A_WORD = re.compile(r"[^\w\n]+")
# What stands around the query in a label, the closest match first.
_MATCHES = {"exact": "\n{}\n", "start": "\n{}", "word": " {}", "inside": "{}"}


@dataclass(frozen=True)
class ConceptHit:
    uri: str
    label: str
    kind: str
    """descriptor, obsolete, microthesaurus or domain."""
    match: str
    """id, exact, start, word, inside, or words: all of them, in another order."""
    matched: str
    """The label that was found, which may be a non-preferred one or in another language."""
    matched_language: str
    successors: list[str]


class _Found(NamedTuple):
    concept: int
    label: Label
    language: str


class _Labels(NamedTuple):
    labels: list[Label]
    text: str
    """Their keys, a line each, so that a search is one scan."""
    starts: Array


def _keys(lines: str) -> str:
    return _NOT_A_WORD.sub(" ", folded(lines)).replace(" \n", "\n").replace("\n ", "\n")


class ConceptFinder:
    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus
        self.lookup = Lookup(thesaurus)
        self._languages: dict[str, _Labels] = {}

    def find(
        self, query: str, languages: Sequence[str], label_language: str | None, limit: int
    ) -> list[ConceptHit]:
        """Earlier `languages` win ties. An obsolete label leads to its successors."""
        query = unicodedata.normalize("NFC", " ".join(query.split()))
        hits: dict[int, ConceptHit] = {}
        for concept in self.lookup.candidates(query) if _IDENTIFIER.fullmatch(query) else ():
            hits[concept] = self._hit(concept, label_language or "en", "id", query, "")
        order = {language: place for place, language in enumerate(languages)}

        def closeness(found: _Found) -> tuple[object, ...]:
            text, is_own = found.label.text, found.concept == found.label.concept
            as_typed = query.casefold() in text.casefold()
            is_first = order[found.language] == 0
            return (
                not as_typed,
                not is_own,
                not is_first,
                found.label.role,
                len(text),
                order[found.language],
                text,
            )

        for match in (*_MATCHES, "words"):
            if len(hits) >= limit:
                break
            for concept, label, language in sorted(
                self._search(query, match, languages), key=closeness
            ):
                if concept not in hits and len(hits) < limit:
                    shown = label_language or language
                    hits[concept] = self._hit(concept, shown, match, label.text, language)
        return list(hits.values())[:limit]

    def named(self, query: str) -> list[int]:
        """The concepts that `query` is a label of, in the language that it fits best."""
        found = list(self._search(query, "exact", self._thesaurus.languages))

        def fit(one: _Found) -> tuple[bool, int]:
            return one.label.text.casefold() != query.strip().casefold(), one.label.role

        best = min(map(fit, found), default=None)
        return sorted({one.concept for one in found if fit(one) == best})

    def _search(self, query: str, match: str, languages: Sequence[str]) -> Iterator[_Found]:
        key = _keys(" ".join(query.split())).strip()
        words = key.split()
        if not words or (match == "words" and len(words) < 2):
            return
        needle = max(words, key=len) if match == "words" else _MATCHES[match].format(key)
        pattern, kinds = (
            re.compile(f"{re.escape(needle[:-1])}(?={re.escape(needle[-1])})"),
            self._thesaurus.kinds,
        )
        for language in languages:
            labels, text, starts = self._labels(language)
            ends = [found.end() - needle.endswith("\n") for found in pattern.finditer(text)]
            for line in np.unique(np.searchsorted(starts, ends, side="right") - 1).tolist():
                label = labels[line]
                if match == "words" and not all(
                    x in text[starts[line] : starts[line + 1]] for x in words
                ):
                    continue
                is_obsolete = kinds[label.concept] == Kind.OBSOLETE
                meant = (
                    self._thesaurus.linked("successors", label.concept)
                    if is_obsolete
                    else [label.concept]
                )
                yield from (_Found(concept, label, language) for concept in meant)

    def _labels(self, language: str) -> _Labels:
        if language not in self._languages:
            labels = [x for x in self._thesaurus.texts(language) if x.role != Role.NOTE]
            text = _keys("".join(f"\n{' '.join(label.text.split())}" for label in labels) + "\n")
            starts = np.cumsum([len(line) + 1 for line in text.split("\n")[:-1]])
            self._languages[language] = _Labels(labels, text, starts)
        return self._languages[language]

    def _hit(self, concept: int, shown: str, match: str, matched: str, language: str) -> ConceptHit:
        thesaurus = self._thesaurus
        kind = Kind(thesaurus.kinds[concept]).name.lower()
        successors = [thesaurus.iris[heir] for heir in thesaurus.linked("successors", concept)]
        label = thesaurus.label(concept, shown)
        return ConceptHit(
            thesaurus.iris[concept], label, kind, match, matched, language, successors
        )
