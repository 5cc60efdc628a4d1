"""The catalogue's word on how well known and how well regarded a film is. It stands in while raters are few."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.data import Floats
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.signals.base import Feature, Signal, Training

RENOWN = Feature("renown", 1.0, 1.0)
HALF_TRUST_RATERS = 50
# A film that the catalogue lacks is taken to be middling.
USUAL_FAME, USUAL_REGARD = 3, 7
PER_FAME, PER_REGARD = 1.0, 0.3
TASTE_DAMPING = 2
FULL_LIKING_FOR_FAME = 1.0  # steps of fame above the usual, in the mean of a member's films


def catalogue_trust(training: Training) -> float:
    """From 0 to 1: how far the catalogue must do the work of ratings."""
    fame = training.data.facts.fame
    if fame is None or not fame.any():
        return 0.0
    return HALF_TRUST_RATERS**2 / (HALF_TRUST_RATERS**2 + len(training.data.marks) ** 2)


def above_usual(values: Floats | None, usual: float, film_count: int) -> Floats:
    return np.zeros(film_count, np.float32) if values is None else (values > 0) * (values - np.float32(usual))


def renown_of(training: Training) -> Floats:
    """Each film's renown for a member of whom nothing is known."""
    signal = Renown.fit(training)
    return np.float32(signal.trust) * (PER_FAME * signal.fame + PER_REGARD * signal.regard)


@dataclass(frozen=True)
class Renown(Signal):
    features = (RENOWN,)

    trust: float
    fame: Floats  # both above or below the usual
    regard: Floats

    @classmethod
    def fit(cls, training: Training) -> Self:
        facts = training.data.facts
        fame, regard = (
            above_usual(facts.fame, USUAL_FAME, len(facts)),
            above_usual(facts.regard, USUAL_REGARD, len(facts)),
        )
        return cls(catalogue_trust(training), fame, regard)

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        if self.trust == 0:
            return {RENOWN.name: np.zeros(candidates.shape, np.float32)}
        # Fame counts for less with someone whose own films are little known.
        own = histories.marks.to_matrix(len(self.fame), histories.weights[View.WHOLE]) @ self.fame
        mean = (own + TASTE_DAMPING * FULL_LIKING_FOR_FAME) / (histories.totals[View.WHOLE] + TASTE_DAMPING)
        liking_for_fame = np.clip(mean / FULL_LIKING_FOR_FAME, 0, 1)[:, None]
        renown = PER_FAME * liking_for_fame * self.fame[candidates] + PER_REGARD * self.regard[candidates]
        return {RENOWN.name: np.float32(self.trust) * renown}
