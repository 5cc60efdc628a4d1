"""How well an asker's taste is expected to agree with other people's ratings. `docs/method-people.md` explains it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine import lanes
from recommender.engine.data import UNSCORED, Marks, TrainingSet
from recommender.engine.directions import orthonormal
from recommender.engine.lanes import LANES
from recommender.engine.neighbours import Table
from recommender.engine.ratings import sum_rows
from recommender.engine.stars import StarsModel, Tastes, fold_in_tastes, stars_table
from recommender.engine.threads import kernel

MOST_FILMS = 6_000  # more gain nothing, and push the askers' terms out of the cache
MARKED_WEIGHT = 0.5
POPULARITY_WEIGHT = 0.02
OWN_RATING_SHARE = 0.5
NOISE = 0.3  # the variance, in stars, that no prediction explains
OVERLAP_DAMPING = 8.0
HISTORY_DAMPING = 3.0
UNSCORED_EVIDENCE = 0.2  # of a rating
MEAN_DAMPING = 1.0

# What an asker brings to each film, from its weight w and their liking f: w, w * f and w * (f * f + NOISE).
WEIGHT, LIKING, SPREAD = range(3)
TERMS = 3


@dataclass(frozen=True)
class Ground:
    """The films on which tastes are compared, each in a slot. All other films share one last slot of no weight."""

    films: NDArray[np.intp]  # of each slot
    slots: NDArray[np.uint16]  # of each film in the catalogue
    audiences: NDArray[np.float32]  # slots by directions, orthonormal: projects a history onto likely films
    popularity: NDArray[np.float32]  # the share of raters who marked each slot's film

    @classmethod
    def of(cls, data: TrainingSet, stars: StarsModel) -> Self:
        film_count = len(data.facts)
        counts = np.bincount(data.marks.films, minlength=film_count)
        # Members' own films come first, so that reference ratings cannot crowd them out.
        by_members = np.bincount(data.marks.block(0, data.member_count).films, minlength=film_count)
        films = np.sort(np.lexsort((-counts, -by_members))[:MOST_FILMS])
        slots = np.full(film_count, len(films), np.uint16)
        slots[films] = np.arange(len(films))
        audiences, _ = orthonormal(stars.directions.vectors[films] / stars.directions.film_scales[films, None])
        return cls(films, slots, audiences, (counts[films] / max(len(data.marks), 1)).astype(np.float32))


@dataclass(frozen=True)
class Raters:
    """The people whom askers are compared with. `slots` and `likings` run alongside their ratings."""

    ratings: Table
    slots: NDArray[np.uint16]
    likings: NDArray[np.float32]  # stars less the rater's mean

    @classmethod
    def of(cls, marks: Marks, ground: Ground, site_mean: float) -> Self:
        rated = marks.rated()
        stars = rated.scores * np.float32(0.5)
        # Damped, so that someone who gives only top marks is seen to like those films.
        totals = np.bincount(rated.rows, stars, len(rated)) + MEAN_DAMPING * site_mean
        means = (totals / (rated.lengths + MEAN_DAMPING)).astype(np.float32)
        return cls(Table.of(rated), ground.slots[rated.films], stars - np.repeat(means, rated.lengths))

    def __len__(self) -> int:
        return len(self.ratings)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.ratings.starts)


@dataclass(frozen=True)
class Outlooks:
    """Some askers' view of every film on the ground."""

    weights: NDArray[np.float32]  # askers by slots: how likely they are to see the film
    likings: NDArray[np.float32]  # askers by slots: their stars for it, less their mean
    confidence: NDArray[np.float64]  # from 0 for an empty history toward 1

    @classmethod
    def of(cls, histories: Marks, ground: Ground, stars: StarsModel, tastes: Tastes | None = None) -> Self:
        likings = stars_table(stars, fold_in_tastes(stars, histories) if tastes is None else tastes, ground.films)
        marks = histories.where(ground.slots[histories.films] < len(ground.films))
        rows, slots, rated = marks.rows, ground.slots[marks.films].astype(np.int32), marks.scores > UNSCORED

        weights = sum_rows(marks.starts, slots, ground.audiences) @ ground.audiences.T
        weights.clip(0, 1, out=weights)
        weights += POPULARITY_WEIGHT * ground.popularity
        weights[rows, slots] = MARKED_WEIGHT

        given = rows[rated], slots[rated]
        likings[given] += OWN_RATING_SHARE * (marks.scores[rated] * np.float32(0.5) - likings[given])
        likings -= (np.vecdot(weights, likings) / weights.sum(axis=1).clip(1e-9))[:, None]

        evidence = np.bincount(rows, np.where(rated, 1, UNSCORED_EVIDENCE), len(marks))
        return cls(weights, likings, evidence / (evidence + np.float64(HISTORY_DAMPING)))

    def agreement(self, start: int, raters: Raters, rows: NDArray[np.int32]) -> NDArray[np.float64]:
        """From -1 to 1, for up to LANES askers from `start` by these rows of `raters`."""
        askers = slice(start, start + LANES)
        terms = _interleave(self.weights[askers], self.likings[askers])
        return _agree(terms, self.confidence[askers], raters.ratings.starts, raters.slots, raters.likings, rows)


@kernel
def _interleave(weights: NDArray[np.float32], likings: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each slot's TERMS vectors, with one asker to a lane."""
    terms = np.zeros((TERMS * (weights.shape[1] + 1), LANES), np.float32)
    for slot in range(weights.shape[1]):
        for lane in range(len(weights)):
            weight, liking = weights[lane, slot], likings[lane, slot]
            terms[TERMS * slot + WEIGHT, lane] = weight
            terms[TERMS * slot + LIKING, lane] = weight * liking
            terms[TERMS * slot + SPREAD, lane] = weight * (liking * liking + np.float32(NOISE))
    return terms


@kernel
def _agree(
    terms: NDArray[np.float32],
    confidence: NDArray[np.float64],
    starts: NDArray[np.int64],
    slots: NDArray[np.uint16],
    likings: NDArray[np.float32],
    rows: NDArray[np.int32],
) -> NDArray[np.float64]:
    agreement = np.empty((len(confidence), len(rows)))
    sums, one = np.empty((4, LANES), np.float32), np.float32(1)
    for place in range(len(rows)):
        overlap = product = own_spread = their_spread = lanes.zeros()
        for at in range(np.uint64(starts[rows[place]]), np.uint64(starts[rows[place] + 1])):
            first, liking = TERMS * np.intp(slots[at]), likings[at]
            weight = lanes.load(terms, first + WEIGHT)
            overlap = lanes.add_scaled(overlap, one, weight)
            product = lanes.add_scaled(product, liking, lanes.load(terms, first + LIKING))
            own_spread = lanes.add_scaled(own_spread, one, lanes.load(terms, first + SPREAD))
            their_spread = lanes.add_scaled(their_spread, liking * liking, weight)
        lanes.store(sums, 0, overlap)
        lanes.store(sums, 1, product)
        lanes.store(sums, 2, own_spread)
        lanes.store(sums, 3, their_spread)
        for lane in range(len(confidence)):
            spread = np.sqrt(sums[2, lane] * sums[3, lane]) + np.float32(1e-12)
            damped = sums[1, lane] * sums[0, lane] / (spread * (sums[0, lane] + np.float32(OVERLAP_DAMPING)))
            agreement[lane, place] = confidence[lane] * damped + 0.0  # never -0.0
    return agreement
