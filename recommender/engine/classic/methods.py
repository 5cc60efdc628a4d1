"""The three textbook methods, on live ratings and exact in double precision.

An user is `own`, their one row of marks (private ones too), and `others`, a mask of the community's rows that they
may be matched with. It is false for their own row.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine.classic.community import Community, Terms
from recommender.engine.classic.neighbours import Measure
from recommender.engine.data import MAX_SCORE, MAX_STARS, MIN_STARS, WISH, Marks
from recommender.engine.selection import select_best
from recommender.engine.threads import kernel

NEIGHBOURS = 3
# Sums of rounded weights leave equal means a few bits apart; rounded to this many places they tie.
DECIMALS = 12


class Method(StrEnum):
    PEARSON = "pearson"
    COSINE = "cosine"
    ITEM = "item"


@dataclass(frozen=True)
class Predictions:
    """One entry per film. A film that the user rated, or that has no evidence, has NaN stars."""

    stars: NDArray[np.float64]
    evidence: NDArray[np.int32]
    basis: Terms | NDArray[np.float64]  # the item method's terms, or else each member's say


@dataclass(frozen=True)
class Working:
    """The terms of one prediction's weighted mean, strongest first."""

    sources: NDArray[np.int32]  # members' rows or, for the item method, the user's own films
    weights: NDArray[np.float64]
    stars: NDArray[np.float64]


def nearest_members(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, *, limit: int
) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.int32]]:
    """Rows, similarities and counts of shared films, nearest first. The item method lists Pearson's members."""
    keys, shared = community.compare(own, Measure.COSINE if method == Method.COSINE else Measure.PEARSON)
    rows = np.empty(min(limit, len(others)), np.int32)
    rows = rows[: select_best(np.where(others, keys, -np.inf), shared, rows)]
    return rows, np.copysign(np.sqrt(abs(keys[rows])), keys[rows]), shared[rows]


def predict_films(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, *, neighbours: int = NEIGHBOURS
) -> Predictions:
    own, count = own.rated(), community.film_count
    basis: Terms | NDArray[np.float64]
    sums: Iterable[NDArray[np.number]]
    if method == Method.ITEM:
        lines, films, weights = community.similar_films(own, others).best()
        basis = Terms(own.films[lines], films, weights, own.scores[lines])
        sums = (np.bincount(films, each, count) for each in (weights * basis.scores, weights, None))
    else:
        basis, by_film = _say(community, own, others, method, neighbours), np.zeros((count, 3))
        for part, say in community.by_part(basis):
            _vote(part.marks.starts, part.marks.films, part.marks.scores, say, by_film)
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


def show_working(community: Community, predictions: Predictions, films: ArrayLike) -> list[Working]:
    """How each of these films got its prediction. Equal weights are listed by source."""
    wanted, basis = np.asarray(films, np.int32), predictions.basis
    terms = basis if isinstance(basis, Terms) else community.votes(basis, np.unique(wanted))
    used = np.flatnonzero(np.isin(terms.films, wanted) & (terms.weights > 0))
    used = used[np.lexsort((terms.sources[used], -terms.weights[used]))]
    of_each = (used[terms.films[used] == film] for film in wanted)
    return [Working(terms.sources[at], terms.weights[at], terms.scores[at] / np.float64(2)) for at in of_each]


def _say(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, neighbours: int
) -> NDArray[np.float64]:
    """Each member's weight, which is 0 for those who do not vote."""
    say = np.zeros(len(others))
    if method == Method.PEARSON:
        np.sqrt(community.compare(own, Measure.PEARSON)[0].clip(min=0), out=say, where=others)
    else:
        rows, similarities, _ = nearest_members(community, own, others, method, limit=neighbours)
        say[rows] = similarities
    return say


@kernel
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
