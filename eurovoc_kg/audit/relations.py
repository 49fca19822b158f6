"""Proposes RT links between descriptors of different trees that are often assigned together."""

from collections.abc import Iterator

import numpy as np

from eurovoc_kg.audit.meanings import Meanings
from eurovoc_kg.audit.proposals import Proposal, score_of, works_in_words
from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array

_AT_ONCE = 400
_LEAST_SHARED = 3
_ALIKE_LABELS = 0.15
_CLOSE_IN_MEANING = 0.6
# With less, the link is seldom one that an editor would consider.
_LEAST_EVIDENCE = 2.5


def propose_relations(usage: ThesaurusUsage, meanings: Meanings) -> Iterator[Proposal]:
    # A country goes with every subject and with its neighbours, and would fill the list.
    eligible = usage.is_judged & ~usage.thesaurus.places
    used = np.flatnonzero(eligible)
    for span in m.slices(len(used), _AT_ONCE):
        for concept, other, evidence, why in _pairs(usage, meanings, used[span], eligible):
            shared = np.intersect1d(usage.works_of(concept), usage.works_of(other))
            words, works = usage.keywords(shared), usage.typical(shared, 4)
            reason = (
                f"They are assigned together on {works_in_words(usage, shared)} "
                f"({', '.join(words[:3])}). No link joins them, although {why}."
            )
            score = score_of(evidence - _LEAST_EVIDENCE)
            yield Proposal("related", concept, other, score, reason, words, works[::2], works[1::2])


def _pairs(
    usage: ThesaurusUsage, meanings: Meanings, concepts: Array, eligible: Array
) -> Iterator[tuple[int, int, float, str]]:
    """Likely links from `concepts`: their ends, their evidence, and that of meaning in words."""
    thesaurus, sizes = usage.thesaurus, usage.sizes
    trees, related = thesaurus.links("top_terms"), thesaurus.links("related")
    together = usage.cooccurrences[concepts].minimum(usage.cooccurrences[:, concepts].T).tocsr()
    rows, others = m.cell_rows(together), together.indices
    joined = m.values_at(trees[concepts] @ trees.T + related[concepts], rows, others) > 0
    is_open = (
        (together.data >= _LEAST_SHARED) & ~joined & (concepts[rows] < others) & eligible[others]
    )
    rows, others, shared = rows[is_open], others[is_open], together.data[is_open]
    ours = concepts[rows]
    labels = meanings.by_labels(concepts)[rows, others]
    encoded = meanings.by_encoder(concepts)[rows, others]
    neighbours = meanings.by_related_terms(concepts)[rows, others]
    near = thesaurus.links("broader") + thesaurus.links("broader").T + meanings.identity
    bridged = m.values_at(near[concepts] @ related @ near, rows, others) > 0
    association = shared / np.sqrt(sizes[ours] * sizes[others])
    use = 0.7 * np.log(association) + 0.5 * np.log(np.minimum(sizes[ours], sizes[others]))
    evidence = (
        use
        + 5 * np.sqrt((labels + np.maximum(labels, encoded**2)) / 2)
        + 1.5 * neighbours
        + bridged
    )
    for pair in np.flatnonzero(evidence >= _LEAST_EVIDENCE).tolist():
        concept, other = int(ours[pair]), int(others[pair])
        signs = {
            "their labels share words": labels[pair] >= _ALIKE_LABELS,
            "their labels are close in meaning": meanings.vectors
            and encoded[pair] >= _CLOSE_IN_MEANING,
            "a note on one names the other": meanings.is_noted(concept, other),
            "they have a related term in common": neighbours[pair] > 0,
            "their broader or narrower terms are linked": bridged[pair],
        }
        if why := [sign for sign, holds in signs.items() if holds]:
            yield concept, other, float(evidence[pair]), " and ".join(why[:2])
