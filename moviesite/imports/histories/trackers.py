"""What the readers of Simkl, Yamtrack and Criticker share."""

import re

from django.utils.translation import gettext as _

from moviesite.imports.histories.reading import Reading, not_finished
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers import statuses

SMALL_NUMBER = re.compile(r"[0-9](?:[.,][0-9]+)?")


def read_status(cell: str) -> str:
    try:
        return statuses.read_status({"status": cell}, default=statuses.UNFINISHED)
    except statuses.UnfinishedError as error:
        raise not_finished() from error


def at_least_half_a_star(cell: str, scale: int) -> str:
    """For a scale that starts at zero, where 0 is the worst rating and not a missing one."""
    lowest = scale // 10
    return str(lowest) if SMALL_NUMBER.fullmatch(cell) and float(cell.replace(",", ".")) < lowest else cell


def add_with_private_notes(reading: Reading, rows: list[HistoryRow]) -> None:
    """A tracker's notes may never have been meant for others, and its file does not say."""
    for row in rows:
        reviews = tuple(review._replace(private=True) for review in row.mark.reviews)
        reading.rows.append(row._replace(mark=row.mark._replace(reviews=reviews)))
    if any(row.mark.reviews for row in rows):
        reading.notes.append(_("Your notes are kept as private reviews, since the file does not say who may see them."))
