"""The demo's films: rows of the built-in catalogue, with the summaries and simulation input in `films.csv`."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from moviesite.imports.rows import FilmRow
from moviesite.sources.builtin import entries, read_built_in


@dataclass(frozen=True)
class DemoFilm:
    row: FilmRow
    title_zh: str  # With the year, it names the row.
    year: int
    summary_zh: str
    summary_en: str
    # The rest is model-labelled input for the simulation, not fact to show on a page.
    tastes: tuple[str, ...]  # The audiences that the film appeals to.
    fame: int  # Among the demo's films, from 1, known to few, to 5, known to all.
    quality: float  # The simulated members' typical mean score, in stars.


def read_demo_films(catalogue: Sequence[FilmRow] | None = None) -> list[DemoFilm]:
    rows = {(row.title.chinese, row.year): row for row in catalogue or read_built_in()}
    return [
        DemoFilm(
            row=rows[cells["title_zh"], int(cells["year"])],
            title_zh=cells["title_zh"],
            year=int(cells["year"]),
            summary_zh=cells["summary_zh"],
            summary_en=cells["summary_en"],
            tastes=entries(cells["tastes"]),
            fame=int(cells["fame"]),
            quality=float(cells["quality"]),
        )
        for cells in read_table("films.csv")
    ]


def read_table(name: str) -> list[dict[str, str]]:
    with files("moviesite.demo").joinpath(name).open(encoding="utf-8") as table:
        return list(csv.DictReader(table))
