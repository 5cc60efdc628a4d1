"""An operator's import, the same by command and in the admin. A file is read whole before anything is stored."""

import datetime
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

import numpy as np
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.bulk import collector_paused
from moviesite.errors import InputError
from moviesite.imports.films import StoredFilms, store_films
from moviesite.imports.readers.bundle import is_bundle, open_bundle
from moviesite.imports.readers.cells import DateOrder
from moviesite.imports.readers.datasets import read_data_set
from moviesite.imports.readers.sheet import read_sheet
from moviesite.imports.report import ImportReport
from moviesite.imports.rows import DataSet, Problem, Sheet
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from moviesite.ratings.dates import DAY, EPOCH, moment_of
from moviesite.tables import read_file
from recommender.engine.data import Marks
from recommender.services.reference import add_reference_set


def import_path(
    path: Path, *, as_members: bool = False, scale: int | None = None, dates: DateOrder | None = None
) -> ImportReport:
    name = path.resolve().name
    with collector_paused():
        return store(read_path(path, name, scale=scale, dates=dates), name, as_members=as_members)


@collector_paused()
def read_path(path: Path, name: str, *, scale: int | None, dates: DateOrder | None) -> Sheet | DataSet:
    if not is_bundle(path):
        return read_sheet(read_file(path), name, scale=scale, dates=dates)
    with open_bundle(path, name) as bundle:
        return read_data_set(bundle, name)


@collector_paused()
def store(data: Sheet | DataSet, name: str, *, as_members: bool) -> ImportReport:
    if isinstance(data, Sheet):
        return import_sheet(data)
    return import_as_members(data) if as_members else import_as_reference(data, name.removesuffix(".zip"))


def import_sheet(sheet: Sheet, origin: Member.Origin = Member.Origin.IMPORTED) -> ImportReport:
    films = store_films(row.film for row in sheet.rows)
    report = films_report(films)
    report.ignored_columns, report.unread_dates = sheet.ignored_columns, sheet.unread_dates
    unmatched = [Problem(row.line, films.why_unmatched(row.film)) for row in sheet.rows if row.film not in films.ids]
    report.problems = sheet.failed + unmatched
    marks = [(mark, films.ids[film]) for _line, film, mark in sheet.rows if mark and film in films.ids]
    names = list(dict.fromkeys(mark.member for mark, _film_id in marks))
    member_ids = dict(zip(names, add_members(names, origin, report), strict=True))
    incoming = [
        IncomingMark(
            member_ids[name],
            film_id,
            status,
            score,
            date,
            moment_of(date) if date else None,
            review,
            private,
            tags=tags,
        )
        for (name, status, score, date, review, private, tags), film_id in marks
    ]
    vars(report).update(vars(store_marks(sorted(incoming, key=itemgetter(0)))))
    return report


def films_report(films: StoredFilms) -> ImportReport:
    return ImportReport(films=len(set(films.ids.values())), films_added=films.added)


def add_members(names: list[str], origin: Member.Origin, report: ImportReport) -> list[int]:
    directory = Directory()
    report.members_added = directory.add_missing(names, origin)
    member_ids = [directory.require(name) for name in names]
    report.members = len(set(member_ids))
    return member_ids


def store_data_set_films(data_set: DataSet) -> tuple[Marks, ImportReport]:
    """The ratings, a row for each rater in order of number, with films as primary keys."""
    films = store_films(data_set.films, add_ambiguous=True)
    film_ids = np.array([films.ids[row] for row in data_set.films])[data_set.film_indices]
    raters, rows = np.unique(data_set.raters, return_inverse=True)
    ratings = Marks.from_columns(rows, film_ids, data_set.scores, data_set.moments, row_count=len(raters))
    # Where a rater has two ratings of one film, the later stands.
    pairs = ratings.rows.astype(np.int64) << 32 | ratings.films
    latest = np.zeros(len(pairs), np.bool_)
    latest[len(pairs) - 1 - np.unique(pairs[::-1], return_index=True)[1]] = True
    return ratings.where(latest), films_report(films)


def import_as_reference(data_set: DataSet, name: str) -> ImportReport:
    ratings, report = store_data_set_films(data_set)
    reference, report.reference_is_new = add_reference_set(name, ratings)
    report.reference_raters, report.reference_ratings = reference.raters, reference.ratings
    return report


def rater_names(data_set: DataSet) -> list[str]:
    names = [f"ml{number}" for number in np.unique(data_set.raters).tolist()]
    joined = Member.objects.filter(origin=Member.Origin.JOINED, username__istartswith="ml")
    if taken := {member.username.casefold() for member in joined}.intersection(names):
        message = _("“%(name)s” is a member who signed up, and would get a stranger's ratings. Rename them first.")
        raise InputError(message % {"name": min(taken)})
    return names


def import_as_members(data_set: DataSet) -> ImportReport:
    names = rater_names(data_set)
    ratings, report = store_data_set_films(data_set)
    member_ids = add_members(names, Member.Origin.IMPORTED, report)
    vars(report).update(vars(store_marks(incoming_marks(ratings, member_ids))))
    return report


def incoming_marks(ratings: Marks, member_ids: list[int]) -> Iterator[IncomingMark]:
    dates = {day: EPOCH + datetime.timedelta(day) for day in np.unique(ratings.moments // DAY).tolist()}
    for row, member_id in enumerate(member_ids):
        own = ratings.block(row, row + 1)
        for film_id, score, moment in zip(own.films.tolist(), own.scores.tolist(), own.moments.tolist(), strict=True):
            date = dates[moment // DAY] if moment else None
            yield IncomingMark(member_id, film_id, WATCHED, score, date, moment or None)
