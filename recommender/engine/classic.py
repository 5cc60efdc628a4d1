"""The three textbook methods, on live ratings and exact in double precision.

An asker is `own`, their one row of marks (private ones too), and `others`, a mask of the community's rows that they
may be matched with. It is false for their own row.
"""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine import kept_films
from recommender.engine.data import MAX_SCORE, MAX_STARS, MIN_STARS, UNSCORED, WISH, Marks
from recommender.engine.kept_films import Lists, Memory, Part, View
from recommender.engine.neighbours import NOBODY, Measure, Table, compare_with_all, select_best
from recommender.engine.threads import kernel

NEIGHBOURS = 3
FILMS_KEPT = 50
# Sums of rounded weights leave equal means a few bits apart; rounded to this many places they tie.
DECIMALS = 12
SCORE_BITS, MEMBER_SHIFT = 4, 35

T = TypeVar("T", bound=np.generic)


class Method(StrEnum):
    PEARSON = "pearson"
    COSINE = "cosine"
    ITEM = "item"


class Terms(NamedTuple):
    """Terms of weighted means: who or what gives the score, to which film, and with how much say."""

    sources: NDArray[np.int32]
    films: NDArray[np.int32]
    weights: NDArray[np.float64]
    scores: NDArray[np.int8]


@dataclass(frozen=True)
class Predictions:
    """One entry per film. A film that the asker rated, or that has no evidence, has NaN stars."""

    stars: NDArray[np.float64]
    evidence: NDArray[np.int32]
    basis: Terms | NDArray[np.float64]  # the item method's terms, or else each member's say


@dataclass(frozen=True)
class Working:
    """The terms of one prediction's weighted mean, strongest first."""

    sources: NDArray[np.int32]  # members' rows or, for the item method, the asker's own films
    weights: NDArray[np.float64]
    stars: NDArray[np.float64]


