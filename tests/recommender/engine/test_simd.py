import numba
import numpy as np
import pytest

from recommender.engine.kernels.bfloat16 import STRIP, add_strip, full_half, store_strip, zero_strip
from recommender.engine.kernels.simd import LANES, load, store, zeros

ACCESSES = {
    "load": (lambda floats, _, place: store(floats, 0, load(floats, place)), 2 * LANES - 1),
    "store": (lambda floats, _, place: store(floats, place, zeros()), 2 * LANES - 1),
    "store_strip": (lambda floats, _, place: store_strip(floats, place, zero_strip()), 1),
    "full_half": (lambda floats, halves, place: store(floats, 0, full_half(halves, place, 0)), 2),
    "add_strip": (
        lambda floats, halves, at: store_strip(floats, 0, add_strip(zero_strip(), zeros(), halves, 0, at)),
        4,
    ),
}


@pytest.mark.parametrize(("access", "last_place"), ACCESSES.values(), ids=ACCESSES)
def test_with_bounds_checking_on_a_vector_may_not_leave_its_array(access, last_place):
    checked = numba.njit(boundscheck=True)(access)
    arrays = np.zeros((2, STRIP), np.float32), np.zeros((3, STRIP + 4), np.uint16)

    checked(*arrays, last_place)

    for place in (-1, last_place + 1):
        with pytest.raises(IndexError):
            checked(*arrays, place)
