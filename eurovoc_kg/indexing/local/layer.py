"""The local layer: it corrects a base's probabilities by what the house did with similar texts.

A logistic regression adds to the base's log-odds. It is fitted on the examples, each judged without
its own work. Its weights stay near zero for few examples, and fade for a text that is unlike them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.local.examples import Described, Examples, Key
from eurovoc_kg.indexing.local.kernel import Kernel, inverted, votes
from eurovoc_kg.indexing.local.regression import fitted_weights
from eurovoc_kg.indexing.sampling import folds_by_work
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

MOST_EXAMPLES = 5000
"""Time grows with the cube of this number, and memory with its square."""
MOST_JUDGED = 250
"""So many of the newest examples are enough to fit a dozen weights."""
_FOLDS = 3
_TEXTS_AT_ONCE = 250
_BY_VOTES, _BY_MEANING, _BY_MEANING_IF_USED = 25, 15, 10
# The probability of a descriptor that the base does not nominate, and a vote that starts to count.
_UNLIKELY, _SMALL_VOTE = 0.003, 0.05
# From the first example on, a descriptor that is suggested and not taken falls.
_PRIOR = {"use_ratio": 0.3}
# The prior is tight for few examples, and far tighter if the base makes few errors on them.
_LEAST_PRECISION, _PRECISION_FOR_ONE, _LEAST_ERROR = 2.5, 160, 0.05
# A text's closeness to the house is judged by this many examples.
_NEAREST = 5
# Between these shares of the usual closeness, the weights fade in.
_UNLIKE, _ALIKE = 0.4, 0.8


class _Judged(NamedTuple):
    """Candidates: pairs of a text's row and a concept."""

    rows: Array
    concepts: Array
    log_odds: Array
    """Before the regression."""
    signals: dict[str, Array]
    errors: Array
    """By text: how wrong the base is about the examples, from 0 to 1."""


