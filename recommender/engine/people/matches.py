"""Taste matches: the members whose ratings best agree with what a user has given and is expected to give."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Floats, Marks, TrainingSet
from recommender.engine.kernels.similarity import Raters
from recommender.engine.people.clusters import Clusters
from recommender.engine.people.config import PeopleConfig
from recommender.engine.people.profiles import ComparisonFilms, QueryProfiles
from recommender.engine.people.shared_films import count_shared
from recommender.engine.pools import ONE_THREAD, Pool
from recommender.engine.rows import NOBODY, check_range, places_in_runs
from recommender.engine.stars import StarsModel, UserFactors, fold_in_users
from recommender.engine.threads import kernel, map_blocks

USERS_PER_BATCH = 32  # scored together, and few enough for their profiles to stay in the processor's cache
BATCHES_PER_BLOCK = 8  # A block is one thread's task.
PERCENT_SLOPE = 3.0
DEFAULTS = PeopleConfig()


@dataclass(frozen=True)
class PeopleModel:
    config: PeopleConfig
    comparison_films: ComparisonFilms
    raters: Raters  # the site's members, in the order of training
    starts: NDArray[np.int64]
    films: NDArray[np.int32]  # with `starts`, in CSR layout: all that they rated, comparison films or not
    clusters: Clusters

    @property
    def film_count(self) -> int:
        return len(self.comparison_films.positions)


@dataclass(frozen=True)
class Matches:
    """One row per user, best first. A short row is padded with NOBODY, 0 and 0."""

    others: NDArray[np.int32]
    similarities: NDArray[np.float32]  # -1 to 1
    shared: NDArray[np.int32]  # films that both rated

    @classmethod
    def empty(cls, count: int, limit: int) -> Self:
        shape = count, limit
        return cls(np.full(shape, NOBODY, np.int32), np.zeros(shape, np.float32), np.zeros(shape, np.int32))

    def put(self, rows: NDArray[np.intp], found: Self) -> None:
        self.others[rows], self.similarities[rows], self.shared[rows] = found.others, found.similarities, found.shared


@one_blas_thread
def train_people(
    data: TrainingSet, stars: StarsModel, *, pool: Pool = ONE_THREAD, config: PeopleConfig = DEFAULTS
) -> PeopleModel:
    members, films = data.marks.block(0, data.member_count), ComparisonFilms.of(data, stars, config)
    rated = members.rated()
    raters = films.select_ratings(rated, stars.mean)
    clusters = Clusters.of(members, raters, films, stars, config, pool)
    return PeopleModel(config, films, raters, rated.starts, rated.films, clusters)


@one_blas_thread
def match_people(
    people: PeopleModel,
    stars: StarsModel,
    histories: Marks,
    own_rows: NDArray[np.integer],
    *,
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
    user_factors: UserFactors | None = None,
    workers: int = 1,
) -> Matches:
    """`own_rows` is each user's row among the people, or -1. Ties go to more ratings, then to the lower row.

    Pass `user_factors` if `histories` have been folded in already.
    """
    if (allowed is not None and len(allowed) != len(people.raters)) or len(own_rows) != len(histories):
        raise ValueError("`allowed` needs one entry for each of the people, and `own_rows` one for each history.")
    matches = Matches.empty(len(histories), limit)
    clusters = people.clusters.assign(histories, stars, workers)
    blocks = cut_blocks(clusters)

    def run(number: int, _: int) -> None:
        users = blocks[number]
        block = histories.take(users)
        factors = fold_in_users(stars, block) if user_factors is None else user_factors.take(users)
        matches.put(users, match_block(people, block, factors, own_rows[users], clusters[users], limit, allowed))

    map_blocks(run, len(blocks), block=1, workers=workers)
    return matches


def cut_blocks(clusters: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The users in order of their cluster, cut into at least one block of whole batches."""
    order = np.argsort(clusters, kind="stable")
    batch_starts = np.flatnonzero(places_in_runs(clusters[order]) % USERS_PER_BATCH == 0)
    return np.split(order, batch_starts[BATCHES_PER_BLOCK::BATCHES_PER_BLOCK])


def match_block(
    people: PeopleModel,
    histories: Marks,
    user_factors: UserFactors,
    own_rows: NDArray[np.integer],
    clusters: NDArray[np.intp],
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
) -> Matches:
    """`clusters` has each user's. Consecutive users of one cluster are scored together."""
    matches, own_rows = Matches.empty(len(histories), limit), own_rows.astype(np.int64)
    counts, thresholds = np.zeros(len(histories), np.int64), np.full(len(histories), -np.inf, np.float32)
    for start, stop in pairwise([*np.flatnonzero(np.diff(clusters, prepend=-1)), len(clusters)]):
        rows = people.clusters.candidates(clusters[start], allowed, max(limit, people.config.fewest_candidates))
        for first in range(start, stop, USERS_PER_BATCH):
            users = slice(first, min(first + USERS_PER_BATCH, stop))
            factors = user_factors.take(np.arange(users.start, users.stop))
            profiles = QueryProfiles.of(histories.block(users.start, users.stop), factors, people.comparison_films)
            similarities = profiles.similarities(people.raters, rows)
            best = matches.others[users], matches.similarities[users]
            _keep_best(similarities, rows, own_rows[users], counts[users], thresholds[users], *best)
    matches.shared[:] = count_shared(histories, people.starts, people.films, matches.others, people.film_count)
    return matches


@kernel
def _keep_best(
    similarities: Floats,
    rows: NDArray[np.int32],
    own_rows: NDArray[np.int64],
    counts: NDArray[np.int64],
    thresholds: Floats,
    best_rows: NDArray[np.int32],
    best: Floats,
) -> None:
    """Each user's top `rows` but their own, by insertion sort. `similarities` is rows by users.

    Ties go to the earlier of `rows`, which `np.argpartition` would not ensure.
    """
    user_count, limit = best.shape
    if limit == 0:
        return
    for index in range(len(rows)):
        for user in range(user_count):
            similarity = similarities[index, user]
            if similarity <= thresholds[user] or rows[index] == own_rows[user]:
                continue
            counts[user] = min(counts[user] + 1, limit)
            rank = counts[user] - 1
            while rank > 0 and best[user, rank - 1] < similarity:
                best[user, rank], best_rows[user, rank] = best[user, rank - 1], best_rows[user, rank - 1]
                rank -= 1
            best[user, rank], best_rows[user, rank] = similarity, rows[index]
            if counts[user] == limit:
                thresholds[user] = best[user, limit - 1]


@one_blas_thread
def match_with(
    people: PeopleModel, stars: StarsModel, history: Marks, others: Marks, *, user_factors: UserFactors | None = None
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """One user's similarity to each row of `others`, and the number of films that both rated."""
    if len(history) != 1:
        raise ValueError(f"`history` needs one row, not {len(history)}.")
    for marks in (history, others):
        check_range("film", marks.films, people.film_count)
    if user_factors is None:
        user_factors = fold_in_users(stars, history)
    rows, rated = np.arange(len(others), dtype=np.int32), others.rated()
    raters = people.comparison_films.select_ratings(rated, stars.mean)
    profile = QueryProfiles.of(history, user_factors, people.comparison_films)
    shared = count_shared(history, rated.starts, rated.films, rows[None], people.film_count)
    return profile.similarities(raters, rows)[:, 0], shared[0]


def match_percent(similarity: float) -> int:
    """What a page shows, from 0 to 100. At 50 there is no evidence either way."""
    return round(50 + 50 * math.tanh(PERCENT_SLOPE * similarity) / math.tanh(PERCENT_SLOPE))
