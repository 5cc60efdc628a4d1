"""A shard's marks as sparse matrices, and the totals that it reports for each film."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.engine.data import Matrix
from recommender.engine.pools import Shard
from recommender.engine.rows import check_range


@dataclass(frozen=True)
class Viewings:
    """Both matrices are members by films."""

    first_row: int
    watched: Matrix  # 1 for each film watched, with or without a score
    ratings: Matrix  # stars

    @classmethod
    def of(cls, shard: Shard, film_count: int) -> Self:
        check_range("film", shard.marks.films, film_count)
        watched, rated = shard.marks.watched(), shard.marks.rated()
        return cls(shard.first_row, watched.to_matrix(film_count), rated.to_matrix(film_count, rated.stars))

    @property
    def raters(self) -> NDArray[np.intp]:
        """The rows of the members who have rated something."""
        return np.flatnonzero(np.diff(self.ratings.indptr))


class FilmTotals(NamedTuple):
    """They add up over shards."""

    viewers: NDArray[np.int64]
    raters: NDArray[np.int64]
    stars: NDArray[np.float64]
    rater_activity: NDArray[np.float64]  # the sum over a film's raters of log(1 + their number of ratings)


def total_films(shard: Viewings) -> FilmTotals:
    ratings = shard.ratings
    rated: Matrix = csr_array((np.ones_like(ratings.data), ratings.indices, ratings.indptr), shape=ratings.shape)
    ones = np.ones(ratings.shape[0], np.float32)
    return FilmTotals(
        viewers=(ones @ shard.watched).astype(np.int64),
        raters=(ones @ rated).astype(np.int64),
        stars=(ones @ ratings).astype(np.float64),
        rater_activity=(np.log1p(np.diff(ratings.indptr), dtype=np.float32) @ rated).astype(np.float64),
    )
