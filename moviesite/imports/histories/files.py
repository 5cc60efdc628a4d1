"""A member's file as text, a table or JSON, within limits that no real history reaches."""

import io
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import IO

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.archives import ZIP_ERRORS
from moviesite.files.encodings import Encoding
from moviesite.files.tables import Headers, Rows, Table, empty_error, line_error, read_csv, read_whole, text_lines
from moviesite.imports.readers.cells import asking_for_encoding

MAX_FILE_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_UNPACKED_WORKBOOK_BYTES = 64 * 2**20
MAX_ROWS = 100_000
MAX_LINES = 2_000_000  # a spreadsheet may save a million empty ones
MAX_VALUES = 3_000_000
JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{\]]|$))')


class LimitError(InputError):
    """The upload is larger than a history may be."""


def too_many_rows(name: str) -> InputError:
    message = _("%(file)s has too many rows. A history may have up to %(limit)s.")
    return LimitError(message % {"file": name, "limit": f"{MAX_ROWS:,}"})


def read_part(opener: Callable[[], IO[bytes]], name: str) -> bytes:
    try:
        with opener() as file:
            return read_whole(file, name, MAX_FILE_BYTES)
    except InputError as error:
        raise LimitError(str(error)) from error
    except ZIP_ERRORS as error:
        raise InputError(_("%(file)s is damaged and cannot be unpacked.") % {"file": name}) from error


@asking_for_encoding()
def read_text(content: bytes, name: str, encoding: Encoding | None = None) -> str:
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise too_many_rows(name)
    return "".join(text_lines(io.BytesIO(content), name, encoding=encoding))


def is_json(content: bytes) -> bool:
    return JSON_START.match(content[:1000].decode(json.detect_encoding(content), "ignore")) is not None


def parse_json(content: bytes, name: str) -> object:
    if not content.strip():
        raise empty_error(name)
    if sum(map(content.count, b",[{")) > MAX_VALUES:
        raise too_many_rows(name)
    try:
        return json.loads(content, strict=False)
    except RecursionError as error:
        raise InputError(_("%(file)s is nested too deeply to be a history.") % {"file": name}) from error
    except ValueError as error:
        cause = _("It is not whole JSON. The file may be cut off, damaged or not in UTF-8.")
        raise line_error(name, getattr(error, "lineno", 1), cause) from error


def parse_csv(text: str, name: str, headers: Headers) -> Table:
    # Runs of separators are empty cells, which cost next to nothing.
    if sum(text.count(separator) - 2 * text.count(2 * separator) for separator in ",;\t") > MAX_VALUES:
        raise too_many_rows(name)
    if not text.strip():
        raise empty_error(name)
    return read_csv(io.StringIO(text), name, headers)


def checked_for_cut(table: Table, text: str) -> Table:
    """A program writes every row in full, so a short last row with no line end is where a download stopped."""

    def rows() -> Rows:
        shortest, last = None, None
        for entry in table.rows:
            if last:
                shortest = min(shortest or len(table.header), len(last[1]))
            yield (last := entry)
        # Douban's wish list has one name too many in its header.
        if last and len(last[1]) < (shortest or len(table.header) - 1):
            raise table.error(last[0], _("The file is cut off."))

    return table if text.endswith("\n") else replace(table, rows=rows())
