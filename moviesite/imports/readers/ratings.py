"""A data set's ratings, which may be tens of millions of lines, a block at a time."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from moviesite.core.errors import InputError
from moviesite.db.bulk import batches
from moviesite.files.tables import LINES_FOR_HEADER, Rows, Table, csv_rows, read_csv, text_lines
from moviesite.imports.rows import DataSet, FilmRow
from moviesite.ratings.models import SCORES
from recommender.services.marks import ABSENT, positions

FIELDS = ["userId", "movieId", "rating", "timestamp"]
COLUMN_TYPES: list[Any] = [np.int64, np.int32, np.int8, np.uint32]  # of a DataSet
LINES_PER_BLOCK = 50_000
BYTES_FOR_ENCODING = 2**16  # enough for a file of numbers
LARGEST_ID = 10**15
END_OF_2100 = 4_133_980_800

Block = NDArray[np.float64]
"""A row for each of FIELDS. A missing time is 0."""


def read_ratings(
    file: IO[bytes], name: str, separator: str | None, films: Mapping[int, FilmRow | None], *, scale: int
) -> DataSet:
    """A file with a `separator` has no header."""
    lines = text_lines(file, name, BYTES_FOR_ENCODING)
    top = list(islice(lines, LINES_FOR_HEADER))
    if separator:
        table = Table.without_header(name, FIELDS, split_rows(top, separator))
    else:
        table = read_csv(iter(top), name, {field: [field] for field in FIELDS})
    table.require(*FIELDS[:3])
    listed = np.array(sorted(films), np.int64)
    kept = {number: film for number, film in sorted(films.items()) if film}
    numbers = np.array(list(kept), np.int64)

    # These grow in place, whereas joining the blocks at the end would hold everything twice.
    columns = [bytearray() for _ in COLUMN_TYPES]

    def keep(block: Block) -> None:
        for column, kind, values in zip(columns, COLUMN_TYPES, narrowed(block, numbers, scale), strict=True):
            column += values.astype(kind).tobytes()

    keep(read_slowly(table, listed, scale))
    line, last = len(top) + 1, top[-1]
    for texts in batches(lines, LINES_PER_BLOCK):
        block = read_quickly(texts, table, separator)
        if block is None or first_fault(block, listed, scale):
            rows = split_rows(texts, separator, line) if separator else csv_rows(texts, name, table.delimiter, line)
            block = read_slowly(replace(table, rows=(row for row in rows if row[1] != table.header)), listed, scale)
        keep(block)
        line, last = line + len(texts), texts[-1]

    arrays: list[NDArray[Any]] = [np.frombuffer(*pair) for pair in zip(columns, COLUMN_TYPES, strict=True)]
    data_set = DataSet(list(kept.values()), *arrays)
    moments = data_set.moments
    if not len(moments):
        raise table.empty_error()
    # A file that is cut off inside its last timestamp would still parse.
    if not last.endswith("\n") and len(moments) > 1 and 3 * int(moments[-1]) < moments[:-1].min():
        raise table.error(line - 1, _("The file is cut off."))
    return data_set


def split_rows(lines: Iterable[str], separator: str, first_line: int = 1) -> Rows:
    return ((line, text.split(separator)) for line, text in enumerate(lines, first_line) if text.strip())


def read_quickly(texts: list[str], table: Table, separator: str | None) -> Block | None:
    """None unless every line is plain numbers."""
    if not texts[0].strip():
        return None  # numpy warns of a block of blank lines.
    if separator:
        texts = "".join(texts).replace(separator, "\t").split("\n")
    try:
        values = np.loadtxt(texts, delimiter=table.delimiter or "\t", quotechar='"', comments=None, ndmin=2).T
    except ValueError:
        return None
    if len(values) != len(table.header):
        return None
    absent = np.zeros(values.shape[1])
    return np.array([values[table.columns[field]] if field in table.columns else absent for field in FIELDS])


def read_slowly(table: Table, listed: NDArray[np.int64], scale: int) -> Block:
    """Reads decimal commas and empty cells too, and names the line of a fault."""
    rows = list(table.rows)
    values = chain.from_iterable(replace(table, rows=iter(rows)).read_each(read_numbers))
    block = np.fromiter(values, np.float64).reshape(-1, len(FIELDS)).T
    if fault := first_fault(block, listed, scale):
        raise table.error(rows[fault[0]][0], fault[1])
    return block


def read_numbers(cells: dict[str, str]) -> list[float]:
    texts = cells["userId"], cells["movieId"], cells["rating"].replace(",", "."), cells.get("timestamp") or "0"
    return list(map(read_number, texts))


def read_number(cell: str) -> float:
    try:
        return float(cell) if cell else math.nan
    except ValueError as error:
        raise InputError(_("“%(cell)s” is not a number.") % {"cell": cell}) from error


def as_ids(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """ABSENT for one that cannot be an id."""
    is_id = (values >= 0) & (values < LARGEST_ID) & (values == np.floor(values))
    return np.where(is_id, values, ABSENT).astype(np.int64)


def first_fault(block: Block, listed: NDArray[np.int64], scale: int) -> tuple[int, str] | None:
    raters, rated, values, moments = block
    lowest = 0 if scale == SCORES[-1] else 0.5
    checks = [
        (as_ids(raters) != ABSENT, _("The rater has no valid number.")),
        (positions(listed, as_ids(rated)) != ABSENT, _("The film is not in the list of films.")),
        ((values >= lowest) & (values <= scale), _("The rating is missing, or off the scale.")),
        ((moments >= 0) & (moments <= END_OF_2100), _("The time is not in Unix seconds.")),
    ]
    return min(((int(right.argmin()), cause) for right, cause in checks if not right.all()), default=None)


def narrowed(block: Block, numbers: NDArray[np.int64], scale: int) -> tuple[NDArray[Any], ...]:
    """The values of a DataSet, for the ratings of the films with these numbers."""
    indices = positions(numbers, block[1])
    if not (is_kept := indices != ABSENT).all():
        block, indices = block[:, is_kept], indices[is_kept]
    raters, _rated, values, moments = block
    scores = np.floor(values * SCORES[-1] / scale + 0.5).clip(min=SCORES[0])
    return raters, indices, scores, moments
