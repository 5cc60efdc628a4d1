"""The catalogue's word on how well known and how well regarded a film is. It stands in while raters are few."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import FilmFacts, Floats, year_at
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.signals.base import Feature, Signal, Training

RENOWN = Feature("renown", 1.0, 1.0)
HALF_TRUST_RATERS = 50
# A film that the catalogue lacks is taken to be middling.
USUAL_FAME, USUAL_REGARD = 3, 7
PER_FAME, PER_REGARD = 1.0, 0.3
TASTE_DAMPING = 2
SOON_YEARS = 0.5  # no less, or a film known only by its year would seem far off in that January
UNRELEASED_AGEING = 10
FULL_LIKING_FOR_FAME = 1.0  # steps of fame above the usual, in the mean of a member's films


def catalogue_trust(training: Training) -> float:
    """From 0 to 1: how far the catalogue must do the work of ratings."""
    fame = training.data.facts.fame
    return 0.0 if fame is None or not fame.any() else scarcity_of_raters(training)


def scarcity_of_raters(training: Training) -> float:
    """From 1 with no raters, down to 0 with many."""
    return HALF_TRUST_RATERS**2 / (HALF_TRUST_RATERS**2 + len(training.data.marks) ** 2)


def fame_and_regard(facts: FilmFacts) -> tuple[Floats, Floats]:
    """Each above or below the usual."""

    def above(usual: float, values: Floats | None) -> Floats:
        return np.zeros(len(facts), np.float32) if values is None else (values > 0) * (values - np.float32(usual))

    return above(USUAL_FAME, facts.fame), above(USUAL_REGARD, facts.regard)


def years_out(release_years: Floats, moments: NDArray[np.int64] | int) -> Floats:
    """How long each film has been out. One that is far from its release is no fresher than an old one."""
    years = year_at(moments) - release_years
    return np.maximum(np.maximum(years, 0), (-years - SOON_YEARS) * UNRELEASED_AGEING).astype(np.float32)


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
        return cls(catalogue_trust(training), *fame_and_regard(training.data.facts))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        if self.trust == 0:
            return {RENOWN.name: np.zeros(candidates.shape, np.float32)}
        # Fame counts for less with someone whose own films are little known.
        own = histories.marks.to_matrix(len(self.fame), histories.weights[View.WHOLE]) @ self.fame
        mean = (own + TASTE_DAMPING * FULL_LIKING_FOR_FAME) / (histories.totals[View.WHOLE] + TASTE_DAMPING)
        liking_for_fame = np.clip(mean / FULL_LIKING_FOR_FAME, 0, 1)[:, None]
        renown = PER_FAME * liking_for_fame * self.fame[candidates] + PER_REGARD * self.regard[candidates]
        return {RENOWN.name: np.float32(self.trust) * renown}
