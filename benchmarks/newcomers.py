"""nDCG@10 for members whom training never saw, who have few ratings or only dates, or who are a small club.

python -m benchmarks.newcomers ML_LATEST_SMALL MOVIETWEETINGS [--seed N] [--protocol P]
"""

import argparse
import os
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.splits import add_data_arguments, make_splits
from recommender.engine.data import DAY, Marks
from recommender.engine.evaluation import TOP, liked, most_liked, ndcg, unmarked
from recommender.engine.pools import Pool
from recommender.engine.ranking import recommend_films, train_ranking
from recommender.engine.stars import train_stars

FEW_RATINGS = (3, 5, 10)
CLUB_SIZE = 8


class Experiment:
    """Each method gives lists for `users`, the members who liked a held-out film, in a random order."""

    def __init__(self, split, workers):
        self.data, self.workers, self.just_rated = split.dataset.training, workers, split.protocol == "next"
        held_out = split.held_out
        self.users = np.random.default_rng(0).permutation(np.flatnonzero(liked(held_out).lengths))
        self.truth, self.histories = held_out.take(self.users), self.data.marks.take(self.users)
        self.model = self.train(self.data)

    def train(self, data):
        return train_ranking(data, pool=Pool(self.workers)), train_stars(data, pool=Pool(self.workers))

    def rank(self, model, histories, **options):
        return recommend_films(*model, histories, just_rated=self.just_rated, limit=TOP, **options).films

    def everyone_but(self, rows):
        return np.setdiff1d(np.arange(len(self.data.marks)), rows)

    def folded_in(self, folds):
        """Each fold in turn is left out of training. Gives lists from whole histories, then from FEW_RATINGS."""
        lists = []
        for rows in np.array_split(self.users, folds):
            others, histories = self.data.marks.take(self.everyone_but(rows)), self.data.marks.take(rows)
            model = self.train(replace(self.data, marks=others, member_count=len(others)))
            lists.append([self.rank(model, histories), *(self.from_latest(model, histories, n) for n in FEW_RATINGS)])
        return [np.vstack(parts) for parts in zip(*lists, strict=True)]

    def from_latest(self, model, histories, count):
        """The forgotten films cannot be hits, so they are not offered: popularity does not offer them either."""
        latest = histories.where(histories.starts[1:][histories.rows] - np.arange(len(histories.films)) <= count)
        masks = (unmarked(histories.block(row, row + 1), len(self.data.facts)) for row in range(len(histories)))
        return np.vstack([self.rank(model, latest.take([row]), allowed=mask) for row, mask in enumerate(masks)])

    def in_clubs(self, clubs):
        """The first users only. Each club in turn is the whole site, and everyone else is a reference rater."""
        (ranking, stars), lists = self.model, []
        for rows in np.array_split(self.users[: clubs * CLUB_SIZE], clubs):
            marks = self.data.marks.take(np.concatenate([rows, self.everyone_but(rows)]))
            site = replace(self.data, marks=marks, member_count=len(rows))
            # The ratings are the same, so the rankers and the predicted stars need no new fit.
            model = train_ranking(site, previous=ranking, pool=Pool(self.workers)), stars
            lists.append(self.rank(model, marks.block(0, len(rows))))
        return np.vstack(lists)

    def with_dates_only(self, *, everyone):
        marks = self.data.marks
        order = np.random.default_rng(0).permutation(len(marks.films))
        columns = marks.rows, marks.films, marks.scores, marks.moments // DAY * DAY
        shuffled = Marks.from_columns(*(column[order] for column in columns), row_count=len(marks))
        model = self.train(replace(self.data, marks=shuffled)) if everyone else self.model
        return self.rank(model, shuffled.take(self.users))

    def conditions(self, folds, clubs):
        yield "In training", self.rank(self.model, self.histories)
        yield "Most liked", most_liked(self.data, self.histories)
        names = ["Left out of training", *(f"Left out, latest {count} ratings" for count in FEW_RATINGS)]
        yield from zip(names, self.folded_in(folds), strict=True)
        yield f"Clubs of {CLUB_SIZE} with reference ratings", self.in_clubs(clubs)
        # A model trained on exact moments has seen these histories' true order too.
        yield "Only dates, in the member's history", self.with_dates_only(everyone=False)
        yield "Only dates, on the whole site", self.with_dates_only(everyone=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_data_arguments(parser)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--clubs", type=int, default=20)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    print(
        "| Split | Condition | Members | nDCG@10 | Share of the same members' in training |" + "\n" + "| --- " * 5 + "|"
    )
    for split in make_splits(args):
        if split.protocol == "stars":
            continue
        with threadpool_limits(args.workers, "blas"):
            experiment, trained = Experiment(split, args.workers), None
            for name, lists in experiment.conditions(args.folds, args.clubs):
                gains = ndcg(lists, experiment.truth.block(0, len(lists)))
                trained = gains if trained is None else trained
                same = trained[: len(gains)]
                error = np.std(gains - same, ddof=1) / np.sqrt(len(gains)) / same.mean()
                figures = f"{len(gains)} | {gains.mean():.4f} | {gains.mean() / same.mean():.0%} ± {error:.0%}"
                print(f"| {split.source}, {split.protocol} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
