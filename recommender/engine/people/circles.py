"""On a large site, members of like taste form a circle that shares one shortlist, so an user's cost stops growing."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Marks, starts_of
from recommender.engine.directions import unit_rows
from recommender.engine.kernels.simd import LANES, Floats
from recommender.engine.people.agreement import Ground, Outlooks, Raters
from recommender.engine.pools import Pool, Shard
from recommender.engine.rows import check_range, sum_rows
from recommender.engine.stars import StarsModel, fold_in_users
from recommender.engine.threads import map_blocks
from recommender.engine.viewings import watched

# A shortlist's people hold this share of the ratings between them, within bounds. A smaller site needs no circles.
SHORTLIST_SHARE = 1 / 7
FEWEST_RATINGS, MOST_RATINGS = 2**20, 2**22
MEMBERS_PER_CIRCLE = 256
MOST_CIRCLES = 1024
SAMPLED_PER_CIRCLE = 32
PASSES = 5
# A long history takes the room of several short ones, so it must agree a little better.
LENGTH_PENALTY = 0.045
MEMBERS_PER_BLOCK = 1024


@dataclass(frozen=True)
class Circles:
    """Every list of people runs from the most active to the least."""

    everyone: NDArray[np.int32]
    centres: Floats  # unit vectors
    starts: NDArray[np.int64]
    shortlists: NDArray[np.int32]  # compressed rows

    @classmethod
    def of(
        cls, members: Marks, everyone: NDArray[np.int32], raters: Raters, ground: Ground, stars: StarsModel, pool: Pool
    ) -> Self:
        if len(raters.slots) <= FEWEST_RATINGS:
            return cls(everyone, np.zeros((0, 0), np.float32), np.zeros(1, np.int64), everyone[:0])
        budget = int(np.clip(SHORTLIST_SHARE * len(raters.slots), FEWEST_RATINGS, MOST_RATINGS))
        # Circles are drawn around a sample, which stays small however large the site.
        count = min(len(members) // MEMBERS_PER_CIRCLE + 1, MOST_CIRCLES)
        size = min(SAMPLED_PER_CIRCLE * count, len(members))
        sample = members.take(np.random.default_rng(0).choice(len(members), size, replace=False))
        held = pool.hold(stars)
        places = [pool.start(_place_shard, shard, held, pool.workers) for shard in pool.split(sample)]
        centres, homes = _cluster(np.vstack([pool.fetch(part) for part in places]), count, pool.workers)

        circles = [sample.take(np.flatnonzero(homes == circle)[:SAMPLED_PER_CIRCLE]) for circle in range(len(centres))]
        shared = pool.hold(everyone), pool.hold(raters), pool.hold(ground), held
        step = LANES * math.ceil(len(circles) / (LANES * pool.width))
        shares = pool.deal([circles[first : first + step] for first in range(0, len(circles), step)])
        started = [pool.start(_shortlist_circles, share, *shared, budget, pool.workers) for share in shares]
        lists = [rows for part in started for rows in pool.fetch(part)]
        return cls(everyone, centres, starts_of(np.array([len(rows) for rows in lists])), np.concatenate(lists))

    def homes_of(self, histories: Marks, stars: StarsModel, workers: int) -> NDArray[np.intp]:
        """Each row's nearest circle, or 0 on a site without circles."""
        check_range("film", histories.films, len(stars.film_stars))
        if not len(self.centres) or not len(histories):
            return np.zeros(len(histories), np.intp)
        return _nearest(_place(histories, stars, workers), self.centres, workers)

    def shortlist(self, home: int) -> NDArray[np.int32]:
        return self.shortlists[self.starts[home] : self.starts[home + 1]] if len(self.centres) else self.everyone


def _place_shard(shard: Shard, stars: StarsModel, workers: int) -> Floats:
    return _place(shard.marks, stars, workers)


