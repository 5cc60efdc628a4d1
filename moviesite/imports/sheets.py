"""An operator's table becomes films, or members' marks."""

from operator import itemgetter

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import Q

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.db.statistics import refresh_statistics
from moviesite.imports.films import StoredFilms, store_films, title_of
from moviesite.imports.report import ImportReport
from moviesite.imports.rows import Problem, Sheet
from moviesite.ratings.bulk import Refusals, store_marks


def import_sheet(sheet: Sheet, origin: Member.Origin = Member.Origin.IMPORTED) -> ImportReport:
    films = store_films(row.film for row in sheet.rows)
    refresh_statistics("catalog")
    report = films_report(films)
    report.ignored_columns, report.unread_dates = sheet.ignored_columns, sheet.unread_dates
    report.cells_left_out = sheet.cells_left_out
    unmatched = [Problem(row.line, films.why_unmatched(row.film)) for row in sheet.rows if row.film not in films.ids]
    report.problems = sheet.failed + unmatched
    rows = [(name, mark, films.ids[film]) for _line, film, name, mark in sheet.rows if mark and film in films.ids]
    names = list(dict.fromkeys(map(itemgetter(0), rows)))
    member_ids = dict(zip(names, add_members(names, origin, report), strict=True))
    marks = [
        mark._replace(member_id=member_ids[name], film_id=film_id, moment=mark.made_at())
        for name, mark, film_id in rows
    ]
    marks.sort(key=itemgetter(0))
    account_holders, refused = members_with_accounts(), Refusals()
    vars(report).update(vars(store_marks((mark for mark in marks if mark.member_id not in account_holders), refused)))
    report.count_untold(store_marks((mark for mark in marks if mark.member_id in account_holders), refused))
    for line, film, name, mark in sheet.rows:
        if mark and film in films.ids and (why := refused.pop((member_ids[name], films.ids[film]), "")):
            report.problems.append(Problem(line, f"{name}, {title_of(film)}: {why}"))
    return report


def members_with_accounts() -> set[int]:
    """Those who can or could sign in, and so may have private marks that did not come from an operator's file."""
    names_only = Q(password__startswith=UNUSABLE_PASSWORD_PREFIX, last_login=None) & ~Q(origin=Member.Origin.JOINED)
    return set(Member.objects.exclude(names_only).values_list("pk", flat=True))


def films_report(films: StoredFilms) -> ImportReport:
    return ImportReport(
        films=len(set(films.ids.values())),
        films_added=films.added,
        uncertain=[(title_of(row), str(film)) for row, film in films.uncertain.items()],
        kept_apart=[(title_of(row), str(film)) for row, film in films.kept_apart.items()],
    )


def add_members(names: list[str], origin: Member.Origin, report: ImportReport) -> list[int]:
    directory = Directory()
    report.members_added = directory.add_missing(names, origin)
    refresh_statistics("accounts")
    member_ids = [directory.require(name) for name in names]
    report.members = len(set(member_ids))
    return member_ids
