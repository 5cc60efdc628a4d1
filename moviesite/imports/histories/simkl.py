"""Simkl's CSV backup of films, shows and anime."""

import re

from moviesite.imports.histories import facts, trackers
from moviesite.imports.histories.reading import Layout, Part, Reading, Row
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers import kinds

HEADERS = {
    "simkl": ["SIMKL_ID"],
    "title": ["Title"],
    "type": ["Type"],
    "year": ["Year"],
    "status": ["Watchlist"],
    "episode": ["LastEpWatched"],
    "date": ["WatchedDate"],
    "rating": ["Rating"],
    "review": ["Memo"],
    "tmdb": ["TMDB", "TMDB_ID"],
    "imdb": ["IMDB", "IMDB_ID"],
}
# Unix time zero, in any zone and date order, stands for a day that the member does not remember.
UNKNOWN_DATE = re.compile(r"\b19(?:69|70)\b")


def read_marks(reading: Reading, part: Part) -> None:
    trackers.add_with_private_notes(reading, reading.each(part, read_mark))


def read_mark(row: Row) -> HistoryRow:
    cells = row.cells
    kind = kinds.kind_of_type(cells["type"])
    status = trackers.read_status(cells["status"])
    if UNKNOWN_DATE.search(cells["date"]):
        cells["date"] = ""
    # TMDB numbers shows apart from films, and the type `anime` may be either.
    tmdb = cells["tmdb"] if kind == kinds.FILM else ""
    film = facts.film_row(cells["title"], cells["year"], imdb=cells["imdb"], tmdb=tmdb)
    film = kinds.with_kind(film, kind, episodes=cells["episode"].lower().rpartition("e")[2])
    return row.mark(film, status, scale=10, is_viewing=True, review=cells["review"])


LAYOUT = Layout("Simkl", HEADERS, ["simkl", "status"], read_marks)
