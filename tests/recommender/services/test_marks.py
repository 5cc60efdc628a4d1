import numpy as np
import pytest

from moviesite.catalog.models import Film
from moviesite.ratings.models import Mark
from recommender.engine.data import UNDATED, UNSCORED, WISH, Marks
from recommender.services.marks import ABSENT, in_columns, positions, read_marks, replace_rows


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


@pytest.mark.parametrize("spacing", [1, 10**6])
def test_ids_are_found_alike_by_table_and_by_search(spacing):
    ids, asked = np.array([0, 2, 5]) * spacing, np.array([5, 0, 1, 2, 9, 2, 2, 2, 2, 2]) * spacing
    assert positions(ids, [*asked[:5], -3]).tolist() == [2, 0, ABSENT, 1, ABSENT, ABSENT]
    assert in_columns(marks_of([asked.tolist()]), ids).films.tolist() == [2, 0, 1, 1, 1, 1, 1, 1]


def test_marks_are_read_by_moment_and_then_in_the_order_that_they_were_stored(mei, omar):
    films = [Film.objects.create(title_en=f"Part {number}").pk for number in range(4)]
    omar.marks.create(film_id=films[2], score=10, moment=50)
    omar.marks.create(film_id=films[0], status=Mark.Status.WISH, moment=50)
    omar.marks.create(film_id=films[1], moment=None)
    omar.marks.create(film_id=films[3], score=1, moment=-86_400)

    marks = read_marks(Mark.objects.all(), np.array([mei.pk, omar.pk]))

    assert marks.lengths.tolist() == [0, 4]
    assert list(zip(marks.films, marks.scores, marks.moments, strict=True)) == [
        (films[3], 1, -86_400),
        (films[1], UNSCORED, UNDATED),
        (films[2], 10, 50),
        (films[0], WISH, 50),
    ]
