"""Split a public data set into the ratings that a recommender may read and those that it is asked for."""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.datasets import Dataset, load_movielens, read_ratings, write_movielens
from recommender.engine.data import DAY, Marks

FEWEST_KEPT = 10  # of a member's ratings, by `next` and `return`
FEWEST_HELD_OUT = 5
SPLITS = [
    ("movielens", "next"),
    ("movielens", "return"),
    ("movietweetings", "return"),
    ("movietweetings", "future"),
    ("movielens", "stars"),
    ("movietweetings", "stars"),
]


@dataclass(frozen=True)
class Split:
    source: str
    protocol: str
    folder: Path  # the training ratings as a MovieLens folder, for a site to import
    dataset: Dataset  # the same ratings, for the engine
    held_out: Marks  # in the rows and columns of `dataset`


def held_out_at_random(ratings, rng):
    return np.array([rng.random() for _ in range(len(ratings))]) < 0.2


def held_out_last_tenth(ratings, _rng):
    return np.arange(len(ratings)) >= len(ratings) * 9 // 10


def held_out_last_five(ratings, _rng):
    hidden = np.zeros(len(ratings), bool)
    for history in histories(ratings):
        if len(history) >= FEWEST_KEPT + FEWEST_HELD_OUT:
            hidden[history[-FEWEST_HELD_OUT:]] = True
    return hidden


def held_out_after_a_break(ratings, _rng):
    """From each member's last break of a day or more that has enough ratings on both sides."""
    hidden = np.zeros(len(ratings), bool)
    for history in histories(ratings):
        returns = np.flatnonzero(np.diff(ratings["moment"][history]) >= DAY) + 1
        returns = returns[(returns >= FEWEST_KEPT) & (returns <= len(history) - FEWEST_HELD_OUT)]
        if len(returns):
            hidden[history[returns[-1] :]] = True
    return hidden


def histories(ratings):
    """The positions of each rater's ratings, in order."""
    by_rater = np.argsort(ratings["rater"], kind="stable")
    return np.split(by_rater, np.flatnonzero(np.diff(ratings["rater"][by_rater])) + 1)


# Each takes the ratings in time order, and tells which of them to hide.
PROTOCOLS = {
    "next": held_out_last_five,
    "return": held_out_after_a_break,
    "future": held_out_last_tenth,
    "stars": held_out_at_random,
}


def hold_out(ratings, protocol, seed):
    """The training ratings in time order, and the hidden ratings whose rater and film occur among them."""
    # Python's generator, because the published figures were measured on the splits that it draws.
    rng = random.Random(seed)
    # The files list a member's films by id. Shuffling keeps that order out of ratings with equal timestamps.
    shuffled = list(range(len(ratings)))
    rng.shuffle(shuffled)
    ratings = ratings[shuffled]
    ratings = ratings[np.argsort(ratings["moment"], kind="stable")]

    hidden = PROTOCOLS[protocol](ratings, rng)
    training = ratings[~hidden]
    known = np.isin(ratings["rater"], training["rater"]) & np.isin(ratings["film"], training["film"])
    return training, np.sort(ratings[hidden & known], order=["rater", "film"])


def make_split(source, data_folder, protocol, seed, folder):
    ratings, films = read_ratings(data_folder)
    training, hidden = hold_out(ratings, protocol, seed)
    write_movielens(folder, training, films)
    dataset = load_movielens(folder)
    rows = np.searchsorted(dataset.raters, hidden["rater"])
    columns = np.searchsorted(np.unique(training["film"]), hidden["film"])
    scores, undated = np.rint(hidden["stars"] * 2), np.zeros(len(hidden))
    held_out = Marks.from_columns(rows, columns, scores, undated, row_count=len(dataset.raters))
    return Split(source, protocol, folder, dataset, held_out)


def add_data_arguments(parser):
    parser.add_argument("movielens", type=Path, help="the ml-latest-small folder")
    parser.add_argument("movietweetings", type=Path, help="the MovieTweetings folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--protocol", choices=PROTOCOLS, help="only these splits")


def make_splits(args):
    """A split's folder is deleted when the next split is asked for."""
    for source, protocol in SPLITS:
        if args.protocol in (None, protocol):
            with tempfile.TemporaryDirectory() as folder:
                yield make_split(source, vars(args)[source], protocol, args.seed, Path(folder))
