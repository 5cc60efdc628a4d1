"""A member's rows become marks, each recorded with what it replaced."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction

from moviesite.bulk import insert_rows
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.members.records import film_key, mark_digest, row_digest
from moviesite.imports.models import HistoryImport, ImportedRow, Outcome
from moviesite.ratings import bulk
from moviesite.ratings.bulk import IncomingMark
from moviesite.ratings.dates import DAY, moment_of
from moviesite.ratings.models import Mark
from moviesite.ratings.scores import recount_scores

RECORDED = ["job_id", "film_id", "number", "key", "digest", "outcome", "before", "after"]


class Numbered(NamedTuple):
    number: int
    row: HistoryRow
    digest: str

    @classmethod
    def of(cls, number: int, row: HistoryRow) -> "Numbered":
        return cls(number, row, row_digest(row))


def incoming(job: HistoryImport, film_id: int, row: HistoryRow) -> IncomingMark:
    moment = row.moment or (moment_of(row.date) if row.date else None)
    is_watched = row.status == bulk.WATCHED
    return IncomingMark(
        job.member_id,
        film_id,
        bulk.WATCHED if is_watched else bulk.WISH,
        row.score,
        row.date,
        # A date still to come is a slip, and must not keep the mark at the top of every feed.
        moment if moment is None or moment < time.time() + DAY else None,
        row.review,
        private=job.private or bool(row.private),
        spoiler=row.spoiler,
        tags=tuple(bulk.by_key(row.tags).values()),
        earlier_viewings=tuple(sorted({date for date in row.viewings if not is_watched or date != row.date})),
    )


def combine(old: IncomingMark, edited: int | None, new: IncomingMark, *, was_imported: bool) -> IncomingMark:
    if bulk.is_newer(new, edited):
        return bulk.merge(old, new)
    # What the member took out of an imported mark stays out. A mark made here gains only what it lacks.
    return old._replace(private=old.private or new.private) if was_imported else bulk.overlay(new, old)


@transaction.atomic
def store_rows(job: HistoryImport, rows_by_film: dict[int, Sequence[Numbered]]) -> None:
    marks = Mark.objects.filter(member=job.member_id, film__in=rows_by_film)
    stored = {mark.film_id: (mark, edited) for mark, edited in bulk.read_marks(marks)}
    seen, imported = seen_before(job, list(stored))
    added, updates, records = [], [], []
    for film_id, rows in rows_by_film.items():
        if not (fresh := [one for one in rows if one.digest not in seen.get(film_id, ())]):
            continue
        [new] = bulk.one_for_each_film([incoming(job, film_id, one.row) for one in fresh]).values()
        change: tuple[str, str | None, str] = (Outcome.UNCHANGED.value, None, "")
        if film_id not in stored:
            added.append(new._replace(private=True) if job.member.private_by_default else new)
            change = (Outcome.ADDED.value, None, mark_digest(added[-1], None))
        else:
            old, edited = stored[film_id]
            if not bulk.is_same(new := combine(old, edited, new, was_imported=film_id in imported), old):
                updates.append((old, new))
                before = json.dumps((*old[2:], edited), cls=DjangoJSONEncoder)
                change = (Outcome.UPDATED.value, before, mark_digest(new, edited))
        for number, row, digest in fresh:
            records.append((job.pk, film_id, number, film_key(row.film), digest, *change))
            change = (Outcome.UNCHANGED.value, None, "")  # A film's further rows are already in its first.
    bulk.write_marks(added, updates)
    insert_rows(ImportedRow, RECORDED, records)
    shown = [mark for mark in added if mark.score] + [mark for update in updates for mark in update]
    recount_scores(sorted({mark.film_id for mark in shown if not mark.private}))


def seen_before(job: HistoryImport, film_ids: list[int]) -> tuple[dict[int, set[str]], set[int]]:
    """The rows that have nothing new to say of each of these films, and the films that any row has marked."""
    earlier = ImportedRow.objects.filter(job__member=job.member_id, film__in=film_ids, imported_list=None)
    seen, imported = defaultdict(set), set()
    for film_id, digest, was_private in earlier.values_list("film", "digest", "job__private"):
        imported.add(film_id)
        if was_private or not job.private:
            seen[film_id].add(digest)
    return seen, imported
