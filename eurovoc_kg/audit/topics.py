"""Latent Dirichlet Allocation, by Gibbs sampling or variational Bayes (gensim)."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import TopicModel
from eurovoc_kg.base.workers import spread

TOP_WORDS = 100
_DOCUMENTS_AT_ONCE = 2000
_SMALLEST_SHARE = 0.02
_SWEEPS = 100
_SWEEPS_AT_ONCE = 10
_SWEEPS_TO_INFER = 20
# One sample is too noisy to order the words of a small topic.
_SAMPLES_KEPT = 3
_PASSES = 3
# The sampler learns from about this many words; more take longer and give the same topics.
_WORDS_SAMPLED = 1_200_000
_WORDS_PER_DOCUMENT = 300


class Topics(NamedTuple):
    top_words: Array
    """Topics by ranks: the likeliest words, as columns of the counts."""
    infer: Callable[[Sparse], Array]

    def shares(self, counts: Sparse) -> Sparse:
        """Documents by topics: the share of each document's words, where it is not negligible."""
        spans = m.slices(counts.shape[0], _DOCUMENTS_AT_ONCE)
        batches = (counts[rows] for rows in spans)
        blocks = spread(partial(_shares, self.infer), batches, "Assigning topics", len(spans))
        return m.stacked(blocks, len(self.top_words))


def _shares(infer: Callable[[Sparse], Array], counts: Sparse) -> Sparse:
    weights = infer(counts) * (np.diff(counts.indptr) > 0)[:, None]
    return m.at_least(m.row_shares(m.Sparse(weights.astype(np.float32))), _SMALLEST_SHARE)


def topic_trainer(
    counts: Sparse, number: int, model: TopicModel, seed: int, effort: float = 1
) -> Callable[[], Topics]:
    """A function that fits the topics. It holds only the rows it needs, so a worker can run it.

    Every model trains on one core: with more, the order of updates would change the topics.
    """
    filled = np.flatnonzero(np.diff(counts.indptr))
    if model == TopicModel.GENSIM:
        return partial(_train_gensim, m.rows_of(counts, filled), number, seed, effort)
    order = filled[np.random.default_rng(seed).permutation(len(filled))]
    words = np.cumsum(np.minimum(np.diff(counts.indptr), _WORDS_PER_DOCUMENT)[order])
    # A small corpus is cheap, and its sampler needs longer to settle.
    sweeps = round(_SWEEPS * effort * np.clip(200_000 / words[-1], 1, 5))
    idf = m.rarities(m.column_counts(counts), len(filled))
    train = _train_tomotopy if model == TopicModel.TOMOTOPY else _train_gibbs
    return partial(train, counts[order[words <= _WORDS_SAMPLED]], idf, number, seed, sweeps)


def coherence(top_words: Array, counts: Sparse) -> Array:
    """Each topic's NPMI: the mean over pairs of its top 10 words, by document co-occurrence."""
    leading = np.unique(top_words[:, :10])
    present, total = m.binary(counts[:, leading].T.tocsr()), counts.shape[0]
    scores = []
    for words in np.searchsorted(leading, top_words[:, :10]):
        rows = present[words].toarray()
        joint = (rows @ rows.T).astype(np.float64) / total
        first, second = np.triu_indices(len(words), 1)
        both = np.clip(joint[first, second], 1e-12, 1 - 1e-12)
        by_chance = np.maximum(joint[first, first] * joint[second, second], 1e-12)
        npmi = np.log(both / by_chance) / -np.log(both)
        scores.append(np.mean(np.where(both > 1e-12, npmi, -1)) if len(both) else 0)
    return np.array(scores)


def _chosen_words(counts: Sparse, idf: Array) -> Sparse:
    # Each word once: acts repeat theirs so much that topics would form around single acts.
    return m.top_cells(m.scale_columns(counts, idf), _WORDS_PER_DOCUMENT)


