"""The public ratings that the classic methods read, by member and by film."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import MAX_SCORE, UNSCORED, Marks

T = TypeVar("T", bound=np.generic)

# Scores are small integers, so the bit fields of one 32-bit word hold the count, the sum and the sum of squares of up
# to 127 of them. Adding PACKED[score] to such a word updates all three at once.
BATCH = 127
SUM_SHIFT, SQUARE_SHIFT = 7, 18
SUM_MASK = (1 << (SQUARE_SHIFT - SUM_SHIFT)) - 1
PACKED = np.array([1 | score << SUM_SHIFT | score**2 << SQUARE_SHIFT for score in range(MAX_SCORE + 1)], np.int64)
ROW_SHIFT = 32


@dataclass(frozen=True)
class Ratings:
    """Some members' marks, with an inverted index that lists the ratings of each film."""

    marks: Marks
    film_starts: NDArray[np.int64]  # where each film's entries begin
    entries: NDArray[np.int64]  # a row in the high half and PACKED[score] in the low, so that one load fetches both
    squares: NDArray[np.float64]  # each row's sum of squared scores

    @classmethod
    def of(cls, marks: Marks, film_count: int) -> Self:
        check_films(marks, film_count)
        scores = marks.scores.clip(min=UNSCORED)
        matrix = sparse.csr_array((scores, marks.films, marks.starts), shape=(len(marks), film_count)).tocsc()
        matrix.eliminate_zeros()
        entries = matrix.indices.astype(np.int64) << ROW_SHIFT | PACKED[matrix.data]
        squares = np.bincount(matrix.indices, matrix.data**2, len(marks)).astype(np.float64)
        return cls(marks, matrix.indptr.astype(np.int64), entries, squares)

    def __len__(self) -> int:
        return len(self.marks)

    @property
    def film_count(self) -> int:
        return len(self.film_starts) - 1

    def widened(self, film_count: int) -> Self:
        """The same ratings in a catalogue that has grown."""
        return replace(self, film_starts=np.pad(self.film_starts, (0, film_count - self.film_count), "edge"))

    def of_film(self, film: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows that rated it, and their scores."""
        entries = self.entries[self.film_starts[film] : self.film_starts[film + 1]]
        return entries >> ROW_SHIFT, entries >> SUM_SHIFT & SUM_MASK


class SimilarFilms(NamedTuple):
    """One film's neighbours under the item method, best first."""

    films: NDArray[np.int32]
    correlations: NDArray[np.float64]
    work: int  # the ratings that were read, and the films that were compared, to find them


@dataclass(frozen=True)
class Community:
    """Everyone's public ratings at one moment, a row for each member.

    They come in parts, so that a large snapshot need not be copied or indexed again when a few members change theirs.
    """

    parts: tuple[Ratings, ...]
    sources: NDArray[np.int64]  # each member's row in the parts laid end to end; the other rows are out of date
    similar_films: dict[int, SimilarFilms] = field(default_factory=dict, init=False)  # the item method's cache

    @classmethod
    def of(cls, marks: Marks, film_count: int) -> Self:
        return cls((Ratings.of(marks, film_count),), np.arange(len(marks)))

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def film_count(self) -> int:
        return self.parts[0].film_count

    def by_part(self, values: NDArray[T]) -> list[tuple[Ratings, NDArray[T]]]:
        """Spread a value for each member over the rows of each part. Rows that are out of date get zero."""
        ends = np.cumsum([len(part) for part in self.parts])
        spread = np.zeros(ends[-1], values.dtype)
        spread[self.sources] = values
        return list(zip(self.parts, np.split(spread, ends[:-1]), strict=True))

    def scores_of(self, film: int) -> NDArray[np.int8]:
        """Each member's score of the film, or 0."""
        columns = [np.zeros(len(part), np.int8) for part in self.parts]
        for part, column in zip(self.parts, columns, strict=True):
            rows, scores = part.of_film(film)
            column[rows] = scores
        return np.concatenate(columns)[self.sources]


def check_films(marks: Marks, film_count: int) -> None:
    """Kernels do not check bounds, so a film beyond the catalogue would corrupt memory."""
    if marks.films.min(initial=0) < 0 or marks.films.max(initial=-1) >= film_count:
        raise IndexError(f"There are {film_count} films, but marks name {marks.films.min()} to {marks.films.max()}.")
