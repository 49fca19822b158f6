"""From a candidate's signals to the probability that an indexer would assign it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eurovoc_kg import progress
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.part import Signals

_FEWEST_FOR_REGRESSION = 40
_FEWEST_FOR_NETWORKS = 10_000
_UNTRAINED_NEIGHBOUR_WEIGHT = 0.2
_SAMPLE = 100_000
_HIDDEN = (64, 32)
_EXAMPLES_SEEN = 2_000_000

Network = list[Array]
"""Layers of weights, each with its intercepts as the last row."""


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
            return 1 - (1 - signals["labels.score"]) * (1 - neighbours)
        if missing := [name for name in self.signals if name not in signals]:
            raise not_in_this_release("signal", missing[0])
        mean, spread, least, greatest = self.bounds
        # Values outside the range seen in training, as for a very long act, are clipped to it.
        scaled = (np.clip(as_matrix(signals, self.signals), least, greatest) - mean) / spread
        log_odds = np.mean([_forward(network, scaled) for network in self.networks], axis=0)
        return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def not_in_this_release(kind: str, name: str) -> EurovocKgError:
    return EurovocKgError(
        f"This model needs the indexer {kind} {name!r}, which this release does not have. "
        "Upgrade eurovoc-kg, or train the model again."
    )


def as_matrix(signals: Signals, names: Sequence[str]) -> Array:
    """Candidates by the named signals."""
    return np.ascontiguousarray(np.array([signals[name] for name in names]).T)


def cross_fitted(folds: Sequence[tuple[Array, Array]], names: list[str], seed: int) -> Reranker:
    """A re-ranker whose network n learnt from all folds but fold n.

    A fold is a matrix of its candidates' signals, and whether each candidate was assigned.
    """
    assigned = sum(int(outcomes.sum()) for _, outcomes in folds)
    mixed = sum(0 < outcomes.sum() < len(outcomes) for _, outcomes in folds)
    if assigned < _FEWEST_FOR_REGRESSION or mixed < 2:
        return Reranker.untrained()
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
    return Reranker(names, bounds, networks)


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

    rng = np.random.default_rng(seed)
    network = MLPClassifier(
        _HIDDEN, alpha=1e-3, learning_rate_init=3e-3, shuffle=False, random_state=seed
    )
    # Larger batches make the last steps precise, as a falling learning rate would.
    for batch_size, share in ((256, 0.3), (1024, 0.3), (4096, 0.4)):
        drawn = rng.integers(len(signals), size=int(_EXAMPLES_SEEN * share))
        network.set_params(batch_size=batch_size).partial_fit(
            signals[drawn], assigned[drawn], classes=[False, True]
        )
    layers = zip(network.coefs_, network.intercepts_, strict=True)
    return [np.vstack(layer).astype(np.float32) for layer in layers]
