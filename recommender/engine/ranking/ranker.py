"""Stage 3, the ranker: a linear model of the features, plus one hidden ReLU layer for what that misses.

It is fitted by listwise softmax cross-entropy, starting from the features' default weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.features import Features
from recommender.engine.ranking.signals import candidate_features, feature_names
from recommender.engine.ranking.signals.base import Feature
from recommender.engine.ranking.softmax import softmax_errors
from recommender.engine.threads import join_blocks

LINEAR_ONLY_EXAMPLES = 200  # the network grows from nothing, on the examples beyond these
SPREAD_FLOOR = 0.05
ROWS_IN_CACHE = 16


@dataclass(frozen=True)
class Examples:
    """Queries whose answers are known."""

    values: Floats  # these two as in Features
    context: Floats
    offered: NDArray[np.bool_]  # queries by candidates
    gains: Floats  # above zero for a film that the member went on to like


@dataclass(frozen=True)
class Ranker:
    linear: Floats
    # The network's inputs are the features and then the context, clipped to the range that it was fitted on.
    lowest: Floats
    highest: Floats
    typical: Floats
    hidden_weights: Floats  # inputs by hidden units, of which a default ranker has none
    hidden_biases: Floats
    output_weights: Floats

    def score(self, features: Features) -> Floats:
        """Rows by candidates."""
        scores: Floats = self.linear @ features.values
        if len(self.output_weights) == 0:
            return scores
        count = len(self.linear)
        weights, lowest, highest = self.hidden_weights[:count].T, self.lowest[:count, None], self.highest[:count, None]
        context = features.context.clip(self.lowest[count:], self.highest[count:])[:, None]
        biases = (context @ self.hidden_weights[count:] + self.hidden_biases).transpose(0, 2, 1)
        for start in range(0, len(scores), ROWS_IN_CACHE):
            rows = slice(start, start + ROWS_IN_CACHE)
            hidden = weights @ features.values[rows].clip(lowest, highest)
            hidden += biases[rows]
            scores[rows] += self.output_weights @ rectify(hidden)
        # Measured from a typical film, or a change of context would shift all of a member's scores at once.
        scores -= self.output_weights @ np.maximum(weights @ self.typical[:count, None] + biases, 0)
        return scores

    def making_room(self, feature: Feature, share: float) -> "Ranker":
        """Weaken all but one feature, by `share` times that feature's weight."""
        column = feature_names().index(feature.name)
        rest = np.float32(1 - share * self.linear[column])
        linear = rest * self.linear
        linear[column] = self.linear[column]
        return replace(self, linear=linear, output_weights=rest * self.output_weights)


def rectify(hidden: Floats) -> Floats:
    """ReLU, in place. numpy compares with an array of zeros five times as fast as with one zero."""
    return np.maximum(hidden, np.zeros(hidden.shape[1:], np.float32), out=hidden)


def default_ranker(*, just_rated: bool) -> Ranker:
    linear = [feature.just_rated if just_rated else feature.returning for feature in candidate_features()]
    inputs, units = np.zeros(len(feature_names()), np.float32), np.zeros(0, np.float32)
    return Ranker(np.array(linear, np.float32), inputs, inputs, inputs, np.outer(inputs, units), units, units)


def fit_ranker(parts: Sequence[Examples], default: Ranker, config: RankingConfig, trust: float = 1.0) -> Ranker:
    """Each example is worth `trust`, from 0 to 1, against the pulls towards the default ranker."""
    count, width = sum(len(part.gains) for part in parts), len(default.linear)
    worth = trust * count
    if worth == 0:
        return default
    examples, random = join_blocks(parts), np.random.default_rng(0)

    # The network standardises its inputs, by the mean and spread of a sample.
    queries, slots = np.nonzero(examples.offered)
    sample = random.integers(len(queries), size=20_000)
    inputs = np.hstack([examples.values[queries[sample], :, slots[sample]], examples.context[queries[sample]]])
    typical, spread = inputs.mean(axis=0, dtype=np.float64).astype(np.float32), inputs.std(axis=0)
    # It could undo a positive weight, so it does not see the features that must keep one.
    always_positive = np.array([feature.always_positive for feature in candidate_features()])
    visible = spread > 0.01
    visible[:width] &= ~always_positive
    scales = (visible / (spread + SPREAD_FLOOR)).astype(np.float32)[:, None]
    floor = np.where(always_positive, default.linear / 2, -np.inf).astype(np.float32)

    units = config.hidden_units if worth > LINEAR_ONLY_EXAMPLES else 0
    to_default, to_zero = config.pull_to_default / worth, config.pull_to_zero / max(worth - LINEAR_ONLY_EXAMPLES, 1)
    inner = (random.normal(size=(len(typical), units)) / np.sqrt(len(typical))).astype(np.float32)
    linear, biases, outer = default.linear.copy(), np.zeros(units, np.float32), np.zeros(units, np.float32)
    adam = Adam([linear, inner, biases, outer])
    gains = examples.gains / (examples.gains.sum() / count * config.batch_size)
    # Features that are zero throughout teach nothing. A last one that is always 1 carries each query's biases.
    used = np.flatnonzero(examples.values.any(axis=(0, 2)))
    all_values = np.ones((count, len(used) + 1, examples.values.shape[2]), np.float32)
    for place, feature in enumerate(used):
        all_values[:, place] = examples.values[:, feature]
    layer = np.empty((config.batch_size, units, len(used) + 1), np.float32)
    by_linear, by_weights = np.zeros_like(linear), np.zeros_like(inner)
    for step in range(config.steps):
        batch = random.integers(count, size=config.batch_size)
        values, context, weights = all_values[batch], examples.context[batch], inner * scales
        layer[..., :-1], layer[..., -1] = weights[used].T, context @ weights[width:] + biases - typical @ weights
        hidden = layer @ values
        active = hidden > 0
        rectify(hidden)
        errors = softmax_errors(linear[used] @ values[:, :-1] + outer @ hidden, examples.offered[batch], gains[batch])

        # Backpropagation: each `by_x` is the gradient of the loss by x, the hidden layer's before the output weights.
        by_linear[used] = (values[:, :-1] @ errors[..., None]).sum(axis=(0, 2))
        values *= errors[:, None]
        hidden[:] = active
        by_layer = hidden @ values.transpose(0, 2, 1)
        by_outer, by_query = np.einsum("quf,quf->u", by_layer, layer), by_layer[..., -1]
        by_weights[used], by_weights[width:] = by_layer.sum(axis=0)[:, :-1].T, context.T @ by_query
        by_biases = by_query.sum(axis=0)
        gradients = [
            by_linear + to_default * (linear - default.linear),
            (by_weights - np.outer(typical, by_biases)) * scales * outer + to_zero * inner,
            by_biases * outer,
            by_outer + to_zero * outer,
        ]
        adam.step(gradients, rate=config.learning_rate * (1 - step / config.steps))
        np.maximum(linear, floor, out=linear)

    weights = inner * scales
    return Ranker(linear, inputs.min(axis=0), inputs.max(axis=0), typical, weights, biases - typical @ weights, outer)


class Adam:
    """Kingma and Ba's optimiser. It updates the parameters in place."""

    def __init__(self, parameters: Sequence[Floats]) -> None:
        self.state = [(parameter, np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
        self.steps = 0

    def step(self, gradients: Sequence[NDArray[np.floating]], *, rate: float) -> None:
        self.steps += 1
        for (parameter, mean, square), gradient in zip(self.state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * mean / (1 - 0.9**self.steps) / (np.sqrt(square / (1 - 0.99**self.steps)) + 1e-6)
