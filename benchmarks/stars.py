"""Time predicted stars on generated ratings, a fifth of them held out, beside myFM.

pip install -r benchmarks/requirements.txt
python -m benchmarks.stars [--no-peer] [--workers N] [--members N] [--films N] [--ratings N]
"""

import argparse
import os
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.generate import add_size_arguments, generate, generate_from
from benchmarks.people import timed
from recommender.engine.pools import Pool
from recommender.engine.stars import predict_stars, train_stars

NEW_SHARE = 0.002
REPEATS = 200


def main():
    parser = argparse.ArgumentParser(description="Time predicted stars beside myFM.")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--no-peer", action="store_true")
    add_size_arguments(parser)
    args = parser.parse_args()
    whole = generate_from(parser, args)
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
