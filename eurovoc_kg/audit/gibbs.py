"""Collapsed Gibbs sampling for LDA, in time that hardly depends on the number of topics.

A document has few of the topics, so a draw looks only at those, and seldom at the others. This is
the word-by-word order of Yu, Hsieh, Yun, Vishwanathan and Dhillon (2015).
"""

import numba
import numpy as np
from scipy.special import digamma

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse

ALPHA, ETA = 0.05, 0.01
# With less, topics shrink to one document, and then correlate with categories by chance.
_LEAST_ALPHA = 0.003
_ALPHA_STEPS = 10
_BLOCK = 16


class Sampler:
    """A topic for each cell of `documents`, which is documents by words.

    `known` is words by topics: the counts of an earlier sampler, which are added to this one's.
    """

    def __init__(self, documents: Sparse, known: Sparse, alpha: Array, seed: int) -> None:
        self.alpha, self._known = alpha, known
        self._random = np.random.default_rng(seed)
        self._by_word, self._lengths = documents.T.tocsr(), np.diff(documents.indptr)
        self._topics = self._random.integers(len(alpha), size=documents.nnz, dtype=np.uint16)
        self._smoothing = ETA * np.count_nonzero(self._by_word.getnnz(1) + known.getnnz(1))

    @property
    def word_topics(self) -> Sparse:
        return m.from_cells(m.cell_rows(self._by_word), self._topics, self._known.shape)

    @property
    def document_topics(self) -> Sparse:
        shape = len(self._lengths), len(self.alpha)
        return m.from_cells(self._by_word.indices, self._topics, shape)

    def sweep(self, times: int) -> None:
        """Draw each word's topic again, this many times."""
        held, known = self.document_topics, self._known
        # Each document's topics and their counts, with room for as many topics as it has words.
        starts, sizes = np.cumsum(self._lengths) - self._lengths, np.diff(held.indptr)
        spans = np.column_stack([starts, starts + sizes]).astype(np.uint32)
        lists = np.zeros((len(self._topics), 2), dtype=np.uint16)
        places = np.arange(held.nnz) + np.repeat(starts - held.indptr[:-1], sizes)
        lists[places] = np.column_stack([held.indices, held.data])
        totals = m.sums(held, axis=0) + m.sums(known, axis=0) + self._smoothing
        for _ in range(times):
            _sweep(
                (self._by_word.indptr, self._by_word.indices, self._topics),
                (known.indptr, known.indices, known.data),
                spans,
                lists,
                totals,
                self.alpha,
                self._random.random(len(self._topics)),
            )

    def fit_alpha(self) -> None:
        """Learn how common each topic is, by Minka's fixed-point iteration."""
        held = self.document_topics
        cases = m.from_cells(held.indices, held.data, (len(self.alpha), int(held.max()) + 1))
        topics = m.cell_rows(cases)
        for _ in range(_ALPHA_STEPS):
            own, total = self.alpha[topics], self.alpha.sum()
            gains = cases.data * (digamma(cases.indices + own) - digamma(own))
            scale = np.sum(digamma(self._lengths + total) - digamma(total))
            factors = np.bincount(topics, gains, len(self.alpha)) / scale
            self.alpha = np.maximum(self.alpha * factors, _LEAST_ALPHA)


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _sweep(
    cells: tuple[Array, Array, Array],
    known: tuple[Array, Array, Array],
    spans: Array,
    lists: Array,
    totals: Array,
    alpha: Array,
    draws: Array,
) -> None:
    """A topic's chance is (its count in the document + alpha) * the word's `share` of it."""
    (starts, documents, topics), (known_starts, known_topics, known_counts) = cells, known
    # Unsigned, since Numba tests any other index for being negative.
    unsigned, number = np.uint64, len(alpha)
    zero, one, block_size = unsigned(0), unsigned(1), unsigned(_BLOCK)
    uses, share, sums = np.empty(number), np.empty(number), np.empty(number)
    blocks = np.empty((number + _BLOCK - 1) // _BLOCK)
    for word in range(len(starts) - 1):
        own = range(unsigned(starts[word]), unsigned(starts[word + 1]))
        if starts[word] == starts[word + 1]:
            continue
        for topic in range(number):
            uses[topic] = ETA
        for at in range(known_starts[word], known_starts[word + 1]):
            uses[known_topics[at]] += known_counts[at]
        for cell in own:
            uses[topics[cell]] += 1
        for topic in range(number):
            share[topic] = uses[topic] / totals[topic]
        by_alpha = 0.0
        for block in range(unsigned(len(blocks))):
            part = 0.0
            for k in range(block * block_size, min((block + one) * block_size, unsigned(number))):
                part += alpha[k] * share[k]
            blocks[block] = part
            by_alpha += part

        def count(topic: np.uint64, change: int) -> float:
            uses[topic] += change
            totals[topic] += change
            before, share[topic] = share[topic], uses[topic] / totals[topic]
            blocks[topic // block_size] += alpha[topic] * (share[topic] - before)
            return alpha[topic] * (share[topic] - before)

        for cell in own:
            old, document = unsigned(topics[cell]), unsigned(documents[cell])
            first, end = unsigned(spans[document, 0]), unsigned(spans[document, 1])
            by_alpha += count(old, -1)

            by_counts, was_at = 0.0, first
            for place in range(first, end):
                is_old = lists[place, 0] == old
                was_at = unsigned(place) if is_old else was_at
                by_counts += (lists[place, 1] - is_old) * share[lists[place, 0]]
                sums[place - first] = by_counts

            draw, now_at = draws[cell] * (by_counts + by_alpha), first
            if draw < by_counts:
                while sums[now_at - first] <= draw:
                    now_at += one
                new = unsigned(lists[now_at, 0])
            else:
                new, draw = zero, draw - by_counts
                while new + block_size < number and draw > blocks[new // block_size]:
                    draw -= blocks[new // block_size]
                    new += block_size
                while new + one < number and draw > alpha[new] * share[new]:
                    draw -= alpha[new] * share[new]
                    new += one
                while now_at < end and lists[now_at, 0] != new:
                    now_at += one

            by_alpha += count(new, 1)
            topics[cell] = new
            lists[was_at, 1] -= 1
            if now_at < end:
                lists[now_at, 1] += 1
            last = end
            if not lists[was_at, 1]:
                last -= one
                lists[was_at, 0], lists[was_at, 1] = lists[last, 0], lists[last, 1]
            if now_at == end:
                lists[last, 0], lists[last, 1] = new, 1
                last += one
            spans[document, 1] = last
