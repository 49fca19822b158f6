"""Latent Dirichlet Allocation, by Gibbs sampling (tomotopy) or variational Bayes (gensim)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.matrices import Array, Sparse
from eurovoc_kg.settings import TopicModel

TOP_WORDS = 100
_DOCUMENTS_AT_ONCE = 2000
_SMALLEST_SHARE = 0.02
_SWEEPS = 100
_PASSES = 3
# The sampler learns from about this many words; more take longer and give the same topics.
_WORDS_SAMPLED = 1_200_000
_WORDS_A_DOCUMENT = 300


@dataclass(frozen=True)
class Topics:
    top_words: Array
    """Topics by ranks: the likeliest words, as columns of the counts."""
    _infer: Callable[[Sparse], Array]

    def __len__(self) -> int:
        return len(self.top_words)

    def shares(self, counts: Sparse) -> Sparse:
        """Documents by topics: the share of each document's words, where it is not negligible."""
        blocks = []
        for rows in progress.track(
            m.slices(counts.shape[0], _DOCUMENTS_AT_ONCE), "Assigning topics"
        ):
            weights = self._infer(counts[rows]) * (np.diff(counts[rows].indptr) > 0)[:, None]
            blocks.append(
                m.at_least(m.row_shares(m.Sparse(weights.astype(np.float32))), _SMALLEST_SHARE)
            )
        return m.stacked(blocks, len(self))


def fit_topics(
    counts: Sparse, number: int, model: TopicModel, seed: int, effort: float = 1
) -> Topics:
    """Both run on one core: with more, the order of updates would change the topics."""
    fit = _by_sampling if model == TopicModel.TOMOTOPY else _by_online_bayes
    return fit(counts[np.diff(counts.indptr) > 0], number, seed, effort)


def coherence(top_words: Array, counts: Sparse) -> Array:
    """Each topic's NPMI: the mean over pairs of its top 10 words, by document co-occurrence."""
    present, total = m.binary(counts).T.tocsr(), counts.shape[0]
    scores = []
    for words in top_words[:, :10]:
        joint = (present[words] @ present[words].T).toarray().astype(np.float64) / total
        first, second = np.triu_indices(len(words), 1)
        both = np.clip(joint[first, second], 1e-12, 1 - 1e-12)
        npmi = np.log(
            both / np.maximum(joint[first, first] * joint[second, second], 1e-12)
        ) / -np.log(both)
        scores.append(np.mean(np.where(both > 1e-12, npmi, -1)) if len(both) else 0)
    return np.array(scores)


def _by_sampling(counts: Sparse, number: int, seed: int, effort: float) -> Topics:
    import tomotopy

    def words_of(rows: Sparse) -> list[list[str]]:
        # Each word once: acts repeat theirs so much that topics would form around single acts.
        kept = m.top_cells(m.scale_columns(rows, idf), _WORDS_A_DOCUMENT)
        return [list(map(str, row.tolist())) for row in np.split(kept.indices, kept.indptr[1:-1])]

    idf = m.inverse_frequencies(counts)
    order = np.random.default_rng(seed).permutation(counts.shape[0])
    words = np.cumsum(np.minimum(np.diff(counts.indptr), _WORDS_A_DOCUMENT)[order])
    sampler = tomotopy.LDAModel(k=number, alpha=0.05, eta=0.01, seed=seed)
    for document in words_of(counts[order[words <= _WORDS_SAMPLED]]):
        sampler.add_doc(document)
    # A small corpus is cheap, and its sampler needs longer to settle.
    sweeps = round(_SWEEPS * effort * np.clip(200_000 / words[-1], 1, 5))
    for _ in progress.track(range(0, sweeps, 10), "Finding topics"):
        sampler.train(10, workers=1)
    known = np.isin(np.arange(counts.shape[1]), list(map(int, sampler.used_vocabs)))

    def infer(rows: Sparse) -> Array:
        documents = words_of(m.scale_columns(rows, known))
        filled = [row for row, document in enumerate(documents) if document]
        unseen = [sampler.make_doc(documents[row]) for row in filled]
        weights = np.zeros((rows.shape[0], number))
        if unseen:
            sampler.infer(unseen, iterations=20, workers=1, together=True)
        for row, document in zip(filled, unseen, strict=True):
            weights[row] = np.bincount(document.topics, minlength=number)
        return weights

    top = [[int(word) for word, _ in sampler.get_topic_words(k, TOP_WORDS)] for k in range(number)]
    return Topics(np.array(top), infer)


def _by_online_bayes(counts: Sparse, number: int, seed: int, effort: float) -> Topics:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    vocabulary = dict(enumerate(map(str, range(counts.shape[1]))))
    model = LdaModel(id2word=vocabulary, num_topics=number, random_state=seed, eval_every=None)
    chunks = m.slices(counts.shape[0], _DOCUMENTS_AT_ONCE)
    with threadpool_limits(1):
        for rows in progress.track(chunks * round(_PASSES * effort), "Finding topics"):
            model.update(Sparse2Corpus(counts[rows], documents_columns=False))

    def infer(rows: Sparse) -> Array:
        with threadpool_limits(1):
            gamma = model.inference(list(Sparse2Corpus(rows, documents_columns=False)))[0]
        return np.maximum(gamma - model.alpha, 0)

    return Topics(np.argsort(-model.get_topics(), axis=1, kind="stable")[:, :TOP_WORDS], infer)
