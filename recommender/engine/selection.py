"""Pick the best few of many values, with loops that vectorise and hardly branch.

- `pick_largest` gives an unordered set from one line of positive floats. It is the quickest.
- `select_best` orders one line of exact similarities, and breaks ties by evidence.
- `keep_best_by_lane` orders LANES lines at once.
"""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.kernels.simd import LANES, Floats, choose, full, larger, load, store, total
from recommender.engine.threads import kernel

BUCKETS_PER_PICK, CHUNK = 4, 64
BISECTIONS = 12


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
    bar = _highest_bar(peaks, size)

    places, passed, count = np.empty(len(keys) + 1, np.int32), np.empty(len(keys) + 1, np.int32), np.uint64(0)
    for first in range(0, len(keys), CHUNK):
        part = keys[first : first + CHUNK]
        if _count_from(part, bar):
            for place in range(len(part)):
                places[count] = first + place
                count += np.uint64(part[place] >= bar)
    for entry in range(count):
        passed[entry] = keys[places[entry]]

    bar, found = _highest_bar(passed[:count], size), 0
    ties = size - _count_from(passed[:count], np.int32(bar + 1))
    for entry in range(count):
        ties -= passed[entry] == bar
        places[found] = places[entry]
        found += (passed[entry] > bar) | ((passed[entry] == bar) & (ties >= 0))
    for entry in range(found):
        picked[entry] = places[entry]
    return found


@kernel
def _highest_bar(keys: NDArray[np.int32], size: int) -> np.int32:
    """The highest number that `size` of the keys reach, and at least 1."""
    bar = 0
    for bit in range(30, -1, -1):
        bar |= int(_count_from(keys, np.int32(bar | 1 << bit)) >= size) << bit
    return np.int32(max(bar, 1))


@kernel
def _count_from(keys: NDArray[np.int32], bar: np.int32) -> np.int32:
    count = np.int32(0)
    for place in range(len(keys)):
        count = np.int32(count + (keys[place] >= bar))
    return count


@kernel
def select_best(keys: NDArray[np.float64], evidence: NDArray[np.int32], best: NDArray[np.int32]) -> int:
    """Write the places of the highest keys to `best`, in order, and return how many there are.

    Keys run from -1 to 1, and one below that is left out. Ties go to more evidence, then to the lower place.
    """

    def worse(one: int, other: int) -> bool:
        if keys[one] != keys[other]:
            return bool(keys[one] < keys[other])
        return bool(evidence[one] < evidence[other] or (evidence[one] == evidence[other] and one > other))

    def sink(row: int, place: int, size: int) -> None:
        while 2 * place + 1 < size:
            child = 2 * place + 1
            if child + 1 < size and worse(best[child + 1], best[child]):
                child += 1
            if not worse(best[child], row):
                break
            best[place] = best[child]
            place = child
        best[place] = row

    floor = _lower_bound(keys, len(best))
    size = unread = 0
    while size < len(best) and unread < len(keys):
        if keys[np.uint64(unread)] >= floor:
            best[size] = unread
            size += 1
        unread += 1
    if size == 0:
        return 0
    # A heap with the worst of the best on top.
    for place in range(size // 2 - 1, -1, -1):
        sink(best[place], place, size)
    for row in range(unread, len(keys)):
        if keys[np.uint64(row)] >= floor and worse(best[0], row):
            sink(row, 0, size)
    for last in range(size - 1, 0, -1):
        row, best[last] = best[last], best[0]
        sink(row, 0, last)
    return size


@kernel
def _lower_bound(keys: NDArray[np.float64], limit: int) -> float:
    """A value that the best `limit` keys reach and few others do. Counting vectorises, which a heap does not."""
    low, high = -1.0, 1.0
    for _ in range(BISECTIONS):
        middle, reaching = (low + high) / 2, 0
        for row in range(len(keys)):
            reaching += keys[row] >= middle
        if reaching < limit:
            high = middle
        elif reaching > limit + limit // 4:
            low = middle
        else:
            return middle
    return low


@kernel
def keep_best_by_lane(
    agreement: Floats,
    rows: NDArray[np.int32],
    own_rows: NDArray[np.int64],
    others: NDArray[np.int32],
    similarities: Floats,
) -> None:
    """Fill a line of `others` and `similarities` for each lane of `agreement`, which has a vector for each of `rows`.

    An insertion sort. Values run from -1 to 1, ties go to the earlier of `rows`, and a lane's own row is left out.
    """
    size = min(others.shape[1] + 1, len(rows))  # one to spare, which may be the user
    # Rank 0 is a guard that nothing passes. Rows ride along in the bits of floats.
    keys, carried = np.full((size + 1, LANES), -2, np.float32), np.empty((size + 1, LANES), np.float32)
    store(keys, 0, full(2))
    row_bits, best = rows.view(np.float32), carried.view(np.int32)
    for place in range(len(rows)):
        key, row = load(agreement, place), full(row_bits[place])
        if total(choose(key, load(keys, size), full(1), full(0))):
            for rank in range(size, 0, -1):
                here, above = load(keys, rank), load(keys, rank - 1)
                store(keys, rank, choose(key, above, above, larger(key, here)))
                staying = choose(key, here, row, load(carried, rank))
                store(carried, rank, choose(key, above, load(carried, rank - 1), staying))
    for lane in range(len(others)):
        count = 0
        for rank in range(1, size + 1):
            if count < others.shape[1] and keys[rank, lane] > -2 and best[rank, lane] != own_rows[lane]:
                others[lane, count], similarities[lane, count] = best[rank, lane], keys[rank, lane]
                count += 1
