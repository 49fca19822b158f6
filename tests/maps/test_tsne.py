import numpy as np
import pytest

from eurovoc_kg.maps import tsne


@pytest.mark.slow
def test_the_repulsion_by_groups_is_near_the_exact_one():
    points = np.random.default_rng(0).normal(0, 5, (2, 700)).astype(np.float32)
    offsets = points[:, :, None] - points[:, None, :]
    closeness = 1 / (1 + np.sum(offsets**2, axis=0))
    exact = np.sum(offsets * closeness**2, axis=2) / (closeness.sum() - 700)
    found = tsne._repulsion(points, *tsne._groups(points))
    assert np.linalg.norm(found - exact) < 0.05 * np.linalg.norm(exact)


def test_neighbours_are_weighted_to_the_perplexity():
    distances = np.random.default_rng(0).random((3, 90)) * [[0.001], [0.1], [2]]
    chances = tsne._chances(distances, 30)
    assert np.exp(-np.sum(chances * np.log(chances), axis=1)) == pytest.approx([30] * 3, rel=0.001)
