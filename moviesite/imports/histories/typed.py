"""A spreadsheet that a member typed, and Letterboxd's import format, which is one with a known scale."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.files.tables import Table, brief
from moviesite.imports.histories import files
from moviesite.imports.histories.letterboxd import unescaped, without_html
from moviesite.imports.histories.reading import Layout, Part, Reading, Row, not_finished
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers import columns, grid, statuses
from moviesite.imports.readers.cells import stated_scale
from moviesite.imports.readers.losses import left_out_of
from moviesite.ratings.records import split_tags

HEADERS = columns.HEADERS | {"rating10": ["Rating10"]}
FILM_KEYS = columns.FILM_KEYS
# Nobody types these names, whereas `Title, Year, Rating` could be anyone's, on any scale.
ONLY_LETTERBOXD = {"letterboxduri", "tmdbid", "imdbid", "rating10", "watcheddate"}
ALSO_LETTERBOXD = {"title", "year", "directors", "rating", "rewatch", "tags", "review", ""}


def with_doubled_quotes(text: str) -> str:
    """The import format may write a quote inside a cell after a backslash."""
    header = set(re.findall(r"\w+", text[:1000].partition("\n")[0].lower()))
    return unescaped(text) if header & ONLY_LETTERBOXD or header <= ALSO_LETTERBOXD else text


def is_import_format(table: Table) -> bool:
    names = {name.strip().lower() for name in table.header}
    return bool(names & ONLY_LETTERBOXD) or ("rewatch" in names and names <= ALSO_LETTERBOXD)


def read_import_format(reading: Reading, part: Part) -> None:
    def prepare(row: Row) -> int | None:
        row.cells["review"] = without_html(row.cells["review"])
        if row.cells["rating10"]:
            row.cells["rating"] = row.cells["rating10"]
        return 10 if row.cells["rating10"] else scale

    header = columns.heading(part.table, "rating")
    scale = 5 if header.strip().lower() == "rating" else stated_scale(header) or reading.scale
    read_marks(reading, part, prepare)


def read_spreadsheet(reading: Reading, part: Part) -> None:
    if member := columns.heading(part.table, "member"):
        message = _("The column “%(column)s” was not used: every row was taken as yours.")
        reading.notes.append(message % {"column": member})
    if unused := columns.other_columns(part.table, part.table.columns.values()):
        reading.notes.append(_("Columns not used: %(names)s.") % {"names": brief(", ".join(unused))})
    scale = columns.settle_scale(columns.heading(part.table, "rating"), reading.scale)
    read_marks(reading, part, lambda _row: scale)


def read_marks(reading: Reading, part: Part, prepare: Callable[[Row], int | None]) -> None:
    """`prepare` may rewrite a row's cells, and gives the scale of its rating."""

    def read(row: Row) -> HistoryRow:
        scale, cells = prepare(row), row.cells
        grid.refuse_summary(cells)
        film, faults = columns.read_film(cells)
        try:
            status = statuses.read_status(cells, part.status, checklist=checklist)
        except statuses.UnfinishedError as error:
            raise not_finished() from error
        cells["date"] = columns.date_cell(cells)
        cells["year"] = ""  # `faults` already lists one that cannot be read
        marked = row.mark(
            film, status, scale=scale, is_viewing=True, review=cells["review"], tags=split_tags(cells["tags"])
        )
        reading.notes += [left_out_of(film, brief(fault)) for fault in faults]
        return marked

    # One row more than the limit, for `each` to refuse.
    rows = list(islice(part.table.rows, files.MAX_ROWS + 1))
    table, checklist = columns.settle_watched(replace(part.table, rows=iter(rows)), rows)
    reading.rows += reading.each(part._replace(table=table), read)


IMPORT_FORMAT = Layout("Letterboxd", HEADERS, [], read_import_format, is_typed=True)
SPREADSHEET = Layout(gettext_lazy("Spreadsheet"), HEADERS, [], read_spreadsheet, is_typed=True)
