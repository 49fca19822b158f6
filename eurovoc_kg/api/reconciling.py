"""Matching the values of a table's column to concepts, however they are spelt."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz, process

from eurovoc_kg.matrices import Array
from eurovoc_kg.text.folding import folded
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Kind, Label, Role, Thesaurus

_IDENTIFIER = re.compile(r"<?\w+://\S+|\d+|c_[0-9a-f]+")
_LEAST_RESEMBLANCE = 60
# Scores out of 100. The weakest exact match still beats the closest resemblance.
_EXACT, _NON_PREFERRED, _FOREIGN, _OBSOLETE, _UNACCENTED, _RESEMBLING = 100, 2, 4, 1, 0.5, 90
_LONGEST_NAME = 300


class Candidate(NamedTuple):
    concept: int
    score: float
    certain: bool
    """The name is its label or id, and fits no other concept as well."""


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+", folded(text)))


class Reconciler:
    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus
        self._lookup = Lookup(thesaurus)
        self._tables: dict[str, dict[str, list[Label]]] = {}

    def candidates(
        self, name: str, language: str, limit: int, allowed: Array | None = None
    ) -> list[Candidate]:
        """Exact matches in any language, then labels in `language` that resemble the name.

        An obsolete concept stands for its successors.
        """
        thesaurus, name = self._thesaurus, name.strip()[:_LONGEST_NAME]
        scores: dict[int, float] = {}

        def offer(concept: int, score: float) -> None:
            is_obsolete = bool(thesaurus.kinds[concept] == Kind.OBSOLETE)
            for meant in thesaurus.linked("successors", concept) if is_obsolete else [concept]:
                if allowed is None or allowed[meant]:
                    scores[meant] = max(scores.get(meant, 0), score - _OBSOLETE * is_obsolete)

        for concept in self._lookup.candidates(name) if _IDENTIFIER.fullmatch(name) else ():
            offer(concept, _EXACT)
        key, own = _key(name), self._table(language)
        for tag in dict.fromkeys((language, *thesaurus.languages)):
            for label in self._table(tag).get(key, ()):
                doubt = (
                    _NON_PREFERRED * (label.role != Role.PREFERRED)
                    + _FOREIGN * (tag != language)
                    + _UNACCENTED * (label.text.casefold() != name.casefold())
                )
                offer(label.concept, _EXACT - doubt)
        # With a filter, most of the closest labels may fall away.
        depth = None if allowed is not None else 5 * limit
        for near, resemblance, _ in process.extract(
            key,
            own.keys(),
            scorer=fuzz.token_sort_ratio,
            limit=depth,
            score_cutoff=_LEAST_RESEMBLANCE,
        ):
            for label in own[near]:
                offer(label.concept, _RESEMBLING * resemblance / 100)
        ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
        best = [score for _, score in ranked[:2]]
        is_clear = bool(best) and best[0] > _RESEMBLING and best[1:] != best[:1]
        return [
            Candidate(concept, round(score, 1), is_clear and place == 0)
            for place, (concept, score) in enumerate(ranked[:limit])
        ]

    def _table(self, language: str) -> dict[str, list[Label]]:
        if language not in self._tables:
            table: dict[str, list[Label]] = {}
            for label in self._thesaurus.labels(language):
                if key := _key(label.text):
                    table.setdefault(key, []).append(label)
            self._tables[language] = table
        return self._tables[language]
