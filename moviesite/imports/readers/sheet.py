"""An operator's typed table: of marks when it has a member column or a column for each member, or else of films."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from django.utils.translation import gettext as _

from moviesite.accounts import usernames
from moviesite.core.errors import InputError
from moviesite.files.encodings import Encoding
from moviesite.files.tables import Table, brief, clean, read_table
from moviesite.imports.readers import cells, columns, grid
from moviesite.imports.readers.cells import DateOrder, UnstatedError
from moviesite.imports.readers.fit import check_fit
from moviesite.imports.readers.losses import left_out_of, not_a_date, rating_of_wish
from moviesite.imports.readers.statuses import read_status
from moviesite.imports.readers.words import is_private
from moviesite.imports.rows import FilmRow, Problem, Sheet, TableRow
from moviesite.ratings.incoming import WISH, IncomingMark
from moviesite.ratings.models import MAX_REVIEW_LENGTH, MAX_TAG_LENGTH
from moviesite.ratings.records import split_tags

MARK_FIELDS = {"rating", "date", "status", "watched", "wished"}


def read_sheet(
    content: bytes,
    name: str,
    *,
    scale: int | None = None,
    dates: DateOrder | None = None,
    encoding: Encoding | None = None,
) -> Sheet:
    table = read_table(content, name, columns.HEADERS, encoding)
    if "movieId" in table.header and "member" not in table.columns:
        raise InputError(_("%(file)s is one part of a MovieLens set. Give its whole folder or zip.") % {"file": name})
    if not columns.FILM_KEYS & table.columns.keys():
        table.require("title")
    rows = list(table.rows)
    check_fit(table, rows)
    if "member" not in table.columns and (members := grid.member_columns(table, rows)):
        return read_grid(table, rows, members, scale, dates)
    if MARK_FIELDS & table.columns.keys():
        table.require("member")
    scale = columns.settle_scale(columns.heading(table, "rating"), scale)
    table, checklist = columns.settle_watched(table, rows)
    dates = dates or date_order(table, rows)

    sheet = Sheet(ignored_columns=columns.other_columns(table, table.columns.values()))
    # A large table names each film many times.
    film_of = cache(lambda *values: read_film(dict(zip(film_fields, values, strict=True))))
    film_fields = [field for field in columns.FILM_FIELDS if field in table.columns]
    for line, row in rows:
        with setting_aside(sheet, table, line):
            fields = table.cells(row)
            mark = read_mark(fields, scale, dates, checklist) if "member" in fields else None
            sheet.rows.append(TableRow(line, film_of(*map(fields.get, film_fields)), fields.get("member", ""), mark))
            if mark and not mark.date and cells.plain(columns.date_cell(fields)):
                leave_out_date(sheet, columns.date_cell(fields))
            if mark and (lost := rating_of_wish(mark.status, fields.get("rating", ""))):
                sheet.cells_left_out.append(Problem(line, left_out_of(sheet.rows[-1].film, lost)))
    return with_rows(sheet, table)


def read_grid(
    table: Table, rows: columns.Lines, members: dict[int, str], scale: int | None, dates: DateOrder | None
) -> Sheet:
    """Each rating is a mark, on the row's date. A review, a status or tags would be nobody's, so they are not used."""
    table, _checklist = columns.settle_watched(table, rows)
    used = [at for field, at in table.columns.items() if field in (*columns.FILM_FIELDS, "date", "private")]
    sheet = Sheet(ignored_columns=columns.other_columns(table, [*used, *members]))
    scale, dates = grid.settle_scale(table, scale), dates or date_order(table, rows)
    scales = {at: columns.settle_scale(table.header[at], scale) for at in members}
    for line, row in rows:
        with setting_aside(sheet, table, line):
            fields = table.cells(row)
            grid.refuse_summary(fields)
            film, date = read_film(fields), columns.date_cell(fields)
            shared = {"date": date, "private": fields.get("private", "")}
            marked = []
            for at, member in members.items():
                if at < len(row) and cells.plain(rating := clean(row[at])):
                    with setting_aside(sheet, table, line, f"{member}: "):
                        mark = read_mark(shared | {"member": member, "rating": rating}, scales[at], dates)
                        marked += [TableRow(line, film, member, mark)] if mark.score else []
            sheet.rows.extend(marked or [TableRow(line, film, "", None)])
            if marked and cells.plain(date) and not any(one.mark and one.mark.date for one in marked):
                leave_out_date(sheet, date)
    return with_rows(sheet, table)


def leave_out_date(sheet: Sheet, cell: str) -> None:
    """Of the row that was read last."""
    row = sheet.rows[-1]
    sheet.unread_dates.append(row.line)
    sheet.cells_left_out.append(Problem(row.line, left_out_of(row.film, not_a_date(cell))))


@contextmanager
def setting_aside(sheet: Sheet, table: Table, line: int, prefix: str = "") -> Iterator[None]:
    try:
        yield
    except UnstatedError as error:
        # Within a grid's row, the outer call names the line.
        if prefix:
            raise
        raise UnstatedError(str(table.error(line, error)), error.question, error.cell) from error
    except InputError as error:
        sheet.failed.append(Problem(line, prefix + brief(error)))


def date_order(table: Table, rows: columns.Lines) -> DateOrder | None:
    return cells.date_order(set(columns.column(rows, table.columns.get("date"))))


def with_rows(sheet: Sheet, table: Table) -> Sheet:
    if not sheet.rows:
        raise table.error(*sheet.failed[0]) if sheet.failed else table.empty_error()
    return sheet


def read_film(fields: dict[str, str]) -> FilmRow:
    """An operator's films join the catalogue for everyone, so a cell that cannot be read fails the row."""
    film, faults = columns.read_film(fields)
    if faults:
        raise faults[0]
    return film


def read_mark(
    fields: dict[str, str], scale: int | None, dates: DateOrder | None, checklist: bool = False
) -> IncomingMark:
    if not 0 < len(usernames.username_for(fields["member"])) <= usernames.MAX_LENGTH:
        raise InputError(_("It needs a member's name of 1 to %(limit)d characters.") % {"limit": usernames.MAX_LENGTH})
    review = fields.get("review", "")
    if len(review) > MAX_REVIEW_LENGTH:
        raise InputError(_("The review is longer than %(limit)d characters.") % {"limit": MAX_REVIEW_LENGTH})
    status = read_status(fields, checklist=checklist)
    mark = IncomingMark(
        member_id=0,
        film_id=0,
        status=status,
        score=None if status == WISH else cells.read_score(fields.get("rating", ""), scale),
        marked_on=cells.read_date(date, dates) if (date := columns.date_cell(fields)) else None,
        moment=None,
        private=is_private(fields.get("private", "")),
        tags=tuple(tag[:MAX_TAG_LENGTH] for tag in split_tags(fields.get("tags", ""))),
    )
    return mark.viewed().reviewed(review)
