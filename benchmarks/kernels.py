"""How near the hot kernels come to one core's arithmetic and memory limits, at a million generated ratings.

python -m benchmarks.kernels [--members N] [--films N] [--ratings N]

The limits are measured too: a large matrix product in BLAS, and a plain sum over tables of several sizes.
"""

import argparse
import timeit
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.generate import add_size_arguments, generate_from
from recommender.engine.classic import Ratings
from recommender.engine.classic.neighbours import Measure, nearest_for_everyone
from recommender.engine.data import starts_of
from recommender.engine.kernels.simd import LANES, TURNS, aligned, load, total, zeros
from recommender.engine.model import train
from recommender.engine.people.agreement import Outlooks
from recommender.engine.ranking.audiences import count_pairs, index_audiences
from recommender.engine.ranking.ease import OUTSIDE_HEAD, solve_ease, sum_lifts
from recommender.engine.ranking.evidence import gather_evidence
from recommender.engine.ranking.shortlist import shortlist
from recommender.engine.ranking.suggestions import USERS_PER_BLOCK
from recommender.engine.rows import NONE
from recommender.engine.stars import fold_in_users
from recommender.engine.stars.kernels import SUMS_WIDTH, sum_products
from recommender.engine.threads import kernel
from recommender.engine.viewings import stars_of

VECTOR_BYTES = 4 * LANES


class Speed(NamedTuple):
    name: str
    seconds: float
    multiplications: int  # of single floats, with or without an addition
    bytes_moved: int  # to or from memory or a cache


def best_seconds(work, *arguments, **named):
    return min(timeit.repeat(lambda: work(*arguments, **named), number=1, repeat=7))


@kernel
def read_all(table, times):
    first = second = third = fourth = zeros()
    for _ in range(times):
        for row in range(0, len(table), 4):
            first, second = first + load(table, row), second + load(table, row + 1)
            third, fourth = third + load(table, row + 2), fourth + load(table, row + 3)
    return total(first + second + third + fourth)


def machine_limits():
    square = np.ones((2048, 2048), np.float32)
    yield Speed("Limit: a matrix product", best_seconds(np.matmul, square, square.copy()), len(square) ** 3, 0)
    for size in (2**19, 2**23, 2**29):
        table = aligned(size // VECTOR_BYTES, LANES)
        table[:] = 1
        yield Speed(f"Limit: reading {size / 2**20:g} MiB", best_seconds(read_all, table, 2**29 // size), 0, 2**29)


def ranking_speeds(data, signals):
    marks, ease, block = data.marks, signals.ease, data.marks.block(0, min(USERS_PER_BLOCK, len(data.marks)))
    ranks = np.argsort(np.argsort(-signals.standing.counts, kind="stable")).astype(np.int32)
    bands = np.arange(-(-len(ranks) // LANES))
    counting = marks, bands, ranks, np.ones(len(bands) * LANES, np.float32), len(ease.head), 1
    # A member is read once for each band that they have marked: a vector loaded and stored, a rank and a weight.
    audiences = index_audiences(marks, ranks, len(bands))
    rows = audiences.by_band[:, 1]
    steps = np.diff(audiences.starts)[rows[np.diff(rows, prepend=-1) != 0]].sum()
    yield Speed(
        "Counting pairs of films", best_seconds(count_pairs, *counting), LANES * steps, (2 * VECTOR_BYTES + 8) * steps
    )

    gram = count_pairs(*counting).gram.reshape(-1, len(ease.head))[: len(ease.head)]
    seconds = best_seconds(lambda: solve_ease(ease.head, gram.copy(), len(ranks)))
    yield Speed("The EASE inverse", seconds, len(gram) ** 3 // 2, 0)

    in_head = block.where(ease.places[block.films] != OUTSIDE_HEAD)
    places, count = ease.places[in_head.films].astype(np.uint32), len(in_head.films) * ease.inverse.shape[1]
    seconds = best_seconds(sum_lifts, ease.inverse, starts_of(in_head.lengths), places, np.ones(len(places), "f"))
    yield Speed("Shortlisting by EASE", seconds, count, ease.inverse.itemsize * count)

    # For a candidate and a mark: a number of the inverse, the mark's views and two indices. For a link: two indices.
    candidates = shortlist(signals, block, just_rated=False)
    pairs = (ease.places[candidates] != OUTSIDE_HEAD).sum(axis=1) @ in_head.lengths
    links = np.diff(signals.links.starts)[candidates].sum()
    seconds = best_seconds(gather_evidence, signals, block, candidates)
    yield Speed("Evidence for the shortlist", seconds, LANES * pairs, (VECTOR_BYTES + 10) * pairs + 8 * links)


def taste_speeds(data, stars, people):
    index = Ratings.of(data.marks, len(data.facts))
    seconds = best_seconds(nearest_for_everyone, index, Measure.COSINE, limit=50)
    # For each film that two members share: an entry read, and a word read and written. It only adds.
    yield Speed("Classic neighbours", seconds, 0, 16 * (np.diff(index.film_starts) ** 2).sum())

    ratings = stars_of(data.marks)
    sums, count = np.empty((len(ratings), SUMS_WIDTH), "f"), len(ratings.values)
    film_side = stars.samples.features[0], stars.samples.offsets[0], NONE
    seconds = best_seconds(sum_products, ratings.starts, ratings.columns, ratings.values, *film_side, sums)
    # For a rating: a vector of features, its column, value and offset; nine vectors of products and one of moments.
    yield Speed("Stars: sums of products", seconds, (len(TURNS) + 1) * LANES * count, (VECTOR_BYTES + 12) * count)

    users, rows = data.marks.block(0, min(LANES, len(data.marks))), people.circles.shortlist(0)
    outlooks = Outlooks.of(users, fold_in_users(stars, users), people.ground)
    count, seconds = np.diff(people.raters.spans[rows]).sum(), best_seconds(outlooks.agreement, people.raters, rows)
    # For a rating: one vector of terms, its slot and its score; a product and three multiply-adds.
    yield Speed("People: agreement", seconds, 4 * LANES * count, (VECTOR_BYTES + 3) * count)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_size_arguments(parser)
    data = generate_from(parser, parser.parse_args())
    model = train(data)
    with threadpool_limits(1):
        speeds = [
            *machine_limits(),
            *ranking_speeds(data, model.ranking.signals),
            *taste_speeds(data, model.stars, model.people),
        ]
    print(f"{'':32}{'ms':>8}{'billion multiplications/s':>28}{'GB/s':>8}")
    for name, seconds, multiplications, bytes_moved in speeds:
        print(
            f"{name:32}{1000 * seconds:8.1f}{multiplications / seconds / 1e9:28.0f}{bytes_moved / seconds / 1e9:8.0f}"
        )


if __name__ == "__main__":
    main()
