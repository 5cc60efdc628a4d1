"""An operator's table becomes films, or members' marks."""

from operator import itemgetter

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.imports.films import StoredFilms, store_films
from moviesite.imports.report import ImportReport
from moviesite.imports.rows import Problem, Sheet
from moviesite.ratings.bulk import IncomingMark, store_marks
from moviesite.ratings.dates import moment_of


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