def _train_gibbs(counts: Sparse, idf: Array, number: int, seed: int, sweeps: int) -> Topics:
    from eurovoc_kg.audit.gibbs import ALPHA, Sampler

    nothing = Sparse((counts.shape[1], number), dtype=np.float32)
    sampler = Sampler(_chosen_words(counts, idf), nothing, np.full(number, ALPHA), seed)
    samples: deque[Sparse] = deque(maxlen=_SAMPLES_KEPT)
    for _ in progress.track(range(0, sweeps, _SWEEPS_AT_ONCE), "Finding topics"):
        sampler.sweep(_SWEEPS_AT_ONCE)
        sampler.fit_alpha()
        samples.append(sampler.word_topics)
    last = samples[-1]
    infer = partial(_infer_gibbs, last, sampler.alpha, idf * (last.getnnz(axis=1) > 0), seed)
    return Topics(np.array(list(_top_words(last, sum(samples), seed))), infer)


def _top_words(last: Sparse, summed: Sparse, seed: int) -> Iterator[Array]:
    """Each topic's likeliest words in the `last` sample, ordered by their `summed` counts."""
    # Shuffled: if ties went to the commoner words, small topics would look like every category.
    words = np.random.default_rng(seed).permutation(np.flatnonzero(last.getnnz(axis=1)))
    for own, total in zip(last[words].T.tocsr(), summed[words].T.tocsr(), strict=True):
        best = np.argsort(-own.toarray()[0], kind="stable")[:TOP_WORDS]
        yield words[best[np.argsort(-total.toarray()[0, best], kind="stable")]]


def _infer_gibbs(known: Sparse, alpha: Array, idf: Array, seed: int, counts: Sparse) -> Array:
    from eurovoc_kg.audit.gibbs import Sampler

    sampler = Sampler(_chosen_words(counts, idf), known, alpha, seed)
    sampler.sweep(_SWEEPS_TO_INFER)
    return sampler.document_topics.toarray()


def _train_tomotopy(counts: Sparse, idf: Array, number: int, seed: int, sweeps: int) -> Topics:
    import tomotopy

    sampler = tomotopy.LDAModel(k=number, alpha=0.05, eta=0.01, seed=seed)
    for document in _words_of(counts, idf):
        sampler.add_doc(document)
    for _ in progress.track(range(0, sweeps, _SWEEPS_AT_ONCE), "Finding topics"):
        sampler.train(_SWEEPS_AT_ONCE, workers=1)
    known = np.isin(np.arange(counts.shape[1]), list(map(int, sampler.used_vocabs)))
    top = [[int(word) for word, _ in sampler.get_topic_words(k, TOP_WORDS)] for k in range(number)]
    return Topics(np.array(top), partial(_infer_tomotopy, sampler.saves(full=False), idf * known))


def _words_of(counts: Sparse, idf: Array) -> list[list[str]]:
    kept = _chosen_words(counts, idf)
    return [list(map(str, row.tolist())) for row in np.split(kept.indices, kept.indptr[1:-1])]


def _infer_tomotopy(saved: bytes, idf: Array, counts: Sparse) -> Array:
    import tomotopy

    sampler, documents = tomotopy.LDAModel.loads(saved), _words_of(counts, idf)
    filled = [row for row, document in enumerate(documents) if document]
    unseen = [sampler.make_doc(documents[row]) for row in filled]
    weights = np.zeros((counts.shape[0], sampler.k))
    if unseen:
        sampler.infer(unseen, iterations=_SWEEPS_TO_INFER, workers=1, together=True)
    for row, document in zip(filled, unseen, strict=True):
        weights[row] = np.bincount(document.topics, minlength=sampler.k)
    return weights


def _train_gensim(counts: Sparse, number: int, seed: int, effort: float) -> Topics:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    vocabulary = dict(enumerate(map(str, range(counts.shape[1]))))
    model = LdaModel(id2word=vocabulary, num_topics=number, random_state=seed, eval_every=None)
    chunks = m.slices(counts.shape[0], _DOCUMENTS_AT_ONCE)
    with threadpool_limits(1):
        for rows in progress.track(chunks * round(_PASSES * effort), "Finding topics"):
            model.update(Sparse2Corpus(counts[rows], documents_columns=False))
    top = np.argsort(-model.get_topics(), axis=1, kind="stable")[:, :TOP_WORDS]
    return Topics(top, partial(_infer_gensim, model, seed))


def _infer_gensim(model: Any, seed: int, counts: Sparse) -> Array:
    from gensim.matutils import Sparse2Corpus

    model.random_state.seed(seed)  # Or a batch would depend on those before it.
    gamma = model.inference(list(Sparse2Corpus(counts, documents_columns=False)))[0]
    return np.maximum(gamma - model.alpha, 0)
