"""Ratings by film, packed so that summing over a film's raters takes one addition for each."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import MAX_SCORE, Marks
from recommender.engine.rows import check_range
from recommender.engine.threads import kernel

# Scores are small integers, so one 32-bit word holds a count, a sum and a sum of squares of up to 127 of them.
BATCH = 127
SUM_SHIFT, SQUARE_SHIFT = 7, 18
SUM_MASK = (1 << (SQUARE_SHIFT - SUM_SHIFT)) - 1
WORDS = np.array([1 | score << SUM_SHIFT | score**2 << SQUARE_SHIFT for score in range(MAX_SCORE + 1)], np.int64)
ROW_SHIFT = 32


@dataclass(frozen=True)
class Index:
    starts: NDArray[np.int64]  # of each film
    entries: NDArray[np.int64]  # a row above the word of its score, so that one load fetches both
    squares: NDArray[np.float64]  # each row's sum of squared scores

    @classmethod
    def of(cls, marks: Marks, film_count: int) -> Self:
        check_range("film", marks.films, film_count)
        rated = marks.rated()
        return cls(*_transpose(rated.starts, rated.films, rated.scores, film_count))

    def __len__(self) -> int:
        return len(self.squares)

    @property
    def film_count(self) -> int:
        return len(self.starts) - 1

    def widened(self, film_count: int) -> Self:
        added = film_count - self.film_count
        return replace(self, starts=np.pad(self.starts, (0, added), "edge")) if added else self

    def ratings_of(self, films: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int8]]:
        """The row, the film and the score of each."""
        firsts, ends = self.starts[films], self.starts[films + 1]
        entries = np.concatenate([self.entries[:0], *(self.entries[a:b] for a, b in zip(firsts, ends, strict=True))])
        rows, scores = entries >> ROW_SHIFT, entries >> SUM_SHIFT & SUM_MASK
        return rows.astype(np.int32), np.repeat(films, ends - firsts), scores.astype(np.int8)


@kernel
def _transpose(
    starts: NDArray[np.int64], columns: NDArray[np.int32], scores: NDArray[np.int8], column_count: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    # Counted two places up, the offsets end as the new starts once each has been advanced through its column.
    offsets = np.zeros(column_count + 2, np.int64)
    for column in columns:
        offsets[column + 2] += 1
    for column in range(column_count):
        offsets[column + 2] += offsets[column + 1]
    entries, squares = np.empty(len(columns), np.int64), np.empty(len(starts) - 1)
    for row in range(len(squares)):
        square = 0
        for at in range(starts[row], starts[row + 1]):
            place = offsets[columns[at] + 1]
            offsets[columns[at] + 1] = place + 1
            entries[place] = row << ROW_SHIFT | WORDS[scores[at]]
            square += scores[at] * scores[at]
        squares[row] = square
    return offsets[:-1], entries, squares
