"""Everything that the ranking knows of films, before any blend weighs it."""

from dataclasses import dataclass

from recommender.engine.data import TrainingSet
from recommender.engine.ranking.club import club_ownership, fans_tastes
from recommender.engine.ranking.ease import Ease
from recommender.engine.ranking.pairs import fit_pairs
from recommender.engine.ranking.rows import Rows
from recommender.engine.ranking.standing import Standing, measure_standing
from recommender.engine.ranking.traits import Traits, list_traits


@dataclass(frozen=True)
class Signals:
    standing: Standing
    ease: Ease
    links: Rows
    fans: Rows  # the taste of each club film's fans
    traits: Traits

    @property
    def film_count(self) -> int:
        return len(self.standing.counts)


def fit_signals(data: TrainingSet, *, workers: int) -> Signals:
    ownership = club_ownership(data)
    standing = measure_standing(data, ownership)
    ease, links = fit_pairs(data.marks, standing.counts, workers=workers)
    return Signals(standing, ease, links, fans_tastes(data, ownership), list_traits(data.facts, standing.counts))
