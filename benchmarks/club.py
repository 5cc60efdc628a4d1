"""Replay a small club's history through the engine, and compare its lists with what the club liked lately.

python -m benchmarks.club FOLDER [--from YEAR] [--until YEAR] [--every N] [--reference ML_LATEST_SMALL]

FOLDER holds films.csv (douban_id, title_zh, year, and countries, genres, directors and cast joined by |) and marks.csv
(member, douban_id, stars, date). Every two months the engine is trained on the marks so far. A hit is a film that
someone had marked by then, and that the member gave four stars or more in the next 60 days. Members with under ten
marks are left out. The baseline gets the best of four rates of fading.

With --reference, those ratings are loaded too, and joined by FOLDER/same-films.csv (douban_id, imdb_id). Of 100
suggestions, those that the club had marked are scored.
"""

import argparse
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.datasets import load_movielens, read_table
from recommender.engine.data import LIKED_SCORE, UNSCORED, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.evaluation.metrics import DISCOUNTS, TOP
from recommender.engine.evaluation.replay import FADING_DAYS, FEWEST_MARKS, WINDOW, liked_lately
from recommender.engine.ranking import NO_FILM, recommend_films, train_ranking
from recommender.engine.series import series_numbers
from recommender.engine.stars import train_stars


def moment_of(day):
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())


def load_club(folder, reference_folder=None):
    """The club's marks, the reference raters' marks, and the facts of both sets of films."""
    films, lines = read_table(folder / "films.csv"), read_table(folder / "marks.csv")
    column_of = {film["douban_id"]: column for column, film in enumerate(films)}
    members, rows = np.unique([line["member"] for line in lines], return_inverse=True)
    marks = Marks.from_columns(
        rows,
        [column_of[line["douban_id"]] for line in lines],
        [2 * int(line["stars"] or UNSCORED) for line in lines],
        [moment_of(line["date"]) for line in lines],
        row_count=len(members),
    )
    reference = marks.block(0, 0)
    if reference_folder:
        dataset = load_movielens(reference_folder)
        links = [line for line in read_table(folder / "same-films.csv") if line["douban_id"] in column_of]
        same = {line["imdb_id"]: column_of[line["douban_id"]] for line in links}
        for imdb_id, title, year in zip(dataset.imdb_ids, dataset.titles, dataset.training.facts.years, strict=True):
            if same.setdefault(imdb_id, len(films)) == len(films):
                films.append({"title_zh": title, "year": year})
        columns = np.array([same[imdb_id] for imdb_id in dataset.imdb_ids], np.int32)
        reference = replace(dataset.training.marks, films=columns[dataset.training.marks.films])

    def labels(field):
        pairs = [(n, name) for n, film in enumerate(films) for name in set(film.get(field, "").split("|")) if name]
        return Labels.from_pairs(*zip(*pairs, strict=True), film_count=len(films))

    years = np.array([int(film["year"] or 0) for film in films], np.int16)
    series = series_numbers([film["title_zh"] for film in films])
    facts = FilmFacts(years, labels("genres"), labels("directors"), labels("countries"), series, cast=labels("cast"))
    return marks, reference, facts


def ndcg(films, liked):
    hits = np.isin(films[:TOP], liked)
    return DISCOUNTS[: len(hits)] @ hits / DISCOUNTS[: len(liked)].sum()


def replay(marks, reference, facts, moment):
    """For each member who is asked about: the engine's nDCG, and then the baseline's at each rate of fading."""
    known = marks.where(marks.moments < moment)
    soon = (marks.moments >= moment) & (marks.moments < moment + WINDOW)
    answers = marks.where(soon & (marks.scores >= LIKED_SCORE) & np.isin(marks.films, known.films))
    rows = np.flatnonzero((known.lengths >= FEWEST_MARKS) & (answers.lengths > 0))
    if len(rows) == 0:
        return
    parts = known, reference.where(reference.moments < moment)
    members, raters = (part.take(np.flatnonzero(part.lengths)) for part in parts)
    data = TrainingSet(Marks.stack(members, raters), len(members), facts, moment)
    # A site has only the films that were imported by then.
    allowed = np.bincount(data.marks.films, minlength=len(facts)) > 0
    model, limit = (train_ranking(data), train_stars(data)), 100 if len(raters) else TOP
    lists = recommend_films(*model, known.take(rows), just_rated=False, limit=limit, allowed=allowed).films
    baselines = [liked_lately(known, moment, fading) for fading in FADING_DAYS]
    for row, films in zip(rows, lists, strict=True):
        seen, liked = known.take([row]).films, answers.take([row]).films
        ours = films[(films != NO_FILM) & np.isin(films, known.films)]
        yield [ndcg(ours, liked), *(ndcg(order[~np.isin(order, seen)], liked) for order in baselines)]


def dates(marks, first_year, last_year):
    days = [f"{year}-{month:02}-01" for year in range(first_year, last_year + 1) for month in range(1, 13, 2)]
    return [moment for moment in map(moment_of, days) if moment <= marks.moments.max() - WINDOW]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--from", dest="first_year", type=int, default=2016)
    parser.add_argument("--until", dest="last_year", type=int, default=datetime.now(UTC).year)
    parser.add_argument("--every", type=int, default=1, help="use only every Nth date")
    parser.add_argument("--reference", type=Path)
    args = parser.parse_args()
    marks, reference, facts = load_club(args.folder, args.reference)
    moments = dates(marks, args.first_year, args.last_year)[:: args.every]
    ours, *baselines = np.array([line for moment in moments for line in replay(marks, reference, facts, moment)]).T
    baseline = max(baselines, key=np.sum)
    error = np.std(ours - baseline, ddof=1) / np.sqrt(len(ours))
    print(f"{len(ours)} lists: moviesite {ours.mean():.4f}, liked lately {baseline.mean():.4f}, lead ± {error:.4f}")


if __name__ == "__main__":
    main()
