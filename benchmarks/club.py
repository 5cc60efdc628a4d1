"""Replay a small club's history through the engine, and compare its lists with what the club liked lately.

python -m benchmarks.club FOLDER [--from YEAR] [--until YEAR] [--every N] [--reference ML_LATEST_SMALL]
python -m benchmarks.club FOLDER --site [--catalogue] [--reference ML_LATEST_SMALL]

FOLDER holds films.csv (douban_id, title_zh, year, and countries, genres, directors and cast joined by |) and marks.csv
(member, douban_id, stars, date). Every two months the engine is trained on the marks so far. A hit is a film that
someone had marked by then, and that the member gave four stars or more in the next 60 days. Members with under ten
marks are left out. The baseline gets the best of four rates of fading.

With --reference, those ratings are loaded too, and joined by FOLDER/same-films.csv (douban_id, imdb_id). With --site,
a new site's own commands load and join everything, and the engine is given what that site would give it. Of 100
suggestions, those that the club had marked are scored.
"""

import argparse
import os
import sys
import tempfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.accuracy import MANAGE, run
from benchmarks.datasets import load_movielens, read_table, write_table
from recommender.engine.data import UNSCORED, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.evaluation.metrics import DISCOUNTS, TOP
from recommender.engine.evaluation.replay import FADING_DAYS, WINDOW, liked_lately, question_at
from recommender.engine.ranking import NO_FILM, RankingModel, recommend_films, train_ranking
from recommender.engine.series import series_numbers
from recommender.engine.stars import train_stars

ASKED = 100


def moment_of(day):
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())


def load_club(folder, reference_folder=None):
    """The club's marks, the reference raters' marks, and the facts of all their films, and which may be suggested."""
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
    return marks, reference, facts, np.ones(len(facts), np.bool_)


def load_through_site(folder, reference_folder, *, catalogue):
    """The same as `load_club`."""
    films = {film["douban_id"]: film for film in read_table(folder / "films.csv")}
    header = ["member", *next(iter(films.values())), "rating (out of 5)", "date"]
    lines = read_table(folder / "marks.csv")
    rows = [(line["member"], *films[line["douban_id"]].values(), line["stars"], line["date"]) for line in lines]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(MOVIESITE_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="moviesite.settings")
        os.environ.pop("DATABASE_URL", None)
        write_table(table := Path(scratch) / "club.csv", header, rows)
        run(sys.executable, MANAGE, "migrate")
        if catalogue:
            run(sys.executable, MANAGE, "load_catalog")
        if reference_folder:
            run(sys.executable, MANAGE, "import_data", reference_folder)
        run(sys.executable, MANAGE, "import_data", table, "--as-members")

        import django

        django.setup()
        from recommender.services.kinds import current_kinds
        from recommender.services.training import read_site

        site = read_site(None)
        films_only = current_kinds(None).films_among(site.film_ids)
    marks, members = site.training.marks, site.training.member_count
    return marks.block(0, members), marks.block(members, len(marks)), site.training.facts, films_only


def ndcg(films, liked):
    hits = np.isin(films[:TOP], liked)
    return DISCOUNTS[: len(hits)] @ hits / DISCOUNTS[: len(liked)].sum()


def without_stars(ranking):
    """Stars are sampled from cold at every date. Were the members' own model continued instead, runs with and without
    reference ratings would differ by the sampler's luck."""
    return replace(ranking, own=replace(ranking.own, stars=None)) if ranking and ranking.own else ranking


@dataclass
class Replay:
    marks: Marks
    reference: Marks
    facts: FilmFacts
    films_only: np.ndarray
    ranking: RankingModel | None = None  # as on a site, each precompute may keep the last one's rankers

    def at(self, moment):
        """For each member asked about: the share of their ten that is new to the club, and then the nDCG of the
        engine, and of the baseline at each rate of fading."""
        if (question := question_at(self.marks, moment)) is None:
            return
        known, facts = question.known, self.facts
        parts = known, self.reference.where(self.reference.moments < moment)
        members, raters = (part.take(np.flatnonzero(part.lengths)) for part in parts)
        data = TrainingSet(Marks.stack(members, raters), len(members), facts, moment)
        # A site has only the catalogue and the films that were imported by then.
        allowed = np.bincount(data.marks.films, minlength=len(facts)) > 0
        if facts.fame is not None:
            allowed |= facts.fame > 0
        self.ranking = train_ranking(data, previous=without_stars(self.ranking))
        options = {"just_rated": False, "limit": ASKED, "allowed": allowed & self.films_only}
        lists = recommend_films(self.ranking, train_stars(data), question.histories, **options).films
        baselines = [liked_lately(known, moment, fading) for fading in FADING_DAYS]
        for row, films in enumerate(lists):
            seen, liked = question.histories.take([row]).films, question.answers.take([row]).films
            ours = films[films != NO_FILM]
            is_known = np.isin(ours, known.films)
            lately = [ndcg(order[~np.isin(order, seen)], liked) for order in baselines]
            yield [1 - is_known[:TOP].mean(), ndcg(ours[is_known], liked), *lately]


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
    parser.add_argument("--site", action="store_true")
    parser.add_argument("--catalogue", action="store_true", help="load the built-in catalogue; implies --site")
    args = parser.parse_args()
    if args.site or args.catalogue:
        replay = Replay(*load_through_site(args.folder, args.reference, catalogue=args.catalogue))
    else:
        replay = Replay(*load_club(args.folder, args.reference))
    moments = dates(replay.marks, args.first_year, args.last_year)[:: args.every]
    unmarked, ours, *baselines = np.array([line for moment in moments for line in replay.at(moment)]).T
    baseline = max(baselines, key=np.sum)
    error = np.std(ours - baseline, ddof=1) / np.sqrt(len(ours))
    print(f"{len(ours)} lists: moviesite {ours.mean():.4f}, liked lately {baseline.mean():.4f}, lead ± {error:.4f}")
    print(f"Films that the club had not marked take {unmarked.mean():.0%} of the first ten places.")


if __name__ == "__main__":
    main()
