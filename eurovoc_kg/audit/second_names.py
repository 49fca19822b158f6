"""Labels of unrelated descriptors that keep occurring in a descriptor's works."""

import numpy as np

from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

_MOST_NAMES = 12


class SecondNames:
    """If indexers use a descriptor for a second subject, its works name that subject."""

    def __init__(self, usage: ThesaurusUsage, neighbours: Sparse) -> None:
        """`neighbours` is concepts by the concepts that cannot be their second subject."""
        self._usage, self._neighbours = usage, neighbours
        preferred = usage.preferred_terms
        lengths = np.array([term.count(" ") + 1 for term in usage.terms])
        words = preferred @ (lengths == 1)
        whole = m.with_values(
            preferred, lengths[preferred.indices] == words[m.cell_rows(preferred)]
        )
        self._concepts = np.flatnonzero(whole.getnnz(axis=1) * usage.thesaurus.live)
        self._terms = whole.indices[whole.indptr[self._concepts]]
        self._correlations = _correlations(usage, usage.has_term[:, self._terms])
        self._best = m.row_maxima(self._correlations.T.tocsr())

    def of(self, concept: int) -> tuple[Array, Array, Array]:
        """The named concepts, their labels as terms, and how well `concept` accounts for each.

        That is 1 if no other descriptor goes with the label more closely. The best come first.
        """
        usage, row = self._usage, self._correlations[concept]
        named, terms = self._concepts[row.indices], self._terms[row.indices]
        domains, shares = usage.thesaurus.links("domains"), row.data / self._best[row.indices]
        is_near = domains[named] @ domains[concept].toarray().ravel() > 0
        is_near |= np.isin(named, self._neighbours[concept].indices)
        is_near |= np.isin(terms, usage.label_terms[concept].indices)
        order = np.argsort(-row.data * shares**2, kind="stable")
        best = order[~is_near[order]][:_MOST_NAMES]
        return named[best], terms[best], shares[best]


def _correlations(usage: ThesaurusUsage, has_name: Sparse) -> Sparse:
    """Concepts by names, where they go together. A series counts as one work."""
    weights = 1 / np.bincount(usage.series)[usage.series]
    weighted = m.scale_rows(has_name, weights)
    by_name, by_concept = m.sums(weighted, axis=0), weights @ usage.subjects
    joint = usage.subjects.T.tocsr() @ weighted
    sizes, shares = by_concept[m.cell_rows(joint)], by_name[joint.indices] / weights.sum()
    spread = np.sqrt(sizes * by_name[joint.indices] * np.maximum(1 - shares, 1e-6))
    # One work in common is no evidence.
    return m.with_values(joint, np.maximum(joint.data - 1 - sizes * shares, 0) / spread)
