"""Rows of results, as a table for people or as CSV or JSON for programs."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.management.base import OutputWrapper
from rich.console import Console
from rich.table import Table
from rich.text import Text

FORMATS = ["table", "csv", "json"]
# Apostrophes before a formula count as part of it, so that `unguarded` never takes off one of the text's own.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠\t\r\n]")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def write_rows(out: OutputWrapper, columns: Sequence[str], rows: Iterable[Sequence[Any]], kind: str) -> int:
    """Return how many rows there were."""
    count = 0
    if kind == "csv":
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(columns)
        for row in rows:
            writer.writerow(map(spreadsheet_cell, row))
            count += 1
    elif kind == "json":
        out.write("[", ending="")
        for count, row in enumerate(rows, 1):
            entry = json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False, allow_nan=False)
            out.write(f"{',' if count > 1 else ''}\n{entry}", ending="")
        out.write("\n]" if count else "]")
    else:
        table = Table(*columns, box=None, pad_edge=False)
        for row in rows:
            table.add_row(*map(table_cell, row))
        if count := table.row_count:
            console = Console(force_terminal=out.isatty(), width=None if out.isatty() else 1000)
            with console.capture() as drawn:
                console.print(table)
            out.write("\n".join(line.rstrip() for line in drawn.get().splitlines()))
    return count


def spreadsheet_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # The writer leaves a lone carriage return unquoted, and a spreadsheet would start a new row there.
    return guarded(value.replace("\r\n", "\n").replace("\r", "\n"))


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def table_cell(value: Any) -> Text:
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return Text(CONTROL_CHARACTERS.sub(" ", text))
