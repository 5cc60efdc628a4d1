"""Rows of results, as a table for people or as CSV or JSON for programs."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from django.core.management.base import OutputWrapper

from moviesite.db.bulk import batches

FORMATS = ["table", "csv", "json"]
# rich takes a millisecond to render a row.
MOST_RICH_ROWS = 500
ROWS_PER_WRITE = 1000
# Apostrophes before a formula count as part of it, so that `unguarded` never takes off one of the text's own.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠\t\r\n]")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def write_rows(out: OutputWrapper, columns: Sequence[str], rows: Iterable[Sequence[Any]], kind: str) -> int:
    """Return how many rows there were."""
    count = 0
    if kind == "csv":
        write_csv(out, [columns])
        for batch in batches(rows, ROWS_PER_WRITE):
            write_csv(out, (map(spreadsheet_cell, row) for row in batch))
            count += len(batch)
    elif kind == "json":
        out.write("[", ending="")
        encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
        for batch in batches(rows, ROWS_PER_WRITE):
            entries = ",\n".join(encode(dict(zip(columns, row, strict=True))) for row in batch)
            out.write(f"{',' if count else ''}\n{entries}", ending="")
            count += len(batch)
        out.write("\n]" if count else "]")
    else:
        cells = [list(map(table_cell, row)) for row in rows]
        if count := len(cells):
            (write_rich_table if out.isatty() and count <= MOST_RICH_ROWS else write_aligned)(out, columns, cells)
    return count


def write_csv(out: OutputWrapper, rows: Iterable[Iterable[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    out.write(text.getvalue())


def write_rich_table(out: OutputWrapper, columns: Sequence[str], rows: list[list[str]]) -> None:
    """Wrapped to the terminal's width."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table, console = Table(*columns, box=None, pad_edge=False), Console(force_terminal=True)
    for row in rows:
        table.add_row(*map(Text, row))
    with console.capture() as rendered:
        console.print(table)
    out.write("\n".join(line.rstrip() for line in rendered.get().splitlines()))


def write_aligned(out: OutputWrapper, columns: Sequence[str], rows: list[list[str]]) -> None:
    from rich.cells import cell_len

    width_of = cache(cell_len)
    widths = [max(map(width_of, column)) for column in zip(columns, *rows, strict=True)]
    for batch in batches([columns, *rows], ROWS_PER_WRITE):
        padded = (
            [cell + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True)] for row in batch
        )
        out.write("\n".join("  ".join(row).rstrip() for row in padded))


def spreadsheet_cell(value: Any) -> Any:
    return spreadsheet_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=ROWS_PER_WRITE)
def spreadsheet_text(text: str) -> str:
    # The writer leaves a lone carriage return unquoted, and a spreadsheet would start a new row there.
    return guarded(text.replace("\r\n", "\n").replace("\r", "\n"))


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def table_cell(value: Any) -> str:
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return CONTROL_CHARACTERS.sub(" ", text)
