import numpy as np
import pytest
from scipy import sparse

from eurovoc_kg import InputError
from eurovoc_kg import matrices as m
from eurovoc_kg.similarity.nearest import nearest
from tests.support import rows


def test_nearest_agrees_with_brute_force():
    vectors = m.unit_rows(sparse.random(2500, 200, 0.05, "csr", np.float32, rng=0))
    found = nearest(vectors, vectors.T.tocsr(), 5)
    expected = np.sort((vectors @ vectors.T).toarray(), axis=1)[:, :-6:-1]
    assert np.allclose([[s for _, s in m.ranked_row(found, row)] for row in range(2500)], expected)


def test_translations_come_first_and_use_up_no_neighbour(sample):
    found = rows(sample.similar("demo-089"), "id", "translation")
    assert found[:2] == [("demo-089", True)] * 2
    assert [(work == "demo-089", flag) for work, flag in found[2:]] == [(False, False)] * 5


def test_unknown_documents_and_versions_are_named(sample):
    with pytest.raises(InputError, match="no document nothing"):
        sample.similar("nothing")
    with pytest.raises(InputError, match="only in de, en, fr"):
        sample.similar("demo-089", language="pl")
