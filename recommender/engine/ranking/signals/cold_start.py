"""A stand-in for the collaborative evidence that a film lacks because hardly anybody has marked it.

On a site of many raters, a new release or a film that the reference ratings missed would otherwise lose to every film
with an audience. The content signal adds this to its features.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.data import UNKNOWN_YEAR, Floats
from recommender.engine.ranking.histories import Films
from recommender.engine.ranking.signals.base import Feature, Training
from recommender.engine.ranking.signals.renown import (
    PER_FAME,
    PER_REGARD,
    fame_and_regard,
    scarcity_of_raters,
    years_out,
)

STAND_IN = Feature("cold_start", 1.0, 1.0, always_positive=True)
MARKS_TO_WARM = 4
PER_RENOWN, WHEN_FRESH, THRESHOLD = 0.75, 2.5, 2.1
# What an audience would have told: chiefly, that people watch films of their own time and place.
FIT_WEIGHTS = {
    "era.season": 1.0,
    "country.whole": 1.0,
    "genre.whole": 0.3,
    "theme.whole": 0.3,
    "director.whole": 0.4,
    "series.last_8": 0.4,
}


@dataclass(frozen=True)
class ColdStart:
    coldness: Floats  # from 0 to 1: how far each film lacks the marks that other films have
    promise: Floats  # from its renown and freshness

    @classmethod
    def fit(cls, training: Training) -> Self:
        facts, statistics = training.data.facts, training.statistics
        # With few raters no film has an audience, so none is at a loss.
        coldness = np.maximum(1 - statistics.counts / MARKS_TO_WARM, 0) ** 2 * (1 - scarcity_of_raters(training))
        fame, regard = fame_and_regard(facts)
        # From its first mark on, the trends tell that a film is new.
        untried = (statistics.counts == 0) & (facts.years != UNKNOWN_YEAR)
        fresh = untried * np.exp(-years_out(facts.release_years(), statistics.newest))
        promise = PER_RENOWN * (PER_FAME * fame + PER_REGARD * regard) + WHEN_FRESH * fresh
        return cls(coldness.astype(np.float32), promise.astype(np.float32))

    def stand_in(self, likenesses: dict[str, Floats], candidates: Films) -> Floats:
        values = self.coldness.take(candidates)
        cold = np.nonzero(values)
        fit = sum(weight * likenesses[name][cold] for name, weight in FIT_WEIGHTS.items())
        values[cold] *= np.maximum(self.promise[candidates[cold]] + fit - THRESHOLD, 0)
        return values
