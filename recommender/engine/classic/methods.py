"""The three textbook methods, on live ratings and exact in double precision.

A user is given as `own`, their one row of marks (private ones too), and `others`, a mask of the community's rows that
they may be matched with. It is false for their own row.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.classic.neighbours import EXCLUDED, Measure, Neighbours, compare, nearest
from recommender.engine.classic.ratings import Community
from recommender.engine.classic.similar_films import similar_films
from recommender.engine.data import MAX_SCORE, MAX_STARS, MIN_STARS, WISH, Marks
from recommender.engine.threads import allocating_kernel

NEIGHBOURS = 3
# Sums of rounded weights leave equal means a few bits apart; rounded to this many places they tie.
DECIMALS = 12


class Method(StrEnum):
    PEARSON = "pearson"
    COSINE = "cosine"
    ITEM = "item"


class ItemTerms(NamedTuple):
    """The terms of the item method's weighted means: the user's score of a source counts toward a film."""

    sources: NDArray[np.int32]
    films: NDArray[np.int32]
    weights: NDArray[np.float64]
    scores: NDArray[np.int8]


@dataclass(frozen=True)
class Predictions:
    """One entry per film. A film that the user rated, or that has no evidence, has NaN stars."""

    stars: NDArray[np.float64]
    evidence: NDArray[np.int32]  # the number of terms in the mean
    basis: ItemTerms | NDArray[np.float64]  # the item method's terms, or else each member's weight


@dataclass(frozen=True)
class Working:
    """The terms of one prediction's weighted mean, strongest first."""

    sources: NDArray[np.int32]  # members' rows or, for the item method, the user's own films
    weights: NDArray[np.float64]
    stars: NDArray[np.float64]


def nearest_members(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, *, limit: int
) -> Neighbours:
    """The item method lists Pearson's members."""
    return nearest(*_compare_with_others(community, own, others, method), limit)


def predict_films(
    community: Community,
    own: Marks,
    others: NDArray[np.bool_],
    method: Method,
    *,
    neighbours: int = NEIGHBOURS,
    work_limit: float = math.inf,
) -> Predictions:
    """The item method takes the user's ratings from the latest back, until it has read about `work_limit` ratings."""
    own, count = own.rated(), community.film_count
    basis: ItemTerms | NDArray[np.float64]
    sums: Iterable[NDArray[np.number]]
    if method == Method.ITEM:
        basis = _item_terms(community, own, others, work_limit)
        sums = [np.bincount(basis.films, each, count) for each in (basis.weights * basis.scores, basis.weights, None)]
    else:
        basis, by_film = _member_weights(community, own, others, method, neighbours), np.zeros((count, 3))
        for part, weights in community.by_part(basis):
            _vote(part.marks.starts, part.marks.films, part.marks.scores, weights, by_film)
        sums = by_film.T
    totals, weight, terms = sums
    evidence = terms.astype(np.int32)
    evidence[own.films] = 0
    stars = np.divide(totals, 2 * weight, out=np.full(count, np.nan), where=evidence > 0)
    return Predictions(stars.round(DECIMALS), evidence, basis)


def top_films(
    predictions: Predictions, *, limit: int, allowed: NDArray[np.bool_] | None = None
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Film columns and their stars, best first. Ties go to more evidence, then to the lower column."""
    predicted = predictions.evidence > 0
    films = np.flatnonzero(predicted if allowed is None else predicted & allowed)
    if 0 < limit < len(films):
        stars = predictions.stars[films]
        films = films[stars >= np.partition(stars, -limit)[-limit]]
    best = films[np.lexsort((-predictions.evidence[films], -predictions.stars[films]))[:limit]]
    return best, predictions.stars[best].clip(MIN_STARS, MAX_STARS)


def show_working(community: Community, predictions: Predictions, film: int) -> Working:
    """How the film got its prediction. Equal weights are listed by source."""
    basis = predictions.basis
    if isinstance(basis, ItemTerms):
        used = basis.films == film
        sources, weights, scores = basis.sources[used], basis.weights[used], basis.scores[used]
    else:
        everyones = community.scores_of(film)
        sources = np.flatnonzero((everyones > 0) & (basis > 0)).astype(np.int32)
        weights, scores = basis[sources], everyones[sources]
    order = np.lexsort((sources, -weights))
    return Working(sources[order], weights[order], scores[order] / np.float64(2))


def _compare_with_others(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    measure = Measure.COSINE if method == Method.COSINE else Measure.PEARSON
    keys, shared = zip(*(compare(own, part, measure) for part in community.parts), strict=True)
    rows = community.sources
    return np.where(others, np.concatenate(keys)[rows], EXCLUDED), np.concatenate(shared)[rows]


def _member_weights(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, neighbours: int
) -> NDArray[np.float64]:
    """0 for those who do not vote."""
    keys, shared = _compare_with_others(community, own, others, method)
    if method == Method.PEARSON:
        return np.sqrt(keys, out=np.zeros(len(keys)), where=keys > 0)
    voters, weights = nearest(keys, shared, neighbours), np.zeros(len(keys))
    weights[voters.rows] = voters.similarities
    return weights


def _item_terms(community: Community, own: Marks, others: NDArray[np.bool_], work_limit: float) -> ItemTerms:
    lists, work = [], 0
    for similar in similar_films(community, own, others):
        lists.append(similar)
        # A cached list counts in full, so that the answer does not depend on who asked before.
        work += similar.work
        if work > work_limit:
            break
    places = np.repeat(len(own.films) - 1 - np.arange(len(lists)), np.array([len(one.films) for one in lists], int))
    films = np.concatenate([np.empty(0, np.int32), *(one.films for one in lists)])
    weights = np.concatenate([np.empty(0), *(one.correlations for one in lists)])
    return ItemTerms(own.films[places], films, weights, own.scores[places])


@allocating_kernel
def _vote(
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    weights: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    """Add to each film's weighted sum of scores, the sum of their weights, and their number."""
    terms = np.zeros((MAX_SCORE + 1 - WISH, 3))
    for row in range(len(weights)):
        if weights[row] > 0:
            # A table, because a branch on whether a mark is a rating would be hard to predict.
            for score in range(1, MAX_SCORE + 1):
                terms[score - WISH, 0] = weights[row] * score
                terms[score - WISH, 1] = weights[row]
                terms[score - WISH, 2] = 1
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                film, line = np.uint32(films[at]), np.uint8(scores[at] - WISH)
                sums[film, 0] += terms[line, 0]
                sums[film, 1] += terms[line, 1]
                sums[film, 2] += terms[line, 2]
