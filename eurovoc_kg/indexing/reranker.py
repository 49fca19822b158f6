"""From a candidate's signals to the probability that an indexer would assign it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array

_FEWEST_FOR_REGRESSION = 40
_FEWEST_FOR_NETWORKS = 10_000
_UNTESTED_TRUST = 0.2
_SAMPLE = 100_000
_HIDDEN = (64, 32)
_EXAMPLES_SEEN = 2_000_000

Network = list[Array]
"""Layers of weights, each with its intercepts as the last row."""


@dataclass(frozen=True)
class Reranker:
    """As much of a learner as the examples can bear: none, a regression, or small networks."""

    bounds: Array
    """Four rows by signal: its mean, spread, least and greatest in training."""
    networks: list[Network]

    @classmethod
    def load(cls, archive: Archive) -> Self:
        depths = enumerate(archive["depths"])
        return cls(archive["bounds"], [[archive[f"{n}/{i}"] for i in range(d)] for n, d in depths])

    def members(self) -> dict[str, Any]:
        layers = {f"{n}/{i}": x for n, net in enumerate(self.networks) for i, x in enumerate(net)}
        return {"bounds": self.bounds, "depths": list(map(len, self.networks)), **layers}

    def probabilities(self, signals: Array) -> Array:
        if not self.networks:
            _, neighbours, labels = signals[:, :3].T
            return 1 - (1 - labels) * (1 - _UNTESTED_TRUST * neighbours)
        mean, spread, least, greatest = self.bounds
        # What lies beyond the training data, such as a very long act, is taken as its edge.
        scaled = (np.clip(signals, least, greatest) - mean) / spread
        log_odds = np.mean([_forward(network, scaled) for network in self.networks], axis=0)
        return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def cross_fitted(
    folds: Sequence[tuple[Array, Array]], seed: int
) -> tuple[Reranker, list[Reranker]]:
    """From each fold's signals and outcomes: the re-ranker, and for each fold one that lacks it.

    Each network learns from all folds but one, and the re-ranker is their average.
    """
    assigned = sum(int(outcomes.sum()) for _, outcomes in folds)
    telling = sum(0 < outcomes.sum() < len(outcomes) for _, outcomes in folds)
    if assigned < _FEWEST_FOR_REGRESSION or telling < 2:
        untrained = Reranker(np.empty((4, 0), dtype=np.float32), [])
        return untrained, [untrained] * len(folds)
    pooled = np.vstack([signals[:_SAMPLE] for signals, _ in folds]).astype(np.float64)
    figures = [pooled.mean(0), np.maximum(pooled.std(0), 0.01), pooled.min(0), pooled.max(0)]
    bounds = np.array(figures, dtype=np.float32)
    networks = []
    for number in progress.track(range(len(folds)), "Fitting the re-ranker"):
        others = [fold for other, fold in enumerate(folds) if other != number]
        signals, outcomes = map(np.concatenate, zip(*others, strict=True))
        signals -= bounds[0]
        signals /= bounds[1]
        small = assigned < _FEWEST_FOR_NETWORKS
        networks.append(
            _regression(signals, outcomes) if small else _network(signals, outcomes, seed + number)
        )
    return Reranker(bounds, networks), [Reranker(bounds, [network]) for network in networks]


def _forward(network: Network, values: Array) -> Array:
    for layer in network[:-1]:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return (values @ network[-1][:-1] + network[-1][-1])[:, 0]


def _regression(signals: Array, assigned: Array) -> Network:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=0.03, max_iter=1000).fit(signals, assigned)
    return [np.vstack([fitted.coef_.T, fitted.intercept_]).astype(np.float32)]


def _network(signals: Array, assigned: Array, seed: int) -> Network:
    from sklearn.neural_network import MLPClassifier

    chance = np.random.default_rng(seed)
    network = MLPClassifier(
        _HIDDEN, alpha=1e-3, learning_rate_init=3e-3, shuffle=False, random_state=seed
    )
    # Growing batches do what a falling learning rate would: the last steps are precise.
    for batch_size, share in ((256, 0.3), (1024, 0.3), (4096, 0.4)):
        drawn = chance.integers(len(signals), size=int(_EXAMPLES_SEEN * share))
        network.set_params(batch_size=batch_size).partial_fit(
            signals[drawn], assigned[drawn], classes=[False, True]
        )
    layers = zip(network.coefs_, network.intercepts_, strict=True)
    return [np.vstack(layer).astype(np.float32) for layer in layers]
