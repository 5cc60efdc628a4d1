"""Count how often each two films were marked by the same person, and how soon after each other.

Films are numbered by rank, the most marked first, and counted in tiles of consecutive ranks. A tile's films are the
lanes of one SIMD vector, so a member who marked several of them is read only once.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats, Marks, starts_of
from recommender.engine.kernels.simd import LANES, add_scaled, aligned, load, store, zeros
from recommender.engine.selection import pick_largest, picking_scratch
from recommender.engine.threads import fast_kernel, map_blocks

TILE = LANES
TILES_PER_BLOCK = 8
LONGEST_HISTORY = 3000  # only the latest marks count, as a history's pairs grow as its square
WINDOW = 10  # marks further apart than this are not a sequence
CLOSENESS = (0.8 ** (np.arange(128) / 2)).astype(np.float32)  # by twice the distance between two marks
SEQUENCE_STRENGTH = 4.0  # of a sequence against a shared audience, in choosing neighbours
TOGETHER, AFTER, BEFORE, SUM_COUNT = range(4)
NO_NEIGHBOUR = -1


class Likes(NamedTuple):
    """The marks with a positive weight, as compressed rows."""

    starts: NDArray[np.int64]
    ranks: NDArray[np.uint32]
    weights: Floats
    positions: NDArray[np.int32]  # doubled, as marks with one timestamp all stand in the middle of their run
    sequence_weights: Floats  # less in such a run, whose order is unknown


class Pairs(NamedTuple):
    """Each array starts with tiles by their films."""

    gram: Floats  # TOGETHER with the head's films from its own tile on, for the tiles in the head
    neighbours: NDArray[np.int32]  # the ranks of its strongest pairs, or NO_NEIGHBOUR
    values: Floats  # their sums, TOGETHER to BEFORE, times both films' scales


def count_pairs(
    marks: Marks,
    tiles: NDArray[np.intp],
    score_weights: Floats,
    ranks: NDArray[np.int32],
    scales: Floats,
    head_size: int,
    neighbours: int,
    workers: int,
) -> Pairs:
    """`tiles` is in rising order. `ranks` has an entry for each film, and `scales` for each rank that has marks."""
    scales = np.pad(scales, (0, -len(scales) % TILE))
    likes = _likes_of(marks, score_weights, ranks)
    tile_starts = starts_of(np.bincount(likes.ranks // TILE, minlength=len(scales) // TILE))
    by_tile = np.empty((len(likes.ranks), 2), np.int32)
    _sort_by_tile(likes.starts, likes.ranks, tile_starts.copy(), by_tile)
    pairs = Pairs(
        np.zeros((np.count_nonzero(tiles * TILE < head_size), TILE, head_size), np.float32),
        np.full((len(tiles), TILE, neighbours), NO_NEIGHBOUR, np.int32),
        np.zeros((len(tiles), TILE, neighbours, SUM_COUNT), np.float32),
    )

    def count_block(start: int, stop: int) -> None:
        sums, is_met = aligned(SUM_COUNT, len(scales), TILE), np.zeros(len(scales), np.bool_)
        sums[:] = 0
        own, strengths = np.zeros((1, TILE), np.float32), np.empty((TILE, len(scales)), np.float32)
        scratch = strengths, picking_scratch(len(scales), neighbours)
        for job, tile in enumerate(tiles[start:stop], start):
            _count_tile(likes, by_tile[tile_starts[tile] : tile_starts[tile + 1]], own, sums, is_met)
            if job < len(pairs.gram):
                pairs.gram[job, :, tile * TILE :] = sums[TOGETHER, tile * TILE : head_size].T
            met = np.flatnonzero(is_met).astype(np.uint32)
            _take_neighbours(tile * TILE, scales, sums, met, *scratch, pairs.neighbours[job], pairs.values[job])
            is_met[:] = False

    map_blocks(count_block, len(tiles), block=max(TILES_PER_BLOCK, len(tiles) // 128), workers=workers)
    return pairs


def _likes_of(marks: Marks, score_weights: Floats, film_ranks: NDArray[np.int32]) -> Likes:
    starts = np.zeros(len(marks.starts), np.int64)
    columns: list[Any] = [np.empty(len(marks.films), kind) for kind in (np.uint32, np.float32, np.int32, np.float32)]
    room = Likes(starts, *columns)
    _select_likes(marks.starts, marks.films, marks.scores, marks.moments, score_weights, film_ranks, room)
    return Likes(starts, *(column[: starts[-1]] for column in columns))


@fast_kernel
def _select_likes(
    row_starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    moments: NDArray[np.int64],
    score_weights: Floats,
    film_ranks: NDArray[np.int32],
    likes: Likes,
) -> None:
    starts, ranks, weights, positions, sequence_weights = likes
    count = 0
    for row in range(len(starts) - 1):
        stop = row_starts[row + 1]
        mark = max(row_starts[row], stop - LONGEST_HISTORY)
        while mark < stop:
            first, moment = count, moments[mark]
            while mark < stop and moments[mark] == moment:
                ranks[count], weights[count] = film_ranks[films[mark]], score_weights[scores[mark]]
                count += weights[count] > 0
                mark += 1
            certainty = np.float32(2) / np.sqrt(np.float32(3 + count - first))
            for like in range(first, count):
                positions[like], sequence_weights[like] = first + count, weights[like] * certainty
        starts[row + 1] = count


@fast_kernel
def _sort_by_tile(
    starts: NDArray[np.int64], ranks: NDArray[np.uint32], next_free: NDArray[np.int64], by_tile: NDArray[np.int32]
) -> None:
    """A counting sort, which gives each like's index and row."""
    for row in range(len(starts) - 1):
        for like in range(starts[row], starts[row + 1]):
            tile = ranks[like] // TILE
            by_tile[next_free[tile], 0], by_tile[next_free[tile], 1] = like, row
            next_free[tile] += 1


