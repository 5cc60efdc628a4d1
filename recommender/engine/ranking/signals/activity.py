"""How much a member has marked, and how long they have been away."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.data import DAY, UNDATED, Floats
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.signals.base import Feature, Signal, Training


@dataclass(frozen=True)
class Activity(Signal):
    context = (Feature("history.size"), Feature("history.season_size"), Feature("history.days_away"))

    newest: int  # the site's latest timestamp

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls(training.statistics.newest)

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        marks = histories.marks
        latest, has_marks = np.full(len(marks), UNDATED, np.int64), marks.lengths > 0
        latest[has_marks] = marks.moments[marks.starts[1:][has_marks] - 1]
        days_away = np.where(latest == UNDATED, 0, np.maximum(self.newest - latest, 0) / DAY)
        return {
            "history.size": np.log1p(histories.totals[View.WHOLE]),
            "history.season_size": np.log1p(histories.totals[View.SEASON]),
            "history.days_away": np.log1p(days_away, dtype=np.float32),
        }
