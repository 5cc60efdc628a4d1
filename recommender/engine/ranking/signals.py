"""Everything that the ranking knows of films, before any blend weighs it."""

from dataclasses import dataclass

from recommender.engine.data import TrainingSet
from recommender.engine.pools import Pool
from recommender.engine.ranking.club import club_ownership, fans_tastes
from recommender.engine.ranking.ease import Ease
from recommender.engine.ranking.pairs import fit_pairs
from recommender.engine.ranking.standing import Standing, measure_standing
from recommender.engine.ranking.tally import LIKING_SQUARES, Tally
from recommender.engine.ranking.traits import Traits, list_traits
from recommender.engine.rows import Rows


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


def fit_signals(data: TrainingSet, tally: Tally, pool: Pool) -> Signals:
    ownership = club_ownership(data, tally)
    standing = measure_standing(tally, data.facts.years, ownership)
    ease, links = fit_pairs(data.marks, standing.counts, tally.sums[LIKING_SQUARES], pool)
    return Signals(standing, ease, links, fans_tastes(data, ownership), list_traits(data.facts, standing.counts))
