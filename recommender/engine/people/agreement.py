"""How well an user's taste is expected to agree with other people's ratings. `docs/method-people.md` explains it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import MAX_STARS, MIN_STARS, UNSCORED, Marks, TrainingSet
from recommender.engine.directions import orthonormal
from recommender.engine.kernels import simd as lanes
from recommender.engine.kernels.simd import LANES, Floats, aligned, as_vectors, full, load, store, zeros
from recommender.engine.rows import sum_rows
from recommender.engine.stars import Shelf, StarsModel, UserFactors
from recommender.engine.stars.kernels import multiply
from recommender.engine.threads import kernel

MOST_FILMS = 6_000  # more gain nothing, and push the users' terms out of the cache
MARKED_WEIGHT = 0.5
POPULARITY_WEIGHT = 0.02
OWN_RATING_SHARE = 0.5
NOISE = 0.3  # the variance, in stars, that no prediction explains
OVERLAP_DAMPING = 8.0
HISTORY_DAMPING = 3.0
UNSCORED_EVIDENCE = 0.2  # of a rating
MEAN_DAMPING = 1.0


@dataclass(frozen=True)
class Ground:
    """The films on which tastes are compared, each in a slot. All other films share one last slot of no weight."""

    slots: NDArray[np.uint16]  # of each film in the catalogue
    shelf: Shelf
    audiences: Floats  # slots by directions, orthonormal: projects a history onto likely films
    popularity: Floats  # the share of raters who marked each slot's film

    @classmethod
    def of(cls, data: TrainingSet, stars: StarsModel) -> Self:
        film_count, directions = len(data.facts), stars.directions
        parts = np.split(data.marks.films, [data.marks.starts[data.member_count]])
        by_members, by_others = (np.bincount(part, minlength=film_count) for part in parts)
        # Members' own films come first, so that reference ratings cannot crowd them out.
        films = np.lexsort((-by_others, -by_members))[:MOST_FILMS]
        slots = np.full(film_count, len(films), np.uint16)
        slots[films] = np.arange(len(films))
        audiences, _ = orthonormal(directions.vectors[films] / directions.film_scales[films, None])
        popularity = (by_members + by_others)[films] / max(len(data.marks), 1)
        return cls(slots, Shelf.of(stars, films), as_vectors(audiences), popularity.astype(np.float32))

    def __len__(self) -> int:
        return len(self.popularity)


@dataclass(frozen=True)
class Raters:
    """The people whom users are compared with, and their ratings on the ground."""

    spans: NDArray[np.int64]  # for each rater, where their ratings start and stop
    slots: NDArray[np.uint16]
    scores: NDArray[np.uint8]
    means: Floats  # of each rater's stars

    @classmethod
    def of(cls, marks: Marks, order: NDArray[np.int32], ground: Ground, site_mean: float) -> Self:
        """The ratings are laid out in `order`, which is the quickest to search them in."""
        return cls(*_lay_out(marks.starts, marks.films, marks.scores, order, ground.slots, len(ground), site_mean))

    def __len__(self) -> int:
        return len(self.spans)


@dataclass(frozen=True)
class Outlooks:
    """The view that up to LANES users have of every film on the ground, one user to a lane."""

    weights: Floats  # slots by lanes: how likely they are to see the film
    likings: Floats  # slots by lanes: their stars for it, less their mean
    confidence: Floats  # one row: from 0 for an empty history toward 1

    @classmethod
    def of(cls, histories: Marks, user_factors: UserFactors, ground: Ground) -> Self:
        weights, likings = aligned(2, len(ground), LANES)
        ground.shelf.score(user_factors, likings)
        slots = ground.slots.take(histories.films).astype(np.int32)
        within = slots < len(ground)
        places = sum_rows(histories.starts, slots * within, ground.audiences, within.astype(np.float32))
        multiply(ground.audiences, places, weights)
        return cls(
            weights, likings, _settle(histories.starts, slots, histories.scores, ground.popularity, weights, likings)
        )

    def agreement(self, raters: Raters, rows: NDArray[np.int32]) -> Floats:
        """From -1 to 1: these rows of `raters` by lanes."""
        terms, agreement = aligned(len(self.weights), LANES), np.empty((len(rows), LANES), np.float32)
        _agree(
            self.weights, self.likings, self.confidence,
            raters.spans, raters.slots, raters.scores, raters.means, rows, terms, agreement,
        )  # fmt: skip
        return agreement


@kernel
def _lay_out(
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    order: NDArray[np.int32],
    film_slots: NDArray[np.uint16],
    slot_count: int,
    site_mean: float,
) -> tuple[NDArray[np.int64], NDArray[np.uint16], NDArray[np.uint8], Floats]:
    spans, means = np.empty((len(order), 2), np.int64), np.empty(len(order), np.float32)
    kept, slots, kept_scores = 0, np.empty(len(films), np.uint16), np.empty(len(films), np.uint8)
    for row in order:
        spans[row, 0], total, count = kept, 0, 0
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            slot, score = film_slots[films[at]], scores[at]
            slots[kept], kept_scores[kept] = slot, score
            kept += (slot < slot_count) & (score > UNSCORED)
            total, count = total + max(score, UNSCORED), count + (score > UNSCORED)
        # Damped, so that someone who gives only top marks is seen to like those films.
        spans[row, 1], means[row] = kept, (total / 2 + MEAN_DAMPING * site_mean) / (count + MEAN_DAMPING)
    return spans, slots[:kept], kept_scores[:kept], means


@kernel
def _settle(
    starts: NDArray[np.int64],
    slots: NDArray[np.int32],
    scores: NDArray[np.int8],
    popularity: Floats,
    weights: Floats,
    likings: Floats,
) -> Floats:
    """Turn projected histories into `weights` and predicted stars into `likings`. Returns the confidence."""
    one, lowest, highest = full(1), full(MIN_STARS), full(MAX_STARS)
    for slot in range(len(weights)):
        weight, stars = lanes.larger(load(weights, slot), zeros()), lanes.larger(load(likings, slot), lowest)
        store(weights, slot, lanes.choose(weight, one, one, weight) + full(POPULARITY_WEIGHT) * full(popularity[slot]))
        store(likings, slot, lanes.choose(stars, highest, highest, stars))
    confidence = np.zeros((1, LANES), np.float32)
    for lane in range(len(starts) - 1):
        evidence = 0.0
        for at in range(starts[lane], starts[lane + 1]):
            if slots[at] < len(weights):
                weights[slots[at], lane] = MARKED_WEIGHT
                if scores[at] > UNSCORED:
                    likings[slots[at], lane] += OWN_RATING_SHARE * (scores[at] / 2 - likings[slots[at], lane])
                evidence += 1 if scores[at] > UNSCORED else UNSCORED_EVIDENCE
        confidence[0, lane] = evidence / (evidence + HISTORY_DAMPING)
    total, mass = zeros(), full(1e-9)
    for slot in range(len(weights)):
        total, mass = total + load(weights, slot) * load(likings, slot), mass + load(weights, slot)
    mean = total / mass
    for slot in range(len(weights)):
        store(likings, slot, load(likings, slot) - mean)
    return confidence


@kernel
def _agree(
    own_weights: Floats,
    own_likings: Floats,
    confidence: Floats,
    spans: NDArray[np.int64],
    slots: NDArray[np.uint16],
    scores: NDArray[np.uint8],
    means: Floats,
    rows: NDArray[np.int32],
    terms: Floats,
    agreement: Floats,
) -> None:
    """Fill `agreement`. A rater's four sums are the overlap, the product, the user's spread and their own."""
    by_score = np.empty((2, LANES), np.float32)  # the rater's liking for each score, and its square

    def add_rating(sums: Any, at: Any) -> Any:
        (weight, own), score = lanes.unpack(load(terms, slots[at])), scores[at]
        product, their_spread = (
            sums[1] + weight * own * full(by_score[0, score]),
            sums[3] + weight * full(by_score[1, score]),
        )
        return sums[0] + weight, product, sums[2] + weight * own * own, their_spread

    for score in range(LANES):
        by_score[0, score] = score / 2
    stars = load(by_score, 0)
    # Fetching a film's terms is the slow part, so they are packed into one cache line.
    for slot in range(len(terms)):
        store(terms, slot, lanes.pack(load(own_weights, slot), load(own_likings, slot)))
    for place in range(len(rows)):
        # A shortlist skips about, which the processor cannot foresee.
        further, coming = rows[min(place + 6, len(rows) - 1)], spans[rows[min(place + 2, len(rows) - 1)], 0]
        lanes.prefetch(spans, 2 * further)
        lanes.prefetch(means, further)
        for step in range(0, 256, 32):
            lanes.prefetch(slots, coming + step)
            lanes.prefetch(scores, coming + step)
        liking = stars - full(means[rows[place]])
        store(by_score, 0, liking)
        store(by_score, 1, liking * liking)
        # Two sets of sums hide the time that an addition takes.
        even = odd = zeros(), zeros(), zeros(), zeros()
        start, stop = spans[rows[place], 0], spans[rows[place], 1]
        for at in range(start, stop - 1, 2):
            even, odd = add_rating(even, np.uint64(at)), add_rating(odd, np.uint64(at + 1))
        if (stop - start) % 2:
            even = add_rating(even, np.uint64(stop - 1))
        overlap, product, their_spread = even[0] + odd[0], even[1] + odd[1], even[3] + odd[3]
        spread = lanes.root((even[2] + odd[2] + full(NOISE) * overlap) * their_spread) + full(1e-12)
        damped = product * overlap / (spread * (overlap + full(OVERLAP_DAMPING)))
        store(agreement, place, load(confidence, 0) * damped + zeros())  # never -0.0
