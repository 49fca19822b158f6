"""Documents as points, near each other where their subjects are, and clusters of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.similarity.vectors import Block, block_of

# t-SNE lays out this many documents. Each of the others then goes to those most like it.
LANDMARKS = 6000
_DIMENSIONS = 200
_FEW_DOCUMENTS = 20
_LARGEST_SHIFT = 0.3
_ANCHORS = 3
_TOO_FEW_FOR_TSNE = 5
_MOST_CLUSTERS = 40
_ROWS_AT_ONCE = 2000
_NAMES = 3


class Layout(NamedTuple):
    points: Array
    """Two columns, from 0 to 1."""
    subjects: Array
    """Short unit vectors."""


def lay_out(weights: Sparse, languages: Sequence[str], seed: int) -> Layout:
    from sklearn.manifold import TSNE

    random, count = np.random.default_rng(seed), weights.shape[0]
    landmarks = np.sort(random.permutation(count)[:LANDMARKS])
    subjects = _without_language(_reduced(weights, landmarks, seed), np.array(languages))
    points = np.zeros((count, 2))
    if count < _TOO_FEW_FOR_TSNE or not np.ptp(subjects[landmarks], axis=0).any():
        points += random.normal(0, 0.01, points.shape)
        points[:, : subjects.shape[1]] += subjects[:, -2:]
    else:
        perplexity = min(30, (len(landmarks) - 1) / 3)
        tsne = TSNE(
            perplexity=perplexity,
            max_iter=500,
            angle=0.7,
            random_state=seed,
            init="random" if subjects.shape[1] < 2 else "pca",
        )
        # On one thread, since sums taken in another order give another map.
        with progress.task("Laying out the map"), threadpool_limits(1):
            points[landmarks] = tsne.fit_transform(subjects[landmarks])
    others = np.setdiff1d(np.arange(count), landmarks)
    for span in m.slices(len(others), _ROWS_AT_ONCE):
        likeness = subjects[others[span]] @ subjects[landmarks].T
        points[others[span]] = _among(likeness, points[landmarks], random)
    points -= points.min(axis=0)
    size = max(points.max(), 1e-9)
    return Layout((points + (size - points.max(axis=0)) / 2) / size, subjects)


def _reduced(weights: Sparse, landmarks: Array, seed: int) -> Array:
    """Spellings would group documents by language, so they do not count."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    def shared(rows: Array | slice) -> Sparse:
        return m.unit_rows(block_of(weights[rows], set(Block) - {Block.SPELLINGS}))

    sample = shared(landmarks)
    columns = np.union1d(sample.indices, [0])
    # Fewer axes than documents, so that words which go together merge.
    size = min(_DIMENSIONS, max(len(landmarks) // 5, 10), len(landmarks), len(columns))
    with threadpool_limits(1):
        axes = randomized_svd(sample[:, columns], size, n_iter=3, random_state=seed)[2].T
    spans = m.slices(weights.shape[0], _ROWS_AT_ONCE)
    return normalize(np.vstack([shared(span)[:, columns] @ axes for span in spans]))


def _without_language(subjects: Array, languages: Array) -> Array:
    """A lexicon errs alike in all texts of its language, which shifts them together."""
    from sklearn.preprocessing import normalize

    centre = subjects.mean(axis=0)
    for language in np.unique(languages):
        own = languages == language
        shift = (subjects[own].mean(axis=0) - centre) * own.sum() / (own.sum() + _FEW_DOCUMENTS)
        # More than this is no error: that language's documents have a subject of their own.
        subjects[own] -= shift * min(1, _LARGEST_SHIFT / max(float(np.linalg.norm(shift)), 1e-9))
    return normalize(subjects)


def _among(likeness: Array, anchors: Array, random: np.random.Generator) -> Array:
    """Beside the likest landmark, drawn toward the next ones if they lie near it."""
    best = np.argpartition(-likeness, range(_ANCHORS), axis=1)[:, :_ANCHORS]
    places, reach = anchors[best], np.ptp(anchors) / 50
    is_near = np.linalg.norm(places - places[:, :1], axis=2) < reach
    pull = is_near * random.dirichlet(np.ones(_ANCHORS), len(best)) + 1e-9 * (
        np.arange(_ANCHORS) == 0
    )
    centres = np.sum(places * pull[:, :, None], axis=1) / pull.sum(axis=1, keepdims=True)
    return centres + random.normal(0, reach / 12, centres.shape)


def clusters_of(layout: Layout, wanted: int, seed: int) -> Array:
    """Each document's cluster, 0 being the largest. Position counts, so each is a region."""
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
    # A place says where, not what.
    scores = m.with_values(uses, coverage * purity**0.5 / (1 + 2 * is_place[uses.indices]))
    return [[x for x, _ in m.ranked_row(scores, row)[:_NAMES]] for row in range(len(sizes))]
