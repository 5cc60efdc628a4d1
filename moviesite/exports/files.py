"""The text of our own exports, as JSON and as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from moviesite.accounts.models import Member
from moviesite.exports.records import Films, Record, everything, mark_records
from moviesite.files.output import guarded
from moviesite.imports.own_layout import COLUMNS, VERSION, VERSION_COLUMN, join_cell

BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads UTF-8 as the system's code page.

encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(member: Member) -> str:
    return "".join(json_pieces(member))


def json_pieces(member: Member) -> Iterator[str]:
    for number, (key, value) in enumerate(everything(member).items()):
        yield (",\n" if number else "{\n") + f"{encode(key)}: "
        yield from one_record_a_line(value) if isinstance(value, list | Iterator) else [encode(value)]
    yield "\n}\n"


def one_record_a_line(records: Iterable[Any]) -> Iterator[str]:
    """Easier to search than `indent` makes it, and several times as quick."""
    before, end = "[\n  ", "[]"
    for record in records:
        yield before + encode(record)
        before, end = ",\n  ", "\n]"
    yield end


def as_csv(member: Member) -> str:
    return "".join(csv_pieces(member))


def csv_pieces(member: Member) -> Iterator[str]:
    yield BYTE_ORDER_MARK + csv_line(COLUMNS, csv.QUOTE_MINIMAL)
    for row in map(itemgetter(*COLUMNS), map(flattened, mark_records(member.marks.all(), Films()))):
        # Some spreadsheets also split cells at a semicolon or a tab outside quotes, which would uncover a formula.
        yield csv_line(
            [guarded(cell) if cell and isinstance(cell, str) else cell for cell in row], csv.QUOTE_NONNUMERIC
        )


def flattened(mark: Record) -> Record:
    return mark | {
        "private": flag(mark["private"]),
        "spoiler": flag(mark["spoiler"]),
        "tags": join_cell(mark["tags"]),
        "viewings": join_cell(mark["viewings"]),
        "other_titles": join_cell(mark["other_titles"]),
        "ids": join_cell(f"{source}:{value}" for source, values in mark["ids"].items() for value in values),
        VERSION_COLUMN: VERSION,
        "wish": flag(mark["wish"]),
        "reviews": encode(mark["reviews"]) if mark["reviews"] else "",
    }


def flag(value: bool) -> str:
    return "true" if value else "false"


def csv_line(cells: Iterable[Any], quoting: Any) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerow(cells)
    return text.getvalue()
