"""Which films go together: EASE among the most marked, and sparse links among all."""

from functools import reduce
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks
from recommender.engine.kernels.simd import LANES
from recommender.engine.pools import Held, Pool, cut_shards
from recommender.engine.ranking.audiences import AFTER, BEFORE, NO_LINK, TOGETHER, Pairs, count_pairs
from recommender.engine.ranking.ease import Ease, head_size, solve_ease
from recommender.engine.rows import Rows, places_in_runs

# A link's two values: the cosine of the films' audiences, and how often the row's film follows the linked one.
SHARED, FOLLOWS = range(2)
MOST_LINKS = 300
BACKWARD_SHARE = 0.5
AUDIENCE_DAMPING = 10
# All pairs of films are too many to send as partial sums, so a shard gives only each film's strongest. What is lost by
# that depends on the shards, so they are few and are cut by the data alone, and a pool's width divides the films.
MARKS_PER_SHARD = 50_000_000

# Each link's key, which is its row's film times the number of films plus the linked one, in rising order; its values.
Links = tuple[NDArray[np.int64], NDArray[np.float32]]


def fit_pairs(
    marks: Marks, counts: NDArray[np.float32], liking_squares: NDArray[np.float64], pool: Pool
) -> tuple[Ease, Rows]:
    film_count, size = len(counts), head_size(counts)
    by_fame = np.argsort(-counts, kind="stable").astype(np.int32)
    ranks, marked = np.empty_like(by_fame), by_fame[: np.count_nonzero(counts)]
    ranks[by_fame] = np.arange(film_count)
    bands = np.arange(-(-len(marked) // LANES))
    norms = np.zeros(len(bands) * LANES, np.float32)
    norms[: len(marked)] = 1 / np.sqrt(liking_squares[marked] + AUDIENCE_DAMPING)

    counted: list[list[Held[Pairs]]] = []
    shards = cut_shards(marks, len(marks.films) // MARKS_PER_SHARD + 1)
    ways = max(pool.width // len(shards), 1)
    shares = iter(pool.deal([bands[first::ways].copy() for _ in shards for first in range(ways)]))
    for shard in shards:
        held = pool.hold(shard.marks)
        counted.append(
            [pool.start(count_pairs, held, next(shares), ranks, norms, size, pool.workers) for _ in range(ways)]
        )

    def gather(part: str, rows: list[list[Held[Pairs]]]) -> NDArray[Any]:
        sums = [
            pool.total([pool.start(attrgetter(part), pairs) for pairs in share]) for share in zip(*rows, strict=True)
        ]
        return interleave([pool.fetch(held) for held in sums])

    ease = solve_ease(by_fame[:size], gather("gram", counted)[:size], film_count)
    links = (link_both_ways(gather("linked", [shard]), gather("values", [shard]), by_fame) for shard in counted)
    return ease, strongest_links(reduce(add_links, links), film_count)


def interleave(shares: list[NDArray[Any]]) -> NDArray[Any]:
    """One row for each rank, from the bands that were dealt out in turn."""
    whole = shares[0]
    if len(shares) > 1:
        whole = np.empty((sum(map(len, shares)), *whole.shape[1:]), whole.dtype)
        for first, share in enumerate(shares):
            whole[first :: len(shares)] = share
    return whole.reshape(len(whole) * LANES, *whole.shape[2:])


def link_both_ways(linked: NDArray[np.int32], values: NDArray[np.float32], by_fame: NDArray[np.int32]) -> Links:
    """A link that either film chose belongs to both, so an obscure film and a famous one can lead to each other."""
    chosen, film_count = linked != NO_LINK, len(by_fame)
    films = np.repeat(by_fame[: len(linked)].astype(np.int64), chosen.sum(axis=1)[:film_count])
    others = by_fame[linked[chosen]].astype(np.int64)
    shared, after, before = (values[..., kind][chosen] for kind in (TOGETHER, AFTER, BEFORE))
    keys = np.concatenate([films * film_count + others, others * film_count + films])
    # A link that both films chose comes twice with the same values, so the sort need not be stable, and is quicker.
    order = np.argsort(keys)
    firsts = order[np.diff(keys[order], prepend=-1) != 0]
    follows = np.concatenate([before + BACKWARD_SHARE * after, after + BACKWARD_SHARE * before])
    return keys[firsts], np.stack([np.tile(shared, 2)[firsts], follows[firsts]], axis=1)


def add_links(left: Links, right: Links) -> Links:
    keys = np.union1d(left[0], right[0])
    values = np.zeros((len(keys), 2), np.float32)
    for some_keys, some_values in (left, right):
        values[np.searchsorted(keys, some_keys)] += some_values
    return keys, values


def strongest_links(links: Links, film_count: int) -> Rows:
    """Thousands of films choose a famous one, and every list that offers it would read all their links."""
    keys, values = links
    rows, columns = np.divmod(keys, max(film_count, 1))
    crowded = np.flatnonzero(np.bincount(rows, minlength=film_count)[rows] > MOST_LINKS)
    crowded = crowded[np.lexsort((-(values[:, SHARED] + values[:, FOLLOWS])[crowded], rows[crowded]))]
    kept = np.ones(len(rows), np.bool_)
    kept[crowded] = places_in_runs(rows[crowded]) < MOST_LINKS
    return Rows.from_sorted(rows[kept], columns[kept], values.compress(kept, axis=0), row_count=film_count)
