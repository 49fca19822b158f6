"""The descriptors worth a closer look for each document, and the signals to judge them by."""

from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Method
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.neighbours import NEIGHBOURS, votes
from eurovoc_kg.indexing.parts import Parts
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_SCORES_KEPT = 60
_CONTEXT = 15


class Candidates(NamedTuple):
    rows: Array
    concepts: Array
    signals: Array
    """A row for each candidate. The first three columns are the scores of the tree, the neighbours
    and the labels."""

    def scored(self, scores: Array, documents: int, concepts: int) -> Sparse:
        return m.from_cells(self.rows, self.concepts, (documents, concepts), scores)


def candidates(
    parts: Parts, features: Features, thesaurus: Thesaurus, allowed: Array, depth: int = 0
) -> Candidates:
    usage = parts.usage
    tree = parts.scores(Method.TREE, features, _SCORES_KEPT)
    similar = parts.neighbours.similarities(features.vectors)
    voted = votes(similar, usage.subjects)
    associates = parts.projected(parts.associates.quick_cosines(features.counts, _SCORES_KEPT))
    alike = parts.labels.resemblance(features, _SCORES_KEPT)
    labels = parts.labels.scores(features, alike)
    early = m.with_values(features.early_matches, np.log1p(features.early_matches.data))
    trusted = m.scale_columns(early, np.sqrt(usage.label_precision))
    nominations = (
        (tree, 20),
        (voted, 12),
        (associates, 4),
        (labels, 10),
        (trusted, 12),
        (features.heading_matches, 10),
    )
    pool = m.Sparse(tree.shape, dtype=np.float32)
    for scores, limit in nominations:
        pool += m.binary(
            m.top_cells(m.scale_columns(scores, allowed), limit if depth <= 20 else depth)
        )
    rows, concepts = m.cell_rows(pool), pool.indices

    def at(scores: Sparse) -> Array:
        return m.values_at(scores, rows, concepts)

    def beside_best(scores: Sparse) -> Array:
        return at(scores) / (m.row_maxima(scores)[rows] + 1e-6)

    of_tree = at(tree)
    of_parts = [
        of_tree,
        at(voted),
        at(labels),
        np.log(of_tree + 1e-3),
        at(m.with_values(tree, (1 + m.ranks(tree)) ** -0.5)),
        at(votes(similar, usage.subjects, sharpness=12)),
        np.log1p(at(m.binary(similar) @ usage.subjects)),
        at(associates),
        at(alike),
        *map(beside_best, (tree, associates, alike, labels, trusted)),
    ]
    of_labels = [
        at(early),
        np.log1p(at(features.preferred_matches)),
        np.log1p(at(features.other_matches)),
        np.log1p(at(features.whole_matches)),
        np.log1p(at(features.heading_matches)),
        at(features.phrase_matches) > 0,
        parts.labels.coverage(features.heading_counts, rows, concepts),
        parts.labels.coverage(features.counts, rows, concepts),
    ]
    # What else seems to be in the document: its usual companions and its kin are likelier too.
    context = m.top_cells((tree + voted) / 2, _CONTEXT)
    broader, fields = thesaurus.links("broader"), thesaurus.links("microthesauri")
    parents = np.diff(broader.indptr)[concepts]
    shares = m.row_shares(context)
    of_context = [
        np.sqrt(at(shares @ usage.companions)),
        at(context @ broader),
        at(context @ broader.T),
        at(context @ broader @ broader.T) - at(context) * parents,
        at(context @ thesaurus.links("related")),
        m.sums((shares @ fields)[rows].multiply(fields[concepts]).tocsr(), axis=1),
        np.log1p(m.column_counts(broader))[concepts],
        parents == 0,
        thesaurus.places[concepts],
    ]
    of_document = (
        np.log(features.lengths),
        features.titled,
        m.row_maxima(tree),
        m.sums(tree, axis=1),
        m.row_maxima(similar),
        m.sums(similar, axis=1) / NEIGHBOURS,
        m.sums(voted, axis=1),
    )
    columns = [*of_parts, *of_labels, *of_context, *(figure[rows] for figure in of_document)]
    signals = np.hstack([np.array(columns, dtype=np.float32).T, usage.signals[concepts]])
    return Candidates(rows, concepts, signals)
