"""Count, for some members, how often each two films were marked by one of them, and how soon after each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks, starts_of
from recommender.engine.kernels.simd import LANES, add_scaled, aligned, full, load, store, transpose, zeros
from recommender.engine.ranking.history import PackedMarks, pack
from recommender.engine.ranking.weights import LIKING
from recommender.engine.selection import pick_largest
from recommender.engine.threads import fast_kernel, map_blocks

LINKS_PER_FILM = 50
LONGEST_HISTORY = 3000  # a history's pairs grow as its square
NEAR_PLACES = 10
CLOSENESS = (0.8 ** (np.arange(128) / 2)).astype(np.float32)  # by half places apart
SEQUENCE_STRENGTH = 4.0
TOGETHER, AFTER, BEFORE, SUM_COUNT = range(4)
NO_LINK = -1
BANDS_PER_BLOCK = 8


class Audiences(NamedTuple):
    """The marks that show some liking. Films go by their rank in fame, and each LANES ranks are a band."""

    starts: NDArray[np.int64]
    ranks: NDArray[np.uint32]
    weights: NDArray[np.float32]
    half_places: NDArray[np.int32]  # marks with one moment all stand in the middle of their run
    sure_weights: NDArray[np.float32]  # less in such a run
    band_starts: NDArray[np.int64]
    by_band: NDArray[np.int32]  # each band's marks in rising order, with their rows


class Pairs(NamedTuple):
    """For each film of some bands."""

    gram: NDArray[np.float32]  # its co-occurrences with the head from its own band on, if the band is in the head
    linked: NDArray[np.int32]  # the ranks of its strongest links, or NO_LINK
    values: NDArray[np.float32]  # and their sums, TOGETHER to BEFORE, as cosines


def index_audiences(marks: Marks, film_ranks: NDArray[np.int32], band_count: int) -> Audiences:
    count = len(marks.films)
    starts, sizes = np.zeros_like(marks.starts), np.zeros(band_count, np.int64)
    ranks, half_places = np.empty(count, np.uint32), np.empty(count, np.int32)
    weights, sure_weights = np.empty((2, count), np.float32)
    lay_out_marks(pack(marks), film_ranks, starts, sizes, ranks, weights, half_places, sure_weights)
    band_starts, by_band = starts_of(sizes), np.empty((starts[-1], 2), np.int32)
    sort_by_band(starts, ranks, band_starts.copy(), by_band)
    return Audiences(starts, ranks, weights, half_places, sure_weights, band_starts, by_band)


@fast_kernel
def lay_out_marks(
    marks: PackedMarks,
    film_ranks: NDArray[np.int32],
    starts: NDArray[np.int64],
    band_sizes: NDArray[np.int64],
    ranks: NDArray[np.uint32],
    weights: NDArray[np.float32],
    half_places: NDArray[np.int32],
    sure_weights: NDArray[np.float32],
) -> None:
    row_starts, films, scores, moments = marks
    count = 0
    for row in range(len(starts) - 1):
        stop = row_starts[row + 1]
        mark = max(row_starts[row], stop - LONGEST_HISTORY)
        while mark < stop:
            first, moment = count, moments[mark]
            while mark < stop and moments[mark] == moment:
                ranks[count], weights[count] = film_ranks[films[mark]], LIKING[scores[mark]]
                count += weights[count] > 0
                mark += 1
            certainty = np.float32(2) / np.sqrt(np.float32(3 + count - first))
            for kept in range(first, count):
                half_places[kept], sure_weights[kept] = first + count, weights[kept] * certainty
                band_sizes[ranks[kept] // LANES] += 1
        starts[row + 1] = count


@fast_kernel
def sort_by_band(
    starts: NDArray[np.int64], ranks: NDArray[np.uint32], next_free: NDArray[np.int64], by_band: NDArray[np.int32]
) -> None:
    for row in range(len(starts) - 1):
        for mark in range(starts[row], starts[row + 1]):
            band = ranks[mark] // LANES
            by_band[next_free[band], 0], by_band[next_free[band], 1] = mark, row
            next_free[band] += 1


def count_pairs(
    marks: Marks,
    bands: NDArray[np.intp],
    ranks: NDArray[np.int32],
    norms: NDArray[np.float32],
    head_size: int,
    workers: int,
) -> Pairs:
    """`bands` rise, and `norms` has one entry for each rank of all bands."""
    audiences = index_audiences(marks, ranks, len(norms) // LANES)
    pairs = Pairs(
        np.zeros((np.count_nonzero(bands * LANES < head_size), LANES, head_size), np.float32),
        np.full((len(bands), LANES, LINKS_PER_FILM), NO_LINK, np.int32),
        np.zeros((len(bands), LANES, LINKS_PER_FILM, SUM_COUNT), np.float32),
    )

    def count_block(start: int, stop: int) -> None:
        span, sums = slice(start, stop), aligned(SUM_COUNT, len(norms), LANES)
        sums[:] = 0
        count_bands(audiences, bands[span], norms, sums, pairs.gram[span], pairs.linked[span], pairs.values[span])

    map_blocks(count_block, len(bands), block=max(BANDS_PER_BLOCK, len(bands) // 128), workers=workers)
    return pairs


@fast_kernel
def count_bands(
    audiences: Audiences,
    bands: NDArray[np.intp],
    norms: NDArray[np.float32],
    sums: NDArray[np.float32],
    gram: NDArray[np.float32],
    linked: NDArray[np.int32],
    values: NDArray[np.float32],
) -> None:
    """A band's films are the lanes of one vector, so a member who marked several of them is read only once."""
    starts, ranks, weights, half_places, sure_weights, band_starts, by_band = audiences
    together, after, before = sums[TOGETHER], sums[AFTER], sums[BEFORE]
    is_met, met = np.zeros(len(norms), np.bool_), np.empty(len(norms) + 1, np.uint32)
    strengths, own = np.empty((LANES, len(norms)), np.float32), np.zeros((1, LANES), np.float32)
    square = np.zeros((LANES, LANES), np.float32)
    for job in range(len(bands)):
        first_rank, stop = bands[job] * LANES, band_starts[bands[job] + 1]
        for entry in range(band_starts[bands[job]], stop):
            mark, row = by_band[entry, 0], by_band[entry, 1]
            first, last, lane = starts[row], starts[row + 1], ranks[mark] % np.uint32(LANES)
            own[0, lane] = weights[mark]
            half_place, sure_weight = half_places[mark], sure_weights[mark]
            # Unsigned indices spare the hottest loops numba's check for negative ones.
            for other in range(np.uint64(max(first, mark - NEAR_PLACES)), np.uint64(min(last, mark + NEAR_PLACES + 1))):
                gap = half_places[other] - half_place
                close = sure_weight * sure_weights[other] * CLOSENESS[np.uint32(min(abs(gap), len(CLOSENESS) - 1))]
                if gap == 0:
                    after[ranks[other], lane] += close * np.float32(0.5)
                    before[ranks[other], lane] += close * np.float32(0.5)
                else:
                    sums[np.uint32(AFTER + (gap < 0)), ranks[other], lane] += close
            if entry + 1 == stop or by_band[entry + 1, 1] != row:
                own_weights = load(own, 0)
                for other in range(np.uint64(first), np.uint64(last)):
                    rank = ranks[other]
                    store(together, rank, add_scaled(load(together, rank), weights[other], own_weights))
                    is_met[rank] = True
                store(own, 0, zeros())

        if job < len(gram):
            for lane in range(LANES):
                for rank in range(np.uint64(first_rank), np.uint64(gram.shape[2])):
                    gram[job, lane, rank] = together[rank, lane]
        count = np.uint64(0)
        for rank in range(len(norms)):
            met[count] = rank
            count += np.uint64(is_met[rank])
        for tile in range(-(-np.intp(count) // LANES)):
            for place, rank in enumerate(met[tile * LANES : min((tile + 1) * LANES, np.intp(count))]):
                strength = add_scaled(load(together, rank), SEQUENCE_STRENGTH, load(after, rank) + load(before, rank))
                store(square, place, strength * full(norms[rank]))
                if first_rank <= rank < first_rank + LANES:
                    square[place, rank - first_rank] = 0
            transpose(square, 0)
            for lane in range(LANES):
                store(strengths, lane * len(norms) // LANES + tile, load(square, lane))
        for lane in range(LANES):
            for slot in range(pick_largest(strengths[lane, :count], linked[job, lane])):
                linked[job, lane, slot] = rank = met[linked[job, lane, slot]]
                for kind in range(SUM_COUNT):
                    values[job, lane, slot, kind] = sums[kind, rank, lane] * norms[first_rank + lane] * norms[rank]
        for rank in met[:count]:
            is_met[rank] = False
            store(together, rank, zeros())
            store(after, rank, zeros())
            store(before, rank, zeros())