class Community:
    """Everyone's public marks: those that it began with, and the rows that have changed since.

    What askers have in common is worked out when first needed, and is handed on by `updated`.
    """

    def __init__(self, ratings: Marks, film_count: int, *, workers: int = 1) -> None:
        Table(ratings.starts, ratings.films, ratings.scores).check_width(film_count)
        self.film_count, self.workers = film_count, workers
        self.first, self.later = Part(ratings, film_count), Part(ratings.take([]), film_count)
        self.sources = np.arange(len(ratings))  # each row's place among the rows of both parts
        self.memory, self.version = Memory(film_count, FILMS_KEPT), 1
        self.changed_at = np.zeros(film_count, np.int64)

    def __len__(self) -> int:
        return len(self.sources)

    def updated(self, rows: NDArray[np.int64], changed: NDArray[np.bool_], marks: Marks, film_count: int) -> Self:
        """The next version, which costs no more than its changes. A version must be updated only once.

        `rows` holds each member's row in this version or NOBODY, and `marks` a row for each who is new or `changed`.
        """
        kept = self.sources[rows[~changed]]
        is_later = kept >= len(self.first.marks)
        later = Marks.stack(self.later.marks.take(kept[is_later] - len(self.first.marks)), marks)
        places = len(self.first.marks) + np.arange(len(later))
        kept[is_later] = places[: is_later.sum()]

        new = copy.copy(self)
        new.film_count = max(film_count, self.film_count, int(marks.films.max(initial=NOBODY)) + 1)
        new.later, new.version = Part(later, new.film_count), self.version + 1
        new.sources = np.empty(len(rows), np.int64)
        new.sources[~changed], new.sources[changed] = kept, places[is_later.sum() :]
        is_replaced = np.ones(len(self), np.bool_)
        is_replaced[rows[~changed]] = False
        replaced = np.flatnonzero(is_replaced)
        new.changed_at = np.pad(self.changed_at, (0, new.film_count - self.film_count))
        new.changed_at[_differences(self.take(replaced), replaced, marks, rows[changed])] = new.version
        return new

    def by_part(self, values: NDArray[T]) -> list[tuple[Part, NDArray[T]]]:
        """Each part, with a value for each of its rows. One that has been replaced gets zero."""
        spread = np.zeros(len(self.first.marks) + len(self.later.marks), values.dtype)
        spread[self.sources] = values
        return [(self.first, spread[: len(self.first.marks)]), (self.later, spread[len(self.first.marks) :])]

    def take(self, rows: NDArray[np.int64]) -> Marks:
        sources, first = self.sources[rows], self.first.marks
        is_later = sources >= len(first)
        parts = first.take(sources[~is_later]), self.later.marks.take(sources[is_later] - len(first))
        return Marks.stack(*parts).take(np.argsort(np.argsort(is_later, kind="stable")))

    def compare(self, own: Marks, measure: Measure) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        indexes = (part.index.widened(self.film_count) for part in (self.first, self.later))
        keys, shared = zip(*(compare_with_all(Table.of(own), index, measure) for index in indexes), strict=True)
        return np.concatenate(keys)[self.sources], np.concatenate(shared)[self.sources]

    def votes(self, say: NDArray[np.float64], films: NDArray[np.int32]) -> Terms:
        """The ratings of these films."""
        found = []
        for part, numbers in self.by_part(np.arange(1, len(self) + 1, dtype=np.int32)):
            raters = part.index.widened(self.film_count).take_columns(films)
            rows = numbers[raters.columns] - 1
            used = rows != NOBODY
            rated = np.repeat(films, np.diff(raters.starts))
            found.append((rows[used], rated[used], say[rows[used]], raters.scores[used]))
        return Terms(*map(np.concatenate, zip(*found, strict=True)))

    def similar_films(self, own: Marks, others: NDArray[np.bool_]) -> Lists:
        """The films that each of `own`'s films keeps, by those ratings and `others`'. Every mark must be a rating."""
        Table.of(own).check_width(self.film_count)
        unusual = self._films_seen_differently(own, others)
        usual = ~np.isin(own.films, unusual)
        usual &= len(unusual) < usual.sum()
        public = View(self.by_part(np.ones(len(self), np.bool_)), self.film_count, self.workers)
        lists = Lists.empty(len(own.films), FILMS_KEPT)
        lists.put(usual, self.memory.recall(public, own.films[usual], self.version, self.changed_at))
        if len(unusual):
            parts = [*self.by_part(others), (Part(own, self.film_count), np.ones(1, np.bool_))]
            kept_films.renew(lists, View(parts, self.film_count, self.workers), own.films, usual, unusual)
        return lists

    def _films_seen_differently(self, own: Marks, others: NDArray[np.bool_]) -> NDArray[np.int32]:
        """The films whose ratings are not the public ones, owing to private marks or members left out."""
        left_out = self.take(np.flatnonzero(~others))
        # The asker may stand in for any row that is left out, and the most alike leaves the fewest differences.
        alike = np.bincount(left_out.rows[np.isin(_ratings(left_out), _ratings(own))], minlength=1).argmax()
        return _differences(left_out, np.arange(len(left_out)), own, np.array([alike]))


def _ratings(marks: Marks) -> NDArray[np.int64]:
    """A number for each pair of film and score."""
    pairs: NDArray[np.int64] = marks.films.astype(np.int64) << SCORE_BITS | marks.scores.clip(min=UNSCORED)
    return pairs


def _differences(
    before: Marks, members_before: NDArray[np.int64], after: Marks, members_after: NDArray[np.int64]
) -> NDArray[np.int32]:
    """The films to which some member gave another rating, or a rating on one side only."""
    sides = (before.rated(), members_before), (after.rated(), members_after)
    old, new = (members[marks.rows] << MEMBER_SHIFT | _ratings(marks) for marks, members in sides)
    # Newcomers share a number, so their ratings can repeat.
    differing = np.concatenate([old[~np.isin(old, new)], new[~np.isin(new, old)]])
    return np.unique((differing & (1 << MEMBER_SHIFT) - 1) >> SCORE_BITS).astype(np.int32)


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
