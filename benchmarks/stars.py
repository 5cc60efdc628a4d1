"""Time predicted stars on generated ratings, a fifth of them held out, beside myFM.

pip install -r benchmarks/requirements.txt
python -m benchmarks.stars [--no-peer] [--workers N] [--members N] [--films N] [--ratings N]
python -m benchmarks.stars --kernels [--members N] [--films N] [--ratings N]
"""

import argparse
import os
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.generate import add_size_arguments, generate, generate_from
from benchmarks.timing import KernelSpeed, best_seconds, timed
from recommender.engine.lanes import LANES, TURNS
from recommender.engine.pools import Pool
from recommender.engine.ratings import NONE, Ratings, sum_rows
from recommender.engine.stars import predict_stars, train_stars
from recommender.engine.stars.kernels import SUMS_WIDTH, solve_rows, sum_products

NEW_SHARE = 0.002
REPEATS = 200


def kernel_speeds(data):
    model, ratings = train_stars(data), Ratings.of(data.marks)
    samples, count, rows = model.samples, len(ratings.values), len(ratings)
    sums, ones, nothing = np.empty((rows, SUMS_WIDTH), "f"), np.ones(rows, "f"), np.zeros((rows, LANES), "f")
    film_side = samples.features[0], samples.offsets[0], NONE
    seconds = best_seconds(sum_products, ratings.starts, ratings.columns, ratings.values, *film_side, sums)
    # For a rating: a vector of features, its column, value and offset; nine vectors of products and one of moments.
    yield KernelSpeed("sums of products", seconds, (len(TURNS) + 1) * LANES * count, (4 * LANES + 12) * count)
    seconds = best_seconds(solve_rows, sums, ones, samples.member_precisions[0], nothing, nothing, nothing, 0.0)
    # For a row: Cholesky, then six triangles for the prior, the pivots, three solves and the error.
    each = (LANES**3 - LANES) // 6 + 6 * LANES * (LANES + 1) // 2
    yield KernelSpeed("solves", seconds, each * rows, sums.nbytes + 3 * nothing.nbytes)
    pulls = model.directions.pulls
    seconds = best_seconds(sum_rows, ratings.starts, ratings.columns, pulls)
    yield KernelSpeed("sums of directions", seconds, pulls.shape[1] * count, (4 * pulls.shape[1] + 4) * count)


def main():
    parser = argparse.ArgumentParser(description="Time predicted stars beside myFM.")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--kernels", action="store_true", help="time the hot kernels on one thread")
    add_size_arguments(parser)
    args = parser.parse_args()
    whole = generate_from(parser, args)
    if args.kernels:
        print(*kernel_speeds(whole), sep="\n")
        return
    chance = np.random.default_rng(args.seed).random(args.ratings)
    chance[whole.marks.starts[:-1]] = 1  # A training set has no empty row.
    data, hidden = replace(whole, marks=whole.marks.where(chance >= 0.2)), whole.marks.where(chance < 0.2)
    earlier = replace(whole, marks=whole.marks.where(chance >= 0.2 + NEW_SHARE))

    def race(job, predict):
        with timed(f"{job}, training and predicting"):
            stars = predict()
        print(f"  RMSE {np.sqrt(np.mean((stars - hidden.scores / 2) ** 2)):.4f}")

    def ours(previous):
        model = train_stars(data, previous=previous, pool=Pool(args.workers))
        return predict_stars(model, data.marks, hidden.rows, hidden.films, workers=args.workers)

    with threadpool_limits(1, "blas"):
        small = generate(20, 20, 100)
        predict_stars(train_stars(small), small.marks, [0], [0])  # Compiles the kernels.
        previous = train_stars(earlier, pool=Pool(args.workers))
        race("moviesite from nothing", lambda: ours(None))
        race("moviesite from the last model", lambda: ours(previous))
        heavy = np.argmin(abs(data.marks.lengths - 1000))
        films = np.arange(min(args.films, 300))
        with timed(f"{len(films)} films for one member with {data.marks.lengths[heavy]} marks", REPEATS):
            for _ in range(REPEATS):
                predict_stars(previous, data.marks, np.full(len(films), heavy), films)
    if not args.no_peer:
        from benchmarks.peers import myfm_stars

        race(
            "myFM, rank 16, 60 sweeps",
            lambda: myfm_stars(data, hidden.rows, hidden.films, rank=16, sweeps=60, histories=False),
        )


if __name__ == "__main__":
    main()
