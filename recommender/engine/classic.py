"""The three textbook methods, on live ratings and exact in double precision.

An asker is `own`, their one row of marks (private ones too), and `others`, a mask of the community's rows that they
may be matched with. It is false for their own row.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine.data import MAX_STARS, MIN_STARS, Marks, starts_of
from recommender.engine.neighbours import NOBODY, Index, Measure, Neighbours, Table, nearest
from recommender.engine.threads import kernel

NEIGHBOURS = 3
FILMS_KEPT = 50
# Sums of rounded weights leave equal means a few bits apart; rounded to this many places they tie.
DECIMALS = 12


class Method(StrEnum):
    PEARSON = "pearson"
    COSINE = "cosine"
    ITEM = "item"


@dataclass(frozen=True)
class Predictions:
    """One entry per film. A film that the asker rated, or that has no evidence, has NaN stars."""

    stars: NDArray[np.float64]
    evidence: NDArray[np.int32]


@dataclass(frozen=True)
class Working:
    """The terms of one prediction's weighted mean, strongest first."""

    sources: NDArray[np.int32]  # members' rows or, for the item method, the asker's own films
    weights: NDArray[np.float64]
    stars: NDArray[np.float64]


class Community:
    """Everyone's public marks. What askers have in common is worked out when first needed, and kept."""

    def __init__(self, ratings: Marks, film_count: int, *, workers: int = 1) -> None:
        self.ratings = ratings.rated()
        self.film_count = film_count
        self.workers = workers

    @cached_property
    def members(self) -> Index:
        return Index.of(Table.of(self.ratings), self.film_count)

    def similar_films(self, own: Marks, others: NDArray[np.bool_]) -> Neighbours:
        """The films that each of `own`'s films keeps, by those ratings and `others`'. Every mark must be a rating."""
        known, kept = self._kept
        usual = ~np.isin(own.films, self._films_seen_differently(own, others))
        missing = own.films[usual & ~known[own.films]]
        if len(missing):
            _put(kept, missing, self._search_films(missing, self.members.take_columns(missing), self._films))
            known[missing] = True
        found = Neighbours(kept.rows[own.films], kept.similarities[own.films], kept.shared[own.films])
        if not usual.all():
            films = own.films[~usual]
            raters = self._raters_with_asker(films, own.scores[~usual], others)
            index = Index.of_transposed(Table.of(Marks.stack(self.ratings, own)), self.film_count)
            _put(found, np.flatnonzero(~usual), self._search_films(films, raters, index))
        return found

    @cached_property
    def _films(self) -> Index:
        return Index.of_transposed(Table.of(self.ratings), self.film_count)

    @cached_property
    def _kept(self) -> tuple[NDArray[np.bool_], Neighbours]:
        """Which films have been searched by everyone's public ratings, and what each keeps."""
        return np.zeros(self.film_count, np.bool_), Neighbours.empty(self.film_count, FILMS_KEPT)

    def _films_seen_differently(self, own: Marks, others: NDArray[np.bool_]) -> NDArray[np.int32]:
        """The films whose correlations are not the public ones, owing to private marks or members left out."""
        left_out = self.ratings.take(np.flatnonzero(~others))
        for row in np.flatnonzero(left_out.lengths == len(own.films)).tolist():
            if np.array_equal(_fingerprint(left_out.block(row, row + 1)), _fingerprint(own)):
                return left_out.where(left_out.rows != row).films
        return own.films

    def _raters_with_asker(
        self, films: NDArray[np.int32], scores: NDArray[np.int8], others: NDArray[np.bool_]
    ) -> Table:
        """The raters among `others`, and the asker as one row past the last."""
        raters = self.members.take_columns(films)
        keep = others[raters.columns]
        starts = starts_of(keep)[raters.starts]
        return Table(
            starts + np.arange(len(starts)),
            np.insert(raters.columns[keep], starts[1:], len(self.ratings)),
            np.insert(raters.scores[keep], starts[1:], scores),
        )

    def _search_films(self, films: NDArray[np.int32], raters: Table, index: Index) -> Neighbours:
        return nearest(raters, index, Measure.PEARSON, limit=FILMS_KEPT, own_rows=films, workers=self.workers)


