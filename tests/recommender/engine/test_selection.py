import numpy as np
import pytest

from recommender.engine.kernels.simd import LANES
from recommender.engine.rows import NOBODY
from recommender.engine.selection import keep_best_by_lane, pick_largest, select_best


@pytest.mark.parametrize("seed", range(20))
def test_picking_the_largest_matches_a_stable_sort(seed):
    rng = np.random.default_rng(seed)
    values, picked = (
        rng.integers(-3, 4 ** (seed % 5), rng.integers(6 ** (seed % 4 + 1))),
        np.zeros(rng.integers(30), np.int32),
    )

    found = pick_largest(values.astype(np.float32), picked)

    expected = [place for place in np.argsort(-values, kind="stable") if values[place] > 0][: len(picked)]
    assert picked[:found].tolist() == sorted(expected)


@pytest.mark.parametrize("limit", [0, 1, 7, 90])
@pytest.mark.parametrize("count", [0, 1, 60])
def test_selecting_the_best_matches_a_sort_by_key_and_evidence(count, limit):
    rng = np.random.default_rng(count)
    keys, evidence = rng.choice([-np.inf, -1, 0, 0.3, 1], count), rng.integers(3, size=count, dtype=np.int32)
    best = np.empty(limit, np.int32)

    found = select_best(keys, evidence, best)

    assert best[:found].tolist() == [place for place in np.lexsort((-evidence, -keys)) if keys[place] >= -1][:limit]


@pytest.mark.parametrize("limit", [0, 1, 7, 90])
@pytest.mark.parametrize("count", [0, 1, 60])
def test_each_lane_keeps_what_a_stable_sort_puts_first_but_not_its_own_row(count, limit):
    rng = np.random.default_rng(count)
    values, rows = (
        rng.choice([-1, 0, 0.5, 1], (count, LANES)).astype(np.float32),
        rng.permutation(count).astype(np.int32),
    )
    others, similarities = np.full((LANES, limit), NOBODY, np.int32), np.zeros((LANES, limit), np.float32)

    keep_best_by_lane(values, rows, np.arange(LANES), others, similarities)

    for lane, column in enumerate(values.T):
        ranked = [(rows[at], column[at]) for at in np.argsort(-column, kind="stable") if rows[at] != lane]
        assert list(zip(others[lane], similarities[lane], strict=True)) == (ranked + [(NOBODY, 0)] * limit)[:limit]
