"""IMDb's ratings, watchlists and lists, in every layout that it has had."""

from functools import lru_cache

from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import Layout, Part, Reading, Row
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers import kinds
from moviesite.imports.readers.cells import plain
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.incoming import WATCHED, WISH

HEADERS = {
    "imdb": ["Const"],
    "title": ["Title"],
    "original_title": ["Original Title"],
    "type": ["Title Type"],
    "minutes": ["Runtime"],
    "year": ["Year"],
    "rating": ["Your Rating", "You rated"],
    "date": ["Date Rated"],
    "created": ["Created"],
    "modified": ["Modified"],
    "released": ["Release Date"],
    "genres": ["Genres"],
    "directors": ["Directors"],
}


def read_marks(reading: Reading, part: Part) -> None:
    part.table.require("title")
    is_list, has_date_rated = "created" in part.table.columns, "date" in part.table.columns

    def read(row: Row) -> HistoryRow:
        status = WISH if is_list and not plain(row.cells["rating"]) else WATCHED
        dated_by = "date" if status == WATCHED and has_date_rated else "created"
        return row.mark(read_film(row), status, scale=10, dated_by=dated_by)

    reading.rows += reading.each(part, read)


def read_film(row: Row) -> FilmRow:
    cells = row.cells
    kind = kinds.kind_of_type(cells["type"])
    return facts.film_row(cells["title"] or cells["original_title"], cells["year"], imdb=cells["imdb"])._replace(
        original_title="".join(facts.tidy_names([cells["original_title"]])),
        genres=known_genres(cells["genres"]),
        directors=facts.labels(cells["directors"].split(",")),
        kind=kind,
        minutes=kinds.minutes_in(cells["minutes"]),
    )


@lru_cache(maxsize=1000)
def known_genres(cell: str) -> tuple[Name, ...]:
    """Genres are translated too, and `Krimi` must not become a genre beside Crime."""
    return tuple(genre for genre in facts.genres(cell.replace("_", "-").split(",")) if all(genre))


LAYOUT = Layout("IMDb", HEADERS, ["imdb"], read_marks)
