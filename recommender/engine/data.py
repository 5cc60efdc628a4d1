"""What the engine is given. Members are rows and films are columns; the services map both to primary keys."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Matrix: TypeAlias = "csr_array[np.float32, tuple[int, int]]"

# A score is 1 to 10 half stars, or one of these.
UNSCORED = 0
WISH = -1
MAX_SCORE = 10
MIN_STARS, MAX_STARS = 0.5, 5.0
LIKED_SCORE = 8
UNDATED = 0
UNKNOWN_YEAR = 0
DAY = 86_400
YEAR = 365.25 * DAY


@dataclass(frozen=True)
class Marks:
    """Members' marks in CSR layout: row r runs from `starts[r]` to `starts[r + 1]`.

    Each row goes from its oldest mark to its newest, undated ones first. scipy's matrices would not keep that order.
    """

    starts: NDArray[np.int64]
    films: NDArray[np.int32]
    scores: NDArray[np.int8]
    moments: NDArray[np.int64]  # Unix seconds, or UNDATED

    @classmethod
    def from_columns(
        cls, rows: ArrayLike, films: ArrayLike, scores: ArrayLike, moments: ArrayLike, *, row_count: int
    ) -> Self:
        """Marks of one member with the same moment keep the order in which they are given."""
        rows, moments = np.asarray(rows, np.int64), np.asarray(moments, np.int64)
        order = order_within_rows(rows, moments)
        return cls(
            starts_of(np.bincount(rows, minlength=row_count)),
            np.asarray(films, np.int32)[order],
            np.asarray(scores, np.int8)[order],
            moments[order],
        )

    @classmethod
    def stack(cls, *parts: Self) -> Self:
        """If only one part has marks, they are not copied."""
        starts = starts_of(np.concatenate([part.lengths for part in parts]))
        filled = [part for part in parts if len(part.films)]
        if len(filled) == 1:
            return replace(filled[0], starts=starts)
        return cls(
            starts,
            np.concatenate([part.films for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.moments for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @property
    def rows(self) -> NDArray[np.int32]:
        """The row of each mark."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def block(self, start: int, stop: int) -> Self:
        """Consecutive rows, without copying the marks."""
        span = slice(self.starts[start], self.starts[stop])
        starts = self.starts[start : stop + 1] - self.starts[start]
        return type(self)(starts, self.films[span], self.scores[span], self.moments[span])

    def take(self, rows: ArrayLike) -> Self:
        """These rows, in this order."""
        rows = np.asarray(rows, np.int64)
        return self.spans(self.starts[rows], self.starts[rows + 1])

    def spans(self, firsts: NDArray[np.int64], ends: NDArray[np.int64]) -> Self:
        """One row for each span of marks."""
        starts = starts_of(ends - firsts)
        if starts[-1] == len(self.films) and np.array_equal(firsts, starts[:-1]):
            return replace(self, starts=starts)  # No mark is left out or moved.
        picked = np.repeat(firsts - starts[:-1], ends - firsts)
        picked += np.arange(len(picked))
        return type(self)(starts, self.films[picked], self.scores[picked], self.moments[picked])

    def where(self, keep: NDArray[np.bool_]) -> Self:
        """The same rows with only some of their marks."""
        kept = np.flatnonzero(keep)
        return type(self)(np.searchsorted(kept, self.starts), self.films[kept], self.scores[kept], self.moments[kept])

    def rated(self) -> Self:
        keep = self.scores > UNSCORED
        return self if keep.all() else self.where(keep)

    def watched(self) -> Self:
        keep = self.scores != WISH
        return self if keep.all() else self.where(keep)

    @property
    def stars(self) -> Floats:
        return self.scores * np.float32(0.5)

    def to_matrix(self, film_count: int, values: NDArray[np.floating] | None = None) -> Matrix:
        """Members by films, with a value for each mark (1 by default).

        It shares `films` with these marks, so call nothing on it that sorts its indices, such as `sum_duplicates`.
        """
        values = np.ones(len(self.films), np.float32) if values is None else values
        from scipy.sparse import csr_array  # Commands that only store marks start sooner without scipy.

        # With 64-bit starts, scipy would copy the films to match.
        starts = self.starts.astype(np.int32) if len(self.films) < 2**31 else self.starts
        return csr_array((values, self.films, starts), shape=(len(self), film_count))


@dataclass(frozen=True)
class Labels:
    """Each film's genres, directors or countries in CSR layout, as label numbers below `count`."""

    starts: NDArray[np.int64]
    labels: NDArray[np.int32]
    count: int

    @classmethod
    def from_pairs(cls, films: ArrayLike, keys: ArrayLike, *, film_count: int) -> Self:
        films = np.asarray(films, np.int64)
        distinct, labels = np.unique(np.asarray(keys), return_inverse=True)
        order = order_within_rows(films, labels)
        return cls(starts_of(np.bincount(films, minlength=film_count)), labels[order].astype(np.int32), len(distinct))


@dataclass(frozen=True)
class FilmFacts:
    """One entry for every film in the catalogue, marked or not."""

    years: NDArray[np.int16]  # or UNKNOWN_YEAR
    genres: Labels
    directors: Labels
    countries: Labels
    series: NDArray[np.int32]  # the films of one series share a number
    cast: Labels | None = None
    themes: Labels | None = None
    fame: Floats | None = None  # the catalogue's, from 1 to 5, or 0 if unknown
    regard: Floats | None = None  # from 1 to 10, or 0
    released: NDArray[np.int64] | None = None  # Unix seconds, or UNDATED

    def __len__(self) -> int:
        return len(self.years)

    def release_years(self) -> Floats:
        """With their fractions. A film with no date came out in mid-year, and one with no year in the median one."""
        known = self.years != UNKNOWN_YEAR
        years = np.where(known, self.years, np.median(self.years[known]) if known.any() else 0) + 0.5
        if self.released is not None:
            years = np.where(self.released == UNDATED, years, year_at(self.released))
        return years.astype(np.float32)


@dataclass(frozen=True)
class TrainingSet:
    """Public marks only, with no empty row: the site's members first, then the raters of reference ratings."""

    marks: Marks
    member_count: int
    facts: FilmFacts
    now: int  # the real clock, in Unix seconds


def year_at(moments: NDArray[np.int64] | int) -> NDArray[np.float64]:
    return np.asarray(1970 + moments / YEAR, np.float64)


def order_within_rows(rows: NDArray[np.int64], keys: NDArray[np.int64]) -> NDArray[np.intp]:
    """By row and then by key, ties in the order given. It is quickest when the rows are in order already."""
    least = int(keys.min(initial=0))
    span = int(keys.max(initial=0)) - least + 1
    if span * (int(rows.max(initial=0)) + 1) >= 2**63:
        return np.lexsort((keys, rows))
    return np.argsort(rows * span + (keys - least), kind="stable")


def starts_of(lengths: NDArray[np.integer] | NDArray[np.bool_]) -> NDArray[np.int64]:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
