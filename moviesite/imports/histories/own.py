"""This site's own JSON and CSV. Unlike another site's text, theirs is kept exactly as it stands."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.catalog.models import Source
from moviesite.catalog.names import MAX_NAME_LENGTH
from moviesite.core.errors import InputError
from moviesite.files.output import unguarded
from moviesite.files.tables import NOT_TEXT, brief
from moviesite.imports.histories import facts
from moviesite.imports.histories.reading import MAX_TAGS, Layout, Part, Reading
from moviesite.imports.histories.rows import HistoryRow, ListedFilm, ListRow, Place
from moviesite.imports.own_layout import COLUMNS, FORMAT, VERSION, VERSION_COLUMN, split_cell
from moviesite.imports.readers import cells
from moviesite.imports.readers.cells import DateOrder
from moviesite.imports.readers.ids import ID_READERS
from moviesite.imports.readers.kinds import SERIES, with_kind
from moviesite.imports.readers.losses import left_out_of, not_a_date
from moviesite.imports.readers.words import MAX_NAMES, is_private
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.incoming import WATCHED, WISH, IncomingMark, IncomingReview
from moviesite.ratings.models import MAX_REVIEW_LENGTH, MAX_TAG_LENGTH

Record = dict[str, Any]
NAME = gettext_lazy("This site's export")
HEADERS = {column: [column] for column in COLUMNS}
NOT_STORABLE = re.compile("[\x00\ud800-\udfff]")
OUTSIDE_ID = re.compile(r"[-\w]{1,100}", re.ASCII)
SOURCES = Source.values
STARS = 5


class NumberedFilm(FilmRow):
    """Two films with the same names and no ids differ only in the number that the file gives them."""

    number = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NumberedFilm) and self.number == other.number and tuple(self) == tuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.number, *self))


def is_own(document: object) -> bool:
    return isinstance(document, dict) and (document.get("format") == FORMAT or "marks" in document)


def read_document(reading: Reading, document: Any) -> None:
    check_version(document.get("version"), reading.name)
    reading.formats.append(str(NAME))
    for place, mark in entries(reading, document, "marks", part=""):
        with reading.setting_aside(place, title_in(mark)):
            reading.rows.append(read_mark(place, record(mark), reading.dates, reading.notes))
    for place, film_list in entries(reading, document, "lists", part="lists"):
        with reading.setting_aside(place, title_in(film_list)):
            reading.lists.append(read_list(reading, record(film_list)))
    if "profile" in document:
        reading.notes.append(
            _("Marks and lists are imported. Your profile, settings, hidden films, follows, blocks and votes are not.")
        )


def entries(reading: Reading, parent: Record, key: str, part: str) -> Iterator[tuple[Place, object]]:
    for number, entry in enumerate(reading.take(listed(parent, key)), 1):
        yield Place(part, number), entry


def read_list(reading: Reading, film_list: Record) -> ListRow:
    name, description, films = text(film_list, "name"), text(film_list, "description"), []
    for place, entry in entries(reading, film_list, "films", part=brief(name)):
        with reading.setting_aside(place, title_in(entry)):
            films.append(ListedFilm(place, read_film(record(entry)), text(record(entry), "note")[:MAX_REVIEW_LENGTH]))
    return ListRow(name, description, tuple(films), is_private(text(film_list, "private")))


def read_table(reading: Reading, part: Part) -> None:
    table, marks = part.table, []
    for line, row in reading.take(table.rows):
        # Were it read, a row that has lost its last cells could make a private mark public.
        if len(row) <= max(table.columns.values()) or "".join(row[len(table.header) :]).strip():
            raise table.error(line, _("It does not have as many cells as the header. The file may be cut off."))
        mark = defaultdict(str, {column: unguarded(row[at]) for column, at in table.columns.items()})
        check_version(mark[VERSION_COLUMN], reading.name)
        marks.append((Place(part.label, line), mark))
    dates = {mark.get(column, "") for _place, mark in marks for column in ("date", "marked_on")}
    order = cells.date_order(dates) or reading.dates
    for place, mark in marks:
        with reading.setting_aside(place, mark["title"]):
            reading.rows.append(read_mark(place, unflattened(mark), order, reading.notes))


def unflattened(row: dict[str, str]) -> Record:
    try:
        lists = {column: split_cell(row[column]) for column in ("tags", "viewings", "other_titles", "ids")}
    except csv.Error as error:
        raise damaged(str(error)) from error
    ids = defaultdict(list)
    for source, _colon, value in (item.partition(":") for item in lists["ids"]):
        ids[source].append(value)
    try:
        reviews = json.loads(row["reviews"] or "[]")
    except (ValueError, RecursionError) as error:
        raise damaged("reviews") from error
    return {**row, **lists, "ids": ids, "reviews": reviews}


def check_version(version: object, name: str) -> None:
    if version in (None, ""):
        return
    if not re.fullmatch(r"[0-9]{1,9}(\.0)?", str(version)):
        raise InputError(_("%(file)s has a format version that cannot be read.") % {"file": name})
    if float(str(version)) > VERSION:
        message = _(
            "%(file)s is in export format %(version)s, and this site reads up to %(known)d. "
            "Ask its admin to update the site."
        )
        raise InputError(message % {"file": name, "version": version, "known": VERSION})


def read_mark(place: Place, mark: Record, order: DateOrder | None, notes: list[str]) -> HistoryRow:
    status = cells.plain(text(mark, "status")) or WATCHED
    if status not in (WATCHED, WISH):
        raise damaged("status")
    date = cells.read_date(text(mark, "date"), order)
    viewings = {day for cell in texts(mark, "viewings") if (day := cells.read_date(cell, order))}
    # Version 1 has no `marked_on`: there, the date of a watched film is always a viewing.
    if date and status == WATCHED and (viewings or "marked_on" not in mark):
        viewings.add(date)
    has_own_day = viewings and "marked_on" in mark
    is_seen = status == WATCHED or bool(viewings)
    whole = IncomingMark(
        member_id=0,
        film_id=0,
        status=WATCHED if is_seen else WISH,
        score=cells.read_score(text(mark, "rating"), STARS) if status == WATCHED else None,
        marked_on=cells.read_date(text(mark, "marked_on"), order) if has_own_day else date,
        moment=read_moment(text(mark, "moment")),
        private=is_private(text(mark, "private")),
        wish_again=is_seen and (status == WISH or is_private(text(mark, "wish"))),
        viewings=tuple(sorted(viewings)),
        tags=tuple(tag[:MAX_TAG_LENGTH] for tag in texts(mark, "tags") if tag.strip())[:MAX_TAGS],
    )
    row = HistoryRow(place, read_film(mark), with_reviews(whole, mark))
    days = dict.fromkeys([text(mark, "date"), text(mark, "marked_on"), *texts(mark, "viewings")])
    notes += [
        left_out_of(row.film, not_a_date(day)) for day in days if cells.plain(day) and not cells.read_date(day, order)
    ]
    return row


def with_reviews(whole: IncomingMark, mark: Record) -> IncomingMark:
    """The latest review has columns of its own, which is where a person would correct it."""
    comment, spoiler = text(mark, "comment"), is_private(text(mark, "spoiler"))
    if not (reviews := [read_review(record(review), whole) for review in listed(mark, "reviews")]):
        return whole.reviewed(comment, spoiler=spoiler)
    reviews[-1] = reviews[-1]._replace(text=comment, spoiler=spoiler)
    whole = whole._replace(reviews=tuple(review for review in reviews if review.text))
    # Only a merge leaves a public review under a private mark. In a file it may as well be a hand's edit.
    return whole.hidden() if whole.private else whole


def read_review(review: Record, mark: IncomingMark) -> IncomingReview:
    viewing = cells.read_date(text(review, "viewing"), DateOrder.DAY_FIRST)
    return IncomingReview(
        text=text(review, "text"),
        spoiler=is_private(text(review, "spoiler")),
        private=is_private(text(review, "private")) if "private" in review else mark.private,
        viewing=viewing if viewing in mark.viewings else None,
        moment=read_moment(text(review, "moment")),
    )


def read_moment(cell: str) -> int | None:
    """One that does not start with its year, as we write it, is left out."""
    return cells.read_moment(cell, cells.read_date(cell[:10], DateOrder.DAY_FIRST)) if cell[4:5] == "-" else None


def read_film(film: Record) -> FilmRow:
    english, chinese, original, shown = (
        tidy_name(text(film, key)) for key in ("title_en", "title_zh", "original_title", "title")
    )
    row = FilmRow(
        title=Name(english, chinese) if english or chinese or original else Name.of(shown),
        year=facts.year_in(text(film, "year")),
        ids=read_ids(film),
        original_title=original,
        aliases=tuple(filter(None, map(tidy_name, texts(film, "other_titles"))))[:MAX_NAMES],
        # An export also says `film` where that was only assumed, and older ones say nothing.
        kind=SERIES if cells.plain(text(film, "kind")) == SERIES else "",
    )
    if "kind" not in film:
        row = with_kind(row)
    if row.ids:
        return row
    if not (any(row.title) or original):
        raise InputError(_("It has neither a title nor an id."))
    numbered = NumberedFilm(*row)
    numbered.number = text(film, "film_number")
    return numbered


def tidy_name(name: str) -> str:
    """Others see a film's names, so unlike the member's own text they may hold no control characters."""
    name = NOT_TEXT.sub("", name)[:MAX_NAME_LENGTH]
    return name if name.strip() else ""


def read_ids(film: Record) -> tuple[tuple[str, str], ...]:
    known = record(film.get("ids") or {})
    ids = {source: list(filter(OUTSIDE_ID.fullmatch, texts(known, source))) for source in SOURCES if source in known}
    for source in ("imdb", "douban"):
        # These two have columns of their own, which is where a person would correct one.
        if (cell := text(film, f"{source}_id")) and cell not in ids.get(source, ()):
            ids[source] = list(filter(None, [ID_READERS[source](cell)])) or ids.get(source, [])
    return tuple((source, value) for source in SOURCES for value in ids.get(source, ())[:MAX_NAMES])


def damaged(key: str) -> InputError:
    return InputError(_("Its “%(key)s” cannot be read.") % {"key": key})


def record(value: object) -> Record:
    if not isinstance(value, dict):
        raise InputError(_("It is not an entry of this site's export."))
    return value


def listed(parent: Record, key: str) -> list[object]:
    if not isinstance(values := parent.get(key) or [], list):
        raise damaged(key)
    return values


def text(parent: Record, key: str) -> str:
    return as_text(parent.get(key), key)


def texts(parent: Record, key: str) -> list[str]:
    return [as_text(value, key) for value in listed(parent, key)]


def as_text(value: object, key: str) -> str:
    if isinstance(value, list | dict):
        raise damaged(key)
    return "" if value is None else NOT_STORABLE.sub("", str(value))


def title_in(entry: object) -> str:
    title = entry.get("title") or entry.get("name") if isinstance(entry, dict) else None
    return as_text(title, "title") if isinstance(title, str) else ""


LAYOUT = Layout(NAME, HEADERS, [VERSION_COLUMN], read_table)
