"""Criticker's CSV of ratings, which run from 0 to 100."""

from moviesite.imports.histories import facts, trackers
from moviesite.imports.histories.reading import Layout, Part, Reading, Row
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers.kinds import with_kind
from moviesite.ratings.incoming import WATCHED

HEADERS = {
    "rating": ["Rating", "Score"],
    "title": ["Film Name"],
    "year": ["Year"],
    "created": ["Date Rated", "Date"],
    "date": ["Date Watched"],
    "review": ["Mini Review"],
    "link": ["URL"],
    "imdb": ["IMDB ID"],
}
SCALE = 100


def read_marks(reading: Reading, part: Part) -> None:
    reading.rows += reading.each(part, read_mark)


def read_mark(row: Row) -> HistoryRow:
    cells = row.cells
    kind = facts.linked_kind(cells["link"])
    film = with_kind(facts.film_row(cells["title"], cells["year"], imdb=cells["imdb"]), kind)
    cells["rating"] = trackers.at_least_half_a_star(cells["rating"], SCALE)
    is_viewing = bool(cells["date"])
    dated_by = "date" if is_viewing else "created"
    return row.mark(film, WATCHED, scale=SCALE, dated_by=dated_by, is_viewing=is_viewing, review=cells["review"])


LAYOUT = Layout("Criticker", HEADERS, ["rating", "title", "review"], read_marks)
