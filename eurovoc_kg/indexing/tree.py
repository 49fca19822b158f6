"""A label tree of two levels: linear SVMs choose clusters of descriptors, then descriptors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.indexing.part import (
    SCORES_A_PART,
    Candidates,
    Evidence,
    IndexerPart,
    PartInput,
    Signals,
    TrainingData,
)

_LARGEST_CLUSTER = 70
_CLUSTERS_SEARCHED = 8
_CLUSTERING_ROUNDS = 6
_LEAST_LOG_SCORE = float(np.log(1e-3))


@dataclass(frozen=True)
class LabelTree(IndexerPart):
    name = "tree"
    cluster_weights: Sparse
    """Features by clusters."""
    cluster_intercepts: Array
    leaf_weights: Sparse
    """Leaves by features. Each cluster's leaves are adjacent."""
    leaf_intercepts: Array
    concepts: Array
    """The descriptor at each leaf."""
    starts: Array
    """Each cluster's first leaf, and the end of the last."""

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return cls.fit(data.vectors, data.subjects, data.settings.seed, data.weights)

    @classmethod
    def fit(
        cls, vectors: Sparse, subjects: Sparse, seed: int, weights: Array | None = None
    ) -> Self:
        """`weights` say how much each document counts. One of weight 0 is not read."""
        # Only training needs Numba, which takes half a second to import.
        from eurovoc_kg.indexing.svm import fit_machines

        costs = np.ones(vectors.shape[0]) if weights is None else weights
        used = np.flatnonzero(m.column_counts(subjects))
        centroids = m.unit_rows(subjects.T.tocsr()[used] @ m.at_least(vectors, 0.05))
        rng = np.random.default_rng(seed)
        clusters = _clusters(m.at_least(centroids, 0.02), used, rng)
        membership = m.from_rows([cluster.tolist() for cluster in clusters], subjects.shape[1])
        in_cluster = m.binary(subjects @ membership.T)
        members = m.scale_rows(in_cluster, costs > 0).T.tocsr()

        def fit_node(number: int) -> tuple[Sparse, Array]:
            rows = slice(None) if number < 0 else members[number].indices
            targets = in_cluster if number < 0 else subjects[rows][:, clusters[number]]
            features, own = _without_empty_columns(vectors if number < 0 else vectors[rows])
            found, intercepts = fit_machines(own, targets.astype(bool).toarray(), costs[rows], seed)
            cells = found.data, features[found.indices], found.indptr
            return Sparse(cells, (found.shape[0], vectors.shape[1])), intercepts

        root, *leaves = on_all_cores(fit_node, range(-1, len(clusters)), "Fitting the label tree")
        return cls(
            root[0].T.tocsr(),
            root[1],
            m.stacked([weights for weights, _ in leaves], vectors.shape[1]),
            np.concatenate([np.empty(0, np.float32), *(intercepts for _, intercepts in leaves)]),
            np.concatenate([used[:0], *clusters]),
            np.cumsum([0, *map(len, clusters)]),
        )

    def evidence(self, batch: PartInput) -> Evidence:
        scores = self.scores(batch, SCORES_A_PART)

        def signals(found: Candidates) -> Signals:
            return {
                "score": found.at(scores),
                "log_score": np.log(found.at(scores) + 1e-3),
                "rank": found.at(m.with_values(scores, (1 + m.ranks(scores)) ** -0.5)),
                "relative": found.relative(scores),
                "best": m.row_maxima(scores)[found.rows],
                "total": m.sums(scores, axis=1)[found.rows],
            }

        return Evidence(signals, [(scores, 20)])

    def scores(self, batch: PartInput, limit: int) -> Sparse:
        width = batch.projection.shape[0]
        return batch.projected(self.predict(batch.features.vectors, width, limit))

    def term_weights(self, batch: PartInput, concept: int) -> Sparse | None:
        leaves = np.flatnonzero(np.isin(self.concepts, batch.trained_as(concept)))
        return self.leaf_weights[leaves].multiply(batch.features.vectors) if len(leaves) else None

    def predict(self, vectors: Sparse, width: int, limit: int) -> Sparse:
        """Documents by `width` concepts: the best `limit` scores of each document."""
        features, own = _without_empty_columns(vectors)
        margins = own @ self.cluster_weights[features].toarray()
        paths = _log_score(margins + self.cluster_intercepts)
        searched = m.top_of_dense(np.exp(paths), _CLUSTERS_SEARCHED).T.tocsr()
        slots = np.zeros(vectors.shape[1], dtype=np.int32)
        cells = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
        for cluster in np.flatnonzero(np.diff(searched.indptr)):
            rows = searched.indices[slice(*searched.indptr[cluster : cluster + 2])]
            leaves = slice(*self.starts[cluster : cluster + 2])
            margins = m.dense_product(vectors[rows], self.leaf_weights, leaves, slots)
            path = paths[rows, cluster, None] + _log_score(margins + self.leaf_intercepts[leaves])
            row, leaf = np.divmod(np.flatnonzero(path > _LEAST_LOG_SCORE), path.shape[1])
            cells.append((rows[row], leaves.start + leaf, np.exp(path[row, leaf])))
        # By leaf, each row's cells are in order already. Only the best need sorting by concept.
        rows, columns, scores = map(np.concatenate, zip(*cells, strict=True))
        by_leaf = m.from_cells(rows, columns, (len(paths), len(self.concepts)), scores)
        best, shape = m.top_cells(by_leaf, limit), (len(paths), width)
        return m.from_cells(m.cell_rows(best), self.concepts[best.indices], shape, best.data)


def _without_empty_columns(matrix: Sparse) -> tuple[Array, Sparse]:
    """The columns that have a cell, and the matrix of only those."""
    is_used = np.zeros(matrix.shape[1], dtype=bool)
    is_used[matrix.indices] = True
    used, numbers = np.flatnonzero(is_used).astype(np.int32), np.empty(len(is_used), np.int32)
    numbers[used] = np.arange(len(used))
    cells = matrix.data, numbers.take(matrix.indices), matrix.indptr
    return used, Sparse(cells, (matrix.shape[0], len(used)))


def _log_score(margins: Array) -> Array:
    """Minus the squared hinge loss, which adds up along a path like a log probability."""
    return -(np.maximum(1 - margins, 0) ** 2)


def _clusters(centroids: Sparse, concepts: Array, rng: np.random.Generator) -> list[Array]:
    """Split the concepts in halves, by balanced spherical 2-means, until the clusters are small."""
    if len(concepts) <= _LARGEST_CLUSTER:
        return [concepts] if len(concepts) else []
    _, centroids = _without_empty_columns(centroids)
    first, second = centroids[rng.choice(len(concepts), 2, replace=False)].toarray()
    by_feature, left = centroids.T, np.zeros(len(concepts), dtype=bool)
    total = by_feature @ np.ones(len(concepts), dtype=np.float32)
    for _ in range(_CLUSTERING_ROUNDS):
        places = np.argsort(np.argsort(centroids @ (second - first), kind="stable"))
        before, left = left, places < len(concepts) // 2
        if np.array_equal(before, left):
            break
        half = by_feature @ left.astype(np.float32)
        first, second = (x / (np.sqrt(np.sum(x**2)) + 1e-12) for x in (half, total - half))
    halves = (_clusters(centroids[side], concepts[side], rng) for side in (left, ~left))
    return [cluster for half in halves for cluster in half]
