"""Scores again, with the slow parts too, those texts that are unlike the training documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.part import Candidates, Signals
from eurovoc_kg.indexing.reranker import Judged, Reranker, as_matrix, fitted

_BEST = 3
_MEASURES = ["first.confidence", "neighbours.nearest"]
# Familiarity is 1 for a usual text. Below the first figure, a text gets the second pass. From the
# second to the third it comes to count as another institution's; sooner, if it never names Europe.
_FAMILIAR, _AT_HOME, _FOREIGN, _IF_NATIONAL = 0.85, 0.45, 0.35, 0.7
# These signals say nothing of how the training documents were indexed.
_GENERAL = re.compile(
    r"(spelling|meaning)\..*|hierarchy\.(?!companions|agreement|familiarity).*"
    r"|labels\.(?!relative_trusted).*|context\.(is_.*|children|length)"
)
# No training document shows how other institutions index, so these log-odds are set, not learnt.
# Their titles say less than an act's, and under doubt a broad descriptor is the likelier one.
_FOREIGN_ODDS = {
    "spelling.text": 3.5,
    "labels.early": 1.5,
    "meaning.branch": 2.0,
    "hierarchy.below": 2.0,
    "hierarchy.descendants": 0.4,
}
_PLACE_IN_PASSING, _EU_AFFAIR_IN_NATIONAL_TEXT = -1.0, -2.0
_FOREIGN_SLOPE, _FOREIGN_OFFSET = 0.7, -1.8
_EUROPE = re.compile(r"\b(?:(?i:e[uvw]r[oó]{1,2}p|eirop|eorp|ευρ[ωώ]π|европ)|E[EU]C?\b|UE\b)")
_OPENING_CHARACTERS = 5000
_MOSTLY_EUROPEAN = 0.5
_LONGEST_TITLE = 40
# A shorter text in the pivot language may well be the EU's without saying so.
_TOKENS_TO_NAME_EUROPE = 50


@dataclass(frozen=True)
class SecondPass:
    informed: Reranker
    """Reads all signals. It has learnt from folds near to the training documents, and far."""
    general: Reranker
    """Reads only what the thesaurus and the encoder say."""
    usual: Array
    """The medians of `_MEASURES` for training documents, from models that did not see them."""
    european: float
    """The share of training documents that name Europe."""

    @classmethod
    def train(
        cls, near: Judged, far: Sequence[Judged], names: list[str], european: float, seed: int
    ) -> Self:
        """`near` are a sample's candidates in random folds, and `far` in distant ones."""
        general = [name for name in names if _GENERAL.fullmatch(name)]
        own = near._replace(signals=near.signals[:, list(map(names.index, general))])
        usual = np.median(near.signals[:, list(map(names.index, _MEASURES))], axis=0)
        informed = fitted([near, *far], names, seed)
        return cls(informed, fitted([own], general, seed, linear=True), usual + 1e-3, european)

    @classmethod
    def untrained(cls) -> Self:
        return cls(Reranker.untrained(), Reranker.untrained(), np.ones(len(_MEASURES)), 0)

    @classmethod
    def load(cls, archive: Archive) -> Self:
        informed, general = (
            Reranker.load(archive.under(name), archive[f"{name}/signals"])
            for name in ("informed", "general")
        )
        return cls(informed, general, archive["usual"], archive["european"])

    def members(self) -> dict[str, Any]:
        members = {"usual": self.usual, "european": self.european}
        for name, reranker in (("informed", self.informed), ("general", self.general)):
            members |= prefixed(name, reranker.members() | {"signals": reranker.signals})
        return members

    def wanted(self, found: Candidates, features: Features) -> Array:
        """Which documents need this pass. `found` must have the `first_signals` too."""
        wanted = np.ones(len(features), dtype=bool)
        if self.general.networks:
            wanted[found.rows] = self._familiarity(found.signals) < _FAMILIAR
        # A short text may look familiar only because few of its words could be translated.
        doubtful = np.flatnonzero(~wanted & ~features.in_pivot)
        if len(doubtful) and self.european > _MOSTLY_EUROPEAN:
            wanted[doubtful] = mentions_of_europe(features[doubtful]) == 0
        return wanted

    def probabilities(self, found: Candidates, features: Features) -> Array:
        signals = found.signals
        if not self.general.networks:
            return self.general.probabilities(signals)
        mentions = mentions_of_europe(features)
        length = np.where(features.in_pivot, features.lengths / _TOKENS_TO_NAME_EUROPE, 1)
        national = self.european * np.minimum(length, 1) * np.exp(-(mentions**2) / 2)
        informed = self.informed.log_odds(signals)
        abroad = (informed + self.general.log_odds(signals)) / 2
        abroad += sum(odds * signals.get(name, 0) for name, odds in _FOREIGN_ODDS.items())
        is_prose = features.lengths[found.rows] > _LONGEST_TITLE
        once = is_prose & (found.at(features.whole_matches) <= 1)
        in_passing = once | (signals["labels.heading"] == 0)
        abroad += _PLACE_IN_PASSING * signals["context.is_place"] * in_passing
        out_of_place = signals["hierarchy.is_eu_affair"] * national[found.rows]
        abroad += _EU_AFFAIR_IN_NATIONAL_TEXT * out_of_place
        distance = _AT_HOME - self._familiarity(signals) + _IF_NATIONAL * national[found.rows] ** 2
        foreign = np.clip(distance / (_AT_HOME - _FOREIGN), 0, 1)
        # A translated act is unfamiliar in its words, but is indexed like any other.
        is_act = (np.diff(features.act_numbers.indptr) > 0) & (mentions > 0)
        foreign *= ~is_act[found.rows]
        abroad = _FOREIGN_SLOPE * abroad + _FOREIGN_OFFSET
        return m.logistic((1 - foreign) * informed + foreign * abroad)

    def _familiarity(self, signals: Signals) -> Array:
        return (as_matrix(signals, _MEASURES) / self.usual).mean(axis=1)


def first_signals(found: Candidates, scores: Sparse) -> Signals:
    """What the first re-ranker thinks, given its `scores` for these candidates."""
    own = np.clip(found.at(scores), 1e-5, 1 - 1e-5)
    confidence = m.sums(m.first_cells(scores, _BEST), axis=1).astype(np.float32) / _BEST
    return {"first.log_odds": np.log(own / (1 - own)), "first.confidence": confidence[found.rows]}


def mentions_of_europe(features: Features) -> Array:
    """How often each document's opening names Europe or the EU, in any of its languages."""
    openings = (document.full_text[:_OPENING_CHARACTERS] for document in features.documents)
    return np.array([len(_EUROPE.findall(opening)) for opening in openings])
