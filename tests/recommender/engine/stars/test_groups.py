import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.stars.groups import GroupIndex, GroupLeanings

DAMPINGS = np.array([1, 4], np.float32)


@pytest.mark.parametrize("group_count", [1, 9, 2**30])
def test_leanings_are_damped_means_of_what_the_last_kind_left(group_count):
    rng, marks = np.random.default_rng(0), generate(members=12, films=50, ratings=150).marks
    groups, residuals = rng.integers(group_count, size=(2, 50), dtype=np.int32), rng.standard_normal(150, np.float32)
    slow = np.zeros((12, 50))
    for kind, damping in zip(groups, DAMPINGS, strict=True):
        left = residuals - slow[marks.rows, marks.films]
        for row, film in np.ndindex(slow.shape):
            within = left[(marks.rows == row) & (kind[marks.films] == kind[film])]
            slow[row, film] += within.sum() / (len(within) + damping)

    leanings, table = GroupLeanings.fit(marks, residuals, groups, DAMPINGS), np.zeros((50, 12), np.float32)
    leanings.add_to_table(GroupIndex.of(groups), table)

    assert pytest.approx(slow, abs=1e-5) == table.T
    pairs = np.indices(slow.shape, np.int32).reshape(2, -1)
    assert leanings.for_pairs(groups, *pairs) == pytest.approx(slow.ravel(), abs=1e-5)
