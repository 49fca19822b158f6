"""The experiment that Siragusa and Di Caro planned: which labels can a classifier learn better?"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.prepared_corpus import PreparedCorpus
from eurovoc_kg.audit.topics import topic_trainer
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Settings
from eurovoc_kg.indexing.tree import LabelTree

# The usual split: four fifths of the works to train on, and one fifth to test.
_TESTED_SHARE = 0.2
_MOST_TESTED = 5000
_FEWEST_WORKS = 20
_SHUFFLES = 20


class Learnability(NamedTuple):
    labelling: str
    hit_rate: float
    """The share of the test works' labels that is found, with one guess for each label."""
    chance: float
    """The same when the guesses are made for another work."""
    kappa: float
    works: int


def compare_labellings(
    corpus: PreparedCorpus, term_counts: Sparse, revised: Sparse | None, settings: Settings
) -> Iterator[Learnability]:
    """`revised` is works by descriptors after the accepted proposals, if there are any."""
    usage = corpus.usage
    labelled = usage.rng().permutation(np.flatnonzero(corpus.members.getnnz(axis=1)))
    if len(labelled) < _FEWEST_WORKS or not corpus.word_counts.nnz:
        raise InputError(
            f"The experiment needs at least {_FEWEST_WORKS} works with descriptors and text."
        )
    tested, training = np.split(labelled, [min(int(_TESTED_SHARE * len(labelled)), _MOST_TESTED)])
    # The topics, too, are found without the works under test.
    counts = m.rows_of(corpus.word_counts, corpus.versions)
    train = topic_trainer(counts[training], corpus.topic_count, settings.topic_model, settings.seed)
    labellings = {
        # A work gets as many topics as it has categories, so that both tasks are the same size.
        "topics": _top_labels(train().shares(counts), corpus.members),
        f"categories:{settings.level}": corpus.members,
        "descriptors:before": usage.subjects,
    } | ({} if revised is None else {"descriptors:after": revised})
    terms = m.rows_of(term_counts, corpus.versions)
    vectors = m.by_rows(partial(m.tf_idf, idf=m.inverse_frequencies(terms[training])), terms)
    for name, labels in labellings.items():
        tree = LabelTree.fit(vectors[training], labels[training], settings.seed)
        scores = tree.predict(vectors[tested], labels.shape[1], 50)
        yield _learnability(name, scores, labels[tested], usage.rng())


def _top_labels(scores: Sparse, gold: Sparse) -> Sparse:
    """A 0/1 matrix of each row's best columns, as many as that row has in `gold`."""
    return m.with_values(scores, m.ranks(scores) < gold.getnnz(axis=1)[m.cell_rows(scores)])


def _learnability(
    name: str, scores: Sparse, gold: Sparse, rng: np.random.Generator
) -> Learnability:
    def hit_rate(order: Array) -> float:
        guesses = _top_labels(scores[order], gold)
        return float(guesses.multiply(gold).count_nonzero() / max(gold.nnz, 1))

    works = gold.shape[0]
    observed = hit_rate(np.arange(works))
    expected = float(np.mean([hit_rate(rng.permutation(works)) for _ in range(_SHUFFLES)]))
    kappa = (observed - expected) / max(1 - expected, 1e-9)
    return Learnability(name, observed, expected, kappa, works)
