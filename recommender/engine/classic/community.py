"""The ratings that the classic methods read, which follow every change without being copied."""

import copy
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from recommender.engine.classic import kept_films
from recommender.engine.classic.kept_films import Lists, Memory, Part, View
from recommender.engine.classic.neighbours import Measure, compare_with_all
from recommender.engine.data import UNSCORED, Marks
from recommender.engine.rows import NOBODY, check_range

FILMS_KEPT = 50
ANSWERS_KEPT = 4
SCORE_BITS, MEMBER_SHIFT = 4, 35

T = TypeVar("T", bound=np.generic)


class Terms(NamedTuple):
    """Terms of weighted means: who or what gives the score, to which film, and with how much say."""

    sources: NDArray[np.int32]
    films: NDArray[np.int32]
    weights: NDArray[np.float64]
    scores: NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Answer:
    """The lists of an user who saw other ratings than the public did: theirs added, and those left out taken away."""

    version: int
    own: Marks
    left_out: Marks
    lists: Lists


class Community:
    """Everyone's public marks: those that it began with, and the rows that have changed since.

    What users have in common is worked out when first needed, and is handed on by `updated`.
    """

    def __init__(self, ratings: Marks, film_count: int, *, workers: int = 1) -> None:
        check_range("film", ratings.films, film_count)
        self.film_count, self.workers = film_count, workers
        self.first, self.later = Part(ratings, film_count), Part(ratings.take([]), film_count)
        self.sources = np.arange(len(ratings))  # each row's place among the rows of both parts
        self.memory, self.version = Memory(film_count, FILMS_KEPT), 1
        self.changed_at = np.zeros(film_count, np.int64)
        self.answers: list[Answer] = []

    def __len__(self) -> int:
        return len(self.sources)

    def updated(self, rows: NDArray[np.int64], changed: NDArray[np.bool_], marks: Marks, film_count: int) -> Self:
        """The next version, which copies only changed marks. A version must be updated only once.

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
        keys, shared = zip(*(compare_with_all(own, index, measure) for index in indexes), strict=True)
        return np.concatenate(keys)[self.sources], np.concatenate(shared)[self.sources]

    def votes(self, say: NDArray[np.float64], films: NDArray[np.int32]) -> Terms:
        """The ratings of these films."""
        found = []
        # Numbered from 1, so that a replaced row's zero becomes NOBODY.
        for part, numbers in self.by_part(np.arange(1, len(self) + 1, dtype=np.int32)):
            raters, rated, scores = part.index.widened(self.film_count).ratings_of(films)
            rows = numbers[raters] - 1
            used = rows != NOBODY
            found.append((rows[used], rated[used], say[rows[used]], scores[used]))
        return Terms(*map(np.concatenate, zip(*found, strict=True)))

    def similar_films(self, own: Marks, others: NDArray[np.bool_]) -> Lists:
        """The films that each of `own`'s films keeps, by those ratings and `others`'. Every mark must be a rating."""
        check_range("film", own.films, self.film_count)
        left_out = self.take(np.flatnonzero(~others))
        unusual = _films_seen_differently(own, left_out)
        if not len(unusual):
            return self._public_lists(own.films)
        lists = Lists.empty(len(own.films), FILMS_KEPT)
        earlier, changed = self._nearest_answer(own, left_out)
        if earlier and len(changed) < len(unusual):
            lines = np.full(self.film_count, NOBODY)
            lines[earlier.own.films] = np.arange(len(earlier.own.films))
            known = lines[own.films] != NOBODY
            lists.put(known, earlier.lists.take(lines[own.films[known]]))
        else:
            earlier, changed, known = None, unusual, ~np.isin(own.films, unusual)
            known &= len(unusual) < known.sum()
            lists.put(known, self._public_lists(own.films[known]))
        parts = [*self.by_part(others), (Part(own, self.film_count), np.ones(1, np.bool_))]
        kept_films.renew(lists, View(parts, self.film_count, self.workers), own.films, known, changed)
        latest = [answer for answer in self.answers if answer is not earlier][1 - ANSWERS_KEPT :]
        self.answers[:] = [*latest, Answer(self.version, own, left_out, lists)]
        return lists

    def _public_lists(self, films: NDArray[np.int32]) -> Lists:
        public = View(self.by_part(np.ones(len(self), np.bool_)), self.film_count, self.workers)
        return self.memory.recall(public, films, self.version, self.changed_at)

    def _nearest_answer(self, own: Marks, left_out: Marks) -> tuple[Answer | None, NDArray[np.int32]]:
        """The kept answer that needs the fewest films corrected, and those films. Whose it was does not matter."""
        rows = np.arange(len(left_out))
        found: list[tuple[Answer | None, NDArray[np.int32]]] = []
        for answer in list(self.answers):
            if answer.version <= self.version and len(answer.left_out) == len(left_out):
                changed = (
                    np.flatnonzero(self.changed_at > answer.version).astype(np.int32),
                    _differences(answer.own, np.zeros(1, np.int64), own, np.zeros(1, np.int64)),
                    _differences(answer.left_out, rows, left_out, rows),
                )
                found.append((answer, np.unique(np.concatenate(changed))))
        return min(found, key=lambda one: len(one[1]), default=(None, own.films))


def _films_seen_differently(own: Marks, left_out: Marks) -> NDArray[np.int32]:
    """The films whose ratings are not the public ones, owing to private marks or members left out."""
    # The user may stand in for any row that is left out, and the most alike leaves the fewest differences.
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
