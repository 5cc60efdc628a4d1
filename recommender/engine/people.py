"""Taste matches: the members whose ratings best agree with what an asker has given and is expected to give."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from recommender.engine.agreement import Ground, Outlooks, Raters
from recommender.engine.circles import Circles
from recommender.engine.data import Marks, TrainingSet
from recommender.engine.lanes import LANES
from recommender.engine.neighbours import NOBODY, Table, select_best
from recommender.engine.pools import ONE_THREAD, Pool
from recommender.engine.stars import StarsModel, Tastes, fold_in_tastes
from recommender.engine.threads import kernel, map_blocks

ASKERS_PER_BLOCK = 16 * LANES
FEWEST_CANDIDATES = 100  # with fewer left on a shortlist, everyone is searched
PERCENT_SLOPE = 3.0


@dataclass(frozen=True)
class PeopleModel:
    ground: Ground
    raters: Raters  # the site's members, in the order of training
    circles: Circles


@dataclass(frozen=True)
class Matches:
    """One line per asker, best first. A short line is padded with NOBODY, 0 and 0."""

    others: NDArray[np.int32]
    similarities: NDArray[np.float32]  # -1 to 1
    shared: NDArray[np.int32]  # films that both rated

    @classmethod
    def empty(cls, count: int, limit: int) -> Self:
        shape = count, limit
        return cls(np.full(shape, NOBODY, np.int32), np.zeros(shape, np.float32), np.zeros(shape, np.int32))

    def put(self, rows: NDArray[np.intp], found: Self) -> None:
        self.others[rows], self.similarities[rows], self.shared[rows] = found.others, found.similarities, found.shared


def train_people(data: TrainingSet, stars: StarsModel, *, pool: Pool = ONE_THREAD) -> PeopleModel:
    members = data.marks.block(0, data.member_count)
    with threadpool_limits(1, "blas"):
        ground = Ground.of(data, stars)
        raters = Raters.of(members, ground, stars.mean)
        return PeopleModel(ground, raters, Circles.of(members, raters, ground, stars, pool.workers))


def match_people(
    people: PeopleModel,
    stars: StarsModel,
    histories: Marks,
    own_rows: NDArray[np.integer],
    *,
    limit: int,
    allowed: NDArray[np.bool_] | None = None,
    tastes: Tastes | None = None,
    workers: int = 1,
) -> Matches:
    """`own_rows` is each asker's row among the people, or -1. Ties go to more ratings, then to the lower row.

    Pass `tastes` if `histories` have been folded in already.
    """
    allowed = np.ones(len(people.raters), np.bool_) if allowed is None else allowed
    if len(allowed) != len(people.raters) or len(own_rows) != len(histories):
        raise ValueError("`allowed` needs one entry for each of the people, and `own_rows` one for each history.")
    search, matches = PeopleSearch(people, stars, limit, allowed), Matches.empty(len(histories), limit)
    homes = people.circles.homes_of(histories, stars, workers)
    order = np.argsort(homes, kind="stable")

    def run(start: int, stop: int) -> None:
        askers = order[start:stop]
        block = histories.take(askers)
        own_tastes = fold_in_tastes(stars, block) if tastes is None else tastes.take(askers)
        matches.put(askers, search.match(block, own_tastes, own_rows[askers], homes[askers]))

    map_blocks(run, len(order), block=ASKERS_PER_BLOCK, workers=workers)
    return matches


@dataclass(frozen=True)
class PeopleSearch:
    people: PeopleModel
    stars: StarsModel
    limit: int
    allowed: NDArray[np.bool_] | None = None

    def match(
        self, histories: Marks, tastes: Tastes, own_rows: NDArray[np.integer], homes: NDArray[np.intp]
    ) -> Matches:
        people, matches = self.people, Matches.empty(len(histories), self.limit)
        allowed = np.ones(len(people.raters), np.bool_) if self.allowed is None else self.allowed
        for home in np.unique(homes):
            askers, rows = np.flatnonzero(homes == home), people.circles.shortlist(home)
            rows = rows[allowed[rows]]
            rows = rows if len(rows) > max(self.limit, FEWEST_CANDIDATES) else np.flatnonzero(allowed).astype(np.int32)
            block, activity = histories.take(askers), people.raters.lengths[rows].astype(np.int32)
            outlooks = Outlooks.of(block, people.ground, self.stars, tastes.take(askers))
            own = own_rows[askers].astype(np.int64)
            matches.put(askers, _match_among(people, outlooks, block, own, rows, activity, self.limit))
        return matches


def match_with(
    people: PeopleModel, stars: StarsModel, history: Marks, others: Marks, *, tastes: Tastes | None = None
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """One asker's similarity to each row of `others`, and the number of films that both rated."""
    raters, rows = Raters.of(others, people.ground, stars.mean), np.arange(len(others), dtype=np.int32)
    agreement = Outlooks.of(history, people.ground, stars, tastes).agreement(0, raters, rows)
    return agreement[0].astype(np.float32), _shared(people, history, raters.ratings, rows[None])[0]


def match_percent(similarity: float) -> int:
    """What a page shows, from 0 to 100. At 50 there is no evidence either way."""
    return round(50 + 50 * math.tanh(PERCENT_SLOPE * similarity) / math.tanh(PERCENT_SLOPE))


def _match_among(
    people: PeopleModel,
    outlooks: Outlooks,
    histories: Marks,
    own_rows: NDArray[np.integer],
    rows: NDArray[np.int32],
    activity: NDArray[np.int32],
    limit: int,
) -> Matches:
    found = Matches.empty(len(histories), limit)
    for first in range(0, len(histories), LANES):
        askers, agreement = slice(first, first + LANES), outlooks.agreement(first, people.raters, rows)
        _keep_best(agreement, rows, activity, own_rows[askers], found.others[askers], found.similarities[askers])
    found.shared[:] = _shared(people, histories, people.raters.ratings, found.others)
    return found


def _shared(people: PeopleModel, histories: Marks, ratings: Table, others: NDArray[np.int32]) -> NDArray[np.int32]:
    own = histories.rated()
    return _count_shared(own.starts, own.films, ratings.starts, ratings.columns, others, len(people.ground.slots))


@kernel
def _keep_best(
    agreement: NDArray[np.float64],
    rows: NDArray[np.int32],
    activity: NDArray[np.int32],
    own_rows: NDArray[np.integer],
    others: NDArray[np.int32],
    similarities: NDArray[np.float32],
) -> None:
    for asker in range(len(agreement)):
        keys = agreement[asker]
        for place in range(len(rows)):
            keys[place] = -np.inf if rows[place] == own_rows[asker] else keys[place]
        for rank in range(select_best(keys, activity, others[asker])):
            place = others[asker, rank]
            others[asker, rank], similarities[asker, rank] = rows[place], keys[place]


@kernel
def _count_shared(
    own_starts: NDArray[np.int64],
    own_films: NDArray[np.int32],
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    others: NDArray[np.int32],
    film_count: int,
) -> NDArray[np.int32]:
    shared, last_rater = np.zeros(others.shape, np.int32), np.full(film_count, NOBODY, np.int32)
    for asker in range(len(others)):
        for at in range(own_starts[asker], own_starts[asker + 1]):
            last_rater[own_films[at]] = asker
        for rank in range(others.shape[1]):
            other, count = others[asker, rank], 0
            if other != NOBODY:
                for film in films[starts[other] : starts[other + 1]]:
                    count += last_rater[np.uint32(film)] == asker
            shared[asker, rank] = count
    return shared
