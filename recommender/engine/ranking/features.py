"""Stage 2, features: what the signals say about each history and each of its candidates."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.data import Floats
from recommender.engine.ranking.histories import Films, Histories
from recommender.engine.ranking.signals import FittedSignals, candidate_features, context_features, feature_names


@dataclass(frozen=True)
class Features:
    values: Floats  # rows by `candidate_features()` by candidates
    context: Floats  # rows by `context_features()`

    def __getitem__(self, name: str) -> Floats:
        """One feature, as rows by candidates."""
        return self.values[:, feature_names().index(name)]


def compute_features(signals: FittedSignals, histories: Histories, candidates: Films) -> Features:
    features = Features(
        np.empty((len(candidates), len(candidate_features()), candidates.shape[1]), np.float32),
        np.empty((len(candidates), len(context_features())), np.float32),
    )
    named: dict[str, Floats] = {}
    for signal in signals.all:
        named |= signal.compute_features(histories, candidates)
    for column, feature in enumerate(candidate_features()):
        features.values[:, column] = named[feature.name]
    for column, feature in enumerate(context_features()):
        features.context[:, column] = named[feature.name]
    return features
