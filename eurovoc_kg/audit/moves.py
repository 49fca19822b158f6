"""Strays: descriptors that have little to do with their family, and much with another."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.concept_similarity import ConceptSimilarity
from eurovoc_kg.audit.usage import RESAMPLES, Proposal, ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_AT_ONCE = 400
_MOST_RESAMPLED = 150
# How much each likeness says for a parent: to its family (it and its children), and to its tree.
_WORDS, _COMPANIONS, _NAMING, _LABELS, _RELATED = (1, 0), (3.5, 2.5), (2.5, 0.5), (7, 0), (1, 1.5)
_LEAST_GAIN = 1.5


def propose_moves(usage: ThesaurusUsage, similarity: ConceptSimilarity) -> Iterator[Proposal]:
    thesaurus = usage.thesaurus
    placed = np.flatnonzero(usage.distinctive & (np.diff(thesaurus.links("broader").indptr) > 0))
    judge = _Judge(usage, similarity)
    found = [
        move
        for span in m.slices(len(placed), _AT_ONCE)
        for move in judge.moves(
            placed[span], usage.centroids[placed[span]], usage.companions[placed[span]]
        )
    ]
    for score, concept, parent in sorted(found, reverse=True)[:_MOST_RESAMPLED]:
        works, words = usage.works_of(concept), usage.words(usage.works_of(concept))
        present = " and ".join(map(usage.name, thesaurus.linked("broader", concept)))
        reason = (
            f"{usage.name(concept)} ({len(works):,} works on {', '.join(words[:3])}) has "
            f"more to do with the family of {usage.name(parent)} than of {present}."
        )
        stability = judge.stability(concept, parent)
        yield Proposal(
            "move", concept, parent, score, stability, reason, usage.typical(works), words
        )


class _Judge:
    def __init__(self, usage: ThesaurusUsage, similarity: ConceptSimilarity) -> None:
        thesaurus = usage.thesaurus
        self._usage = usage
        self._similarity = similarity
        self._broader = thesaurus.links("broader")
        self._subtrees = (thesaurus.links("ancestors").T + similarity.same).tocsr()
        self._families = self._broader + similarity.same
        self._trees = thesaurus.links("top_terms")
        self._fields = thesaurus.links("microthesauri")
        self._can_be_parent = thesaurus.live & (
            m.column_counts(self._broader) + usage.frequencies > 0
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
        doubt = 8 / np.sqrt(self._usage.frequencies[concepts])
        oddness = 0.45 * np.minimum(best, 14) - home - doubt + 5 * misfiled
        scores = 1 / (1 + np.exp(-(oddness + 1) / 2))
        for row in np.flatnonzero(best - home + misfiled * _LEAST_GAIN >= _LEAST_GAIN):
            yield float(scores[row]), int(concepts[row]), int(elsewhere[row].argmax())

    def stability(self, concept: int, parent: int) -> float:
        usage = self._usage
        works, rng = usage.works_of(concept), usage.rng(concept)
        halves = m.from_rows(
            [rng.permutation(works)[: len(works) // 2] for _ in range(RESAMPLES)],
            usage.subjects.shape[0],
        )
        counts = m.scale_columns(
            halves @ usage.subjects, np.arange(len(usage.thesaurus)) != concept
        )
        centroids = m.unit_rows(m.top_cells(halves @ usage.vectors, 100))
        fit = self._fit(np.full(RESAMPLES, concept), centroids, usage.company(counts))
        return float(
            np.mean(
                fit[:, parent] - fit[:, self._broader[concept].indices].max(axis=1) >= _LEAST_GAIN
            )
        )

    def _fit(self, concepts: Array, centroids: Sparse, companions: Sparse) -> Array:
        """Concepts by possible parents. A concept's own subtree is no witness for it."""
        similarity = self._similarity
        others = self._subtrees[concepts].toarray() == 0
        likenesses = (
            *similarity.by_use(centroids, companions),
            similarity.by_labels(concepts),
            similarity.by_related_terms(concepts),
        )
        fit = np.zeros(others.shape, dtype=np.float32)
        weights = (_WORDS, _COMPANIONS, _NAMING, _LABELS, _RELATED)
        for alike, (of_family, of_tree) in zip(likenesses, weights, strict=True):
            # Sums of cubes are led by the likest member, without ignoring the rest.
            cubes = (alike * others) ** 3
            fit += of_family * (cubes @ self._families) ** (1 / 6)
            fit += of_tree * ((cubes @ self._trees) ** (1 / 6) @ m.row_shares(self._trees).T)
        return fit + 2.5 * np.sqrt(likenesses[3] * others)
