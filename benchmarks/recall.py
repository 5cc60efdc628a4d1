"""How many of each member's ten best matches their cluster's candidates hold, against a search of everyone.

python -m benchmarks.recall [--members N] [--films N] [--ratings N]
"""

import argparse
import os
from dataclasses import replace

import numpy as np

from benchmarks.generate import add_size_arguments, generate_from
from recommender.engine.evaluation import TOP
from recommender.engine.people import match_people, train_people
from recommender.engine.pools import Pool
from recommender.engine.stars import train_stars

USERS = 640


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_size_arguments(parser)
    data, pool = generate_from(parser, parser.parse_args()), Pool(os.cpu_count())
    stars = train_stars(data, pool=pool)
    people = train_people(data, stars, pool=pool)
    unclustered = replace(people, clusters=replace(people.clusters, centres=people.clusters.centres[:0]))
    rows = np.random.default_rng(0).permutation(len(data.marks))[:USERS]
    found, exact = (
        match_people(model, stars, data.marks.take(rows), rows, limit=TOP, workers=pool.workers)
        for model in (people, unclustered)
    )
    recall = (found.others[:, :, None] == exact.others[:, None]).any(axis=1).mean()
    kept = found.similarities.mean() / exact.similarities.mean()
    print(f"{len(people.clusters.centres)} clusters: recall {recall:.2f}, {kept:.1%} of the exact ten's similarity")


if __name__ == "__main__":
    main()
