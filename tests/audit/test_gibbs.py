from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from eurovoc_kg.audit.gibbs import ETA, Sampler
from eurovoc_kg.base import matrices as m


@pytest.mark.slow
def test_the_sampler_draws_from_the_exact_posterior():
    # The topics in use lie in two blocks, and an earlier sampler has seen each word.
    used, alpha = [0, 5, 17], np.full(18, 1e-12)
    alpha[used] = 0.2, 0.5, 1.0
    documents = m.from_rows([[0, 1, 2], [1, 2]], 3)
    known = m.from_cells([0, 0, 1, 1, 1, 2, 2], [0, 5, 5, 17, 17, 0, 17], (3, 18))
    exact = Counter()
    for topics in product(used, repeat=5):
        by_document = m.from_cells(m.cell_rows(documents), topics, (2, 18)).toarray()
        by_word = (m.from_cells(documents.indices, topics, (3, 18)) + known).toarray() + ETA
        exact[by_document.tobytes()] += np.exp(
            gammaln(by_document + alpha)[:, used].sum()
            + gammaln(by_word).sum(dtype=float)
            - gammaln(by_word.sum(axis=0)).sum(dtype=float)
        )
    sampler, drawn = Sampler(documents, known, alpha, seed=0), Counter()
    for _ in range(1000):
        sampler.sweep(3)
        drawn[sampler.document_topics.toarray().tobytes()] += 1
    assert sum(abs(drawn[x] / 1000 - exact[x] / exact.total()) for x in exact | drawn) < 0.15
