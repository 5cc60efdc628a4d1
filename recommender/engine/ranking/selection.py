"""Pick the largest few of many values, with loops that vectorise and hardly branch."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.threads import kernel

BUCKETS_PER_PICK, CHUNK = 4, 64


@kernel
def pick_largest(values: NDArray[np.float32], picked: NDArray[np.int32]) -> int:
    """Fill `picked` with the places of the largest positive values, in rising order, and return how many there are.

    Ties go to the lower place.
    """
    # Positive floats sort as their bits do.
    keys, size = values.view(np.int32), len(picked)
    if size == 0:
        return 0
    # At least `size` values reach the largest of that many buckets, and few more do.
    peaks = np.zeros(CHUNK * (1 + BUCKETS_PER_PICK * size // CHUNK), np.int32)
    for first in range(0, len(keys), len(peaks)):
        part = keys[first : first + len(peaks)]
        for place in range(len(part)):
            peaks[place] = max(peaks[place], part[place])
    bar = highest_bar(peaks, size)

    places, passed, count = np.empty(len(keys) + 1, np.int32), np.empty(len(keys) + 1, np.int32), np.uint64(0)
    for first in range(0, len(keys), CHUNK):
        part = keys[first : first + CHUNK]
        if count_from(part, bar):
            for place in range(len(part)):
                places[count] = first + place
                count += np.uint64(part[place] >= bar)
    for entry in range(count):
        passed[entry] = keys[places[entry]]

    bar, found = highest_bar(passed[:count], size), 0
    ties = size - count_from(passed[:count], np.int32(bar + 1))
    for entry in range(count):
        ties -= passed[entry] == bar
        places[found] = places[entry]
        found += (passed[entry] > bar) | ((passed[entry] == bar) & (ties >= 0))
    for entry in range(found):
        picked[entry] = places[entry]
    return found


@kernel
def highest_bar(keys: NDArray[np.int32], size: int) -> np.int32:
    """The highest number that `size` of the keys reach, and at least 1."""
    bar = 0
    for bit in range(30, -1, -1):
        bar |= int(count_from(keys, np.int32(bar | 1 << bit)) >= size) << bit
    return np.int32(max(bar, 1))


@kernel
def count_from(keys: NDArray[np.int32], bar: np.int32) -> np.int32:
    count = np.int32(0)
    for place in range(len(keys)):
        count = np.int32(count + (keys[place] >= bar))
    return count
