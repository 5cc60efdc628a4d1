"""The whole trained model: which films, how many stars and which people."""

from collections.abc import Callable
from dataclasses import dataclass

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import TrainingSet
from recommender.engine.people import PeopleModel, train_people
from recommender.engine.pools import ONE_THREAD, Pool
from recommender.engine.ranking import RankingModel, train_ranking
from recommender.engine.stars import StarsModel, train_stars

STAGES: tuple[str, ...] = ("stars", "films", "people")


@dataclass(frozen=True)
class Model:
    ranking: RankingModel
    stars: StarsModel
    people: PeopleModel


@one_blas_thread
def train(
    data: TrainingSet,
    *,
    previous: Model | None = None,
    pool: Pool = ONE_THREAD,
    progress: Callable[[str], None] = lambda _stage: None,
) -> Model:
    """Call `progress` as each of STAGES starts.

    `previous` gives a warm start, and its films must be the first of today's. The new model keeps traces of its data,
    so do not pass it if a mark has been withdrawn since.
    """

    def stars_job() -> StarsModel:
        return train_stars(data, previous=previous.stars if previous else None, pool=pool)

    def ranking_job() -> RankingModel:
        progress("films")
        return train_ranking(data, previous=previous.ranking if previous else None, pool=pool)

    progress("stars")
    stars, ranking = pool.both(stars_job, ranking_job)
    progress("people")
    return Model(ranking, stars, train_people(data, stars, pool=pool))
