"""Describes each topic: its words, coherence, typical works and nearest descriptors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.bipartite import correlations
from eurovoc_kg.audit.topics import Topics, coherence
from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse

# With a negative NPMI, a topic's words occur together less often than by chance.
_INCOHERENT_BELOW = 0.0
# Boilerplate is in more than this share of the works, yet correlates with no descriptor.
_WIDESPREAD = 0.05
_SUBJECT_CORRELATION = 0.3
_LEAST_CORRELATION = 0.1
_SHOWN = 3


class TopicProfile(NamedTuple):
    words: list[str]
    coherence: float
    flag: str
    """incoherent, boilerplate, or empty for a topic that can be taken as a subject."""
    works: list[int]
    descriptors: list[int]


def profile_topics(
    topics: Topics, words: Sequence[str], counts: Sparse, shares: Sparse, usage: ThesaurusUsage
) -> Iterator[TopicProfile]:
    used = np.flatnonzero(usage.well_used)
    affinity = correlations(usage.subjects[:, used], shares).T
    # A long work with a large share is a better example than a title that is all one topic.
    examples = m.scale_rows(shares, np.log1p(np.diff(counts.indptr))).T.tocsr()
    spread = m.column_counts(shares) / shares.shape[0]
    for topic, npmi in enumerate(coherence(topics.top_words, counts).tolist()):
        best = np.argsort(-affinity[topic], kind="stable")[:_SHOWN]
        nearest = best[affinity[topic, best] > _LEAST_CORRELATION]
        follows_no_subject = len(used) and affinity[topic].max() < _SUBJECT_CORRELATION
        flag = "boilerplate" if spread[topic] > _WIDESPREAD and follows_no_subject else ""
        yield TopicProfile(
            [words[word] for word in topics.top_words[topic, :10]],
            npmi,
            flag or ("incoherent" if npmi < _INCOHERENT_BELOW else ""),
            [work for work, _ in m.ranked_row(examples, topic)[:_SHOWN]],
            used[nearest].tolist(),
        )
