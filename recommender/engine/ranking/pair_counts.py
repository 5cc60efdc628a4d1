"""Count pairs of films across a pool. The one count gives both EASE's Gram matrix and the item neighbours."""

from dataclasses import dataclass
from functools import reduce
from operator import add, attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import Floats, Marks
from recommender.engine.kernels.cooccurrence import AFTER, BEFORE, NO_NEIGHBOUR, TILE, TOGETHER, Pairs, count_pairs
from recommender.engine.pools import Held, Pool, cut_shards
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.histories import LIKING, Films

BACKWARD_SHARE = 0.5  # being marked just before a film counts this much of being marked just after it
COSINE_DAMPING = 10
# Every mark costs a row of EASE's matrix, so past a million marks its films grow only as this power of them.
HEAD_GROWTH, LARGEST_HEAD = 0.2, 8000
# All pairs of films are too many to send as partial sums, so a shard returns only each film's strongest. That makes
# the result depend on the shards, so they are few and are cut by the data alone. Workers divide the films instead.
MARKS_PER_SHARD = 50_000_000


@dataclass(frozen=True)
class PairCounts:
    head: Films  # the most marked films
    gram: Floats  # head by head: in the upper triangle, the sums over raters of the product of their two likings
    cosines: sparse.csr_array  # films by their neighbours: the cosine of their audiences
    follows: sparse.csr_array  # for the same pairs, how often the row's film is marked soon after the column's


def head_size(counts: Floats, config: RankingConfig) -> int:
    growth = max(counts.sum(dtype=np.float64) / 1e6, 1) ** HEAD_GROWTH
    return min(int(config.ease_films * growth), max(LARGEST_HEAD, config.ease_films), int(np.count_nonzero(counts)))


def count_film_pairs(
    marks: Marks, counts: Floats, liking_squares: NDArray[np.float64], config: RankingConfig, pool: Pool
) -> PairCounts:
    size = head_size(counts, config)
    by_count = np.argsort(-counts, kind="stable").astype(np.int32)
    ranks, marked = np.argsort(by_count).astype(np.int32), by_count[: np.count_nonzero(counts)]
    scales = (1 / np.sqrt(liking_squares[marked] + COSINE_DAMPING)).astype(np.float32)
    tiles = np.arange(-(-len(marked) // TILE))

    counted: list[list[Held[Pairs]]] = []  # for each shard of members, for each share of the tiles
    shards = cut_shards(marks, len(marks.films) // MARKS_PER_SHARD + 1)
    ways = max(pool.width // len(shards), 1)
    shares = iter(pool.deal([tiles[first::ways].copy() for _ in shards for first in range(ways)]))
    settings = LIKING, ranks, scales, size, config.neighbours, pool.workers
    for shard in shards:
        held = pool.hold(shard.marks)
        counted.append([pool.start(count_pairs, held, next(shares), *settings) for _ in range(ways)])

    def gather(field: str, of_shards: list[list[Held[Pairs]]]) -> NDArray[Any]:
        by_share = zip(*of_shards, strict=True)
        sums = [pool.total([pool.start(attrgetter(field), pairs) for pairs in share]) for share in by_share]
        return interleave([pool.fetch(held) for held in sums])

    cosines, follows = zip(
        *(symmetrise(gather("neighbours", [shard]), gather("values", [shard]), by_count) for shard in counted),
        strict=True,
    )
    return PairCounts(by_count[:size], gather("gram", counted)[:size], reduce(add, cosines), reduce(add, follows))


def interleave(shares: list[NDArray[Any]]) -> NDArray[Any]:
    """One row for each film, from the tiles that were dealt out in turn."""
    whole = shares[0]
    if len(shares) > 1:
        whole = np.empty((sum(map(len, shares)), *whole.shape[1:]), whole.dtype)
        for first, share in enumerate(shares):
            whole[first :: len(shares)] = share
    return whole.reshape(len(whole) * TILE, *whole.shape[2:])


def symmetrise(neighbours: Films, values: Floats, by_count: Films) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A pair that either film chose belongs to both, so an obscure film and a famous one can lead to each other."""
    ranks, slots = np.nonzero(neighbours != NO_NEIGHBOUR)
    pairs, values = (by_count[ranks], by_count[neighbours[ranks, slots]]), values[ranks, slots]

    def both_ways(forward: Floats, backward: Floats) -> sparse.csr_array:
        shape = len(by_count), len(by_count)
        return sparse.csr_array((forward, pairs), shape).maximum(sparse.csr_array((backward, pairs[::-1]), shape))

    together, after, before = values[:, TOGETHER], values[:, AFTER], values[:, BEFORE]
    return both_ways(together, together), both_ways(before + BACKWARD_SHARE * after, after + BACKWARD_SHARE * before)
