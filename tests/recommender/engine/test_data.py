import numpy as np
import pytest

from recommender.engine.data import Marks


def as_lists(marks):
    return [marks.block(row, row + 1).films.tolist() for row in range(len(marks))]


def test_a_row_runs_from_oldest_to_newest_and_ties_keep_their_order():
    marks = Marks.from_columns([1, 1, 1, 1], [7, 9, 8, 6], [5] * 4, [30, 20, 20, 0], row_count=3)
    assert as_lists(marks) == [[], [6, 9, 8, 7], []]


@pytest.mark.parametrize("seed", range(20))
def test_taking_filtering_and_stacking_agree_with_plain_lists(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(0, 30)
    marks = Marks.from_columns(rng.integers(0, 6, count), np.arange(count), [5] * count, [0] * count, row_count=6)
    lists, rows = as_lists(marks), rng.integers(0, 6, 4)

    assert as_lists(marks.take(rows)) == [lists[row] for row in rows]
    assert as_lists(marks.where(marks.films % 2 == 0)) == [[film for film in row if film % 2 == 0] for row in lists]
    assert as_lists(Marks.stack(marks, marks.block(2, 4))) == lists + lists[2:4]


@pytest.mark.parametrize("farthest", [5, 2**62])
def test_rows_are_ordered_as_by_two_stable_sorts_whatever_the_moments(farthest):
    rng = np.random.default_rng(0)
    rows, moments = rng.integers(0, 6, 200), rng.choice([-farthest, -1, 0, 3, farthest], 200)
    marks = Marks.from_columns(rows, np.arange(200), [5] * 200, moments, row_count=6)
    assert marks.films.tolist() == sorted(range(200), key=lambda at: (rows[at], moments[at]))


@pytest.mark.parametrize(("rows", "expected"), [([1, 3], [[7], [8]]), ([3, 1], [[8], [7]]), ([1, 1], [[7], [7]])])
def test_taking_as_many_marks_as_there_are_still_follows_the_rows(rows, expected):
    assert as_lists(Marks.from_columns([1, 3], [7, 8], [5, 5], [0, 0], row_count=4).take(rows)) == expected
