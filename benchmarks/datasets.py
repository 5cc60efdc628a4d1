"""Load a MovieLens CSV folder straight into the engine's types, with no site in between."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recommender.engine.data import UNKNOWN_YEAR, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.series import series_numbers

TITLE_AND_YEAR = re.compile(r"(.*?)\s*\((\d{4})\)\s*")
TRAILING_ARTICLE = re.compile(r", (?:The|An?)(?= \(|:|$)")
NO_GENRES = "(no genres listed)"


@dataclass(frozen=True)
class Dataset:
    """Every rater is a member, and the clock stands at the last rating."""

    training: TrainingSet
    raters: np.ndarray  # the file's user id of each row
    imdb_ids: list[str]  # of each column, such as tt0114709
    titles: list[str]

    @property
    def members(self):
        """Each row's name on a site that imported the folder with --as-members."""
        return [f"ml{rater}" for rater in self.raters]

    def read_pairs(self, path):
        """The rows and columns of a table of `member` and `imdb_id`."""
        row_of = {member: row for row, member in enumerate(self.members)}
        column_of = {imdb_id: column for column, imdb_id in enumerate(self.imdb_ids)}
        pairs = [(row_of[pair["member"]], column_of[pair["imdb_id"]]) for pair in read_table(path)]
        return np.array(pairs).T


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def split_year(title):
    match = TITLE_AND_YEAR.fullmatch(title)
    return (match[1], int(match[2])) if match else (title, UNKNOWN_YEAR)


def load_movielens(folder):
    folder = Path(folder)
    movies = sorted(read_table(folder / "movies.csv"), key=lambda movie: int(movie["movieId"]))
    imdb_of = {link["movieId"]: f"tt{int(link['imdbId']):07d}" for link in read_table(folder / "links.csv")}
    titles, years = zip(*(split_year(movie["title"]) for movie in movies), strict=True)
    genres = [
        (film, genre) for film, movie in enumerate(movies) for genre in movie["genres"].split("|") if genre != NO_GENRES
    ]
    no_labels = Labels.from_pairs([], [], film_count=len(movies))
    facts = FilmFacts(
        years=np.array(years, np.int16),
        genres=Labels.from_pairs([film for film, _ in genres], [genre for _, genre in genres], film_count=len(movies)),
        directors=no_labels,
        countries=no_labels,
        series=series_numbers([TRAILING_ARTICLE.sub("", title) for title in titles]),
    )

    user_ids, movie_ids, stars, moments = np.loadtxt(folder / "ratings.csv", delimiter=",", skiprows=1, ndmin=2).T
    raters, rows = np.unique(user_ids.astype(np.int64), return_inverse=True)
    films = np.searchsorted([int(movie["movieId"]) for movie in movies], movie_ids)
    marks = Marks.from_columns(rows, films, np.rint(stars * 2), moments, row_count=len(raters))
    training = TrainingSet(marks, member_count=len(raters), facts=facts, now=int(moments.max()))
    return Dataset(training, raters, [imdb_of[movie["movieId"]] for movie in movies], list(titles))
