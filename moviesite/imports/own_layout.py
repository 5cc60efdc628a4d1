"""What writing and reading this site's own files agree on."""

import csv
import io
import re
from collections.abc import Iterable

FORMAT = "moviesite"
# Raised when an older site would misread a file. A new key or column needs no new version.
# In version 2, `date` need not be a viewing, and `comment` may be private under a public mark.
VERSION = 2
VERSION_COLUMN = "moviesite_version"
# The first column is unimportant on purpose: a reader that ignores the byte order mark garbles its name.
COLUMNS = [
    "film_number",
    "title",
    "year",
    "status",
    "rating",
    "date",
    "private",
    "comment",
    "spoiler",
    "tags",
    "viewings",
    "moment",
    "imdb_id",
    "douban_id",
    "title_en",
    "title_zh",
    "original_title",
    "other_titles",
    "ids",
    "wish",
    "marked_on",
    "reviews",
    VERSION_COLUMN,
    "kind",
]
NEEDS_QUOTES = re.compile(r'^ |[,"\r\n]')


def join_cell(items: Iterable[str]) -> str:
    """Several values in one cell are a CSV row of their own: `noir, "Paris, Texas"`."""
    return ", ".join('"' + item.replace('"', '""') + '"' if NEEDS_QUOTES.search(item) else item for item in items)


def split_cell(cell: str) -> list[str]:
    return [item for row in csv.reader(io.StringIO(cell, newline=""), skipinitialspace=True) for item in row]
