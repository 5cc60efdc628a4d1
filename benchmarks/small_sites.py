"""What the catalogue's themes, cast, fame and regard are worth where ratings are few.

python -m benchmarks.small_sites ML_LATEST_SMALL [--members N] [--seed N]

The films are the built-in catalogue's, with the MovieLens ratings that join them by IMDb id or by title and year.
Each member's last fifth is held out. Clubs have no reference ratings, and no film later than their last mark.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.club import TOP, ndcg
from benchmarks.datasets import TRAILING_ARTICLE, load_movielens, read_table
from recommender.engine.data import DAY, LIKED_SCORE, FilmFacts, Labels, TrainingSet
from recommender.engine.ranking import recommend_films, train_ranking
from recommender.engine.series import series_numbers
from recommender.engine.stars import train_stars

CATALOGUE = Path(__file__).parents[1] / "moviesite/sources/builtin/films.csv"


def load(folder):
    films, dataset = read_table(CATALOGUE), load_movielens(folder)

    def labels(field):
        pairs = [(n, name) for n, film in enumerate(films) for name in set(film[field].split("|")) if name]
        return Labels.from_pairs(*zip(*pairs, strict=True), film_count=len(films))

    def column(field, dtype):
        return np.array([film[field] for film in films], dtype)

    def key(title, year):
        return TRAILING_ARTICLE.sub("", title).partition(" (")[0].removeprefix("The ").removeprefix("A "), int(year)

    facts = FilmFacts(
        column("year", np.int16),
        *map(labels, ("genres", "directors", "countries")),
        series_numbers([film["title_en"] for film in films]),
        cast=labels("cast"),
        themes=labels("themes"),
        fame=column("fame", np.float32),
        regard=column("regard", np.float32),
    )
    known = {name: n for n, film in enumerate(films) for name in (film["imdb_id"], key(film["title_en"], film["year"]))}
    names = zip(dataset.imdb_ids, map(key, dataset.titles, dataset.training.facts.years), strict=True)
    columns = np.array([known.pop(imdb_id, known.pop(title, -1)) for imdb_id, title in names], np.int32)
    _, firsts = np.unique(columns, return_index=True)
    marks = dataset.training.marks
    marks = marks.where((columns[marks.films] >= 0) & np.isin(marks.films, firsts))
    return replace(marks, films=columns[marks.films]), facts


def lists_of(known, facts):
    now = int(known.moments.max())
    data = TrainingSet(known, len(known), facts, now)
    allowed = facts.years <= 1970 + now / DAY / 365.25
    model = train_ranking(data), train_stars(data)
    return recommend_films(*model, known, just_rated=False, limit=TOP, allowed=allowed).films


def scores_of(lists, answers):
    return [ndcg(films, answers.take([row]).films) for row, films in enumerate(lists)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--members", type=int, default=64, help="how many to put in clubs of each size")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    marks, facts = load(args.folder)
    cuts = marks.starts[1:] - marks.lengths // 5
    known, answers = marks.spans(marks.starts[:-1], cuts), marks.spans(cuts, marks.starts[1:])
    answers = answers.where(answers.scores >= LIKED_SCORE)
    random = np.random.default_rng(args.seed)
    rows = random.permutation(np.flatnonzero(answers.lengths))
    known, answers, unrated = known.take(rows), answers.take(rows), random.random(len(facts)) < 0.1

    for name, given in {
        "without": replace(facts, cast=None, themes=None, fame=None, regard=None),
        "with": facts,
    }.items():
        for size in (1, 8):
            clubs = [known.block(first, first + size) for first in range(0, args.members, size)]
            scores = scores_of(np.vstack([lists_of(club, given) for club in clubs]), answers)
            error = np.std(scores, ddof=1) / np.sqrt(len(scores))
            print(f"{name} them, clubs of {size}: nDCG@10 {np.mean(scores):.3f} ± {error:.3f}", flush=True)
        lists = lists_of(known.where(~unrated[known.films]), given)
        print(
            f"{name} them, a tenth of the films unrated: nDCG@10 {np.mean(scores_of(lists, answers)):.3f}, "
            f"and those films take {unrated[lists].mean():.1%} of the places",
            flush=True,
        )


if __name__ == "__main__":
    main()
