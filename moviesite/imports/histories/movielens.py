"""The ratings and the wish list that MovieLens gives a member."""

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import Layout, Part, Reading, Row
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers.titles import split_year
from moviesite.imports.readers.words import read_name
from moviesite.ratings.incoming import WATCHED, WISH

HEADERS = {
    "movielens": ["movie_id"],
    "imdb": ["imdb_id"],
    "tmdb": ["tmdb_id"],
    "rating": ["rating"],
    "average": ["average_rating"],
    "title": ["title"],
}


def read_marks(reading: Reading, part: Part) -> None:
    status = WATCHED if "rating" in part.table.columns else WISH

    def read(row: Row) -> HistoryRow:
        cells = row.cells
        title, year = split_year(read_name(cells["title"]))
        imdb = cells["imdb"].zfill(7) if cells["imdb"].strip("0") else ""
        film = facts.film_row(title, str(year or ""), imdb=imdb, tmdb=cells["tmdb"], movielens=cells["movielens"])
        return row.mark(film, status, scale=5)

    reading.rows += reading.each(part, read)


def data_set_error(name: str) -> InputError:
    return InputError(_("%(file)s belongs to a public data set, and is not one member's history.") % {"file": name})


LAYOUTS = [
    Layout("MovieLens", HEADERS, ["movielens", "title", "average"], read_marks),
    Layout("MovieLens", HEADERS, ["movielens", "imdb", "tmdb", "title", "rating"], read_marks),
]
