"""Strays: descriptors that have little to do with their family, and much with another."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.kinship import Kinship
from eurovoc_kg.audit.practice import RESAMPLES, Practice, Proposal
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_AT_ONCE = 400
_MOST_RESAMPLED = 150
# How much each likeness says for a parent: to its family (it and its children), and to its tree.
_WORDS, _COMPANIONS, _NAMING, _LABELS, _RELATED = (1, 0), (3.5, 2.5), (2.5, 0.5), (7, 0), (1, 1.5)
_LEAST_GAIN = 1.5


def propose_moves(practice: Practice, kinship: Kinship) -> Iterator[Proposal]:
    thesaurus = practice.thesaurus
    placed = np.flatnonzero(practice.distinctive & (np.diff(thesaurus.links("broader").indptr) > 0))
    judge = _Judge(practice, kinship)
    found = [
        move
        for span in m.slices(len(placed), _AT_ONCE)
        for move in judge.moves(
            placed[span], practice.centroids[placed[span]], practice.companions[placed[span]]
        )
    ]
    for score, concept, parent in sorted(found, reverse=True)[:_MOST_RESAMPLED]:
        works, words = practice.works_of(concept), practice.words(practice.works_of(concept))
        present = " and ".join(map(practice.name, thesaurus.linked("broader", concept)))
        reason = (
            f"{practice.name(concept)} ({len(works):,} works on {', '.join(words[:3])}) has "
            f"more to do with the family of {practice.name(parent)} than of {present}."
        )
        stability = judge.stability(concept, parent)
        yield Proposal(
            "move", concept, parent, score, stability, reason, practice.typical(works), words
        )


class _Judge:
    def __init__(self, practice: Practice, kinship: Kinship) -> None:
        thesaurus = practice.thesaurus
        self._practice = practice
        self._kinship = kinship
        self._broader = thesaurus.links("broader")
        self._subtrees = (thesaurus.links("ancestors").T + kinship.same).tocsr()
        self._families = self._broader + kinship.same
        self._trees = thesaurus.links("top_terms")
        self._fields = thesaurus.links("microthesauri")
        self._can_be_parent = thesaurus.live & (
            m.column_counts(self._broader) + practice.frequencies > 0
        )

    def moves(
        self, concepts: Array, centroids: Sparse, companions: Sparse
    ) -> Iterator[tuple[float, int, int]]:
        fit = self._fit(concepts, centroids, companions)
        home = np.where(self._broader[concepts].toarray() > 0, fit, 0).max(axis=1)
        near = (self._trees[concepts] @ self._trees.T + self._subtrees[concepts]).toarray() > 0
        elsewhere = np.where(near | ~self._can_be_parent, 0, fit)
        best = elsewhere.max(axis=1)
        fields = self._fields[concepts]
        parents_fields = self._broader[concepts] @ self._fields
        # A descriptor filed in another microthesaurus than its parent is suspect already.
        misfiled = (fields.multiply(parents_fields).getnnz(axis=1) == 0) & (
            fields.getnnz(axis=1) > 0
        )
        doubt = 8 / np.sqrt(self._practice.frequencies[concepts])
        oddness = 0.45 * np.minimum(best, 14) - home - doubt + 5 * misfiled
        scores = 1 / (1 + np.exp(-(oddness + 1) / 2))
        for row in np.flatnonzero(best - home + misfiled * _LEAST_GAIN >= _LEAST_GAIN):
            yield float(scores[row]), int(concepts[row]), int(elsewhere[row].argmax())

    def stability(self, concept: int, parent: int) -> float:
        practice = self._practice
        works, chance = practice.works_of(concept), practice.chance(concept)
        halves = m.from_rows(
            [chance.permutation(works)[: len(works) // 2] for _ in range(RESAMPLES)],
            practice.subjects.shape[0],
        )
        counts = m.scale_columns(
            halves @ practice.subjects, np.arange(len(practice.thesaurus)) != concept
        )
        centroids = m.unit_rows(m.top_cells(halves @ practice.vectors, 100))
        fit = self._fit(np.full(RESAMPLES, concept), centroids, practice.company(counts))
        return float(
            np.mean(
                fit[:, parent] - fit[:, self._broader[concept].indices].max(axis=1) >= _LEAST_GAIN
            )
        )

    def _fit(self, concepts: Array, centroids: Sparse, companions: Sparse) -> Array:
        """Concepts by possible parents. A concept's own subtree is no witness for it."""
        kinship = self._kinship
        others = self._subtrees[concepts].toarray() == 0
        likenesses = (
            *kinship.by_use(centroids, companions),
            kinship.by_labels(concepts),
            kinship.by_related_terms(concepts),
        )
        fit = np.zeros(others.shape, dtype=np.float32)
        weights = (_WORDS, _COMPANIONS, _NAMING, _LABELS, _RELATED)
        for alike, (of_family, of_tree) in zip(likenesses, weights, strict=True):
            # Sums of cubes are led by the likest member, without ignoring the rest.
            cubes = (alike * others) ** 3
            fit += of_family * (cubes @ self._families) ** (1 / 6)
            fit += of_tree * ((cubes @ self._trees) ** (1 / 6) @ m.row_shares(self._trees).T)
        return fit + 2.5 * np.sqrt(likenesses[3] * others)
