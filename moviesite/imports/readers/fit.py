"""Whether a header fits the cells under it. One that has slipped by a column would make films of ids or dates."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.tables import Table, brief
from moviesite.imports.readers import cells
from moviesite.imports.readers.columns import Lines, column, heading

ROWS_CHECKED = 1000
FEWEST_TO_JUDGE = 3
# `1917` and `300` are films, but nobody's table is mostly made of this many.
MOST_NUMBERED_FILMS = 12
NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
NEVER_A_TITLE = re.compile(
    r"https?://\S+|tt[0-9]{7,}|[0-9]{6,}|[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}(?:[ T].*)?|[★☆⭐]+"
)


def check_fit(table: Table, rows: Lines) -> None:
    rows = rows[:ROWS_CHECKED]
    named = max((at for at, name in enumerate(table.header, 1) if name.strip()), default=0)
    titles = column(rows, table.columns.get("title"))
    if example := misplaced_title(table, rows, titles, named):
        message = _(
            "The header of %(file)s does not fit its cells: the column “%(column)s” holds values such as “%(cell)s”, "
            "which are not titles. Put each name above its own column."
        )
        raise InputError(message % {"file": table.name, "column": heading(table, "title"), "cell": brief(example)})
    too_long = [line for line, row in rows if "".join(row[len(table.header) :]).strip()]
    if len(too_long) >= FEWEST_TO_JUDGE and 2 * len(too_long) > len(rows):
        message = _(
            "The header of %(file)s does not fit its cells: most rows, such as line %(line)d, have more cells than "
            "it has names. Add the missing name, or put quotes around cells that hold the separator."
        )
        raise InputError(message % {"file": table.name, "line": too_long[0]})


def misplaced_title(table: Table, rows: Lines, titles: list[str], named: int) -> str | None:
    """An example, if the title column holds something else."""
    if mostly(NEVER_A_TITLE.fullmatch, titles):
        return next(filter(NEVER_A_TITLE.fullmatch, titles))
    if not mostly(NUMBER.fullmatch, titles):
        return None
    numbers = list(dict.fromkeys(filter(NUMBER.fullmatch, titles)))
    values = [float(number.replace(",", ".")) for number in numbers]
    is_misplaced = (
        len(numbers) > MOST_NUMBERED_FILMS
        or (len(values) >= FEWEST_TO_JUDGE and all(abs(second - first) == 1 for first, second in pairwise(values)))
        or mostly(is_not_a_year, column(rows, table.columns.get("year")))
        or mostly(str.strip, ["".join(row[named:]) for _line, row in rows])
    )
    return numbers[0] if is_misplaced else None


def mostly(holds: Callable[[str], object], texts: Sequence[str]) -> bool:
    return 2 * sum(bool(holds(text)) for text in texts) > len(texts)


def is_not_a_year(cell: str) -> bool:
    try:
        cells.read_year(cell)
    except InputError:
        return True
    return False
