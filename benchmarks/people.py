"""Taste matches: their speed and the shortlists' recall on generated ratings, or everyone's ten on a data set.

python -m benchmarks.people [--workers N] [--members N] [--films N] [--ratings N]
python -m benchmarks.people --data MOVIELENS_FOLDER > people.csv
python -m benchmarks.people --kernels [--members N] [--films N] [--ratings N]
"""

import argparse
import os
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.datasets import load_movielens
from benchmarks.generate import add_size_arguments, generate_from
from benchmarks.timing import KernelSpeed, best_seconds, timed
from recommender.engine.agreement import Outlooks
from recommender.engine.lanes import LANES
from recommender.engine.people import match_people, train_people
from recommender.engine.pools import Pool
from recommender.engine.stars import fold_in_tastes, train_stars
from recommender.engine.stars.kernels import multiply

LIMIT = 10
SAMPLE = 640


def write_matches(dataset, workers):
    data, members = dataset.training, dataset.members
    stars = train_stars(data, pool=Pool(workers))
    people = train_people(data, stars, pool=Pool(workers))
    matches = match_people(people, stars, data.marks, np.arange(len(members)), limit=LIMIT, workers=workers)
    print("member,rank,other")
    for row, rank in np.argwhere(matches.others >= 0):
        print(members[row], rank + 1, members[matches.others[row, rank]], sep=",")


def time_matches(data, workers):
    marks, stars = data.marks, train_stars(data, pool=Pool(workers))
    train_people(data, stars, pool=Pool(workers))  # Compiles the kernels.
    with timed("Training"):
        people = train_people(data, stars, pool=Pool(workers))

    def match(model, rows):
        return match_people(model, stars, marks.take(rows), rows, limit=LIMIT, workers=workers)

    for wanted in (np.median(marks.lengths), 10_000):
        asker = np.argmin(abs(marks.lengths - wanted), keepdims=True)
        match(people, asker)
        with timed(f"One asker with {marks.lengths[asker[0]]} marks", repeats=20):
            for _ in range(20):
                match(people, asker)
    with timed("Everyone"):
        match(people, np.arange(len(marks)))

    sample = np.random.default_rng(0).permutation(len(marks))[:SAMPLE]
    unlisted = replace(people, circles=replace(people.circles, centres=people.circles.centres[:0]))
    found, exact = match(people, sample), match(unlisted, sample)
    recall = (found.others[:, :, None] == exact.others[:, None]).any(axis=1).mean()
    kept = found.similarities.mean() / exact.similarities.mean()
    print(f"{len(people.circles.centres)} circles: recall {recall:.2f}, {kept:.1%} of the exact ten's similarity")


def kernel_speeds(data):
    stars = train_stars(data)
    people, askers = train_people(data, stars), data.marks.block(0, min(LANES, len(data.marks)))
    outlooks = Outlooks.of(askers, fold_in_tastes(stars, askers), people.ground)
    rows, table = people.circles.shortlist(0), people.ground.shelf.rows
    ratings = int(np.diff(people.raters.spans[rows]).sum())
    seconds = best_seconds(outlooks.agreement, people.raters, rows)
    # For a rating: one vector of terms, its slot and its score; a product and three multiply-adds.
    yield KernelSpeed("agreement", seconds, multiplications=4 * LANES * ratings, bytes_read=(4 * LANES + 3) * ratings)
    seconds = best_seconds(multiply, table, table[:LANES], np.empty_like(outlooks.likings))
    yield KernelSpeed("stars for the ground", seconds, multiplications=LANES * table.size, bytes_read=table.nbytes)


def main():
    parser = argparse.ArgumentParser(description="Measure taste matches.")
    parser.add_argument("--data", help="write everyone's matches for this MovieLens CSV folder")
    parser.add_argument("--kernels", action="store_true", help="time the hot kernels on one thread")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    add_size_arguments(parser)
    args = parser.parse_args()
    with threadpool_limits(1, "blas"):
        if args.data:
            write_matches(load_movielens(args.data), args.workers)
        elif args.kernels:
            print(*kernel_speeds(generate_from(parser, args)), sep="\n")
        else:
            time_matches(generate_from(parser, args), args.workers)


if __name__ == "__main__":
    main()
