"""Each compiled loop gives exactly what the library call gives that it stands in for."""

import numpy as np
import pytest

from eurovoc_kg.base import matrices as m
from eurovoc_kg.text import tokens

pytestmark = pytest.mark.slow


def both_ways(monkeypatch, module, work):
    found = []
    for compiled in (False, True):
        monkeypatch.setattr(module, "use_compiled", lambda _, compiled=compiled: compiled)
        found.append(work())
    return found


def drawn(*shape):
    return np.random.default_rng(shape).integers(-1, 3, shape).astype(np.float32)


@pytest.mark.parametrize("limit", [1, 7, 100])
def test_the_best_products_are_positive_and_ties_go_to_the_higher_column(monkeypatch, limit):
    left, right = drawn(30, 4), drawn(4, 50)
    places = 49 - np.argsort(np.argsort(left @ right, kind="stable"))
    expected = np.maximum(left @ right, 0) * (places < limit)
    matrices = m.Sparse(left), m.Sparse(right)
    for found in both_ways(monkeypatch, m, lambda: m.top_products(*matrices, limit)):
        assert (found.toarray() == expected).all()


@pytest.mark.parametrize("width", [1, 33, 5000])
def test_the_best_products_of_a_wide_matrix_with_empty_rows(monkeypatch, width):
    rng = np.random.default_rng(0)
    left, right = (m.Sparse(rng.random(x, np.float32) ** 9 // 0.001) for x in [(40, 3), (3, width)])
    plain, compiled = both_ways(monkeypatch, m, lambda: m.top_products(left, right, 20))
    assert 0 in np.diff(left.indptr) and plain.nnz
    assert (plain != compiled).nnz == 0


def test_a_product_with_some_rows_of_a_wide_matrix(monkeypatch):
    left, right, slots = drawn(6, 40) * (drawn(1, 40) > 0), drawn(9, 40), np.zeros(40, np.int32)
    arguments = m.Sparse(left), m.Sparse(right), slice(2, 7), slots
    for found in both_ways(monkeypatch, m, lambda: m.dense_product(*arguments)):
        assert (found == left @ right[2:7].T).all()
    assert not slots.any()


def test_cells_are_read_and_an_index_outside_is_refused(monkeypatch):
    dense, rows, columns = drawn(9, 5), np.array([0, 0, 3, 8, 8]), np.array([4, 0, 2, 1, 1])
    for found in both_ways(monkeypatch, m, lambda: m.values_at(m.Sparse(dense), rows, columns)):
        assert found.tolist() == dense[rows, columns].tolist()
    with pytest.raises(IndexError):
        m.values_at(m.Sparse(dense), rows + 1, columns)


def test_texts_are_cut_alike(monkeypatch):
    rng, letters = np.random.default_rng(0), [*"aAbÉ²1/.'“) \n\t\r\xa0\xad\u3000\ud800😀"]
    texts = [
        "".join(letters[n] for n in rng.integers(len(letters), size=n % 30)) for n in range(300)
    ]
    texts.append(" ".join(f"{n % 40_000}/1" for n in range(50_000)))  # Too many for one table.
    plain, compiled = both_ways(monkeypatch, tokens, lambda: tokens.tokenize(texts))
    assert plain.words == compiled.words
    for name in ("numbers", "starts", "cases"):
        assert np.array_equal(getattr(plain, name), getattr(compiled, name))