@dataclass(frozen=True)
class LocalLayer:
    examples: Examples
    inverse: Array
    usual_closeness: float
    """How close an example is to the others, in the median."""
    signals: list[str]
    weights: Array
    """A row for each fold, fitted without it, and a last one fitted on all."""
    folds: Array

    @classmethod
    def train(cls, examples: Examples, concepts: Array) -> Self:
        """`concepts` are the encoder's vectors."""
        kernel, newest = Kernel(examples), slice(-MOST_JUDGED, None)
        similarities = kernel.similarities(examples.texts)
        inverse, hidden = inverted(similarities), kernel.same_work(examples.keys[newest])
        weights = votes(similarities[newest], inverse, hidden)
        found = _judged(examples, examples.texts[newest], weights, hidden, concepts)
        names, folds = list(found.signals), folds_by_work(examples.keys, _FOLDS, 0)
        inputs = np.stack(list(found.signals.values()), axis=1)
        assigned = m.values_at(examples.subjects[newest], found.rows, found.concepts)
        prior = np.array([_PRIOR.get(name, 0.0) for name in names])
        works, error = len({key.id for key in examples.keys}), found.errors.mean() + _LEAST_ERROR
        precision = _LEAST_PRECISION + _PRECISION_FOR_ONE / works / error**4
        fitted = [
            fitted_weights(inputs[kept], found.log_odds[kept], assigned[kept], prior, precision)
            for kept in (folds[newest][found.rows] != fold for fold in range(_FOLDS + 1))
        ]
        closeness = _closeness(examples, examples.texts[newest], similarities[newest], hidden)
        usual = np.median(closeness)
        return cls(examples, inverse, float(usual), names, np.array(fitted), folds)

    def scores(self, texts: Described, concepts: Array, stored: Sequence[Key] = ()) -> Sparse:
        """Texts by concepts. If their keys are given, each is judged without its own work."""
        spans = m.slices(len(texts), _TEXTS_AT_ONCE)
        blocks = (self._scores(texts[span], concepts, stored[span]) for span in spans)
        return m.stacked(blocks, len(concepts))

    def voters(self, text: Described, stored: Sequence[Key] = ()) -> list[tuple[int, float]]:
        """The examples that count for one text, with their similarities. The weightiest first."""
        similarities = self._kernel.similarities(text)
        [weights] = votes(similarities, self.inverse, self._kernel.same_work(stored))
        rows = np.argsort(-weights, kind="stable")[: np.sum(weights >= _SMALL_VOTE / 2)]
        return [(row, float(similarities[0, row])) for row in rows.tolist()]

    def _scores(self, texts: Described, concepts: Array, stored: Sequence[Key]) -> Sparse:
        hidden = self._kernel.same_work(stored) or [[]] * len(texts)
        similarities = self._kernel.similarities(texts)
        found = _judged(
            self.examples, texts, votes(similarities, self.inverse, hidden), hidden, concepts
        )
        closeness = _closeness(self.examples, texts, similarities, hidden)
        closeness /= self.usual_closeness + 1e-9
        trust = np.clip((closeness - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1)
        weights = (
            self.weights[[self.folds[own[0]] if own else -1 for own in hidden]] * trust[:, None]
        )
        inputs = np.stack([found.signals[name] for name in self.signals], axis=1)
        scores = m.logistic(found.log_odds + np.sum(inputs * weights[found.rows], axis=1))
        has_words = np.diff(texts.grams.indptr)[found.rows] > 0
        return m.from_cells(found.rows, found.concepts, texts.scores.shape, scores * has_words)

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel(self.examples)

    def members(self, thesaurus: Thesaurus) -> dict[str, Any]:
        return self.examples.members(thesaurus) | {name: getattr(self, name) for name in _STORED}

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        return cls(Examples.load(archive, thesaurus), *(archive[name] for name in _STORED))


_STORED = ("inverse", "usual_closeness", "signals", "weights", "folds")


def _closeness(
    examples: Examples, texts: Described, similarities: Array, hidden: Sequence[list[int]]
) -> Array:
    """Each text's mean similarity to the nearest examples in its language that are not hidden."""
    shown = m.from_rows(hidden, len(examples)).toarray() == 0
    shown &= texts.languages[:, None] == examples.texts.languages
    return np.asarray(np.sort(similarities * shown, axis=1)[:, -_NEAREST:].mean(axis=1))


def _judged(
    examples: Examples,
    texts: Described,
    weights: Array,
    hidden: Sequence[list[int]],
    concepts: Array,
) -> _Judged:
    """The candidates for some texts. `weights` are the examples' votes."""
    subjects, scores = examples.subjects, examples.texts.scores
    left_out = m.from_rows(hidden, len(examples))
    # What the house gave to texts like each one, and what the base would have given them.
    given, expected = weights @ subjects, weights @ scores
    uses = m.sums(subjects, axis=0).astype(np.float32) - (left_out @ subjects).toarray()
    pool = texts.scores + m.top_of_dense(given, _BY_VOTES)
    if has_encoder := bool(concepts.shape[1]):
        cosines = texts.vectors @ concepts.T
        pool += m.top_of_dense(cosines, _BY_MEANING)
        pool += m.top_of_dense(cosines * (uses > 0), _BY_MEANING_IF_USED)
    rows, columns = cells = m.cell_rows(pool), pool.indices
    base = _UNLIKELY + (1 - 2 * _UNLIKELY) * m.values_at(texts.scores, *cells)
    vote, expected_vote = np.clip(given[cells], 0, 1), np.clip(expected[cells], 0, 1)
    corrected = np.clip(base + given[cells] - expected[cells], base / 3, 1 - (1 - base) / 3)
    correction = m.logit(corrected) - m.logit(base)
    expected_uses = m.sums(scores, axis=0)[columns] - m.values_at(left_out @ scores, *cells)
    labels = m.values_at(texts.labels, *cells)
    signals = {
        "constant": np.ones(len(rows)),
        "base": m.logit(base) + 3,
        "correction": correction,
        "vote": np.log1p(vote / _SMALL_VOTE),
        "relative_vote": vote / (np.maximum(given.max(axis=1), 0)[rows] + _SMALL_VOTE),
        "vote_ratio": np.log((vote + _SMALL_VOTE) / (expected_vote + _SMALL_VOTE)),
        "used": uses[cells] > 0,
        "uses": np.log1p(uses[cells]),
        "use_ratio": np.log((uses[cells] + 1) / (expected_uses + 1)),
        "label": labels > 0,
        "label_count": np.log1p(labels),
    }
    if has_encoder:
        signals["relative_cosine"] = 5 * (cosines[cells] - cosines.max(axis=1)[rows]) + 1
    # Where the base mostly agrees with the house, its few errors do not repeat.
    errors = _base_errors(examples, left_out)
    return _Judged(rows, columns, m.logit(base) + errors[rows] * correction, signals, errors)


def _base_errors(examples: Examples, left_out: Sparse) -> Array:
    """For each row of `left_out`: 1 less the base's expected F1 on the other examples."""
    scores, subjects = examples.texts.scores, examples.subjects
    shared, both = (
        m.sums(x.tocsr(), axis=1) for x in (scores.multiply(subjects), scores + subjects)
    )
    return np.asarray(
        1 - 2 * (shared.sum() - left_out @ shared) / (both.sum() - left_out @ both + 1e-9)
    )
