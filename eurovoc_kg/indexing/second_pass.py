"""Scores again, with the slow parts too, those texts that the first re-ranker is unsure of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from scipy.special import expit

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.part import Candidates, Signals
from eurovoc_kg.indexing.reranker import Judged, Reranker, fitted
from eurovoc_kg.text.space import TermSpace

SURE = 0.72
"""At this confidence and above, the first scores stand."""
_BEST = 3
# Shares of the training documents' usual confidence: a text is at home, or wholly foreign.
_AT_HOME, _FOREIGN = 0.8, 0.55
# These signals say nothing of how the training documents were indexed.
_GENERAL = re.compile(
    r"(spelling|meaning)\..*|hierarchy\.(?!companions|agreement|familiarity).*"
    r"|labels\.(?!relative_trusted).*|context\.(is_.*|children|length)"
)
_GENERAL_SHARE = 0.5
# No training document shows how other institutions index, so these log-odds are set, not learnt.
_FOREIGN_ODDS = {"hierarchy.below": 2.0, "hierarchy.descendants": 0.2}
_FOREIGN_OFFSET = -0.3
_UNNAMED_PLACE_ODDS, _EU_AFFAIR_ODDS = -1.0, -2.0
_EUROPE = re.compile(r"eu|ue|e[ui]rop.*")


@dataclass(frozen=True)
class SecondPass:
    informed: Reranker
    """Reads all signals. It has learnt from folds near to the training documents, and far."""
    general: Reranker
    """Reads only what the thesaurus and the encoder say."""
    usual: float
    """The median confidence for training documents, from models that did not see them."""

    @classmethod
    def train(cls, judged: Sequence[Judged], names: list[str], usual: float, seed: int) -> Self:
        general = [name for name in names if _GENERAL.fullmatch(name)]
        columns = [names.index(name) for name in general]
        own = [x._replace(signals=x.signals[:, columns]) for x in judged[::2]]
        return cls(fitted(judged, names, seed), fitted(own, general, seed, linear=True), usual)

    @classmethod
    def load(cls, archive: Archive) -> Self:
        rerankers = (
            Reranker.load(archive.under(name), archive[f"{name}/signals"])
            for name in ("informed", "general")
        )
        return cls(next(rerankers), next(rerankers), archive["usual"])

    def members(self) -> dict[str, Any]:
        members: dict[str, Any] = {"usual": self.usual}
        for name, reranker in (("informed", self.informed), ("general", self.general)):
            members |= prefixed(name, reranker.members() | {"signals": reranker.signals})
        return members

    def probabilities(self, found: Candidates, features: Features, space: TermSpace) -> Array:
        """`found` must have the signals of `first_signals` too."""
        signals = found.signals
        if not self.informed.networks or not self.general.networks:
            return Reranker.untrained().probabilities(signals)
        share = signals["first.confidence"] / max(self.usual, 1e-3)
        foreign = np.clip((_AT_HOME - share) / (_AT_HOME - _FOREIGN), 0, 1)
        informed = self.informed.log_odds(signals)
        change = _GENERAL_SHARE * (self.general.log_odds(signals) - informed) + _FOREIGN_OFFSET
        for name, odds in _FOREIGN_ODDS.items():
            change += odds * signals[name]
        change += (
            _UNNAMED_PLACE_ODDS * signals["context.is_place"] * (signals["labels.heading"] == 0)
        )
        is_national = _is_national(features, space)[found.rows]
        change += _EU_AFFAIR_ODDS * signals["hierarchy.is_eu_affair"] * is_national
        return expit(informed + foreign * change)


def confidences(scores: Sparse) -> Array:
    """The mean of each document's three best scores."""
    return m.sums(m.first_cells(scores, _BEST), axis=1) / _BEST


def first_signals(found: Candidates, scores: Sparse) -> Signals:
    """What the first re-ranker thinks, given its `scores` for these candidates."""
    own = np.clip(found.at(scores), 1e-5, 1 - 1e-5)
    confidence = confidences(scores)[found.rows].astype(np.float32)
    return {"first.log_odds": np.log(own / (1 - own)), "first.confidence": confidence}


def _is_national(features: Features, space: TermSpace) -> Array:
    """From 0 to 1: how surely each text would have named Europe, if it were about the EU."""
    uses = features.counts @ _europe(space)
    return np.exp(-2 * uses) * np.minimum(features.lengths / 40, 1)


@lru_cache(maxsize=2)
def _europe(space: TermSpace) -> Array:
    return np.array([bool(_EUROPE.fullmatch(term)) for term in space.terms], dtype=np.float32)
