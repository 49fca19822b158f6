"""Places documents on a plane by subject, and groups them in clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.similarity.vectors import Block, block_of

# t-SNE is slow, so it lays out only this many. The others go beside the most similar of them.
LANDMARKS = 6000
# Enough to keep subjects apart, and few enough for t-SNE to be fast.
_DIMENSIONS = 200
_SPARE_AXES, _POWER_STEPS, _AXES_AT_ONCE = 10, 3, 53
_FEW_DOCUMENTS = 20
_LARGEST_SHIFT = 0.3
_ANCHORS = 3
_TOO_FEW_FOR_TSNE = 5
# The names of more clusters would not fit on a screen.
_MOST_CLUSTERS = 40
_ROWS_AT_ONCE = 2000
_NAMES = 3


class Layout(NamedTuple):
    points: Array
    """Two columns, from 0 to 1."""
    subjects: Array
    """Each document's subject as a unit vector of few dimensions."""


def lay_out(weights: Sparse, languages: Sequence[str], seed: int) -> Layout:
    # Each product runs on one thread, since sums taken in another order give another map.
    with threadpool_limits(1):
        return _lay_out(weights, languages, seed)


def _lay_out(weights: Sparse, languages: Sequence[str], seed: int) -> Layout:
    # Only this needs Numba, which takes half a second to import.
    from eurovoc_kg.maps.tsne import embedded

    random, count = np.random.default_rng(seed), weights.shape[0]
    landmarks = np.sort(random.permutation(count)[:LANDMARKS])
    subjects = _without_language(_reduced(weights, landmarks, random), np.array(languages))
    points = np.zeros((count, 2))
    if count < _TOO_FEW_FOR_TSNE or not np.ptp(subjects[landmarks], axis=0).any():
        points += random.normal(0, 0.01, points.shape)
        points[:, : subjects.shape[1]] += subjects[:, -2:]
    else:
        points[landmarks] = embedded(subjects[landmarks], random)
    if len(others := np.setdiff1d(np.arange(count), landmarks)):
        blocks = [others[span] for span in m.slices(len(others), _ROWS_AT_ONCE)]
        known = subjects[landmarks].T
        best = np.vstack(on_all_cores(lambda rows: _largest(subjects[rows] @ known), blocks))
        points[others] = _interpolated(best, points[landmarks], random)
    points -= points.min(axis=0)
    size = max(points.max(), 1e-9)
    return Layout((points + (size - points.max(axis=0)) / 2) / size, subjects)


def _reduced(weights: Sparse, landmarks: Array, random: np.random.Generator) -> Array:
    """The vectors reduced by SVD. Spellings are left out: they group documents by language."""

    def shared(rows: Array | slice) -> Sparse:
        return m.unit_rows(block_of(weights[rows], set(Block) - {Block.SPELLINGS}))

    sample = shared(landmarks)
    columns = np.union1d(sample.indices, [0])
    # Fewer axes than documents, so that words which go together merge.
    size = min(_DIMENSIONS, max(len(landmarks) // 5, 10), len(landmarks), len(columns))
    axes = _main_axes(sample[:, columns], size, random)
    spans = m.slices(weights.shape[0], _ROWS_AT_ONCE)
    return _unit(np.vstack(on_all_cores(lambda span: shared(span)[:, columns] @ axes, spans)))


def _main_axes(rows: Sparse, size: int, random: np.random.Generator) -> Array:
    """The first right singular vectors, as columns, by Halko, Martinsson and Tropp (2011).

    Unlike scikit-learn's, it factorises nothing as long as a row, which takes most of the time.
    """
    columns = rows.T.tocsr()

    def squared(basis: Array) -> Array:
        parts = m.slices(basis.shape[1], _AXES_AT_ONCE)
        return np.hstack(on_all_cores(lambda part: rows @ (columns @ basis[:, part]), parts))

    product = random.standard_normal((rows.shape[0], size + _SPARE_AXES), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(product)[0]
        product = squared(basis)
    values, vectors = (x[..., ::-1][..., :size] for x in np.linalg.eigh(basis.T @ product))
    return columns @ (basis @ vectors * (values > 1e-4) / np.sqrt(np.maximum(values, 1e-4)))


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _without_language(subjects: Array, languages: Array) -> Array:
    """Removes the shift that translation errors give to all documents of one language."""
    centre = subjects.mean(axis=0)
    for language in np.unique(languages):
        own = languages == language
        shift = (subjects[own].mean(axis=0) - centre) * own.sum() / (own.sum() + _FEW_DOCUMENTS)
        # A larger shift is not an error: that language's documents have a subject of their own.
        subjects[own] -= shift * min(1, _LARGEST_SHIFT / max(float(np.linalg.norm(shift)), 1e-9))
    return _unit(subjects)


def _largest(cosines: Array) -> Array:
    """The columns of each row's `_ANCHORS` largest cells, which are overwritten."""
    found = []
    for _ in range(_ANCHORS):
        found.append(cosines.argmax(axis=1))
        cosines[np.arange(len(cosines)), found[-1]] = -np.inf
    return np.column_stack(found)


def _interpolated(best: Array, anchors: Array, random: np.random.Generator) -> Array:
    """Points beside the most similar landmark, moved toward the next ones if those are near."""
    places, reach = anchors[best], np.ptp(anchors) / 50
    is_near = np.linalg.norm(places - places[:, :1], axis=2) < reach
    pull = is_near * random.dirichlet(np.ones(_ANCHORS), len(best))
    pull[:, 0] += 1e-9
    centres = np.sum(places * pull[:, :, None], axis=1) / pull.sum(axis=1, keepdims=True)
    return centres + random.normal(0, reach / 12, centres.shape)


def clusters_of(layout: Layout, wanted: int, seed: int) -> Array:
    """Each document's cluster, 0 being the largest. Using the points makes each one a region."""
    from sklearn.cluster import KMeans

    features = np.hstack([layout.subjects, 6 * layout.points]).astype(np.float32)
    sample = features[np.random.default_rng(seed).permutation(len(features))[: 2 * LANDMARKS]]
    usual = min(round((len(features) / 2) ** 0.5), _MOST_CLUSTERS)
    count = min(wanted or max(usual, 1), len(np.unique(sample, axis=0)))
    with threadpool_limits(1):
        found = KMeans(count, n_init=2, random_state=seed).fit(sample).predict(features)
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]


def cluster_names(clusters: Array, subjects: Sparse, is_place: Array) -> list[list[int]]:
    """The descriptors that are both frequent in a cluster and particular to it."""
    sizes = np.bincount(clusters)
    members = m.from_cells(clusters, np.arange(len(clusters)), (len(sizes), len(clusters)))
    uses = (members @ m.binary(subjects)).tocsr()
    coverage = uses.data / sizes[m.cell_rows(uses)]
    purity = uses.data / m.sums(uses, axis=0)[uses.indices]
    # Places count less, since they do not tell the subject.
    scores = m.with_values(uses, coverage * purity**0.5 / (1 + 2 * is_place[uses.indices]))
    return [[x for x, _ in m.ranked_row(scores, row)[:_NAMES]] for row in range(len(sizes))]