def nearest_members(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, *, limit: int
) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.int32]]:
    """Rows, similarities and counts of shared films, nearest first. The item method lists Pearson's members."""
    measure = Measure.COSINE if method == Method.COSINE else Measure.PEARSON
    found = nearest(Table.of(own), community.members, measure, limit=min(limit, len(others)), allowed=others)
    real = found.rows != NOBODY
    return found.rows[real], found.similarities[real], found.shared[real]


def predict_films(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, *, neighbours: int = NEIGHBOURS
) -> Predictions:
    own = own.rated()
    totals: NDArray[np.number]
    weight: NDArray[np.number]
    if method == Method.ITEM:
        _, films, weights, scores = _film_terms(community, own, others)
        totals = np.bincount(films, weights * scores, community.film_count)
        weight = np.bincount(films, weights, community.film_count)
        evidence = np.bincount(films, minlength=community.film_count).astype(np.int32)
    else:
        rows, weights = _voters(community, own, others, method, neighbours)
        ratings = community.ratings
        totals, weight, evidence = _vote(
            ratings.starts, ratings.films, ratings.scores, rows, weights, community.film_count
        )
    evidence[own.films] = 0
    stars = np.divide(totals, 2 * weight, out=np.full(community.film_count, np.nan), where=evidence > 0)
    return Predictions(stars.round(DECIMALS), evidence)


def rank_films(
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


def show_working(
    community: Community,
    own: Marks,
    others: NDArray[np.bool_],
    method: Method,
    films: ArrayLike,
    *,
    neighbours: int = NEIGHBOURS,
) -> list[Working]:
    """How each of these films got its prediction. Equal weights are listed by source."""
    wanted = np.asarray(films, np.int64)
    if method == Method.ITEM:
        sources, targets, weights, scores = _film_terms(community, own.rated(), others)
    else:
        voters, similarities = _voters(community, own, others, method, neighbours)
        say = np.zeros(len(others))
        say[voters] = similarities
        raters = community.members.take_columns(distinct := np.unique(wanted))
        sources, weights, scores = raters.columns, say[raters.columns], raters.scores
        targets = np.repeat(distinct, np.diff(raters.starts)).astype(np.int32)
    return [_working(sources, weights, scores, (targets == film) & (weights > 0)) for film in wanted]


def _working(
    sources: NDArray[np.int32], weights: NDArray[np.float64], scores: NDArray[np.int8], used: NDArray[np.bool_]
) -> Working:
    order = np.flatnonzero(used)[np.lexsort((sources[used], -weights[used]))]
    return Working(sources[order], weights[order], scores[order] / np.float64(2))


def _voters(
    community: Community, own: Marks, others: NDArray[np.bool_], method: Method, neighbours: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    limit = neighbours if method == Method.COSINE else len(others)
    rows, similarities, _ = nearest_members(community, own, others, method, limit=limit)
    return rows[similarities > 0], similarities[similarities > 0]


def _film_terms(
    community: Community, own: Marks, others: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64], NDArray[np.int8]]:
    """For each film that a rated film keeps with a positive similarity: both films, the similarity and the score."""
    kept = community.similar_films(own, others)
    positive = kept.similarities > 0
    marks = np.nonzero(positive)[0]
    return own.films[marks], kept.rows[positive], kept.similarities[positive], own.scores[marks]


def _fingerprint(marks: Marks) -> NDArray[np.int64]:
    return np.sort(marks.films.astype(np.int64) << 8 | marks.scores)


def _put(target: Neighbours, lines: NDArray[np.integer], found: Neighbours) -> None:
    target.rows[lines], target.similarities[lines], target.shared[lines] = found.rows, found.similarities, found.shared


@kernel
def _vote(
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    rows: NDArray[np.int32],
    weights: NDArray[np.float64],
    film_count: int,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int32]]:
    """Each film's weighted sum of these members' scores, the sum of their weights, and their number."""
    totals, weight, evidence = np.zeros(film_count), np.zeros(film_count), np.zeros(film_count, np.int32)
    for voter in range(len(rows)):
        say = weights[voter]
        for at in range(np.uint64(starts[rows[voter]]), np.uint64(starts[rows[voter] + 1])):
            film = np.uint32(films[at])
            totals[film] += say * scores[at]
            weight[film] += say
            evidence[film] += 1
    return totals, weight, evidence
