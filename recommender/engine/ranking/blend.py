"""Weigh the evidence into one score: a linear part, and a small network for what that misses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.ranking.evidence import Evidence
from recommender.engine.ranking.features import CONTEXT_COUNT, FEATURE_COUNT, PERSONAL, STANDING_WEIGHTS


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
        shape = evidence.features.shape[:2]
        features = evidence.features.reshape(-1, FEATURE_COUNT)
        scores: NDArray[np.float32] = (features @ self.linear).reshape(shape)
        if len(self.outer):
            film, member = slice(FEATURE_COUNT), slice(FEATURE_COUNT, None)
            setting = (
                evidence.context.clip(self.lowest[member], self.highest[member]) @ self.inner[member] + self.offsets
            )
            hidden = (features.clip(self.lowest[film], self.highest[film]) @ self.inner[film]).reshape(
                *shape, len(self.outer)
            )
            hidden += setting[:, None]
            scores += np.maximum(hidden, 0, out=hidden) @ self.outer
            # Measured from a typical film, or a change of context would shift all of a member's scores at once.
            scores -= (np.maximum(self.typical[film] @ self.inner[film] + setting, 0) @ self.outer)[:, None]
        return scores


def default_blend(*, just_rated: bool) -> Blend:
    personal = [feature.just_rated if just_rated else feature.returning for feature in PERSONAL]
    inputs, units = np.zeros(FEATURE_COUNT + CONTEXT_COUNT, np.float32), np.zeros(0, np.float32)
    linear = np.array([*personal, *STANDING_WEIGHTS], np.float32)
    return Blend(linear, inputs, inputs, inputs, np.zeros((len(inputs), 0), np.float32), units, units)
