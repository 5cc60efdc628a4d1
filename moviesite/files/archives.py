"""Zip files and workbooks, measured before they are unpacked: a few kilobytes can stand for gigabytes."""

import io
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache, reduce

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files import workbook_trial

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
ENCRYPTED = 0x1
BYTES_PER_CELL = 16
MAX_SHEET_ROWS = 2**20  # as in Excel
MAX_SHEET_CELLS = 2**23  # about 500 MB once loaded
TRIAL_SECONDS = 30
ROW_OR_CELL = re.compile(
    rb"""<(?:[\w.-]{1,50}:)?(?P<tag>row|c)(?=[\s/>])
    (?: \s+ r \s*=\s* ["'] (?P<column>[A-Za-z]{0,20}) (?P<row>[0-9]{1,20}) ["']
      | \s+ (?!r[\s=]) [\w:.-]+ \s*=\s* (?:"[^"<]*"|'[^'<]*')
    ){0,50} \s* (?P<end>/?>)?""",
    re.VERBOSE,
)
SHARED_TEXT_CELL = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>([0-9]{1,10})""")
SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
ODS_VALUE = b"office:value-type"
ODS_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated=["']([0-9]{1,20})""")


def unpacked_size_error(name: str, limit: int) -> InputError:
    return InputError(_("%(file)s unpacks to more than %(size)d MB.") % {"file": name, "size": limit >> 20})


def check_archive(archive: zipfile.ZipFile, name: str, limit: int) -> None:
    # zipfile never reads past the size that an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > limit:
        raise unpacked_size_error(name, limit)
    if any(entry.flag_bits & ENCRYPTED for entry in archive.infolist()):
        raise InputError(_("%(file)s is protected by a password.") % {"file": name})
    # zipfile unpacks the other methods without a bound.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in archive.infolist()):
        raise InputError(_("%(file)s is packed in an unusual way. Make an ordinary zip of it.") % {"file": name})


def check_workbook(content: bytes, name: str, limit: int) -> None:
    """The workbook library ends the whole process when it runs out of memory."""
    if not content.startswith(b"PK"):
        check_binary_workbook(content, name, limit)
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_archive(archive, name, limit)
        parts = {}
        for entry in archive.infolist():
            with archive.open(entry) as part:
                parts[entry.filename.lower()] = part.read(entry.file_size)
    shared = [len(text) for text in SHARED_TEXT_END.split(parts.get("xl/sharedstrings.xml", b""))]
    for path, xml in parts.items():
        if b"sheetData" in xml:
            check_extent(xml, name, limit)
        if (ods_size(xml) if path == "content.xml" else shared_text_size(xml, shared)) > limit:
            raise unpacked_size_error(name, limit)
    if any(path.endswith("workbook.bin") for path in parts):
        check_binary_workbook(content, name, limit)


def check_binary_workbook(content: bytes, name: str, limit: int) -> None:
    """An .xls or .xlsb file is first loaded by a process that may be lost."""
    trial = [sys.executable, "-P", workbook_trial.__file__, str(most_cells(limit)), str(limit)]
    try:
        subprocess.run(trial, input=content, capture_output=True, timeout=TRIAL_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        message = _("%(file)s has too many cells, or is damaged. Save it as .xlsx or CSV.")
        raise InputError(message % {"file": name}) from error


def most_cells(limit: int) -> int:
    return min(MAX_SHEET_CELLS, limit // BYTES_PER_CELL)


def check_extent(xml: bytes, name: str, limit: int) -> None:
    """A sheet is loaded as a full rectangle, however few of its cells are filled."""
    width = height = 0
    for row, column in filled_cells(xml):
        width, height = max(width, column), max(height, row)
        if height > MAX_SHEET_ROWS or width * height > most_cells(limit):
            message = _("%(file)s has too many cells: a sheet reaches as far as %(cell)s.")
            raise InputError(message % {"file": name, "cell": f"{column_letters(column)}{row}"})


def filled_cells(xml: bytes) -> Iterator[tuple[int, int]]:
    """Row and column of each. A row or cell that does not state its place follows the one before it."""
    row = column = 0
    for element in ROW_OR_CELL.finditer(xml):
        tag, letters, number, end = element.groups()
        if not end:
            raise ValueError("a row or cell is malformed, so the sheet cannot be measured")
        if tag == b"row":
            row, column = int(number) if number else row + 1, 0
        else:
            column = column_number(letters) if letters else column + 1
            if end == b">":
                yield int(number) if number else max(row, 1), column


def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)


@lru_cache(maxsize=1000)
def column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)


def shared_text_size(xml: bytes, lengths: list[int]) -> int:
    """Each cell that points at a shared text gets a copy of it."""
    return sum(lengths[at] for cell in SHARED_TEXT_CELL.finditer(xml) if (at := int(cell[1])) < len(lengths))


def ods_size(xml: bytes) -> int:
    return sum(map(ods_sheet_size, xml.split(b"</table:table>")))


def ods_sheet_size(xml: bytes) -> int:
    """With repeated rows and cells written out. Empty ones after the last value are never loaded."""
    size = width = height = 0
    rows = xml.split(b"<table:table-row")[1:]
    while rows and ODS_VALUE not in rows[-1]:
        rows.pop()
    for row in rows:
        head, *cells = row.split(b"<table:table-cell")
        while cells and ODS_VALUE not in cells[-1]:
            cells.pop()
        size += repeats(head) * sum(repeats(cell) * len(cell) for cell in cells if ODS_VALUE in cell)
        width, height = max(width, sum(map(repeats, cells))), height + repeats(head)
    return max(size, width * height * BYTES_PER_CELL)


def repeats(element: bytes) -> int:
    found = ODS_REPEATS.search(element)
    return int(found[1]) if found else 1
