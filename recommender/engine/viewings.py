"""What a shard's members have watched, by member and by film."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.data import WISH, Marks
from recommender.engine.pools import Shard
from recommender.engine.rows import Rows, check_range


@dataclass(frozen=True)
class Viewings:
    """The values are stars, or 0 for a film that was watched without a score."""

    first_row: int
    by_member: Rows
    by_film: Rows


def arrange_viewings(shard: Shard, film_count: int) -> Viewings:
    check_range("film", shard.marks.films, film_count)
    by_member = stars_of(watched(shard.marks))
    return Viewings(shard.first_row, by_member, by_member.transposed(film_count))


def watched(marks: Marks) -> Marks:
    keep = marks.scores != WISH
    return marks if keep.all() else marks.where(keep)


def stars_of(marks: Marks) -> Rows:
    return Rows(marks.starts, marks.films, marks.scores * np.float32(0.5))
