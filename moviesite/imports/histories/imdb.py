"""IMDb's ratings, watchlists and lists, in every layout that it has had."""

from functools import lru_cache

from django.utils.translation import gettext as _

from moviesite.catalog.names import fold
from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, SkippedError
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers.cells import plain
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.incoming import WATCHED, WISH

HEADERS = {
    "imdb": ["Const"],
    "title": ["Title"],
    "original_title": ["Original Title"],
    "type": ["Title Type"],
    "year": ["Year"],
    "rating": ["Your Rating", "You rated"],
    "date": ["Date Rated"],
    "created": ["Created"],
    "modified": ["Modified"],
    "released": ["Release Date"],
    "genres": ["Genres"],
    "directors": ["Directors"],
}
# Types follow the language of the site, so a film is whatever is none of these.
NOT_FILMS = ["serie", "episod", "game", "spiel", "podcast", "musicvideo"]


def read_marks(reading: Reading, part: Part) -> None:
    part.table.require("title")
    is_list, has_date_rated = "created" in part.table.columns, "date" in part.table.columns

    def read(row: Row) -> HistoryRow:
        if not is_film(row.cells["type"]):
            raise SkippedError(_("It is not a film (%(type)s).") % {"type": row.cells["type"]})
        status = WISH if is_list and not plain(row.cells["rating"]) else WATCHED
        dated_by = "date" if status == WATCHED and has_date_rated else "created"
        return row.mark(read_film(row), status, scale=10, dated_by=dated_by)

    reading.rows += reading.each(part, read)


@lru_cache(maxsize=100)
def is_film(title_type: str) -> bool:
    folded = fold(title_type).replace("spielfilm", "")  # German for a feature film
    return not any(word in folded for word in NOT_FILMS)


def read_film(row: Row) -> FilmRow:
    cells = row.cells
    return facts.film_row(cells["title"] or cells["original_title"], cells["year"], imdb=cells["imdb"])._replace(
        original_title="".join(facts.tidy_names([cells["original_title"]])),
        genres=known_genres(cells["genres"]),
        directors=facts.labels(cells["directors"].split(",")),
    )


@lru_cache(maxsize=1000)
def known_genres(cell: str) -> tuple[Name, ...]:
    """Genres are translated too, and `Krimi` must not become a genre beside Crime."""
    return tuple(genre for genre in facts.genres(cell.replace("_", "-").split(",")) if all(genre))


LAYOUT = Layout("IMDb", HEADERS, ["imdb"], read_marks)
