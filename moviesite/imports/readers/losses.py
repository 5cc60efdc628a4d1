"""How a report lists a cell that was not kept."""

from django.utils.translation import gettext as _

from moviesite.files.tables import brief
from moviesite.imports.films import title_of
from moviesite.imports.rows import FilmRow


def not_a_date(cell: str) -> str:
    return _("“%(cell)s” is not a date with a year, month and day.") % {"cell": brief(cell)}


def left_out_of(film: FilmRow, cause: str) -> str:
    return _("A cell of “%(title)s” was left out: %(cause)s") % {"title": title_of(film), "cause": cause}
