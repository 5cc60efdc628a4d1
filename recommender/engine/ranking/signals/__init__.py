"""The signals that the ranking uses. To add one, write its file and list its class in SIGNALS."""

from dataclasses import dataclass
from typing import TypeVar

from recommender.engine.ranking.histories import Films
from recommender.engine.ranking.signals.activity import Activity
from recommender.engine.ranking.signals.base import Feature, Signal, Training
from recommender.engine.ranking.signals.club import Club
from recommender.engine.ranking.signals.content import Content
from recommender.engine.ranking.signals.cooccurrence import Cooccurrence
from recommender.engine.ranking.signals.ease import Ease
from recommender.engine.ranking.signals.fans import ClubFans
from recommender.engine.ranking.signals.niches import Niches
from recommender.engine.ranking.signals.popularity import Popularity
from recommender.engine.ranking.signals.renown import Renown
from recommender.engine.ranking.statistics import FilmStatistics

S = TypeVar("S", bound=Signal)

SIGNALS: list[type[Signal]] = [
    Ease,
    Cooccurrence,
    ClubFans,
    Content,
    Niches,
    Popularity,
    Activity,
    Club,
    Renown,
]


@dataclass(frozen=True)
class FittedSignals:
    """All that the ranking knows of films, before a ranker weighs it."""

    all: tuple[Signal, ...]
    statistics: FilmStatistics
    series: Films  # the films of one series share a number

    @property
    def film_count(self) -> int:
        return len(self.series)

    @property
    def club_share(self) -> float:
        return sum(signal.share for signal in self.all if isinstance(signal, Club))

    @property
    def catalogue_trust(self) -> float:
        return sum(signal.trust for signal in self.all if isinstance(signal, Renown))

    @property
    def has_niches(self) -> bool:
        return any(signal.best.nnz for signal in self.all if isinstance(signal, Niches))

    def get(self, kind: type[S]) -> S:
        return next(signal for signal in self.all if isinstance(signal, kind))


def fit_signals(training: Training) -> FittedSignals:
    fitted = tuple(signal.fit(training) for signal in SIGNALS)
    return FittedSignals(fitted, training.statistics, training.data.facts.series)


def candidate_features() -> list[Feature]:
    return [feature for signal in SIGNALS for feature in signal.features]


def context_features() -> list[Feature]:
    return [feature for signal in SIGNALS for feature in signal.context]


def feature_names() -> tuple[str, ...]:
    """The rankers' inputs, in order."""
    return tuple(feature.name for feature in candidate_features() + context_features())
