"""Features of a film alone: how widely seen, how well liked, how old and how much watched just now."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.data import UNKNOWN_YEAR, Floats, year_at
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.signals.base import Feature, Signal, Training
from recommender.engine.ranking.signals.renown import renown_of
from recommender.engine.ranking.statistics import TREND_DAYS

ACTIVITY_DAMPING = 3
HALF_TRUST_RATERS = 20  # with this many active raters, trends count half


@dataclass(frozen=True)
class Popularity(Signal):
    features = (
        Feature("bias", 0.8, 0.8),
        Feature("fame", 0.25, 0.25),
        Feature("age", 0.0, 0.0),
        Feature("rater_activity", -0.1, -0.1),
        Feature("trend_1", 0.2, 0.2, is_trend=True),
        Feature("trend_3", 0.15, 0.15, is_trend=True),
        Feature("trend_14", 0.1, 0.1, is_trend=True),
        Feature("trend_60", 0.15, 0.15, is_trend=True),
        Feature("novelty", 0.2, 0.2, is_trend=True),
        Feature("site_activity", 0.0, 0.0, is_trend=True),
    )
    # The same features, averaged over the history's films.
    context = tuple(Feature(f"history.{feature.name}", is_trend=feature.is_trend) for feature in features)

    table: Floats  # films by `features`
    hottest: Films  # every film, in the order to offer them when a member's marks say nothing

    @classmethod
    def fit(cls, training: Training) -> Self:
        totals, statistics, years = training.totals, training.statistics, training.data.facts.years
        columns = {"bias": statistics.bias, "fame": statistics.fame}

        known = years != UNKNOWN_YEAR
        ages = np.log1p(np.maximum(year_at(statistics.newest) - years, 0))
        columns["age"] = np.where(known, ages, np.median(ages[known]) if known.any() else 0)

        # Films that only the heaviest raters reach appeal less widely than their counts suggest.
        # A club's own films are exempt: its members' histories are short only because they are new.
        usual = totals["rater_activity"].sum() / max(totals["marks"].sum(), 1)
        excess = (totals["rater_activity"] - usual * totals["marks"]) / (totals["marks"] + ACTIVITY_DAMPING)
        columns["rater_activity"] = excess * (1 - statistics.ownership)

        # Trends count for little when only a few raters make them.
        active = totals["active_raters"].sum()
        trust = active**2 / (active**2 + HALF_TRUST_RATERS**2)
        columns["site_activity"] = np.full(len(years), trust)
        for days, trend in zip(TREND_DAYS, totals["trends"].T, strict=True):
            columns[f"trend_{days}"] = np.log1p(trust * trend)

        # A film is novel if its marks are more recent than the site's.
        site_days = (totals["days"].sum() + 1) / (totals["dated_marks"].sum() + 1)
        film_days = (totals["days"] + 0.02 * site_days) / (totals["dated_marks"] + 0.02)
        columns["novelty"] = trust * np.log((site_days + 1) / (film_days + 1))

        heat = columns["trend_3"] + 0.5 * columns["trend_14"] + 0.25 * columns["fame"] + columns["bias"]
        heat += renown_of(training)
        table = np.stack([columns[feature.name] for feature in cls.features], axis=1, dtype=np.float32)
        return cls(table, np.argsort(-heat, kind="stable").astype(np.int32))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        liking = histories.marks.to_matrix(len(self.table), histories.weights[View.WHOLE])
        means = (liking @ self.table).T / np.maximum(histories.totals[View.WHOLE], 0.01)
        values = [*self.table.take(candidates, axis=0).transpose(2, 0, 1), *means]
        return {feature.name: value for feature, value in zip(self.features + self.context, values, strict=True)}
