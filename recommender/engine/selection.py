"""Top-k selection for use inside kernels, with loops that vectorise and hardly branch."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.threads import subroutine

BUCKETS_PER_PICK = 4
CHUNK = 64


def picking_scratch(most_values: int, most_picks: int) -> NDArray[np.int32]:
    """The room that `pick_largest` works in."""
    return np.empty((3, max(most_values + 1, CHUNK + BUCKETS_PER_PICK * most_picks)), np.int32)


@subroutine
def pick_largest(values: NDArray[np.float32], picked: NDArray[np.int32], scratch: NDArray[np.int32]) -> int:
    """Fill `picked` with the places of the largest positive values, in rising order, and return how many there are.

    Ties go to the lower place.
    """
    # Positive floats are in the same order as their bits read as integers.
    keys, size = values.view(np.int32), len(picked)
    if size == 0:
        return 0
    # First a cheap threshold from the maxima of some buckets. At least `size` values reach it, and few more.
    maxima = scratch[0, : CHUNK * (1 + BUCKETS_PER_PICK * size // CHUNK)]
    for place in range(len(maxima)):
        maxima[place] = 0
    for first in range(0, len(keys), len(maxima)):
        part = keys[first : first + len(maxima)]
        for place in range(len(part)):
            maxima[place] = max(maxima[place], part[place])
    threshold = _kth_largest(maxima, size)

    places, passed, count = scratch[1], scratch[2], np.uint64(0)
    for first in range(0, len(keys), CHUNK):
        part = keys[first : first + CHUNK]
        if _count_at_least(part, threshold):
            for place in range(len(part)):
                places[count] = first + place
                count += np.uint64(part[place] >= threshold)
    for entry in range(count):
        passed[entry] = keys[places[entry]]

    # Then the exact threshold among the values that passed.
    threshold, found = _kth_largest(passed[:count], size), 0
    ties = size - _count_at_least(passed[:count], np.int32(threshold + 1))
    for entry in range(count):
        ties -= passed[entry] == threshold
        places[found] = places[entry]
        found += (passed[entry] > threshold) | ((passed[entry] == threshold) & (ties >= 0))
    for entry in range(found):
        picked[entry] = places[entry]
    return found


@subroutine
def _kth_largest(keys: NDArray[np.int32], size: int) -> np.int32:
    """The highest number that `size` of the keys reach, and at least 1. It is found one bit at a time."""
    threshold = 0
    for bit in range(30, -1, -1):
        threshold |= int(_count_at_least(keys, np.int32(threshold | 1 << bit)) >= size) << bit
    return np.int32(max(threshold, 1))


@subroutine
def _count_at_least(keys: NDArray[np.int32], threshold: np.int32) -> np.int32:
    count = np.int32(0)
    for place in range(len(keys)):
        count = np.int32(count + (keys[place] >= threshold))
    return count
