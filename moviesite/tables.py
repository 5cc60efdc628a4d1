"""Tables as people save them: CSV in any usual encoding and delimiter, or a workbook, with columns found by name."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook

from moviesite.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
# The encoding is told from this much of a file. Only files of plain numbers are allowed to be longer.
MAX_TEXT_BYTES = 64 * 2**20
ROWS_ABOVE_HEADER = 10
BRACKETED = re.compile(r"[(\[【].*")

Headers = Mapping[str, Sequence[str]]
"""The names under which each field may be headed."""


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    columns: dict[str, int]
    rows: Iterator[tuple[int, list[str]]]  # with their line numbers; none is empty

    def require(self, *fields: str) -> None:
        if missing := [field for field in fields if field not in self.columns]:
            message = _("%(file)s has no “%(column)s” column.")
            raise InputError(message % {"file": self.name, "column": missing[0]})

    def cells(self, row: list[str]) -> dict[str, str]:
        if any(cell.strip() for cell in row[len(self.header) :]):
            raise InputError(_("It has more cells than the header. Put quotes around a cell that holds the separator."))
        return {field: row[index].strip() if index < len(row) else "" for field, index in self.columns.items()}

    def error(self, line: int, cause: object) -> InputError:
        return line_error(self.name, line, cause)


def line_error(name: str, line: int, cause: object) -> InputError:
    return InputError(_("%(file)s, line %(line)d: %(cause)s") % {"file": name, "line": line, "cause": cause})


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_whole(file, path.name)
    except OSError as error:
        raise InputError(_("Cannot read %(file)s: %(cause)s.") % {"file": path, "cause": error.strerror}) from error


def read_whole(file: IO[bytes], name: str) -> bytes:
    content = file.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise InputError(_("%(file)s is larger than %(size)d MB.") % {"file": name, "size": MAX_TEXT_BYTES >> 20})
    return content


def text_lines(file: IO[bytes], name: str) -> Iterator[str]:
    start = file.read(MAX_TEXT_BYTES)
    if not start.strip():
        raise InputError(_("%(file)s is empty.") % {"file": name})
    not_text = InputError(_("%(file)s is not a text table. Save it as CSV in UTF-8.") % {"file": name})
    match = from_bytes(start, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if match is None:
        raise not_text
    file.seek(0)
    try:
        text = io.TextIOWrapper(file, match.encoding, newline="")
        yield text.readline().removeprefix("\ufeff")
        yield from text
    except UnicodeError as error:
        raise not_text from error


def read_table(content: bytes, name: str, headers: Headers) -> Table:
    """CSV, or the first sheet of a workbook."""
    if not content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_csv(io.BytesIO(content), name, headers)
    return find_table(name, sheet_rows(content, name), headers)


def read_csv(file: IO[bytes], name: str, headers: Headers) -> Table:
    lines = text_lines(file, name)
    top = list(islice(lines, 5 * ROWS_ABOVE_HEADER))

    def columns_found(delimiter: str) -> int:
        return max(len(find_columns(line.split(delimiter), headers)) for line in top)

    return find_table(name, csv_rows(chain(top, lines), name, max(",;\t", key=columns_found)), headers)


def csv_rows(lines: Iterable[str], name: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                yield reader.line_num, row
    except csv.Error as error:
        cause = _("The quotation marks do not pair up, or the file is cut off (%(detail)s).") % {"detail": error}
        raise line_error(name, reader.line_num, cause) from error


def sheet_rows(content: bytes, name: str) -> Iterator[tuple[int, list[str]]]:
    try:
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0)
    except CalamineError as error:
        raise InputError(_("%(file)s is not a workbook that can be read.") % {"file": name}) from error
    for line, values in enumerate(sheet.to_python(skip_empty_area=False), 1):
        row = [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]
        if "".join(row).strip():
            yield line, row


def find_table(name: str, rows: Iterator[tuple[int, list[str]]], headers: Headers) -> Table:
    top = list(islice(rows, ROWS_ABOVE_HEADER))
    found = [find_columns(row, headers) for _line, row in top]
    if not any(found):
        expected = ", ".join(names[0] for names in headers.values())
        message = _("%(file)s has no header row. Its columns should have names such as: %(names)s.")
        raise InputError(message % {"file": name, "names": expected})
    at = found.index(max(found, key=len))
    header = top[at][1]
    # A header repeated further down comes from joining two files.
    return Table(name, header, found[at], (entry for entry in chain(top[at + 1 :], rows) if entry[1] != header))


def find_columns(row: list[str], headers: Headers) -> dict[str, int]:
    """Where a field has several columns, the name listed first wins."""
    cells = [plain_name(cell) for cell in row]
    return {
        field: cells.index(present[0])
        for field, names in headers.items()
        if (present := [name for name in map(plain_name, names) if name in cells])
    }


def plain_name(header: str) -> str:
    return "".join(filter(str.isalnum, BRACKETED.sub("", unicodedata.normalize("NFKC", header[:100])).casefold()))
