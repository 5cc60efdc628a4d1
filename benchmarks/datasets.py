"""Read and write public rating sets, and load them straight into the engine's types, with no site in between."""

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
RATING = np.dtype([("rater", np.int64), ("film", np.int64), ("stars", np.float64), ("moment", np.int64)])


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


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_table(path, header, lines):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *lines])


def read_ratings(folder):
    """A MovieLens or MovieTweetings folder's ratings, and each film's title and genres. Films go by IMDb number."""
    return read_movietweetings(folder) if (folder / "ratings.dat").exists() else read_movielens(folder)


def read_movielens(folder):
    imdb_of = {int(link["movieId"]): int(link["imdbId"]) for link in read_table(folder / "links.csv")}
    ratings = np.loadtxt(folder / "ratings.csv", RATING, delimiter=",", skiprows=1)
    ratings["film"] = [imdb_of[movie_id] for movie_id in ratings["film"].tolist()]
    movies = read_table(folder / "movies.csv")
    return ratings, {imdb_of[int(movie["movieId"])]: (movie["title"], movie["genres"]) for movie in movies}


def read_movietweetings(folder):
    """Its scores run from 0 to 10. A 0 has no place among half stars, and is left out."""
    ratings = np.loadtxt((folder / "ratings.dat").read_text("utf-8").replace("::", " ").splitlines(), RATING)
    ratings["stars"] /= 2
    films = {}
    for line in (folder / "movies.dat").read_text("utf-8").splitlines():
        number, title, genres = line.split("::")
        films[int(number)] = title, genres or NO_GENRES
    return ratings[ratings["stars"] > 0], films


def write_movielens(folder, ratings, films):
    """Only the films that are rated. Their IMDb numbers serve as ids."""
    rated = np.unique(ratings["film"]).tolist()
    write_table(folder / "ratings.csv", ["userId", "movieId", "rating", "timestamp"], ratings.tolist())
    write_table(folder / "movies.csv", ["movieId", "title", "genres"], ((film, *films[film]) for film in rated))
    write_table(folder / "links.csv", ["movieId", "imdbId", "tmdbId"], ((film, f"{film:07d}", "") for film in rated))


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
