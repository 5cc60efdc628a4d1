"""The accuracy table: moviesite through its commands, beside its peers, all split and scored by the yardstick.

pip install -r benchmarks/requirements.txt
python -m benchmarks.accuracy YARDSTICK.py ML_LATEST_SMALL MOVIETWEETINGS [--only moviesite|peers] [--seed N]

A peer's figure is the best of its settings on the held-out ratings, which favours it. moviesite has its defaults.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.datasets import load_movielens

MANAGE = Path(__file__).parents[1] / "manage.py"
SPLITS = [
    ("movielens", "next"),
    ("movielens", "return"),
    ("movietweetings", "return"),
    ("movietweetings", "future"),
    ("movielens", "stars"),
    ("movietweetings", "stars"),
]


def run(*command, env=None):
    done = subprocess.run([str(part) for part in command], env=env, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Split:
    yardstick: Path
    source: str
    protocol: str
    folder: Path

    @property
    def output(self):
        return self.folder / "output.csv"

    def score(self, question):
        """Of what was last written to `output`."""
        return json.loads(run(sys.executable, self.yardstick, question, self.folder, self.output))

    def score_table(self, question, header, lines):
        with self.output.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *lines])
        return self.score(question)


def measure_moviesite(split, python):
    """Yields the method, its settings and its scores, from a new site."""
    env = os.environ | {"MOVIESITE_DATA_DIR": str(split.folder / "site")}
    env.pop("DATABASE_URL", None)

    def command(*arguments):
        return run(python, MANAGE, *arguments, env=env)

    def ask(question, *arguments):
        split.output.write_text(command(*arguments), encoding="utf-8")
        return split.score(question)

    command("migrate")
    command("import_data", split.folder / "train", "--as-members")
    command("precompute_recommendations")
    everyone = ("recommend", "--all", "--limit", 10, "--format", "csv")
    if split.protocol != "stars":
        flags = ["--just-rated"] if split.protocol == "next" else []
        yield "moviesite", " ".join(flags), ask("films", *everyone, *flags)
        return
    yield "moviesite", "predict", ask("stars", "predict", split.folder / "pairs.csv")
    if split.source == "movielens":
        for method in ("auto", "pearson", "cosine"):
            yield "moviesite", f"--people --method {method}", ask("people", *everyone, "--people", "--method", method)


def measure_peers(split):
    from benchmarks.peers import PREDICTORS, RANKERS  # `--only moviesite` needs none of them installed

    dataset = load_movielens(split.folder / "train")
    members, imdb_ids = np.array(dataset.members), np.array(dataset.imdb_ids)
    rows, films = dataset.read_pairs(split.folder / "pairs.csv")
    users = np.unique(rows)

    def score_stars(stars):
        lines = zip(members[rows], imdb_ids[films], stars, strict=True)
        return split.score_table("stars", ["member", "imdb_id", "predicted"], lines)

    def score_lists(lists):
        lines = (
            (member, rank, imdb_ids[film])
            for member, best in zip(members[users], lists, strict=True)
            for rank, film in enumerate(best, 1)
        )
        return split.score_table("films", ["member", "rank", "imdb_id"], lines)

    if split.protocol == "stars":
        for name, peer in PREDICTORS.items():
            tried = [(settings, score_stars(stars)) for settings, stars in peer(dataset.training, rows, films)]
            yield name, *min(tried, key=lambda result: result[1]["rmse"])
    else:
        for name, peer in RANKERS.items():
            tried = [(settings, score_lists(lists)) for settings, lists in peer(dataset.training, users)]
            yield name, *max(tried, key=lambda result: result[1]["ndcg"])


def report(split, results):
    for method, settings, scores in results:
        figures = ", ".join(f"{name} {value}" for name, value in scores.items())
        print(f"| {split.source}, {split.protocol} | {method} | {settings} | {figures} |", flush=True)


def add_data_arguments(parser):
    parser.add_argument("yardstick", type=Path, help="the script that splits and scores")
    parser.add_argument("movielens", type=Path, help="the ml-latest-small folder")
    parser.add_argument("movietweetings", type=Path, help="the MovieTweetings folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--protocol", choices=sorted({protocol for _, protocol in SPLITS}), help="only these splits")


def make_splits(args):
    """Each lasts until the next is asked for."""
    for source, protocol in SPLITS:
        if args.protocol in (None, protocol):
            with tempfile.TemporaryDirectory() as folder:
                run(sys.executable, args.yardstick, "split", vars(args)[source], protocol, folder, "--seed", args.seed)
                yield Split(args.yardstick, source, protocol, Path(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_data_arguments(parser)
    parser.add_argument("--only", choices=["moviesite", "peers"])
    parser.add_argument("--site-python", default=sys.executable, help="the Python that has moviesite's dependencies")
    args = parser.parse_args()
    print("| Split | Method | Settings | Scores |\n| --- | --- | --- | --- |")
    for split in make_splits(args):
        if args.only != "peers":
            report(split, measure_moviesite(split, args.site_python))
        if args.only != "moviesite":
            report(split, measure_peers(split))


if __name__ == "__main__":
    main()
