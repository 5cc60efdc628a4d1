"""Taste matches: the members whose ratings best agree with what an user has given and is expected to give."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Marks, TrainingSet
from recommender.engine.kernels.simd import LANES
from recommender.engine.people.agreement import Ground, Outlooks, Raters
from recommender.engine.people.circles import Circles
from recommender.engine.people.shared_films import count_shared
from recommender.engine.pools import ONE_THREAD, Pool
from recommender.engine.rows import NOBODY, check_range, places_in_runs
from recommender.engine.selection import keep_best_by_lane
from recommender.engine.stars import StarsModel, UserFactors, fold_in_users
from recommender.engine.threads import map_blocks

GROUPS_PER_BLOCK = 16  # of up to LANES users
FEWEST_CANDIDATES = 100  # with fewer left on a shortlist, everyone is searched
PERCENT_SLOPE = 3.0


@dataclass(frozen=True)
class PeopleModel:
    ground: Ground
    raters: Raters  # the site's members, in the order of training
    starts: NDArray[np.int64]
    films: NDArray[np.int32]  # compressed rows of all that they rated, on the ground or not
    circles: Circles

    @property
    def film_count(self) -> int:
        return len(self.ground.slots)


@dataclass(frozen=True)
class Matches:
    """One line per user, best first. A short line is padded with NOBODY, 0 and 0."""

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
def train_people(data: TrainingSet, stars: StarsModel, *, pool: Pool = ONE_THREAD) -> PeopleModel:
    members, ground = data.marks.block(0, data.member_count), Ground.of(data, stars)
    rated = members.rated()
    by_activity = np.argsort(-rated.lengths, kind="stable").astype(np.int32)
    raters = Raters.of(members, by_activity, ground, stars.mean)
    circles = Circles.of(members, by_activity, raters, ground, stars, pool)
    return PeopleModel(ground, raters, rated.starts, rated.films, circles)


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

    Pass `tastes` if `histories` have been folded in already.
    """
    if (allowed is not None and len(allowed) != len(people.raters)) or len(own_rows) != len(histories):
        raise ValueError("`allowed` needs one entry for each of the people, and `own_rows` one for each history.")
    matches = Matches.empty(len(histories), limit)
    homes = people.circles.homes_of(histories, stars, workers)
    blocks = cut_blocks(homes)

    def run(number: int, _: int) -> None:
        users = blocks[number]
        block = histories.take(users)
        own_tastes = fold_in_users(stars, block) if user_factors is None else user_factors.take(users)
        matches.put(users, match_block(people, block, own_tastes, own_rows[users], homes[users], limit, allowed))

    map_blocks(run, len(blocks), block=1, workers=workers)
    return matches


def cut_blocks(homes: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The users by circle, in at least one block. No block ends within a group that is scored together."""
    order = np.argsort(homes, kind="stable")
    within_circle = places_in_runs(homes[order])
    return np.split(order, np.flatnonzero(within_circle % LANES == 0)[GROUPS_PER_BLOCK::GROUPS_PER_BLOCK])


def match_block(
    people: PeopleModel,
    histories: Marks,
    user_factors: UserFactors,
    own_rows: NDArray[np.integer],
    homes: NDArray[np.intp],
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
) -> Matches:
    """`homes` are the users' circles. Neighbours in the block who share one are scored together."""
    matches, own_rows = Matches.empty(len(histories), limit), own_rows.astype(np.int64)
    for start, stop in pairwise([*np.flatnonzero(np.diff(homes, prepend=-1)), len(homes)]):
        rows = _candidates(people.circles, homes[start], allowed, max(limit, FEWEST_CANDIDATES))
        for first in range(start, stop, LANES):
            last = min(first + LANES, stop)
            outlooks = Outlooks.of(
                histories.block(first, last), user_factors.take(np.arange(first, last)), people.ground
            )
            agreement, users = outlooks.agreement(people.raters, rows), slice(first, last)
            keep_best_by_lane(agreement, rows, own_rows[users], matches.others[users], matches.similarities[users])
    matches.shared[:] = count_shared(histories, people.starts, people.films, matches.others, people.film_count)
    return matches


def _candidates(circles: Circles, home: int, allowed: NDArray[np.bool_] | None, fewest: int) -> NDArray[np.int32]:
    for listed in (circles.shortlist(home), circles.everyone):
        rows = listed if allowed is None else listed[allowed[listed]]
        if len(rows) > fewest:
            break
    return rows


def match_with(
    people: PeopleModel, stars: StarsModel, history: Marks, others: Marks, *, user_factors: UserFactors | None = None
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """One user's similarity to each row of `others`, and the number of films that both rated."""
    if len(history) != 1:
        raise ValueError(f"`history` needs one row, not {len(history)}.")
    for marks in (history, others):
        check_range("film", marks.films, people.film_count)
    rows = np.arange(len(others), dtype=np.int32)
    raters = Raters.of(others, rows, people.ground, stars.mean)
    outlooks = Outlooks.of(
        history, fold_in_users(stars, history) if user_factors is None else user_factors, people.ground
    )
    rated = others.rated()
    shared = count_shared(history, rated.starts, rated.films, rows[None], people.film_count)
    return outlooks.agreement(raters, rows)[:, 0], shared[0]


def match_percent(similarity: float) -> int:
    """What a page shows, from 0 to 100. At 50 there is no evidence either way."""
    return round(50 + 50 * math.tanh(PERCENT_SLOPE * similarity) / math.tanh(PERCENT_SLOPE))
