"""Latent Dirichlet Allocation."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.matrices import Array, Sparse

_PASSES = 3
_DOCUMENTS_AT_ONCE = 2000


@dataclass(frozen=True)
class Topics:
    word_weights: Array
    """Topics by words; each row sums to 1."""
    shares: Array
    """Documents by topics; each row sums to 1."""

    def top_words(self, limit: int) -> Array:
        return np.argsort(-self.word_weights, axis=1, kind="stable")[:, :limit]


def fit_topics(counts: Sparse, number: int, seed: int) -> Topics:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    chunks = [
        list(Sparse2Corpus(counts[rows], documents_columns=False))
        for rows in m.slices(counts.shape[0], _DOCUMENTS_AT_ONCE)
    ]
    model = LdaModel(
        id2word=dict(enumerate(map(str, range(counts.shape[1])))),
        num_topics=number,
        random_state=seed,
        eval_every=None,
    )
    # With one thread, sums are taken in one order and the same seed gives the same topics.
    with threadpool_limits(1):
        for chunk in progress.track(chunks * _PASSES, "Finding topics"):
            model.update(chunk)
        shares = np.vstack([model.inference(chunk)[0] for chunk in chunks])
    return Topics(model.get_topics(), shares / shares.sum(axis=1, keepdims=True))
