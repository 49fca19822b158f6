"""From a candidate's signals to the probability that an indexer would assign it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.matrices import Array, logistic
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.indexing.network import Network, fitted_network, log_odds
from eurovoc_kg.indexing.part import Signals

_FEWEST_FOR_REGRESSION = 40
_FEWEST_FOR_NETWORKS = 10_000
_UNTRAINED_NEIGHBOUR_WEIGHT = 0.2
_UNRELATED_COSINE = 0.2
_SAMPLE = 100_000
_NETWORKS = 3
# Of the regression's prior, which keeps its weights small if there are few examples.
_PRECISION = 1 / 0.03
_FITTING = "Fitting the re-ranker"


class Judged(NamedTuple):
    """Training candidates: their signals, whether each was assigned, and how much it counts."""

    signals: Array
    assigned: Array
    weights: Array


@dataclass(frozen=True)
class Reranker:
    """Scores candidates by a fixed formula, a logistic regression or small networks."""

    signals: list[str]
    """The names of the signals that it reads, in the order of its weights."""
    bounds: Array
    """Four rows by signal: its mean, spread, least and greatest in training."""
    networks: list[Network]

    @classmethod
    def untrained(cls) -> Self:
        """The fixed formula, for when there are too few examples."""
        return cls(["labels.score", "neighbours.score"], np.empty((4, 0), dtype=np.float32), [])

    @classmethod
    def load(cls, archive: Archive, signals: list[str]) -> Self:
        depths = enumerate(archive["depths"])
        networks = [[archive[f"{n}/{i}"] for i in range(depth)] for n, depth in depths]
        return cls(signals, archive["bounds"], networks)

    def members(self) -> dict[str, Any]:
        layers = {f"{n}/{i}": x for n, net in enumerate(self.networks) for i, x in enumerate(net)}
        return {"bounds": self.bounds, "depths": list(map(len, self.networks)), **layers}

    def probabilities(self, signals: Signals) -> Array:
        if not self.networks:
            neighbours = _UNTRAINED_NEIGHBOUR_WEIGHT * signals["neighbours.score"]
            cosine = (signals.get("meaning.topic", 0) + signals.get("meaning.keywords", 0)) / 2
            meaning = np.maximum(cosine - _UNRELATED_COSINE, 0)
            return 1 - (1 - signals["labels.score"]) * (1 - neighbours) * (1 - meaning)
        return logistic(self.log_odds(signals))

    def log_odds(self, signals: Signals) -> Array:
        if missing := [name for name in self.signals if name not in signals]:
            raise not_in_this_release("signal", missing[0])
        mean, spread, least, greatest = self.bounds
        # Values outside the range seen in training, as for a very long act, are clipped to it.
        scaled = np.array([signals[name] for name in self.signals], dtype=np.float32).T
        np.clip(scaled, least, greatest, out=scaled)
        scaled -= mean
        scaled /= spread
        return np.mean([log_odds(network, scaled) for network in self.networks], axis=0)


def not_in_this_release(kind: str, name: str) -> EurovocKgError:
    return EurovocKgError(
        f"This model needs the indexer {kind} {name!r}, which this release does not have. "
        "Upgrade eurovoc-kg, or train the model again."
    )


def as_matrix(signals: Signals, names: Sequence[str]) -> Array:
    """Candidates by the named signals."""
    return np.ascontiguousarray(np.array([signals[name] for name in names]).T)


def cross_fitted(folds: Sequence[Judged], names: list[str], seed: int) -> Reranker:
    """A re-ranker whose network n learnt from all folds but fold n."""
    if sum(0 < fold.assigned.sum() < len(fold.assigned) for fold in folds) < 2:
        return Reranker.untrained()
    if (count := _assigned(folds)) < _FEWEST_FOR_REGRESSION:
        return Reranker.untrained()
    bounds, examples = _standardised(folds)
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.weights) for fold in folds])

    def network(number: int) -> Network:
        others = fold_of != number
        if count < _FEWEST_FOR_NETWORKS:
            return _regression(Judged(*(x[others] for x in examples)))
        return fitted_network(*examples[:2], examples.weights * others, seed + number)

    return Reranker(names, bounds, on_all_cores(network, range(len(folds)), _FITTING))


def fitted(judged: Sequence[Judged], names: list[str], seed: int, linear: bool = False) -> Reranker:
    """A re-ranker that learnt from all the examples."""
    if all(x.assigned.all() for x in judged) or _assigned(judged) < _FEWEST_FOR_REGRESSION:
        return Reranker.untrained()
    bounds, examples = _standardised(judged)
    if linear or _assigned(judged) < _FEWEST_FOR_NETWORKS:
        return Reranker(names, bounds, [_regression(examples)])
    fit, seeds = partial(fitted_network, *examples), range(seed, seed + _NETWORKS)
    return Reranker(names, bounds, on_all_cores(fit, seeds, _FITTING))


def _assigned(judged: Sequence[Judged]) -> int:
    return sum(int(x.assigned.sum()) for x in judged)


def _standardised(judged: Sequence[Judged]) -> tuple[Array, Judged]:
    """A re-ranker's `bounds`, and all the examples with their signals scaled by them."""
    steps = (slice(None, None, len(x.signals) // _SAMPLE + 1) for x in judged)
    pooled = np.vstack([x.signals[step] for x, step in zip(judged, steps, strict=True)])
    spreads = np.maximum(pooled.std(0, dtype=np.float64), 0.01)
    figures = [pooled.mean(0, dtype=np.float64), spreads, pooled.min(0), pooled.max(0)]
    bounds = np.array(figures, dtype=np.float32)
    examples = Judged(*map(np.concatenate, zip(*judged, strict=True)))
    examples.signals[:] -= bounds[0]
    examples.signals[:] /= bounds[1]
    return bounds, examples


def _regression(examples: Judged) -> Network:
    """By L-BFGS, as scikit-learn does it. Importing that takes longer than the fit."""
    from scipy.optimize import minimize

    signals, assigned, weights = examples
    shares, penalty = weights / weights.sum(), _PRECISION / len(weights)

    def loss(layer: Array) -> tuple[float, Array]:
        slopes = layer[:-1]
        odds = signals @ slopes.astype(np.float32) + layer[-1]
        losses = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))) - assigned * odds
        errors = shares * (logistic(odds) - assigned)
        gradient = np.append(errors.astype(np.float32) @ signals + penalty * slopes, errors.sum())
        return shares @ losses + penalty * (slopes @ slopes) / 2, gradient

    start, options = np.zeros(signals.shape[1] + 1), {"gtol": 1e-4, "ftol": 1e-14}
    best = minimize(loss, start, method="L-BFGS-B", jac=True, options=options)
    return [best.x[:, None].astype(np.float32)]
