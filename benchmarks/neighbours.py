"""Time the 50 nearest members for everyone, beside similaripy, and the classic methods for one asker.

pip install similaripy
python -m benchmarks.neighbours [--workers N] [--members N] [--films N] [--ratings N]
"""

import argparse
import os
import time

import numpy as np
import similaripy
from scipy.sparse import csr_matrix

from benchmarks.generate import add_size_arguments, generate_from
from recommender.engine.classic import Community, Method, predict_films, rank_films
from recommender.engine.neighbours import Index, Measure, Table, nearest

LIMIT = 50
ASKERS = 200


def race(jobs, rounds):
    """Each job's best wall and CPU seconds and its result. Jobs take turns, so that they meet the same load."""
    times, results = {name: [] for name in jobs}, {}
    for _ in range(rounds):
        for name, job in jobs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            results[name] = job()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    return {name: np.min(spent, axis=0) for name, spent in times.items()}, results


def check_cosines(ours, theirs):
    """similaripy counts a member among their own neighbours, and works in single precision."""
    theirs = theirs.tocsr()
    for row, similarities in enumerate(ours.similarities):
        expected = np.sort(theirs.data[theirs.indptr[row] : theirs.indptr[row + 1]])[::-1][1:]
        np.testing.assert_allclose(similarities[: len(expected)], expected, atol=1e-5)
        assert not similarities[len(expected) : LIMIT - 1].any()


def time_everyone(data, workers, rounds):
    marks, film_count = data.marks, len(data.facts)
    matrix = csr_matrix((marks.scores / np.float32(2), marks.films, marks.starts), (len(marks), film_count), copy=True)
    matrix.sort_indices()

    def ours(measure):
        table = Table.of(marks)
        index = Index.of(table, film_count)
        return nearest(table, index, measure, limit=LIMIT, own_rows=np.arange(len(marks)), workers=workers)

    jobs = {
        "similaripy cosine": lambda: similaripy.cosine(matrix, k=LIMIT, num_threads=workers, verbose=False),
        "moviesite cosine": lambda: ours(Measure.COSINE),
        "moviesite Pearson": lambda: ours(Measure.PEARSON),
    }
    times, results = race(jobs, rounds)
    check_cosines(results["moviesite cosine"], results["similaripy cosine"])
    print(f"Top {LIMIT} for everyone on {workers} threads, best of {rounds}; the cosines agree")
    for name, (wall, cpu) in times.items():
        by_wall, by_cpu = times["similaripy cosine"] / (wall, cpu)
        print(f"  {name:18} {wall:6.3f} s ({by_wall:.1f} x)   CPU {cpu:6.3f} s ({by_cpu:.1f} x)")


def time_askers(data):
    marks = data.marks
    rows = np.linspace(0, len(marks) - 1, ASKERS, dtype=int)

    def ask(community, row, method):
        start = time.process_time()
        own, others = marks.block(row, row + 1), np.arange(len(marks)) != row
        rank_films(predict_films(community, own, others, method), limit=10)
        return 1000 * (time.process_time() - start)

    print("Ten films for one asker, median CPU time")
    for method in Method:
        first = np.median([ask(Community(marks, len(data.facts)), row, method) for row in rows[::10]])
        community = Community(marks, len(data.facts))
        later = np.median([ask(community, row, method) for row in rows])
        print(f"  {method:8} {first:6.1f} ms as the first to ask, {later:5.1f} ms after others")


def main():
    parser = argparse.ArgumentParser(description="Time exact neighbours beside similaripy.")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=5)
    add_size_arguments(parser)
    args = parser.parse_args()
    if variables := [name for name in os.environ if name.startswith("OPENBLAS_")]:
        parser.error(f"Unset {', '.join(variables)}, so that every library runs with its defaults.")
    data = generate_from(parser, args)
    print(f"{args.members:,} members, {args.films:,} films, {args.ratings:,} generated ratings")
    time_everyone(data, args.workers, args.rounds)
    time_askers(data)


if __name__ == "__main__":
    main()
