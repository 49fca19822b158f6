"""Finding concepts by part of a label, in any language and case, with or without accents."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.label_tables import label_tables
from eurovoc_kg.thesaurus.lookup import By, Lookup, name_keys
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Label

# What stands around the query in a label, the closest match first.
_MATCHES = {"start": "\n{}", "word": " {}", "inside": "{}"}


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
    """The labels' keys, one on each line, so that a search is a single scan."""
    starts: Array


class ConceptFinder:
    def __init__(self, lookup: Lookup, digest: str = "") -> None:
        """With a `digest` of the labels, a table of them is kept for the next start."""
        self._thesaurus, self._digest = lookup.thesaurus, digest
        self.lookup = lookup

    def find(
        self, query: str, languages: Sequence[str], label_language: str | None, limit: int
    ) -> list[ConceptHit]:
        """Earlier `languages` win ties. An obsolete label leads to its successors."""
        query = unicodedata.normalize("NFC", " ".join(query.split()))
        hits: dict[int, ConceptHit] = {}
        for concept, match, matched, language in self._exact(query, languages):
            shown = label_language or language or "en"
            hits.setdefault(concept, self._hit(concept, shown, match, matched, language))
        order = {language: place for place, language in enumerate(languages)}

        def closeness(found: _Found) -> tuple[object, ...]:
            text, is_own = found.label.text, found.concept == found.label.concept
            as_typed = query.casefold() in text.casefold()
            rank = order[found.language]
            return not as_typed, not is_own, rank > 0, found.label.role, len(text), rank, text

        for match in (*_MATCHES, "words"):
            if len(hits) >= limit:
                break
            ranked = sorted(self._search(query, match, languages), key=closeness)
            for concept, label, language in ranked:
                if concept not in hits and len(hits) < limit:
                    shown = label_language or language
                    hits[concept] = self._hit(concept, shown, match, label.text, language)
        return list(hits.values())[:limit]

    def named(self, query: str) -> list[int]:
        """The concepts that `query` is a label of, in the language that it fits best."""
        [code] = _hashes(name_keys([query]))
        languages = [x for x, codes in self._hashes.items() if code in codes]
        if not languages:
            return []
        matches = [x for x in self.lookup.matches(query, UNTAGGED, languages) if x.by == By.LABEL]
        return sorted({x for one in self.lookup.best(matches) for x in self._thesaurus.in_use(one)})

    @cached_property
    def _hashes(self) -> dict[str, Array]:
        """Of each language's labels. Reading the labels themselves takes seconds."""
        languages = self._thesaurus.languages

        def make() -> dict[str, Array]:
            return {f"in {x}": _hashes(self.lookup.labels(x).keys) for x in languages}

        sources = self._thesaurus.iris if self._digest else ()
        tables = label_tables(f"hashes {self._digest}", sources, make)
        return {x: tables[f"in {x}"] for x in languages}

    def _exact(self, query: str, languages: Sequence[str]) -> Iterator[tuple[int, str, str, str]]:
        """The concepts with exactly this name. First come those that other commands choose."""
        matches = self.lookup.matches(query, languages[0] if languages else UNTAGGED, languages)
        meant = self.lookup.best(matches)
        labelled = {x.concept for x in matches if x.by == By.LABEL}
        for x in sorted(matches, key=lambda x: x.concept not in meant):
            if x.by == By.LABEL:
                in_use = self._thesaurus.in_use(x.concept)
                yield from ((concept, "exact", x.text, x.language) for concept in in_use)
            elif x.concept not in labelled:
                yield x.concept, "exact" if x.by == By.LABEL_WITHOUT_CODE else "id", query, UNTAGGED

    def _search(self, query: str, match: str, languages: Sequence[str]) -> Iterator[_Found]:
        [key] = name_keys([query])
        words = key.split()
        if not words or (match == "words" and len(words) < 2):
            return
        needle = max(words, key=len) if match == "words" else _MATCHES[match].format(key)
        pattern = re.compile(f"{re.escape(needle[:-1])}(?={re.escape(needle[-1])})")
        for language in languages:
            labels, text, starts = self._labels(language)
            ends = [found.end() for found in pattern.finditer(text)]
            for line in np.unique(np.searchsorted(starts, ends, side="right") - 1).tolist():
                label, own = labels[line], text[starts[line] : starts[line + 1]]
                if match != "words" or all(word in own for word in words):
                    meant = self._thesaurus.in_use(label.concept)
                    yield from (_Found(concept, label, language) for concept in meant)

    @memoized
    def _labels(self, language: str) -> _Labels:
        labels, keys, _ = self.lookup.labels(language)
        starts = np.cumsum([1, *(len(key) + 1 for key in keys)])
        return _Labels(labels, "\n".join(["", *keys, ""]), starts)

    def _hit(self, concept: int, shown: str, match: str, matched: str, language: str) -> ConceptHit:
        thesaurus = self._thesaurus
        kind = Kind(thesaurus.kinds[concept]).name.lower()
        successors = [thesaurus.iris[x] for x in thesaurus.linked("successors", concept)]
        iri, label = thesaurus.iris[concept], thesaurus.label(concept, shown)
        return ConceptHit(iri, label, kind, match, matched, language, successors)


def _hashes(keys: list[str]) -> Array:
    return np.array([zlib.crc32(key.encode(errors="replace")) for key in keys], dtype=np.uint32)
