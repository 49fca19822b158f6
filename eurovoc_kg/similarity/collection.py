"""Documents as vectors, and the translations and neighbours among them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.language_tags import matching, same_language
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.similarity.nearest import bounded_postings, largest_cells, nearest
from eurovoc_kg.similarity.translations import Works, translation_scores
from eurovoc_kg.similarity.vectors import Vectors

Key = tuple[str, str]

_SPARE_CANDIDATES = 30
_TRANSLATION_CANDIDATES = 10
# Listing the documents of each column takes as long as this many scans, and makes the rest quick.
_SCANS_BEFORE_POSTINGS = 10


class RowMatch(NamedTuple):
    row: int
    score: float
    translation: bool


class Collection:
    def __init__(
        self, keys: Sequence[Key], vectors: Vectors, likely: Iterable[tuple[Key, Key]] = ()
    ) -> None:
        """`likely` holds the translations with different ids that were found earlier."""
        self.keys = keys
        self.vectors = vectors
        self.rows = {key: row for row, key in enumerate(keys)}
        self.works = Works(keys)
        self._languages = np.array([language for _, language in keys])
        self._codes = sorted({language for _, language in keys})
        held = ((self.rows[a], self.rows[b]) for a, b in likely if {a, b} <= self.rows.keys())
        self._likely = self.works.join(held)
        self._scans = 0

    @property
    def likely(self) -> list[tuple[Key, Key]]:
        return [(self.keys[first], self.keys[second]) for first, second in self._likely]

    def find_translations(self, rows: Array) -> None:
        """Join these rows with their likely translations, the most certain pairs first."""
        found: dict[tuple[int, int], float] = {}
        for pairs in self._possible_translations(rows):
            scores = translation_scores(self.vectors, *pairs)
            kept = np.flatnonzero(scores)
            for (first, second), score in zip(pairs.T[kept].tolist(), scores[kept], strict=True):
                found[first, second] = score
        self._likely += self.works.join(sorted(found, key=lambda pair: (-found[pair], pair)))

    def _possible_translations(self, rows: Array) -> Iterator[Array]:
        """Blocks of pairs: each row with its nearest in each language that its work lacks."""
        for language in self._codes:
            lacking = rows[[language not in self.works.versions(row) for row in rows.tolist()]]
            if len(lacking):
                targets = np.flatnonzero(self._languages == language)
                postings = bounded_postings(self._largest_cells[targets])
                found = nearest(self._largest_cells, lacking, postings, _TRANSLATION_CANDIDATES)
                for block, near in found:
                    yield np.sort([block[m.cell_rows(near)], targets[near.indices]], axis=0)

    def matches(self, rows: Array, limit: int) -> Generator[list[RowMatch], None, None]:
        """For each row, its translations and then `limit` other works."""
        # Only this needs Numba, which takes half a second to import.
        from eurovoc_kg.similarity.cosines import cosines

        postings = bounded_postings(self._largest_cells)
        for chunk, found in nearest(self._largest_cells, rows, postings, self._candidates(limit)):
            own = [list(self.works.versions(row).values()) for row in chunk.tolist()]
            near = found + m.from_rows(own, len(self.keys))
            near.data = cosines(self.vectors.weights, chunk, near)
            for at, row in enumerate(chunk.tolist()):
                yield self._chosen(m.ranked_row(near, at), own[at], row, limit)

    def matches_of(
        self, vector: Vectors, language: str, limit: int, in_language: str = "", row: int = -1
    ) -> list[RowMatch]:
        """The matches of one text among all documents. `row` is its own row, if it is stored."""
        scores = np.minimum(self._cosines(vector.weights), 1)
        order = np.argsort(-scores, kind="stable")
        if row >= 0:
            own = list(self.works.versions(row).values())
        else:
            own = self._translations_of(vector, language, order)
        if in_language:
            codes = matching(in_language, self._codes)
            order = order[np.isin(self._languages[order], codes)]
            own = [other for other in own if self.keys[other][1] in codes]
        found = dict.fromkeys([*order[: self._candidates(limit)].tolist(), *own])
        matches = self._chosen([(x, float(scores[x])) for x in found], own, row, limit)
        # A new text's work may be held in the text's own language too: that is no translation.
        return [
            x._replace(translation=False) if same_language(self.keys[x.row][1], language) else x
            for x in matches
        ]

    def _cosines(self, weights: Sparse) -> Array:
        self._scans += 1
        if self._scans <= _SCANS_BEFORE_POSTINGS:
            return self.vectors.weights @ weights.toarray().ravel()
        return (weights @ self._postings).toarray().ravel()

    def _translations_of(self, vector: Vectors, language: str, order: Array) -> list[int]:
        ranked = self._languages[order]
        others = [code for code in self._codes if code != language]
        if not others:
            return []
        rows = np.concatenate([order[ranked == x][:_TRANSLATION_CANDIDATES] for x in others])
        pool = Vectors.joined([self.vectors[rows], vector])
        scores = translation_scores(pool, np.arange(len(rows)), np.full(len(rows), len(rows)))
        best = int(rows[scores.argmax()])
        return list(self.works.versions(best).values()) if scores.any() else []

    def _chosen(
        self, ranked: list[tuple[int, float]], own: list[int], row: int, limit: int
    ) -> list[RowMatch]:
        translations: list[RowMatch] = []
        neighbours: dict[int, RowMatch] = {}
        for other, score in ranked:
            if other in own:
                translations += [RowMatch(other, score, True)] if other != row else []
            elif score > 0 and len(neighbours) < limit:
                # Only one version of each work, or its translations would fill the list.
                neighbours.setdefault(self.works.number(other), RowMatch(other, score, False))
        return [*translations, *neighbours.values()]

    def _candidates(self, limit: int) -> int:
        return (limit + 1) * len(self._codes) + _SPARE_CANDIDATES

    @cached_property
    def _postings(self) -> Sparse:
        return self.vectors.weights.T.tocsr()

    @cached_property
    def _largest_cells(self) -> Sparse:
        return largest_cells(self.vectors.weights)
