"""The catalogue that ships with the site. Its facts are model-written, and its themes model-labelled."""

import csv
from collections.abc import Sequence
from pathlib import Path

from moviesite.catalog.genres import genre_names
from moviesite.catalog.models import Authority, Film, Source
from moviesite.imports.rows import FilmRow, Name
from moviesite.sources.loading import Loaded, Report, load_films
from moviesite.sources.loading.keys import follow_corrections

FOLDER = Path(__file__).parent
ID_COLUMNS = {Source.IMDB.value: "imdb_id", Source.DOUBAN.value: "douban_id"}


def load_built_in(report: Report | None = None, rows: Sequence[FilmRow] | None = None) -> Loaded:
    """`rows` stand for the whole of it."""
    rows = read_built_in() if rows is None else rows
    follow_corrections(rows)
    return load_films(rows, Authority.BUILT_IN, report)


def read_built_in() -> list[FilmRow]:
    countries, themes = vocabulary("countries.csv", "code"), vocabulary("themes.csv", "key")
    return [film_row(cells, countries, themes) for cells in read_table("films.csv")]


def read_table(name: str) -> list[dict[str, str]]:
    with (FOLDER / name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def vocabulary(name: str, key: str) -> dict[str, Name]:
    return {cells[key]: Name(cells["name_en"], cells["name_zh"]) for cells in read_table(name)}


def film_row(cells: dict[str, str], countries: dict[str, Name], themes: dict[str, Name]) -> FilmRow:
    return FilmRow(
        title=Name(cells["title_en"], cells["title_zh"]),
        year=int(cells["year"]),
        ids=tuple((source, cells[column]) for source, column in ID_COLUMNS.items() if cells[column]),
        original_title=cells["original_title"],
        aliases=entries(cells["other_names"]),
        genres=tuple(Name(*genre_names(genre)) for genre in entries(cells["genres"])),
        countries=tuple(countries[code] for code in entries(cells["countries"])),
        directors=tuple(map(name_pair, entries(cells["directors"]))),
        cast=tuple(map(name_pair, entries(cells["cast"]))),
        kind=Film.Kind.FILM.value,
        minutes=int(cells["minutes"]) if cells["minutes"] else None,
        series=name_pair(cells["series"]) if cells["series"] else None,
        themes=tuple(themes[key] for key in entries(cells["themes"])),
        fame=int(cells["fame"]),
        regard=float(cells["regard"]),
    )


def entries(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()


def name_pair(entry: str) -> Name:
    return Name(*entry.split("="))
