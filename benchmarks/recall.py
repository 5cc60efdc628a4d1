"""How many of each member's ten best matches their cluster's candidates hold, against a search of everyone.

python -m benchmarks.recall [--members N] [--films N] [--ratings N]
python -m benchmarks.recall --data FOLDER

FOLDER holds MovieLens or MovieTweetings ratings. Those are too few to need clusters, so they get them by force, with
the share of the ratings that a large site's candidates hold.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import load_movielens, read_ratings, write_movielens
from benchmarks.generate import add_size_arguments, generate_from
from recommender.engine.evaluation import TOP
from recommender.engine.people import PeopleConfig, match_people, train_people
from recommender.engine.pools import Pool
from recommender.engine.stars import train_stars

USERS = 640


def load(folder):
    with tempfile.TemporaryDirectory(prefix="moviesite-") as scratch:
        write_movielens(Path(scratch), *read_ratings(folder))
        return load_movielens(scratch).training


def measure(data, stars, config, pool):
    people = train_people(data, stars, pool=pool, config=config)
    unclustered = replace(people, clusters=replace(people.clusters, centres=people.clusters.centres[:0]))
    rows = np.random.default_rng(0).permutation(len(data.marks))[:USERS]
    found, exact = (
        match_people(model, stars, data.marks.take(rows), rows, limit=TOP, workers=pool.workers)
        for model in (people, unclustered)
    )
    recall = (found.others[:, :, None] == exact.others[:, None]).any(axis=1).mean()
    kept = found.similarities.mean() / exact.similarities.mean()
    print(f"{len(people.clusters.centres)} clusters: recall {recall:.2f}, {kept:.1%} of the exact ten's similarity")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    add_size_arguments(parser)
    args, pool = parser.parse_args(), Pool(os.cpu_count())
    data = load(args.data) if args.data else generate_from(parser, args)
    config = PeopleConfig(fewest_candidate_ratings=0, fewest_candidates=TOP) if args.data else PeopleConfig()
    measure(data, train_stars(data, pool=pool), config, pool)


if __name__ == "__main__":
    main()
