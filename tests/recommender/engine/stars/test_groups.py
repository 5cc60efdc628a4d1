from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks.generate import generate
from recommender.engine.stars import StarsConfig
from recommender.engine.stars.groups import add_group_effects, fit_group_effects, group_effects_for_pairs


@pytest.mark.parametrize("group_count", [1, 9, 1000])
def test_group_effects_are_damped_means_of_what_the_last_kind_left(group_count):
    rng, marks = np.random.default_rng(0), generate(members=12, films=50, ratings=150).marks
    groups, residuals = rng.integers(group_count, size=(2, 50), dtype=np.int32), rng.standard_normal(150, np.float32)
    groups[1] += group_count
    slow = np.zeros((12, 50))
    for kind, damping in zip(groups, (1, 4), strict=True):
        left = residuals - slow[marks.rows, marks.films]
        for row, film in np.ndindex(slow.shape):
            within = left[(marks.rows == row) & (kind[marks.films] == kind[film])]
            slow[row, film] += within.sum() / (len(within) + damping)

    config = StarsConfig(series_damping=1, director_damping=4)
    model = SimpleNamespace(config=config, groups=groups, group_count=2 * group_count)
    effects, table = fit_group_effects(model, marks, residuals), np.zeros((12, 50), np.float32)
    by_group = (groups[:, None] == np.arange(2 * group_count)[:, None]).any(axis=0)
    add_group_effects(table, effects, csr_array(by_group.astype(np.float32)))

    assert table == pytest.approx(slow, abs=1e-5)
    rows, films = rng.integers([[12], [50]], size=(2, 900), dtype=np.int32)
    assert group_effects_for_pairs(effects, groups, rows, films) == pytest.approx(slow[rows, films], abs=1e-5)
