from math import hypot, log, log2

import numpy as np
import pytest

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.settings import Formula
from eurovoc_kg.indexing.associates import AssociateLists, keywords_of

# Five lists. Term 0 is in two of them and term 1 in one; the mean list has 6 / 5 associates.
LISTS = AssociateLists(
    m.Sparse(np.array([[3, 2, 0, 0, 0], [1, 0, 0, 0, 0], *np.eye(5)[2:]], np.float32))
)
TEXT = m.Sparse(np.array([[2, 1, 0, 0, 0]], np.float32))
IDF = log2(5 / 2) + 1, log2(5) + 1
SUM = [6 * IDF[0] ** 2 + 2 * IDF[1] ** 2, 2 * IDF[0] ** 2]
LENGTH = hypot(2 * IDF[0], IDF[1])
COSINE = [SUM[0] / LENGTH / hypot(3 * IDF[0], 2 * IDF[1]), SUM[1] / LENGTH / IDF[0]]
OKAPI = [log(3 / 2) * 3 / (3 + 2 / 1.2) + log(4) * 2 / (2 + 2 / 1.2), log(3 / 2) / (1 + 1 / 1.2)]
MIX = [1, sum(w * s[1] / s[0] for w, s in [(0.61, COSINE), (0.21, OKAPI), (0.18, SUM)])]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (Formula.COSINE, COSINE),
        (Formula.OKAPI, OKAPI),
        (Formula.SUM_TFIDF, SUM),
        (Formula.MIX, MIX),
    ],
)
def test_the_slides_formulae(formula, expected):
    assert LISTS.similarities(TEXT, formula).toarray()[0] == pytest.approx(
        [*expected, 0, 0, 0], rel=1e-5
    )


def test_jex_thresholds():
    counts = np.zeros((60, 4), np.float32)
    counts[:, 0] = 20  # In every document: a stop word of this corpus.
    counts[:4, 1] = 6
    counts[0, 2] = 3  # Too rare.
    counts[4:7, 3] = 6  # Marks a descriptor with three documents.
    subjects = m.from_rows([[0]] * 4 + [[1]] * 3 + [[]] * 53, 2)
    lists = AssociateLists.fit(keywords_of(lambda: [m.Sparse(counts)]), subjects)
    assert lists.frequencies.toarray().tolist() == [[0, 4, 0, 0], [0, 0, 0, 0]]
