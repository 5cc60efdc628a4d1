"""Both panels for every member: films and people, which share one fold-in."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Marks
from recommender.engine.model import Model
from recommender.engine.people.matches import Matches, cut_blocks, match_block
from recommender.engine.pools import ONE_THREAD, Pool, Shard
from recommender.engine.ranking import Suggestions, recommend_films
from recommender.engine.stars import fold_in_users
from recommender.engine.threads import join_blocks, map_blocks


def choose_panels(
    model: Model, histories: Marks, own_rows: NDArray[np.integer], *, limit: int, pool: Pool = ONE_THREAD
) -> tuple[Suggestions, Matches]:
    """For a returning member with each history. `own_rows` is each one's row among the people, or -1."""
    if len(own_rows) != len(histories):
        raise ValueError("`own_rows` needs one entry for each history.")
    held = pool.hold(model), pool.hold(own_rows)
    started = [pool.start(_choose_on_shard, shard, *held, limit, pool.workers) for shard in pool.split(histories)]
    films, people = zip(*map(pool.fetch, started), strict=True)
    return join_blocks(films), join_blocks(people)


@one_blas_thread
def _choose_on_shard(
    shard: Shard, model: Model, own_rows: NDArray[np.integer], limit: int, workers: int
) -> tuple[Suggestions, Matches]:
    own_rows, clusters = own_rows[shard.rows], model.people.clusters.assign(shard.marks, model.stars, workers)
    blocks = cut_blocks(clusters)

    def choose(number: int, _: int) -> tuple[Suggestions, Matches]:
        users = blocks[number]
        block = shard.marks.take(users)
        user_factors = fold_in_users(model.stars, block)
        films = recommend_films(
            model.ranking, model.stars, block, just_rated=False, limit=limit, user_factors=user_factors
        )
        return films, match_block(model.people, block, user_factors, own_rows[users], clusters[users], limit)

    films, people = zip(*map_blocks(choose, len(blocks), block=1, workers=workers), strict=True)
    places = np.argsort(np.concatenate(blocks))
    return join_blocks(films, places), join_blocks(people, places)
