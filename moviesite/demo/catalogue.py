"""Read the demo's films from `films.csv`."""

import csv
from dataclasses import dataclass
from importlib.resources import files

from moviesite.imports.rows import Name


@dataclass(frozen=True)
class DemoFilm:
    title_zh: str
    title_en: str
    original_title: str
    year: int
    imdb_id: str  # Empty when unknown.
    countries: tuple[Name, ...]
    genres: tuple[str, ...]
    directors: tuple[Name, ...]
    cast: tuple[Name, ...]
    summary_zh: str
    summary_en: str
    # The rest is model-labelled input for the simulation, not fact to show on a page.
    tastes: tuple[str, ...]  # The audiences that the film appeals to.
    fame: int  # From 1, known to few, to 5, known to all.
    quality: float  # A typical mean score, in stars.


def read_demo_films() -> list[DemoFilm]:
    return [_film(row) for row in read_table("films.csv")]


def read_table(name: str) -> list[dict[str, str]]:
    with files("moviesite.demo").joinpath(name).open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def _film(row: dict[str, str]) -> DemoFilm:
    return DemoFilm(
        title_zh=row["title_zh"],
        title_en=row["title_en"],
        original_title=row["original_title"],
        year=int(row["year"]),
        imdb_id=row["imdb_id"],
        countries=_names(row["countries"]),
        genres=entries(row["genres"]),
        directors=_names(row["directors"]),
        cast=_names(row["cast"]),
        summary_zh=row["summary_zh"],
        summary_en=row["summary_en"],
        tastes=entries(row["tastes"]),
        fame=int(row["fame"]),
        quality=float(row["quality"]),
    )


def entries(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()


def _names(cell: str) -> tuple[Name, ...]:
    return tuple(Name(*entry.split("=")) for entry in entries(cell))
