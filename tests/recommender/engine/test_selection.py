import numpy as np
import pytest

from recommender.engine.selection import pick_largest, picking_scratch
from recommender.engine.threads import fast_kernel


@fast_kernel
def pick(values, picked, scratch):
    return pick_largest(values, picked, scratch)


@pytest.mark.parametrize("seed", range(20))
def test_picking_the_largest_matches_a_stable_sort(seed):
    rng = np.random.default_rng(seed)
    values, picked = (
        rng.integers(-3, 4 ** (seed % 5), rng.integers(6 ** (seed % 4 + 1))),
        np.zeros(rng.integers(30), np.int32),
    )

    found = pick(values.astype(np.float32), picked, picking_scratch(len(values), len(picked)))

    expected = [place for place in np.argsort(-values, kind="stable") if values[place] > 0][: len(picked)]
    assert picked[:found].tolist() == sorted(expected)
