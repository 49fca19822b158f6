"""Proposes RT links between descriptors of different trees that are often assigned together."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.concept_similarity import ConceptSimilarity
from eurovoc_kg.audit.proposals import Proposal, stability_of
from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

_AT_ONCE = 400
_LEAST_SHARED = 3
_LEAST_SCORE = 0.2
_MOST_RESAMPLED = 600


def propose_relations(usage: ThesaurusUsage, similarity: ConceptSimilarity) -> Iterator[Proposal]:
    used = np.flatnonzero(usage.distinctive)
    spans = m.slices(len(used), _AT_ONCE)
    found = [pair for span in spans for pair in _pairs(usage, similarity, used[span])]
    for score, concept, other in sorted(found, reverse=True)[:_MOST_RESAMPLED]:
        ours = usage.works_of(concept)
        shared = np.intersect1d(ours, usage.works_of(other))
        words, evidence = usage.keywords(shared), usage.typical(shared)
        reason = (
            f"{usage.name(concept)} and {usage.name(other)} are assigned together on "
            f"{len(shared):,} works ({', '.join(words[:3])}), and no link joins them."
        )
        is_shared, rng = np.isin(ours, shared), usage.rng(concept, other)
        stability = stability_of(lambda half: half.sum() >= _LEAST_SHARED, [is_shared], rng)
        yield Proposal("related", concept, other, score, stability, reason, evidence, words)


def _pairs(
    usage: ThesaurusUsage, similarity: ConceptSimilarity, concepts: Array
) -> Iterator[tuple[float, int, int]]:
    """The score and the two concepts of each possible link from one of `concepts`."""
    thesaurus, sizes = usage.thesaurus, usage.frequencies
    trees, related = thesaurus.links("top_terms"), thesaurus.links("related")
    together = usage.cooccurrences[concepts]
    rows, others = m.cell_rows(together), together.indices
    joined = trees[concepts] @ trees.T + related[concepts]
    open_pairs = (
        (together.data >= _LEAST_SHARED)
        & (m.values_at(joined, rows, others) == 0)
        & (concepts[rows] < others)
        & usage.distinctive[others]
    )
    rows, others, shared = rows[open_pairs], others[open_pairs], together.data[open_pairs]
    ours = concepts[rows]
    association = shared / np.sqrt(sizes[ours] * sizes[others])
    labels = similarity.by_labels(concepts)[rows, others]
    neighbours = similarity.by_related_terms(concepts)[rows, others]
    near = thesaurus.links("broader") + thesaurus.links("broader").T + similarity.identity
    bridged = m.values_at(near[concepts] @ related @ near, rows, others) > 0
    support = np.log(np.minimum(sizes[ours], sizes[others]))
    evidence = 0.7 * np.log(association) + 0.5 * support + 5 * np.sqrt(labels) + 1.5 * neighbours
    scores = 1 / (1 + np.exp(3 - evidence - bridged))
    for pair in np.flatnonzero(scores >= _LEAST_SCORE):
        yield float(scores[pair]), int(ours[pair]), int(others[pair])
