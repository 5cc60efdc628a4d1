"""Weigh the evidence into one score: a linear part, and a small network for what that misses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.kernels.simd import LANES, add_scaled, larger, load, total, zeros
from recommender.engine.ranking.evidence import Evidence
from recommender.engine.ranking.features import CONTEXT_COUNT, FEATURE_COUNT, PERSONAL, STANDING_WEIGHTS
from recommender.engine.threads import fast_kernel

HIDDEN_UNITS = 2 * LANES


@dataclass(frozen=True)
class Blend:
    linear: NDArray[np.float32]
    # The network sees features and context only within the range that it was fitted on.
    lowest: NDArray[np.float32]
    highest: NDArray[np.float32]
    typical: NDArray[np.float32]
    inner: NDArray[np.float32]  # features and context by hidden units, of which a default blend has none
    offsets: NDArray[np.float32]
    outer: NDArray[np.float32]

    def score(self, evidence: Evidence) -> NDArray[np.float32]:
        scores: NDArray[np.float32] = evidence.features @ self.linear
        if len(self.outer):
            inner, offsets, outer = (array.reshape(-1, LANES) for array in (self.inner, self.offsets, self.outer))
            limits = self.lowest, self.highest, self.typical
            add_network(evidence.features, evidence.context, limits, inner, offsets, outer, scores)
        return scores


@fast_kernel
def add_network(
    features: NDArray[np.float32],
    context: NDArray[np.float32],
    limits: tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]],
    inner: NDArray[np.float32],
    offsets: NDArray[np.float32],
    outer: NDArray[np.float32],
    scores: NDArray[np.float32],
) -> None:
    """The hidden units are two vectors."""
    lowest, highest, typical = limits
    clipped = np.empty(FEATURE_COUNT, np.float32)
    for query in range(len(features)):
        left_setting, right_setting = load(offsets, 0), load(offsets, 1)
        for column in range(FEATURE_COUNT, FEATURE_COUNT + CONTEXT_COUNT):
            value = min(max(context[query, column - FEATURE_COUNT], lowest[column]), highest[column])
            left_setting = add_scaled(left_setting, value, load(inner, 2 * column))
            right_setting = add_scaled(right_setting, value, load(inner, 2 * column + 1))
        # Measured from a typical film, or a change of context would shift all of a member's scores at once.
        baseline = np.float32(0)
        for slot in range(-1, features.shape[1]):
            inputs = typical if slot < 0 else features[query, slot]
            for column in range(len(clipped)):
                clipped[column] = min(max(inputs[column], lowest[column]), highest[column])
            left, right = left_setting, right_setting
            for column in range(FEATURE_COUNT):
                left = add_scaled(left, clipped[column], load(inner, 2 * column))
                right = add_scaled(right, clipped[column], load(inner, 2 * column + 1))
            output = total(larger(left, zeros()) * load(outer, 0) + larger(right, zeros()) * load(outer, 1))
            if slot < 0:
                baseline = output
            else:
                scores[query, slot] += output - baseline


def default_blend(*, just_rated: bool) -> Blend:
    personal = [feature.just_rated if just_rated else feature.returning for feature in PERSONAL]
    inputs, units = np.zeros(FEATURE_COUNT + CONTEXT_COUNT, np.float32), np.zeros(0, np.float32)
    linear = np.array([*personal, *STANDING_WEIGHTS], np.float32)
    return Blend(linear, inputs, inputs, inputs, np.zeros((len(inputs), 0), np.float32), units, units)
