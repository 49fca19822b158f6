"""t-SNE (van der Maaten and Hinton 2008), several times as fast as scikit-learn's.

Points are kept in small groups. A far group repels as one heavy point, so that the forces on a
point are one short loop, which the processor runs on several numbers at once.
"""

import numba
import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores

_PERPLEXITY = 30
_BISECTIONS = 30
_ROWS_AT_ONCE = 500
_EXAGGERATION = 12
_MOMENTUM = 0.8
# The steps and the exaggeration of each phase.
_PHASES = ((120, _EXAGGERATION), (380, 1))
_STEPS_PER_GROUPING = 10
_LARGEST_GROUP = 32
# A group is far if its centre is this many of its radii from every point of the other.
_FAR = 1.5


def embedded(vectors: Array, random: np.random.Generator) -> Array:
    """A point on the plane for each unit vector. At least two of them must differ."""
    affinities, points = _affinities(vectors), _start(vectors, random)
    pulls = affinities.indptr, affinities.indices.astype(np.uint32), affinities.data
    rate = max(len(points) / _EXAGGERATION, 200)
    for steps, exaggeration in progress.track(_PHASES, "Laying out the map"):
        moves, gains = np.zeros_like(points), np.ones_like(points)
        for step in range(steps):
            if not step % _STEPS_PER_GROUPING:
                groups = _groups(points)
            gradient = exaggeration * _attraction(points, *pulls) - _repulsion(points, *groups)
            gains = np.maximum(np.where(moves * gradient < 0, gains + 0.2, gains * 0.8), 0.01)
            moves = _MOMENTUM * moves - rate * gains * gradient
            points += moves
    return points.T


def _affinities(vectors: Array) -> Sparse:
    """How likely each two vectors are to choose each other as neighbours. The cells sum to 1."""
    count = len(vectors)
    perplexity = min(_PERPLEXITY, (count - 1) / 3)
    size = round(3 * perplexity)

    def of_rows(span: slice) -> Sparse:
        distances = 2 - 2 * vectors[span] @ vectors.T
        np.fill_diagonal(distances[:, span], np.inf)
        near = np.argpartition(distances, size - 1, axis=1)[:, :size]
        chances = _chances(np.take_along_axis(distances, near, axis=1), perplexity)
        rows = np.repeat(np.arange(len(near)), size)
        return m.from_cells(rows, near.ravel(), distances.shape, chances.ravel())

    chosen = m.stacked(on_all_cores(of_rows, m.slices(count, _ROWS_AT_ONCE)), count)
    return Sparse((chosen + chosen.T) / (2 * count), dtype=np.float32)


def _chances(distances: Array, perplexity: float) -> Array:
    """For each row of squared distances, the Gaussian weights that have this perplexity."""
    distances = distances - distances.min(axis=1, keepdims=True)
    log_precisions = np.zeros((len(distances), 1), dtype=np.float32)
    for step in range(_BISECTIONS):
        energies = distances * np.exp(log_precisions)
        weights = np.exp(-np.minimum(energies, 50))
        totals = weights.sum(axis=1, keepdims=True)
        entropies = np.log(totals) + np.sum(weights * energies, axis=1, keepdims=True) / totals
        log_precisions += np.sign(entropies - np.log(perplexity)) * 8 / 2**step
    return weights / totals


def _start(vectors: Array, random: np.random.Generator) -> Array:
    """The rows x and y: the first two principal components, very small and slightly shaken."""
    centred = vectors - vectors.mean(axis=0)
    components = (centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :2]).T
    points = components / components[0].std() + random.normal(0, 0.001, (2, len(vectors)))
    return np.ascontiguousarray(points * 1e-4, dtype=np.float32)


def _groups(points: Array) -> tuple[Array, Array]:
    """An order of the points, and where each group begins in it: the leaves of a k-d tree."""
    order, bounds = np.arange(points.shape[1]), np.array([0, points.shape[1]])
    while (sizes := np.diff(bounds)).max() > _LARGEST_GROUP:
        ordered, group = points[:, order], np.repeat(np.arange(len(sizes)), sizes)
        least, most = (f.reduceat(ordered, bounds[:-1], axis=1) for f in (np.minimum, np.maximum))
        is_wide = np.greater(*(most - least))[group]
        order = order[np.lexsort((np.where(is_wide, *ordered), group))]
        bounds = np.union1d(bounds, bounds[:-1] + sizes // 2)
    return order, bounds


def _repulsion(points: Array, order: Array, bounds: Array) -> Array:
    ordered, sizes = points.take(order, axis=1), np.diff(bounds)
    centres = np.add.reduceat(ordered, bounds[:-1], axis=1) / sizes.astype(np.float32)
    offsets = ordered - np.repeat(centres, sizes, axis=1)
    radii = np.sqrt(np.maximum.reduceat(np.sum(offsets**2, axis=0), bounds[:-1]))
    sums = np.empty((3, len(order)), dtype=np.float32)
    sums[:, order] = _pushes(ordered[0], ordered[1], bounds, centres[0], centres[1], radii)
    # Each point has counted itself once.
    return sums[:2] / max(float(sums[2].sum(dtype=np.float64)) - len(order), 1e-6)


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _pushes(
    x: Array, y: Array, bounds: Array, centre_x: Array, centre_y: Array, radii: Array
) -> Array:
    """Three rows: the push on each point along x and y, and its closeness to all points."""
    found, sources = np.empty((3, len(x)), np.float32), np.empty((3, len(x)), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for group in range(len(radii)):
        end = 0
        for other in range(len(radii)):
            dx, dy = centre_x[group] - centre_x[other], centre_y[group] - centre_y[other]
            if dx * dx + dy * dy > (radii[group] + _FAR * radii[other]) ** 2:
                sources[0, end], sources[1, end] = centre_x[other], centre_y[other]
                sources[2, end] = bounds[other + 1] - bounds[other]
                end += 1
            else:
                for at in range(bounds[other], bounds[other + 1]):
                    sources[0, end], sources[1, end], sources[2, end] = x[at], y[at], one
                    end += 1
        for point in range(bounds[group], bounds[group + 1]):
            along_x = along_y = total = zero
            for at in range(end):
                dx, dy = x[point] - sources[0, at], y[point] - sources[1, at]
                closeness = one / (one + dx * dx + dy * dy)
                weight = sources[2, at] * closeness
                total += weight
                along_x += weight * closeness * dx
                along_y += weight * closeness * dy
            found[0, point], found[1, point], found[2, point] = along_x, along_y, total
    return found


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _attraction(points: Array, starts: Array, others: Array, affinities: Array) -> Array:
    x, y, found = points[0], points[1], np.empty_like(points)
    for point in range(len(x)):
        along_x = along_y = np.float32(0)
        for cell in range(np.uint64(starts[point]), np.uint64(starts[point + 1])):
            dx, dy = x[point] - x[others[cell]], y[point] - y[others[cell]]
            pull = affinities[cell] / (np.float32(1) + dx * dx + dy * dy)
            along_x += pull * dx
            along_y += pull * dy
        found[0, point], found[1, point] = along_x, along_y
    return found
