"""The accuracy table: moviesite through its commands, beside its peers, on the same splits.

pip install -r benchmarks/requirements.txt
python -m benchmarks.accuracy ML_LATEST_SMALL MOVIETWEETINGS [--only moviesite|peers] [--seed N]

A peer's figure is the best of its settings on the held-out ratings, which favours it. moviesite has its defaults.
"""

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.datasets import write_table
from benchmarks.scoring import NOTHING, score_films, score_people, score_stars
from benchmarks.splits import add_data_arguments, make_splits
from recommender.engine.evaluation import TOP

MANAGE = Path(__file__).parents[1] / "manage.py"


def run(*command, env=None):
    done = subprocess.run([str(part) for part in command], env=env, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout


def read_lists(table, members, column, names):
    """A command's table as a list for each member, of positions in `names`."""
    row_of = {member: row for row, member in enumerate(members)}
    position_of = {name: position for position, name in enumerate(names)}
    lists = np.full((len(members), TOP), NOTHING, np.int32)
    for line in table:
        lists[row_of[line["member"]], int(line["rank"]) - 1] = position_of[line[column]]
    return lists


def measure_moviesite(split, python, scratch):
    """Yields the method, its settings and its scores, from a new site in the folder `scratch`."""
    env = os.environ | {"MOVIESITE_DATA_DIR": str(scratch / "site")}
    env.pop("DATABASE_URL", None)
    members, imdb_ids = split.dataset.members, split.dataset.imdb_ids

    def command(*arguments):
        return run(python, MANAGE, *arguments, env=env)

    def table(*arguments):
        return csv.DictReader(io.StringIO(command(*arguments)))

    def recommend(*flags):
        return table("recommend", "--all", "--limit", TOP, "--format", "csv", *flags)

    command("migrate")
    command("import_data", split.folder, "--as-members")
    command("precompute_recommendations")
    if split.protocol != "stars":
        flags = ["--just-rated"] if split.protocol == "next" else []
        lists = read_lists(recommend(*flags), members, "imdb_id", imdb_ids)
        yield "moviesite", " ".join(flags), score_films(split, lists)
        return

    held_out = split.held_out
    pairs = [(members[row], imdb_ids[film]) for row, film in zip(held_out.rows, held_out.films, strict=True)]
    write_table(scratch / "pairs.csv", ["member", "imdb_id"], pairs)
    predicted = {
        (line["member"], line["imdb_id"]): line["predicted"] for line in table("predict", scratch / "pairs.csv")
    }
    yield "moviesite", "predict", score_stars(split, [float(predicted[pair]) for pair in pairs])
    if split.source == "movielens":
        for method in ("auto", "pearson", "cosine"):
            matches = read_lists(recommend("--people", "--method", method), members, "other", members)
            yield "moviesite", f"--people --method {method}", score_people(split, matches)


def measure_peers(split):
    from benchmarks.peers import PREDICTORS, RANKERS  # `--only moviesite` needs none of them installed

    data, held_out = split.dataset.training, split.held_out
    users = np.flatnonzero(held_out.lengths)

    def score_users_lists(users_lists):
        lists = np.full((len(data.marks), TOP), NOTHING, np.int32)
        lists[users] = users_lists
        return score_films(split, lists)

    if split.protocol == "stars":
        for name, peer in PREDICTORS.items():
            answers = peer(data, held_out.rows.astype(np.int64), held_out.films.astype(np.int64))
            tried = [(settings, score_stars(split, stars)) for settings, stars in answers]
            yield name, *min(tried, key=lambda result: result[1]["rmse"])
    else:
        for name, peer in RANKERS.items():
            tried = [(settings, score_users_lists(lists)) for settings, lists in peer(data, users)]
            yield name, *max(tried, key=lambda result: result[1]["ndcg"])


def report(split, results):
    for method, settings, scores in results:
        figures = ", ".join(f"{name} {round(value, 4)}" for name, value in scores.items())
        print(f"| {split.source}, {split.protocol} | {method} | {settings} | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_data_arguments(parser)
    parser.add_argument("--only", choices=["moviesite", "peers"])
    parser.add_argument("--site-python", default=sys.executable, help="the Python that has moviesite's dependencies")
    args = parser.parse_args()
    print("| Split | Method | Settings | Scores |\n| --- | --- | --- | --- |")
    for split in make_splits(args):
        if args.only != "peers":
            with tempfile.TemporaryDirectory() as scratch:
                report(split, measure_moviesite(split, args.site_python, Path(scratch)))
        if args.only != "moviesite":
            report(split, measure_peers(split))


if __name__ == "__main__":
    main()
