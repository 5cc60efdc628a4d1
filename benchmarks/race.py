"""moviesite beside the libraries that do each of its jobs, on a million generated ratings, in one run.

pip install -r benchmarks/requirements.txt
python -m benchmarks.race [--rounds N] [--only-precompute] [--members N] [--films N] [--ratings N]

Jobs take turns, and each one's best round counts. The peers' data is in their own form before the clock starts.
"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import implicit.als
import lenskit
import lenskit.batch
import lenskit.data
import lenskit.knn
import numpy as np
import pandas as pd
import similaripy
import surprise
from skrecsys.recommendation import EASE
from threadpoolctl import threadpool_limits

from benchmarks.generate import add_size_arguments, generate_from
from benchmarks.generated_site import NEW_MARKS, GeneratedSite
from benchmarks.peers import matrix_of, myfm_stars, strengths, surprise_trainset
from recommender.engine.classic import Ratings
from recommender.engine.classic.neighbours import Measure, nearest_for_everyone
from recommender.engine.evaluation import TOP
from recommender.engine.pools import Pool
from recommender.engine.ranking import explain, recommend_films, train_ranking
from recommender.engine.stars import predict_stars, train_stars

NEIGHBOURS = 50
EASE_PENALTY = 200
WORKERS = os.cpu_count()


def race(title, peers, ours, rounds, *, prepare=lambda: None):
    """Prints each job's time, and how many times as fast as the fastest peer it is. Returns the jobs' results."""
    seconds, results = {}, {}
    for _ in range(rounds):
        prepare()
        for name, job in (peers | ours).items():
            began = time.perf_counter()
            results[name] = job()
            seconds[name] = min(time.perf_counter() - began, seconds.get(name, np.inf))
    print(title)
    for name, spent in seconds.items():
        print(f"  {name:58}{spent:7.2f} s {min(seconds[peer] for peer in peers) / spent:6.2f} x", flush=True)
    return results


def without_latest(data):
    """The site as it was at the last precompute."""
    marks = data.marks
    earlier = marks.where(marks.moments < np.sort(marks.moments)[-NEW_MARKS])
    earlier = earlier.take(np.flatnonzero(earlier.lengths))
    return replace(data, marks=earlier, member_count=len(earlier))


def similaripy_job(data):
    matrix = matrix_of(data, data.marks.scores / 2)
    return lambda: similaripy.cosine(matrix, k=NEIGHBOURS, num_threads=WORKERS, verbose=False)


def als_job(data):
    matrix, rows = matrix_of(data, strengths(data.marks)), np.arange(len(data.marks))

    def job():
        with threadpool_limits(1, "blas"):  # As implicit asks.
            model = implicit.als.AlternatingLeastSquares(factors=64, use_gpu=False, num_threads=WORKERS, random_state=0)
            model.fit(matrix, show_progress=False)
            return model.recommend(rows, matrix, N=TOP)

    return job


def race_neighbours(data, rounds):
    def ours(measure):
        return nearest_for_everyone(Ratings.of(data.marks, len(data.facts)), measure, limit=NEIGHBOURS, workers=WORKERS)

    jobs = {"moviesite, cosine": lambda: ours(Measure.COSINE), "moviesite, Pearson": lambda: ours(Measure.PEARSON)}
    results = race(f"Top {NEIGHBOURS} neighbours for everyone", {"similaripy": similaripy_job(data)}, jobs, rounds)
    # similaripy counts a member among their own neighbours, and works in single precision.
    for found, theirs in zip(results["moviesite, cosine"], results["similaripy"].tocsr(), strict=True):
        expected = np.sort(theirs.data)[::-1][1:]
        np.testing.assert_allclose(found.similarities[: len(expected)], expected, atol=1e-5)


def race_ranking(data, rounds):
    marks, pool, rows = data.marks, Pool(WORKERS), np.arange(len(data.marks))
    pairs, weights = np.column_stack([marks.rows, marks.films]), strengths(marks)
    dataset = lenskit.data.from_interactions_df(pd.DataFrame({"user_id": marks.rows, "item_id": marks.films}))
    last, stars = train_ranking(without_latest(data), pool=pool), train_stars(data, pool=pool)

    def with_lenskit():
        # LensKit lowers the whole process's thread limits, which would slow the other peers. This restores them.
        with threadpool_limits(WORKERS):
            pipeline = lenskit.topn_pipeline(lenskit.knn.EASEScorer(regularization=EASE_PENALTY))
            pipeline.train(dataset)
            return lenskit.batch.recommend(pipeline, rows.tolist(), TOP)

    def ours(previous, *, reasons=False):
        ranking = train_ranking(data, previous=previous, pool=pool)
        films = recommend_films(ranking, stars, marks, just_rated=False, limit=TOP, workers=WORKERS).films
        return explain(ranking, marks, films, just_rated=False, now=data.now, workers=WORKERS) if reasons else films

    peers = {
        "skrecsys EASE": lambda: EASE(l2_reg=EASE_PENALTY).fit(pairs, weights).recommend(rows, n_recommendations=TOP),
        "LensKit EASE": with_lenskit,
    }
    jobs = {
        "implicit ALS, 64 factors": als_job(data),
        "moviesite, keeping its rankers": lambda: ours(last),
        "moviesite, keeping its rankers, with reasons": lambda: ours(last, reasons=True),
        "moviesite, fitting its rankers too": lambda: ours(None),
    }
    race(f"Train the ranking, and the top {TOP} for everyone", peers, jobs, rounds)


def race_stars(whole, rounds):
    kept = np.random.default_rng(0).random(len(whole.marks.films)) >= 0.2
    kept[whole.marks.starts[:-1]] = True  # A training set has no empty row.
    data, hidden, pool = replace(whole, marks=whole.marks.where(kept)), whole.marks.where(~kept), Pool(WORKERS)
    last = train_stars(without_latest(data), pool=pool)

    def ours(previous):
        model = train_stars(data, previous=previous, pool=pool)
        return predict_stars(model, data.marks, hidden.rows, hidden.films, workers=WORKERS)

    def with_myfm():
        return myfm_stars(data, hidden.rows, hidden.films, rank=16, sweeps=60, histories=False)

    jobs = {"moviesite, from nothing": lambda: ours(None), "moviesite, from the last model": lambda: ours(last)}
    title = "Train predicted stars on four fifths, and predict the rest"
    for name, stars in race(title, {"myFM, rank 16, 60 sweeps": with_myfm}, jobs, rounds).items():
        print(f"  RMSE {np.sqrt(np.mean((stars - hidden.scores / 2) ** 2)):.4f}: {name}")


def race_command(data, site, rounds):
    trainset = surprise_trainset(data)
    parts = [similaripy_job(data), als_job(data), lambda: surprise.SVD(random_state=0).fit(trainset)]
    site.first_precompute()  # Compiles the kernels, if nothing has.

    def on_a_new_site():
        with patch.dict(site.bench.environment, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=site.bench.folder)):
            site.first_precompute()

    jobs = {
        f"moviesite, after {NEW_MARKS:,} new marks": lambda: site.command("precompute_recommendations"),
        "moviesite, with no model": site.first_precompute,
        "moviesite, with no model and no compiled kernels": on_a_new_site,
    }
    peers = {"similaripy + implicit ALS + Surprise SVD, in memory": lambda: [part() for part in parts]}
    race("The whole precompute_recommendations command", peers, jobs, rounds, prepare=site.add_marks)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--site-python", default=sys.executable, help="the Python that has moviesite's dependencies")
    parser.add_argument("--only-precompute", action="store_true", help="race only the whole command")
    add_size_arguments(parser)
    args = parser.parse_args()
    if variables := [name for name in os.environ if name.startswith("OPENBLAS_")]:
        parser.error(f"Unset {', '.join(variables)}, so that every library runs with its defaults.")
    data = generate_from(parser, args)
    print(f"{args.members:,} members, {args.films:,} films, {args.ratings:,} generated ratings, {WORKERS} cores")
    for job in () if args.only_precompute else (race_neighbours, race_ranking, race_stars):
        job(data, args.rounds)
    with tempfile.TemporaryDirectory(prefix="moviesite-") as folder:
        site = GeneratedSite(Path(folder), args.site_python, args.members, args.films, args.ratings, args.seed)
        race_command(data, site, args.rounds)


if __name__ == "__main__":
    main()
