import numpy as np
import pytest

from recommender.engine.data import Marks
from recommender.services.marks import ABSENT, replace_rows


def marks_of(rows):
    films = [film for row in rows for film in row]
    owners = [number for number, row in enumerate(rows) for _film in row]
    return Marks.from_columns(owners, films, [8] * len(films), [0] * len(films), row_count=len(rows))


@pytest.mark.parametrize("seed", range(20))
def test_each_absent_row_is_replaced_by_the_next_fresh_one(seed):
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(rng.random(12) < seed / 19)
    rows[rng.random(len(rows)) < 0.4] = ABSENT
    old, fresh = ([rng.choice(99, rng.integers(4)).tolist() for _ in range(n)] for n in (12, sum(rows == ABSENT)))

    replaced = replace_rows(marks_of(old), rows, marks_of(fresh))

    expected = [fresh.pop(0) if row == ABSENT else old[row] for row in rows]
    assert [replaced.block(row, row + 1).films.tolist() for row in range(len(replaced))] == expected
