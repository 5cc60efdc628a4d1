"""NeoDB's CSV export. Its workbook is laid out as 豆伴's, and is read with Douban's files."""

import re

from django.utils.translation import gettext as _

from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, not_a_film, not_finished
from moviesite.imports.histories.rows import HistoryRow, Privacy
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
    keep(reading, reading.each(part, lambda row: read_mark(row, kind)))


def keep(reading: Reading, rows: list[HistoryRow]) -> None:
    """NeoDB's tables do not say which marks were private, so all are, unless the member has chosen otherwise."""
    reading.is_privacy_unknown = True
    note = _(
        "NeoDB's file does not say which marks were private, so all are kept private. "
        "To show them, undo this import and import the file as public (--public)."
    )
    if reading.privacy is None and rows and note not in reading.notes:
        reading.notes.append(note)
    is_public = reading.privacy == Privacy.PUBLIC
    reading.rows += rows if is_public else [row._replace(mark=row.mark.hidden()) for row in rows]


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
    directors = re.split("[/,]", facts.without_person_paths(info.get("director", "")))
    film = film._replace(directors=facts.labels(directors))
    film = facts.with_own_ids(with_kind(film, facts.linked_kind(cells["links"]) or kind), cells["links"])
    return row.mark(film, status, scale=10, review=cells["review"], tags=cells["tags"].split("|"))


LAYOUT = Layout("NeoDB", HEADERS, ["title", "info", "links", "date", "status"], read_marks)
