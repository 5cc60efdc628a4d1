"""NeoDB's CSV export. Its workbook is laid out as 豆伴's, and is read with Douban's files."""

import re

from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, not_a_film, not_finished
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers.cells import plain
from moviesite.imports.readers.kinds import FILM, SERIES, with_kind
from moviesite.ratings.incoming import WATCHED, WISH

HEADERS = {
    "title": ["title"],
    "info": ["info"],
    "links": ["links"],
    "date": ["timestamp"],
    "status": ["status"],
    "rating": ["rating"],
    "review": ["comment"],
    "tags": ["tags"],
}
FILMS_FILE, TV_FILE = "movie_mark", "tv_mark"
STATUSES = {"complete": WATCHED, "wishlist": WISH}
INFO_KEY = re.compile(r"(?:^|\s)([a-z_]+):")


def read_marks(reading: Reading, part: Part) -> None:
    kind = SERIES if part.label.startswith(TV_FILE) else FILM if part.label.startswith(FILMS_FILE) else ""
    reading.rows += reading.each(part, lambda row: read_mark(row, kind))


def read_mark(row: Row, kind: str) -> HistoryRow:
    cells = row.cells
    ids = facts.film_links(cells["links"])
    if (status := STATUSES.get(plain(cells["status"]))) is None:
        raise not_finished()
    pieces = INFO_KEY.split(cells["info"])
    info = dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))
    if "episode_number" in info:
        raise not_a_film()
    if info.get("imdb") and "season_number" not in info:
        ids["imdb"] = info["imdb"]
    film = facts.film_row(cells["title"], info.get("year", ""), **ids)
    film = film._replace(directors=facts.labels(re.split("[/,]", info.get("director", ""))))
    film = facts.with_own_ids(with_kind(film, facts.linked_kind(cells["links"]) or kind), cells["links"])
    return row.mark(film, status, scale=10, review=cells["review"], tags=cells["tags"].split("|"))


LAYOUT = Layout("NeoDB", HEADERS, ["title", "info", "links", "date", "status"], read_marks)
