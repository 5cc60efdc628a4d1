"""NeoDB's CSV export, and the shelves of its API. Its workbook is read with 豆伴's, whose layout it has."""

import re
from collections import defaultdict
from dataclasses import replace

from django.utils.translation import gettext as _

from moviesite.imports.histories import facts, reviews
from moviesite.imports.histories.documents import fields, listed, text
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, not_a_film, not_finished
from moviesite.imports.histories.rows import HistoryRow, Place, Privacy
from moviesite.imports.readers.cells import plain
from moviesite.imports.readers.kinds import FILM, SERIES, with_kind
from moviesite.imports.rows import FilmRow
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
REVIEW_HEADERS = {name: HEADERS[name] for name in ("title", "info", "links", "date")} | {"review": ["content"]}
FILES = {"movie_mark", "tv_mark", "movie_review", "tv_review"}
CATEGORIES = {"movie": FILM, "tv": SERIES}
STATUSES = {"complete": WATCHED, "wishlist": WISH}
INFO_KEY = re.compile(r"(?:^|\s)([a-z_]+):")


def read_marks(reading: Reading, part: Part) -> None:
    reading.rows += with_chosen_privacy(reading, reading.each(part, lambda row: read_mark(row, kind_of(part))))


def read_reviews(reading: Reading, part: Part) -> None:
    def read(row: Row) -> HistoryRow:
        review = reviews.headed(row.cells["heading"], row.cells["review"])
        return row.mark(read_film(row, kind_of(part)), WATCHED, scale=10, review=review)

    # Two columns are named `title`: the film's, and then the review's.
    table = part.table
    if table.header.count("title") > 1:
        heading_at = table.header.index("title", table.header.index("title") + 1)
        part = part._replace(table=replace(table, columns=table.columns | {"heading": heading_at}))
    reviews.attach(reading, with_chosen_privacy(reading, reading.each(part, read)))


def kind_of(part: Part) -> str:
    return CATEGORIES.get(part.label.partition("_")[0], "")


def with_chosen_privacy(reading: Reading, rows: list[HistoryRow]) -> list[HistoryRow]:
    """NeoDB's tables do not say which marks were private, so all are, unless the member has chosen otherwise."""
    reading.is_privacy_unknown = True
    note = _(
        "NeoDB's file does not say which marks were private, so all are kept private. "
        "To show them, undo this import and import the file as public (--public)."
    )
    if reading.privacy is None and rows and note not in reading.notes:
        reading.notes.append(note)
    is_public = reading.privacy == Privacy.PUBLIC
    return rows if is_public else [row._replace(mark=row.mark.hidden()) for row in rows]


def read_mark(row: Row, kind: str) -> HistoryRow:
    cells, film = row.cells, read_film(row, kind)
    return row.mark(film, status_in(cells["status"]), scale=10, review=cells["review"], tags=cells["tags"].split("|"))


def status_in(shelf: str) -> str:
    if (status := STATUSES.get(plain(shelf))) is None:
        raise not_finished()
    return status


def read_film(row: Row, kind: str) -> FilmRow:
    cells = row.cells
    ids = facts.film_links(cells["links"])
    pieces = INFO_KEY.split(cells["info"])
    info = dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))
    if "episode_number" in info:
        raise not_a_film()
    if info.get("imdb") and "season_number" not in info:
        ids["imdb"] = info["imdb"]
    film = facts.film_row(cells["title"], info.get("year", ""), **ids)
    directors = re.split("[/,]", facts.without_person_paths(info.get("director", "")))
    film = film._replace(directors=facts.labels(directors))
    return facts.with_own_ids(with_kind(film, facts.linked_kind(cells["links"]) or kind), cells["links"])


def shelved(document: object) -> list[object]:
    """The entries of one page of a shelf, of a list of pages, or of a bare list. Empty for any other JSON."""
    tops = document if isinstance(document, list) else [document]
    entries = [entry for top in tops for entry in listed(fields(top).get("data", [top]))]
    return entries if any({"shelf_type", "item"} <= fields(entry).keys() for entry in entries) else []


def read_shelf(reading: Reading, entries: list[object], label: str) -> None:
    reading.formats.append(str(LAYOUT.name))
    for number, entry in enumerate(map(fields, reading.take(entries)), 1):
        place, item = Place(label, number), fields(entry.get("item"))
        title = text(item.get("display_title") or item.get("title"))
        with reading.setting_aside(place, title):
            cells = defaultdict(str, date=text(entry.get("created_time")), rating=text(entry.get("rating_grade")))
            # 1 is for followers only, and 2 for the member alone.
            cells["private"] = "private" if entry.get("visibility") else ""
            row = Row(place, cells, reading.notes, reading.dates, reading.zone).mark(
                read_item(item, title),
                status_in(text(entry.get("shelf_type"))),
                scale=10,
                review=text(entry.get("comment_text")),
                tags=map(text, listed(entry.get("tags"))),
            )
            reading.rows += with_chosen_privacy(reading, [row]) if entry.get("visibility") is None else [row]


def read_item(item: dict[str, object], title: str) -> FilmRow:
    if (kind := CATEGORIES.get(text(item.get("category")))) is None or item.get("type") == "TVEpisode":
        raise not_a_film()
    links = " ".join(text(fields(one).get("url")) for one in listed(item.get("external_resources")))
    ids = facts.film_links(links)
    if imdb := text(item.get("imdb")):
        ids["imdb"] = imdb
    if item.get("type") == "TVSeason":
        ids.pop("imdb", None)  # It is the series' id.
    film = facts.film_row(title, text(item.get("year")), **ids)
    names = facts.tidy_names(text(fields(one).get("text")) for one in listed(item.get("localized_title")))
    return film._replace(kind=kind, aliases=tuple(name for name in names if name not in film.names))


LAYOUT = Layout("NeoDB", HEADERS, ["title", "info", "links", "date", "status"], read_marks)
REVIEWS = Layout("NeoDB", REVIEW_HEADERS, list(REVIEW_HEADERS), read_reviews)
