"""What an operator's file holds, told before any of it is stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.utils.translation import gettext as _

from moviesite.accounts.services import Directory
from moviesite.accounts.usernames import key_of
from moviesite.db.bulk import batches, collector_paused
from moviesite.imports.data_sets import rater_names
from moviesite.imports.films import FILMS_PER_BATCH, StoredFilms, title_of
from moviesite.imports.matching import Matcher
from moviesite.imports.report import ImportReport
from moviesite.imports.rows import DataSet, FilmRow, Problem, Sheet
from moviesite.ratings.dates import DAY, EPOCH
from moviesite.ratings.incoming import IncomingMark
from moviesite.ratings.models import Mark

ROWS_SHOWN = 5


@dataclass
class Preview:
    """Plain values, so that it can be kept as JSON."""

    lines: list[str]
    header: list[str]
    rows: list[list[str]]
    problems: list[str]


@collector_paused()
def preview(data: Sheet | DataSet, *, as_members: bool) -> Preview:
    return preview_sheet(data) if isinstance(data, Sheet) else preview_data_set(data, as_members)


def look_up(rows: Iterable[FilmRow]) -> StoredFilms:
    """What the catalogue has now. Rows that will turn out to be one new film are not joined."""
    films = StoredFilms()
    for batch in batches(dict.fromkeys(rows), FILMS_PER_BATCH):
        matcher = Matcher(batch)
        for row in batch:
            found = [candidate.film for candidate in matcher.find(row).candidates]
            if len(found) > 1:
                films.ambiguous[row] = found
            elif found:
                films.ids[row] = found[0].pk
            elif row.names:
                films.added += 1
    return films


def films_line(films: StoredFilms) -> str:
    counts = {"known": len(set(films.ids.values())), "new": films.added}
    return _("Films: %(known)d in the catalogue, up to %(new)d new.") % counts


def members_line(names: Iterable[str]) -> str:
    directory = Directory()
    ids = [directory.get(name) for name in {key_of(name) for name in names}]
    counts = {"members": len(ids), "members_added": ids.count(None)}
    return _("Members: %(members)d, of whom %(members_added)d new.") % counts


def preview_sheet(sheet: Sheet) -> Preview:
    films, first = look_up(row.film for row in sheet.rows), sheet.rows[:ROWS_SHOWN]
    unmatched = [
        Problem(line, films.why_unmatched(film))
        for line, film, _member, _mark in sheet.rows
        if film in films.ambiguous or not (film in films.ids or film.names)
    ]
    report = ImportReport(
        ignored_columns=sheet.ignored_columns,
        unread_dates=sheet.unread_dates,
        cells_left_out=sheet.cells_left_out,
        problems=sheet.failed + unmatched,
    )
    count = {"count": len(sheet.rows) + len(sheet.failed)}
    if not (marked := [row for row in sheet.rows if row.mark]):
        lines = [_("A table of films. Rows: %(count)d.") % count, films_line(films)]
        rows = [[title_of(film), ", ".join(map(" ".join, film.ids))] for _line, film, _member, _mark in first]
        return Preview(lines, [_("film"), _("outside ids")], rows, report.remarks())
    members = members_line(row.member for row in marked)
    lines = [_("A table of members' marks. Rows: %(count)d.") % count, films_line(films), members]
    rows = [mark_cells(member, film, mark) for _line, film, member, mark in marked[:ROWS_SHOWN] if mark]
    return Preview(lines, mark_header(), rows, report.remarks())


def preview_data_set(data_set: DataSet, as_members: bool) -> Preview:
    films = look_up(data_set.films)
    films.added += len(films.ambiguous)
    counts = {"ratings": len(data_set.scores), "raters": len(np.unique(data_set.raters))}
    lines = [_("A public data set. Ratings: %(ratings)d, from %(raters)d raters.") % counts, films_line(films)]
    lines.append(members_line(rater_names(data_set)) if as_members else _("The ratings become reference ratings."))
    columns = (data_set.raters, data_set.film_indices, data_set.scores, data_set.moments)
    rows = [
        [
            str(rater),
            title_of(data_set.films[index]),
            stars(score),
            str(EPOCH + timedelta(moment // DAY) if moment else ""),
        ]
        for rater, index, score, moment in zip(*(column[:ROWS_SHOWN].tolist() for column in columns), strict=True)
    ]
    return Preview(lines, mark_header(), rows, [])


def mark_header() -> list[str]:
    return [_("member"), _("film"), _("rating"), _("date")]


def mark_cells(member: str, film: FilmRow, mark: IncomingMark) -> list[str]:
    rating = stars(mark.score) if mark.score else str(Mark.Status(mark.status).label)
    return [member, title_of(film), rating, str(mark.date or "")]


def stars(score: int) -> str:
    return f"{score / 2:g} ★"
