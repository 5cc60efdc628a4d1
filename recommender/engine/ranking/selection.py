"""Pick the largest few of many values."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.threads import kernel


@kernel
def pick_largest(values: NDArray[np.float32], floor: float, picked: NDArray[np.int32]) -> int:
    """Fill `picked` with the places of the largest values above `floor`, in no order, and return how many there are.

    Ties go to the lower place.
    """
    size, found = len(picked), 0
    if size == 0:
        return 0
    bar = np.float32(floor)
    for place in range(len(values)):
        value = values[place]
        if value <= bar:
            continue
        # `picked` is a heap with the worst on top.
        if found < size:
            slot = found
            found += 1
            while slot > 0 and values[picked[(slot - 1) // 2]] >= value:
                picked[slot] = picked[(slot - 1) // 2]
                slot = (slot - 1) // 2
        else:
            slot = 0
            while 2 * slot + 1 < size:
                child = 2 * slot + 1
                if child + 1 < size:
                    left, right = picked[child], picked[child + 1]
                    child += (values[right] < values[left]) | ((values[right] == values[left]) & (right > left))
                if values[picked[child]] >= value:
                    break
                picked[slot] = picked[child]
                slot = child
        picked[slot] = place
        if found == size:
            bar = values[picked[0]]
    return found
