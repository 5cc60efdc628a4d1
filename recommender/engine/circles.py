"""On a large site, members of like taste form a circle that shares one shortlist, so an asker's cost stops growing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.engine.agreement import Ground, Outlooks, Raters
from recommender.engine.data import Marks, starts_of
from recommender.engine.directions import unit_rows
from recommender.engine.lanes import LANES
from recommender.engine.ratings import watched
from recommender.engine.stars import StarsModel
from recommender.engine.threads import map_blocks

SHORTLIST_RATINGS = 2**20  # what a shortlist's people may hold between them; a smaller site needs no circles
MEMBERS_PER_CIRCLE = 128
MOST_CIRCLES = 1024
PASSES = 5
SAMPLED_MEMBERS = 24
# A long history takes the room of several short ones, so it must agree a little better.
LENGTH_PENALTY = 0.03
MEMBERS_PER_BLOCK = 4096


@dataclass(frozen=True)
class Circles:
    centres: NDArray[np.float32]  # unit vectors
    starts: NDArray[np.int64]
    shortlists: NDArray[np.int32]  # compressed rows of people, each in rising order

    @classmethod
    def of(cls, members: Marks, raters: Raters, ground: Ground, stars: StarsModel, workers: int) -> Self:
        if len(raters.likings) <= SHORTLIST_RATINGS:
            return cls(np.zeros((0, 0), np.float32), np.zeros(1, np.int64), np.zeros(0, np.int32))
        rng = np.random.default_rng(0)
        centres, homes = _cluster(_place(members, stars, workers), rng, workers)
        samples = [rng.permutation(np.flatnonzero(homes == circle))[:SAMPLED_MEMBERS] for circle in range(len(centres))]
        everyone = np.arange(len(raters), dtype=np.int32)

        def shortlist(start: int, stop: int) -> list[NDArray[np.int32]]:
            typical = _average([Outlooks.of(members.take(rows), ground, stars) for rows in samples[start:stop]])
            return [_fill(agreement, raters.lengths) for agreement in typical.agreement(0, raters, everyone)]

        lists = [rows for block in map_blocks(shortlist, len(centres), block=LANES, workers=workers) for rows in block]
        return cls(centres, starts_of(np.array([len(rows) for rows in lists])), np.concatenate(lists))

    def homes_of(self, histories: Marks, stars: StarsModel, workers: int) -> NDArray[np.intp]:
        if not len(self.centres) or not len(histories):
            return np.zeros(len(histories), np.intp)
        return _nearest(_place(histories, stars, workers), self.centres, workers)

    def shortlist(self, home: int) -> NDArray[np.int32]:
        return self.shortlists[self.starts[home] : self.starts[home + 1]] if len(self.centres) else self.shortlists[:0]


def _place(histories: Marks, stars: StarsModel, workers: int) -> NDArray[np.float32]:
    """Half by what each member watches, half by which films they rate above the crowd."""

    def place(start: int, stop: int) -> NDArray[np.float32]:
        block = histories.block(start, stop)
        rated, seen = block.rated(), watched(block)
        surprises = rated.scores * np.float32(0.5) - stars.film_stars[rated.films]
        surprises -= np.repeat(np.bincount(rated.rows, surprises, len(rated)) / rated.lengths.clip(1), rated.lengths)
        table = csr_array((surprises, rated.films, rated.starts), shape=(len(rated), len(stars.film_stars)))
        return np.hstack(
            [stars.directions.place_members(seen.starts, seen.films), unit_rows(np.asarray(table @ stars.summaries))]
        )

    return np.vstack(map_blocks(place, len(histories), block=MEMBERS_PER_BLOCK, workers=workers))


def _nearest(places: NDArray[np.float32], centres: NDArray[np.float32], workers: int) -> NDArray[np.intp]:
    def search(start: int, stop: int) -> NDArray[np.intp]:
        return np.asarray((places[start:stop] @ centres.T).argmax(axis=1))

    return np.concatenate(map_blocks(search, len(places), block=MEMBERS_PER_BLOCK, workers=workers))


def _cluster(
    places: NDArray[np.float32], rng: np.random.Generator, workers: int
) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Spherical k-means: the centres, and each place's centre. A centre that attracts nobody is dropped."""
    centres = unit_rows(rng.choice(places, min(len(places) // MEMBERS_PER_CIRCLE + 1, MOST_CIRCLES), replace=False))
    for _ in range(PASSES):
        _, homes = np.unique(_nearest(places, centres, workers), return_inverse=True)
        membership = csr_array((np.ones(len(homes), np.float32), (homes, np.arange(len(homes)))))
        centres = unit_rows(membership @ places)
    return centres, homes


def _average(circles: list[Outlooks]) -> Outlooks:
    """One asker for each circle, who stands for its sampled members."""
    weights = np.array([circle.weights.mean(axis=0) for circle in circles])
    weighted = np.array([(circle.weights * circle.likings).mean(axis=0) for circle in circles])
    return Outlooks(weights, weighted / weights.clip(1e-9), np.ones(len(circles)))


def _fill(agreement: NDArray[np.float64], lengths: NDArray[np.int64]) -> NDArray[np.int32]:
    order = np.argsort(LENGTH_PENALTY * agreement.max() * np.log1p(lengths) - agreement)
    return np.sort(order[np.cumsum(lengths[order]) <= SHORTLIST_RATINGS]).astype(np.int32)