@fast_kernel
def _count_tile(likes: Likes, of_tile: NDArray[np.int32], own: Floats, sums: Floats, is_met: NDArray[np.bool_]) -> None:
    """Add to `sums[kind, other film, film of the tile]`, and flag the other films in `is_met`. `own` is zeros."""
    starts, ranks, weights, positions, sequence_weights = likes
    together = sums[TOGETHER]
    for entry in range(len(of_tile)):
        like, row = of_tile[entry, 0], of_tile[entry, 1]
        first, end, lane = starts[row], starts[row + 1], ranks[like] % np.uint32(TILE)
        own[0, lane] = weights[like]
        position, weight = positions[like], sequence_weights[like]
        # Unsigned indices spare the hottest loops numba's check for negative ones.
        for other in range(np.uint64(max(first, like - WINDOW)), np.uint64(min(end, like + WINDOW + 1))):
            gap = positions[other] - position
            close = weight * sequence_weights[other] * CLOSENESS[np.uint32(min(abs(gap), len(CLOSENESS) - 1))]
            if gap == 0:
                sums[AFTER, ranks[other], lane] += close * np.float32(0.5)
                sums[BEFORE, ranks[other], lane] += close * np.float32(0.5)
            else:
                sums[np.uint32(AFTER + (gap < 0)), ranks[other], lane] += close
        if entry + 1 == len(of_tile) or of_tile[entry + 1, 1] != row:  # the member's last like in this tile
            own_weights = load(own, 0)
            for other in range(np.uint64(first), np.uint64(end)):
                rank = ranks[other]
                store(together, rank, add_scaled(load(together, rank), weights[other], own_weights))
                is_met[rank] = True
            store(own, 0, zeros())


@fast_kernel
def _take_neighbours(
    first_rank: int,
    scales: Floats,
    sums: Floats,
    met: NDArray[np.uint32],
    strengths: Floats,
    scratch: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    values: Floats,
) -> None:
    """Keep the strongest pairs of each film of a tile, among the films `met`, and clear `sums` for the next."""
    for place in range(len(met)):
        rank = met[place]
        for lane in range(TILE):
            sequence = np.float32(SEQUENCE_STRENGTH) * (sums[AFTER, rank, lane] + sums[BEFORE, rank, lane])
            strengths[lane, place] = (sums[TOGETHER, rank, lane] + sequence) * scales[rank]
        if first_rank <= rank < first_rank + TILE:
            strengths[rank - first_rank, place] = 0  # a film is not its own neighbour
    for lane in range(TILE):
        for slot in range(pick_largest(strengths[lane, : len(met)], neighbours[lane], scratch)):
            neighbours[lane, slot] = rank = met[neighbours[lane, slot]]
            for kind in range(SUM_COUNT):
                values[lane, slot, kind] = sums[kind, rank, lane] * scales[first_rank + lane] * scales[rank]
    for kind in range(SUM_COUNT):
        of_kind = sums[kind]
        for rank in met:
            store(of_kind, rank, zeros())
