"""The text of our own exports, as JSON and as CSV."""

import csv
import io
import json
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from moviesite.accounts.models import Member
from moviesite.exports.records import Films, Record, everything, mark_records
from moviesite.files.output import guarded
from moviesite.imports.own_layout import COLUMNS, VERSION, VERSION_COLUMN, join_cell

BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads UTF-8 as the system's code page.

encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(member: Member) -> str:
    parts = (f"{encode(key)}: {one_record_a_line(value)}" for key, value in everything(member).items())
    return "{\n" + ",\n".join(parts) + "\n}\n"


def one_record_a_line(value: Any) -> str:
    """Easier to search than `indent` makes it, and several times as quick."""
    if value and isinstance(value, list):
        return "[\n  " + ",\n  ".join(map(encode, value)) + "\n]"
    return encode(value)


def as_csv(member: Member) -> str:
    marks = map(flattened, mark_records(member.marks.all(), Films()))
    return BYTE_ORDER_MARK + csv_text(COLUMNS, map(itemgetter(*COLUMNS), marks))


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


def csv_text(columns: list[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(columns)
    # Some spreadsheets also split cells at a semicolon or a tab outside quotes, which would uncover a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guarded(cell) if cell and isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()