def _place(histories: Marks, stars: StarsModel, workers: int) -> Floats:
    """Half by what each member watches, half by which films they rate above the crowd."""

    def place(start: int, stop: int) -> Floats:
        block = histories.block(start, stop)
        rated, seen = block.rated(), watched(block)
        surprises = rated.scores * np.float32(0.5) - stars.film_stars.take(rated.films)
        filled = np.flatnonzero(rated.lengths)
        counts = rated.lengths[filled]
        surprises -= np.repeat(np.add.reduceat(surprises, rated.starts[filled]) / counts.astype(np.float32), counts)
        likes = unit_rows(sum_rows(rated.starts, rated.films, stars.summaries, surprises))
        return np.hstack([stars.directions.place_members(seen.starts, seen.films), likes])

    return np.vstack(map_blocks(place, len(histories), block=MEMBERS_PER_BLOCK, workers=workers))


def _nearest(places: Floats, centres: Floats, workers: int) -> NDArray[np.intp]:
    def search(start: int, stop: int) -> NDArray[np.intp]:
        return np.asarray((places[start:stop] @ centres.T).argmax(axis=1))

    return np.concatenate(map_blocks(search, len(places), block=MEMBERS_PER_BLOCK, workers=workers))


def _cluster(places: Floats, count: int, workers: int) -> tuple[Floats, NDArray[np.intp]]:
    """Spherical k-means from the first places: the centres, and each place's. One that attracts nobody is dropped."""
    centres = unit_rows(places[:count])
    for _ in range(PASSES):
        _, homes = np.unique(_nearest(places, centres, workers), return_inverse=True)
        centres = unit_rows(
            sum_rows(starts_of(np.bincount(homes)), np.argsort(homes, kind="stable").astype(np.int32), places)
        )
    return centres, homes


@one_blas_thread
def _shortlist_circles(
    circles: list[Marks],
    everyone: NDArray[np.int32],
    raters: Raters,
    ground: Ground,
    stars: StarsModel,
    budget: int,
    workers: int,
) -> list[NDArray[np.int32]]:
    lengths = np.diff(raters.spans)[everyone, 0]
    penalties = LENGTH_PENALTY * np.log1p(lengths, dtype=np.float32)

    def shortlist(start: int, stop: int) -> list[NDArray[np.int32]]:
        agreement = _average(circles[start:stop], ground, stars).agreement(raters, everyone).T[: stop - start].copy()
        return [everyone[_fill(row - row.max() * penalties, lengths, budget)] for row in agreement]

    return [rows for block in map_blocks(shortlist, len(circles), block=LANES, workers=workers) for rows in block]


def _average(circles: list[Marks], ground: Ground, stars: StarsModel) -> Outlooks:
    """One user for each circle, who stands for its sampled members."""
    weights, weighted = np.zeros((2, len(ground), LANES), np.float32)
    for lane, members in enumerate(circles):
        user_factors = fold_in_users(stars, members)
        for first in range(0, len(members), LANES):
            rows = np.arange(first, min(first + LANES, len(members)))
            outlooks = Outlooks.of(members.take(rows), user_factors.take(rows), ground)
            shares = (np.arange(LANES) < len(rows)) / np.float32(len(members))
            weights[:, lane] += outlooks.weights @ shares
            weighted[:, lane] += (outlooks.weights * outlooks.likings) @ shares
    return Outlooks(weights, weighted / weights.clip(1e-9), np.ones((1, LANES), np.float32))


def _fill(merits: Floats, lengths: NDArray[np.int64], budget: int) -> NDArray[np.bool_]:
    """Who has the most merit, up to `budget` ratings between them."""
    # Short integers sort in linear time.
    order = np.argsort((merits * np.float32(-(2**14))).astype(np.int16), kind="stable")
    chosen = np.zeros(len(merits), np.bool_)
    chosen[order[: np.searchsorted(np.cumsum(lengths[order]), budget, "right")]] = True
    return chosen
