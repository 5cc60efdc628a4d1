"""The member says which film an ambiguous row means."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.members import marks
from moviesite.imports.members.films import MemberFilms, NewFilms
from moviesite.imports.members.lists import store_settled
from moviesite.imports.members.records import BY_NAME, Row, row_from
from moviesite.imports.members.report import recount
from moviesite.imports.models import HistoryImport, ImportedRow, Outcome
from moviesite.ratings.quotas import Room


class Doubt(NamedTuple):
    record: ImportedRow
    row: Row
    film_ids: list[int]


def doubts(job: HistoryImport, records: Iterable[ImportedRow]) -> list[Doubt]:
    """With the films that each could be now, which earlier answers may have changed."""
    records = list(records)
    if not (rows := [row_from(record) for record in records]):
        return []
    matcher = MemberFilms(job).matcher_for([row.film for row in rows])
    return [
        Doubt(record, row, sorted(one.film.pk for one in matcher.find(row.film).choices))
        for record, row in zip(records, rows, strict=True)
    ]


def open_record(job: HistoryImport, record_id: int) -> ImportedRow:
    records = job.rows.filter(outcome=Outcome.AMBIGUOUS, job__undone=False).exclude(job__state__in=job.UNFINISHED)
    if (record := records.filter(pk=record_id).first()) is None:
        raise InputError(_("That row has already been settled."))
    return record


@transaction.atomic
def choose_film(job: HistoryImport, record_id: int, film_id: int | None) -> None:
    """None adds the row's film to the catalogue as a new one."""
    [(record, row, offered)] = doubts(job, [open_record(job, record_id)])
    if film_id is None:
        films = NewFilms(job)
        films.store([row.film])
        film_id = films.ids[row.film]
    elif film_id not in offered:
        raise InputError(_("Choose one of the films shown."))
    # The answer holds for the same row in another import, and for every row with the same id.
    same = Q(key=record.key)
    if record.key.startswith(BY_NAME):
        same = Q(pk=record.pk) | (Q(digest=record.digest) & ~Q(job=job))
    waiting = ImportedRow.objects.filter(same, job__member=job.member_id, job__undone=False, outcome=Outcome.AMBIGUOUS)
    for one in sorted(waiting, key=lambda one: (one.job_id != job.pk, one.pk)):
        store(one, film_id)
        recount(one.job)


def store(record: ImportedRow, film_id: int) -> None:
    row = row_from(record)
    if isinstance(row, HistoryRow):
        record.delete()
        marks.store_rows(
            record.job, {film_id: [marks.Numbered.of(record.number or 0, row)]}, Room(record.job.member_id)
        )
    elif record.imported_list:
        store_settled(record.imported_list, record, row, film_id)


@transaction.atomic
def leave_out(job: HistoryImport, record_id: int) -> None:
    record = open_record(job, record_id)
    record.outcome, record.reason, record.content = Outcome.SKIPPED, _("You chose to leave it out."), None
    record.save()
    recount(job)
