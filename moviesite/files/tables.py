"""Tables as people save them: CSV in any usual encoding and delimiter, or a workbook, with columns found by name."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Self, TypeVar

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook

from moviesite.core.chinese import simplifier
from moviesite.core.errors import InputError
from moviesite.files.archives import ZIP_ERRORS, check_workbook
from moviesite.files.encodings import Encoding, detect_codec, not_text_error

MAX_TEXT_BYTES = 64 * 2**20
MAX_UNPACKED_WORKBOOK_BYTES = 256 * 2**20
MAX_COLUMNS = 1000
MAX_SEPARATORS = 100_000  # in one row; a spreadsheet has at most 16,384 columns
ROWS_ABOVE_HEADER = 10
LINES_FOR_HEADER = 50
MAX_CAUSE_LENGTH = 400
CODE_FENCE = "```"
BRACKETED = re.compile(r"[(\[【].*")
# Terminal colours, and control characters other than tabs and line ends.
NOT_TEXT = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]")

T = TypeVar("T")
Rows = Iterator[tuple[int, list[str]]]
"""Rows with their line numbers. None is empty."""
Headers = Mapping[str, Sequence[str]]
"""The names under which each field may be headed."""


class NoHeaderError(InputError):
    """None of the expected columns is there."""


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    columns: dict[str, int]
    rows: Rows
    delimiter: str = ""
    caption: str = ""  # what stands above the header

    @classmethod
    def without_header(cls, name: str, fields: list[str], rows: Rows) -> Self:
        return cls(name, fields, {field: at for at, field in enumerate(fields)}, rows)

    def headed(self, headers: Headers) -> Self:
        return replace(self, columns=find_columns(self.header, headers))

    def require(self, *fields: str) -> None:
        if missing := [field for field in fields if field not in self.columns]:
            message = _("%(file)s has no “%(column)s” column.")
            raise InputError(message % {"file": self.name, "column": missing[0]})

    def cells(self, row: list[str]) -> dict[str, str]:
        if "".join(row[len(self.header) :]).strip():
            raise InputError(_("It has more cells than the header. Put quotes around a cell that holds the separator."))
        return {field: clean(row[index]) if index < len(row) else "" for field, index in self.columns.items()}

    def read_each(self, read: Callable[[dict[str, str]], T]) -> Iterator[T]:
        """Stops at the first row that cannot be read, and names its line."""
        for line, row in self.rows:
            try:
                yield read(self.cells(row))
            except InputError as error:
                raise self.error(line, error) from error

    def error(self, line: int, cause: object) -> InputError:
        return line_error(self.name, line, cause)

    def empty_error(self) -> InputError:
        return InputError(_("%(file)s has no rows under its header.") % {"file": self.name})


def clean(cell: str) -> str:
    return unicodedata.normalize("NFC", cell if cell.isprintable() else NOT_TEXT.sub("", cell)).strip()


def brief(cause: object) -> str:
    """A cause quotes its cell, which may be half the file."""
    text, half = " ".join(str(cause).split()), MAX_CAUSE_LENGTH // 2
    return text if len(text) <= MAX_CAUSE_LENGTH else f"{text[:half]}…{text[-half:]}"


def line_error(name: str, line: int, cause: object) -> InputError:
    return InputError(_("%(file)s, line %(line)d: %(cause)s") % {"file": name, "line": line, "cause": brief(cause)})


def empty_error(name: str) -> InputError:
    return InputError(_("%(file)s is empty.") % {"file": name})


def size_error(name: str, limit: int) -> InputError:
    return InputError(_("%(file)s is larger than %(size)d MB.") % {"file": name, "size": limit >> 20})


def read_file(path: Path, name: str = "", limit: int | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            return read_whole(file, name or path.name, limit)
    except OSError as error:
        raise InputError(_("Cannot read %(file)s: %(cause)s.") % {"file": path, "cause": error.strerror}) from error


def read_whole(file: IO[bytes], name: str, limit: int | None = None) -> bytes:
    limit = limit or MAX_TEXT_BYTES
    content = file.read(limit + 1)
    if len(content) > limit:
        raise size_error(name, limit)
    return content


def text_lines(
    file: IO[bytes], name: str, sample: int = MAX_TEXT_BYTES, *, encoding: Encoding | None = None
) -> Iterator[str]:
    """Unless given, the encoding is told from the first `sample` bytes. The rest is read as it is needed."""
    start = file.read(sample)
    if not start.strip():
        raise empty_error(name)
    codec = encoding.codec if encoding else detect_codec(start, name)
    file.seek(0)
    try:
        with io.TextIOWrapper(file, codec) as text:
            yield text.readline().removeprefix("\ufeff")
            yield from text
    except UnicodeError as error:
        raise not_text_error(name, encoding) from error


def read_table(content: bytes, name: str, headers: Headers, encoding: Encoding | None = None) -> Table:
    """CSV, or the first sheet of a workbook."""
    if not is_workbook(content):
        return read_csv(text_lines(io.BytesIO(content), name, encoding=encoding), name, headers)
    return find_table(name, next(iter(read_sheets(content, name, MAX_UNPACKED_WORKBOOK_BYTES).values())), headers)


def read_csv(lines: Iterator[str], name: str, headers: Headers) -> Table:
    top = list(islice(lines, LINES_FOR_HEADER))

    def columns_found(delimiter: str) -> int:
        return max(len(find_columns(line.split(delimiter, MAX_COLUMNS), headers)) for line in top)

    delimiter = max(",;\t", key=columns_found)
    return find_table(name, csv_rows(chain(top, lines), name, delimiter), headers, delimiter)


def csv_rows(lines: Iterable[str], name: str, delimiter: str, first_line: int = 1) -> Rows:
    line, separators = first_line, 0

    def counted_lines() -> Iterator[str]:
        """The csv module builds a whole row before it can be measured, and a row may span lines."""
        nonlocal separators
        for text in lines:
            separators += text.count(delimiter)
            if separators > MAX_SEPARATORS:
                cause = _("It has more than %(limit)s separators.") % {"limit": f"{MAX_SEPARATORS:,}"}
                raise line_error(name, line, cause)
            yield text

    reader = csv.reader(counted_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if "".join(row).strip() not in ("", CODE_FENCE):
                yield line, row
            line, separators = first_line + reader.line_num, 0
    except csv.Error as error:
        cause = _("The quotation marks do not pair up, or the file is cut off (%(detail)s).") % {"detail": error}
        raise line_error(name, line, cause) from error


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(content: bytes, name: str, limit: int) -> dict[str, Rows]:
    """By name, in order. A sheet is loaded when its first row is asked for."""
    message = _("%(file)s is not a workbook or a whole zip file. It may be cut off, damaged or locked by a password.")
    unreadable = InputError(message % {"file": name})

    def rows(title: str) -> Rows:
        try:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        except (CalamineError, OSError) as error:
            raise unreadable from error
        for line, values in enumerate(sheet.to_python(skip_empty_area=False), 1):
            row = [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]
            if "".join(row).strip():
                yield line, row

    try:
        check_workbook(content, name, limit)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (CalamineError, OSError, ValueError, *ZIP_ERRORS) as error:
        raise unreadable from error
    if not workbook.sheet_names:
        raise unreadable
    return {title: rows(title) for title in workbook.sheet_names}


def find_table(name: str, rows: Rows, headers: Headers, delimiter: str = "") -> Table:
    top = list(islice(rows, ROWS_ABOVE_HEADER))
    found = [find_columns(row, headers) for _line, row in top]
    if not any(found):
        expected = ", ".join(names[0] for names in headers.values())
        message = _("%(file)s has no header row. Its columns should have names such as: %(names)s.")
        raise NoHeaderError(message % {"file": name, "names": expected})
    at = found.index(max(found, key=len))
    header = top[at][1]
    # A header repeated further down comes from joining two files.
    below = (entry for entry in chain(top[at + 1 :], rows) if entry[1] != header)
    caption = " ".join(cell for _line, row in top[:at] for cell in row[:MAX_COLUMNS] if cell)
    return Table(name, header, found[at], below, delimiter, caption)


def find_columns(row: list[str], headers: Headers) -> dict[str, int]:
    """Where a field has several columns, the name listed first wins."""
    cells = [plain_name(cell) for cell in row[:MAX_COLUMNS]]
    return {
        field: cells.index(present[0])
        for field, names in headers.items()
        if (present := [name for name in map(plain_name, names) if name in cells])
    }


@lru_cache(maxsize=1000)
def plain_name(header: str) -> str:
    name = "".join(filter(str.isalnum, BRACKETED.sub("", unicodedata.normalize("NFKC", header[:100])).casefold()))
    return name if name.isascii() else str(simplifier().convert(name))
