"""Yamtrack's CSV export, which mixes films with series, books, games and more. Each viewing is a row."""

from moviesite.imports.histories import facts, trackers
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, not_a_film
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers.cells import plain
from moviesite.imports.readers.kinds import FILM, SERIES, with_kind
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WATCHED

HEADERS = {
    "id": ["media_id"],
    "source": ["source"],
    "type": ["media_type"],
    "title": ["title"],
    "season": ["season_number"],
    "rating": ["score"],
    "status": ["status"],
    "review": ["notes"],
    "date": ["end_date"],
    "episodes": ["progress"],
    "created": ["created_at"],
}
KINDS = {"movie": FILM, "tv": SERIES, "season": SERIES, "anime": ""}


def read_marks(reading: Reading, part: Part) -> None:
    trackers.add_with_private_notes(reading, reading.each(part, read_mark))


def read_mark(row: Row) -> HistoryRow:
    cells = row.cells
    film, status = read_film(row), trackers.read_status(cells["status"])
    cells["rating"] = trackers.at_least_half_a_star(cells["rating"], 10)
    is_viewing = status == WATCHED and bool(cells["date"])
    dated_by = "date" if is_viewing else "created"
    return row.mark(film, status, scale=10, dated_by=dated_by, is_viewing=is_viewing, review=cells["review"])


def read_film(row: Row) -> FilmRow:
    cells = row.cells
    media_type, title = plain(cells["type"]), cells["title"]
    if media_type not in KINDS:
        raise not_a_film()
    if media_type == "season" and title:
        title = f"{title}: Season {cells['season']}"
    # TMDB numbers shows apart from films, so a show's id would name some film.
    tmdb = cells["id"] if (media_type, plain(cells["source"])) == ("movie", "tmdb") else ""
    return with_kind(facts.film_row(title, "", tmdb=tmdb), KINDS[media_type], cells["episodes"])


LAYOUT = Layout("Yamtrack", HEADERS, ["id", "source", "type", "status"], read_marks)
