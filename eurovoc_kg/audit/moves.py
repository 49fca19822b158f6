"""Proposes to move a descriptor that fits another family (a parent and its children) better."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.concept_similarity import ConceptSimilarity
from eurovoc_kg.audit.proposals import RESAMPLES, Proposal
from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_AT_ONCE = 400
_MOST_RESAMPLED = 150
_LEAST_GAIN = 1.5


def propose_moves(usage: ThesaurusUsage, similarity: ConceptSimilarity) -> Iterator[Proposal]:
    placed = np.flatnonzero(usage.distinctive & (usage.thesaurus.links("broader").getnnz(1) > 0))
    scorer = _MoveScorer(usage, similarity)
    found = [x for span in m.slices(len(placed), _AT_ONCE) for x in scorer.moves(placed[span])]
    for score, concept, parent in sorted(found, reverse=True)[:_MOST_RESAMPLED]:
        works = usage.works_of(concept)
        words, evidence = usage.keywords(works), usage.typical(works)
        present = " and ".join(map(usage.name, usage.thesaurus.linked("broader", concept)))
        reason = (
            f"{usage.name(concept)} ({len(works):,} works on {', '.join(words[:3])}) has "
            f"more to do with the family of {usage.name(parent)} than of {present}."
        )
        stability = scorer.stability(concept, parent)
        yield Proposal("move", concept, parent, score, stability, reason, evidence, words)


class _MoveScorer:
    def __init__(self, usage: ThesaurusUsage, similarity: ConceptSimilarity) -> None:
        self._usage, self._similarity = usage, similarity
        self._broader = usage.thesaurus.links("broader")
        self._subtrees = (usage.thesaurus.links("ancestors").T + similarity.identity).tocsr()
        self._families = self._broader + similarity.identity
        self._trees = usage.thesaurus.links("top_terms")
        has_children_or_works = m.column_counts(self._broader) + usage.frequencies > 0
        self._can_be_parent = usage.thesaurus.live & has_children_or_works

    def moves(self, concepts: Array) -> Iterator[tuple[float, int, int]]:
        """The score, the concept and its better parent, for each concept that has one."""
        usage = self._usage
        fit = self._fit(concepts, usage.centroids[concepts], usage.cooccurrence_vectors[concepts])
        present = np.where(self._broader[concepts].toarray() > 0, fit, 0).max(axis=1)
        near = (self._trees[concepts] @ self._trees.T + self._subtrees[concepts]).toarray() > 0
        elsewhere = np.where(near | ~self._can_be_parent, 0, fit)
        best = elsewhere.max(axis=1)
        # A descriptor in another microthesaurus than its parent is more likely to be misplaced.
        microthesauri = usage.thesaurus.links("microthesauri")
        own, parents = microthesauri[concepts], self._broader[concepts] @ microthesauri
        misfiled = (own.multiply(parents).getnnz(axis=1) == 0) & (own.getnnz(axis=1) > 0)
        uncertainty = 8 / np.sqrt(usage.frequencies[concepts])
        evidence = 0.45 * np.minimum(best, 14) - present - uncertainty + 5 * misfiled
        scores = 1 / (1 + np.exp(-(evidence + 1) / 2))
        for row in np.flatnonzero(best - present + misfiled * _LEAST_GAIN >= _LEAST_GAIN):
            yield float(scores[row]), int(concepts[row]), int(elsewhere[row].argmax())

    def stability(self, concept: int, parent: int) -> float:
        usage, (total, concepts) = self._usage, self._usage.subjects.shape
        works, rng = usage.works_of(concept), usage.rng(concept)
        drawn = [rng.permutation(works)[: len(works) // 2] for _ in range(RESAMPLES)]
        halves = m.from_rows(drawn, total)
        counts = m.scale_columns(halves @ usage.subjects, np.arange(concepts) != concept)
        centroids = m.unit_rows(m.top_cells(halves @ usage.vectors, 100))
        fit = self._fit(np.full(RESAMPLES, concept), centroids, usage.weigh_cooccurrences(counts))
        present = fit[:, self._broader[concept].indices].max(axis=1)
        return float(np.mean(fit[:, parent] - present >= _LEAST_GAIN))

    def _fit(self, concepts: Array, centroids: Sparse, cooccurrences: Sparse) -> Array:
        """How well each concept fits under each parent. Its own subtree does not count."""
        usage, by_labels = self._usage, self._similarity.by_labels(concepts)
        others = self._subtrees[concepts].toarray() == 0
        fit = np.zeros(others.shape, dtype=np.float32)
        # Each similarity has one weight for the parent's family, and one for its whole tree.
        for alike, of_family, of_tree in (
            ((usage.centroids @ centroids.T).T.toarray(), 1, 0),
            ((usage.cooccurrence_vectors @ cooccurrences.T).T.toarray(), 3.5, 2.5),
            ((usage.label_vectors @ centroids.T).T.toarray(), 2.5, 0.5),
            (by_labels, 7, 0),
            (self._similarity.by_related_terms(concepts), 1, 1.5),
        ):
            # In a sum of cubes the most similar member counts most, but the rest count too.
            cubes = (alike * others) ** 3
            fit += of_family * (cubes @ self._families) ** (1 / 6)
            fit += of_tree * ((cubes @ self._trees) ** (1 / 6) @ m.row_shares(self._trees).T)
        return fit + 2.5 * np.sqrt(by_labels * others)
