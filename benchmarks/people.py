"""Taste matches: their speed and the shortlists' recall on generated ratings, or everyone's ten on a data set.

python -m benchmarks.people [--workers N] [--members N] [--films N] [--ratings N]
python -m benchmarks.people --data MOVIELENS_FOLDER > people.csv
"""

import argparse
import os
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.datasets import load_movielens
from benchmarks.generate import add_size_arguments, generate_from
from recommender.engine.people import match_people, train_people
from recommender.engine.pools import Pool
from recommender.engine.stars import train_stars

LIMIT = 10
SAMPLE = 320


@contextmanager
def timed(job, repeats=1):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{job}: {(time.perf_counter() - wall) / repeats:.4f} s, CPU {(time.process_time() - cpu) / repeats:.4f} s")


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
    with timed("Training"):
        people = train_people(data, stars, pool=Pool(workers))

    def match(model, rows):
        return match_people(model, stars, marks.take(rows), rows, limit=LIMIT, workers=workers)

    heavy = np.argmin(abs(marks.lengths - 1000), keepdims=True)
    match(people, heavy)
    with timed(f"One asker with {marks.lengths[heavy[0]]} marks", repeats=20):
        for _ in range(20):
            match(people, heavy)
    with timed("Everyone"):
        match(people, np.arange(len(marks)))

    sample = np.random.default_rng(0).permutation(len(marks))[:SAMPLE]
    unlisted = replace(people, circles=replace(people.circles, centres=people.circles.centres[:0]))
    found, exact = match(people, sample), match(unlisted, sample)
    recall = (found.others[:, :, None] == exact.others[:, None]).any(axis=1).mean()
    kept = found.similarities.mean() / exact.similarities.mean()
    print(f"{len(people.circles.centres)} circles: recall {recall:.2f}, {kept:.1%} of the exact ten's similarity")


def main():
    parser = argparse.ArgumentParser(description="Measure taste matches.")
    parser.add_argument("--data", help="write everyone's matches for this MovieLens CSV folder")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    add_size_arguments(parser)
    args = parser.parse_args()
    with threadpool_limits(1, "blas"):
        if args.data:
            write_matches(load_movielens(args.data), args.workers)
        else:
            time_matches(generate_from(parser, args), args.workers)


if __name__ == "__main__":
    main()
