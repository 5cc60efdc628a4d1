"""Fit a blend to rehearsed queries, by softmax cross-entropy and Adam."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.ranking.blend import HIDDEN_UNITS, Blend
from recommender.engine.ranking.features import ALWAYS_POSITIVE, FEATURE_COUNT
from recommender.engine.threads import join_blocks

FEWEST_QUERIES = 50
FEWEST_FOR_NETWORK = 400
STEPS, BATCH, LEARNING_RATE = 500, 64, 0.02
# Both are worth a fixed number of queries, so they fade as a site grows.
PULL_TO_DEFAULT, PULL_TO_ZERO = 30.0, 40.0
SPREAD_FLOOR = 0.05


@dataclass(frozen=True)
class Lessons:
    """Queries whose answers are known."""

    features: NDArray[np.float32]
    context: NDArray[np.float32]
    offered: NDArray[np.bool_]  # queries by candidates
    gains: NDArray[np.float32]  # above zero for a hit

    def __len__(self) -> int:
        return len(self.gains)


def fit_blend(parts: Sequence[Lessons], default: Blend) -> Blend:
    count = sum(map(len, parts))
    if count < FEWEST_QUERIES:
        return default
    lessons = join_blocks(parts)
    random = np.random.default_rng(0)
    queries, slots = np.nonzero(lessons.offered)
    sample = random.integers(len(queries), size=20_000)
    inputs = np.hstack([lessons.features[queries[sample], slots[sample]], lessons.context[queries[sample]]])
    typical, spread = inputs.mean(axis=0, dtype=np.float64).astype(np.float32), inputs.std(axis=0)
    # The network could undo a positive weight, so it does not see the features that must keep one.
    visible = spread > 0.01
    visible[:FEATURE_COUNT] &= ~ALWAYS_POSITIVE
    scales = (visible / (spread + SPREAD_FLOOR)).astype(np.float32)[:, None]
    floor = np.where(ALWAYS_POSITIVE, default.linear / 2, -np.inf).astype(np.float32)

    units = HIDDEN_UNITS if count >= FEWEST_FOR_NETWORK else 0
    inner = (random.normal(size=(len(typical), units)) / np.sqrt(len(typical))).astype(np.float32)
    linear, offsets, outer = default.linear.copy(), np.zeros(units, np.float32), np.zeros(units, np.float32)
    adam = Adam([linear, inner, offsets, outer])
    gains = lessons.gains / (lessons.gains.sum() / count * BATCH)
    for step in range(STEPS):
        batch = random.integers(count, size=BATCH)
        features = lessons.features[batch].reshape(-1, FEATURE_COUNT)
        context = lessons.context[batch]
        weights = inner * scales
        hidden = (features @ weights[:FEATURE_COUNT]).reshape(*gains[batch].shape, units)
        hidden += (context @ weights[FEATURE_COUNT:] + offsets - typical @ weights)[:, None]
        np.maximum(hidden, 0, out=hidden)
        scores = (features @ linear).reshape(BATCH, -1) + hidden @ outer
        errors = softmax_errors(scores, lessons.offered[batch], gains[batch])

        by_outer = errors.ravel() @ hidden.reshape(errors.size, units)
        unit_errors = np.multiply(hidden > 0, errors[..., None], out=hidden)
        by_query = np.ones(errors.shape[1], np.float32) @ unit_errors
        by_weights = np.vstack([features.T @ unit_errors.reshape(errors.size, units), context.T @ by_query])
        by_offsets = by_query.sum(axis=0)
        gradients = [
            errors.ravel() @ features + PULL_TO_DEFAULT / count * (linear - default.linear),
            (by_weights - np.outer(typical, by_offsets)) * scales * outer + PULL_TO_ZERO / count * inner,
            by_offsets * outer,
            by_outer + PULL_TO_ZERO / count * outer,
        ]
        adam.step(gradients, rate=LEARNING_RATE * (1 - step / STEPS))
        np.maximum(linear, floor, out=linear)

    weights = inner * scales
    return Blend(linear, inputs.min(axis=0), inputs.max(axis=0), typical, weights, offsets - typical @ weights, outer)


def softmax_errors(
    scores: NDArray[np.float32], offered: NDArray[np.bool_], gains: NDArray[np.float32]
) -> NDArray[np.float32]:
    """The gradient of the cross-entropy by each score."""
    scores = np.where(offered, scores, np.float32(-np.inf))
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    errors: NDArray[np.float32] = odds * (gains.sum(axis=1) / odds.sum(axis=1))[:, None] - gains
    return errors


class Adam:
    """Kingma and Ba's optimiser. It updates the parameters in place."""

    def __init__(self, parameters: Sequence[NDArray[np.float32]]) -> None:
        self.state = [(parameter, np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
        self.steps = 0

    def step(self, gradients: Sequence[NDArray[np.floating]], *, rate: float) -> None:
        self.steps += 1
        for (parameter, mean, square), gradient in zip(self.state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * mean / (1 - 0.9**self.steps) / (np.sqrt(square / (1 - 0.99**self.steps)) + 1e-6)
