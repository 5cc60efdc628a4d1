"""How a report lists a cell that was not kept."""

from django.utils.translation import gettext as _

from moviesite.files.tables import brief
from moviesite.imports.films import title_of
from moviesite.imports.readers.cells import plain
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WISH


def not_a_date(cell: str) -> str:
    return _("“%(cell)s” is not a date with a year, month and day.") % {"cell": brief(cell)}


def rating_of_wish(status: str, cell: str) -> str:
    """Empty unless a wish has a rating."""
    if status != WISH or not plain(cell).strip("0.,☆"):
        return ""
    return _("“%(cell)s” is the rating of a wish, which has none.") % {"cell": brief(cell)}


def left_out_of(film: FilmRow, cause: str) -> str:
    return _("A cell of “%(title)s” was left out: %(cause)s") % {"title": title_of(film), "cause": cause}
