"""A member's rows become marks, each recorded with what it replaced."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from moviesite.db.bulk import insert_rows
from moviesite.files.tables import brief
from moviesite.imports.films import title_of
from moviesite.imports.histories.rows import HistoryRow, LeftOut
from moviesite.imports.members.records import digest, film_key, left_out, mark_digest, row_digest
from moviesite.imports.models import HistoryImport, ImportedRow, Outcome
from moviesite.ratings import bulk
from moviesite.ratings.incoming import WISH, IncomingMark, combine, is_same, outranks, strength
from moviesite.ratings.models import Mark, Tag
from moviesite.ratings.quotas import Room
from moviesite.ratings.scores import recount_scores

RECORDED = [
    "job_id",
    "film_id",
    "number",
    "key",
    "digest",
    "reviews",
    "content",
    "outcome",
    "before",
    "after",
    "reason",
]
ReviewDigests = list[str] | None


class Earlier(NamedTuple):
    """What is recorded of a row that has named the film before."""

    job_id: int
    digest: str
    reviews: ReviewDigests
    after: str
    was_private: bool


class Numbered(NamedTuple):
    number: int
    row: HistoryRow
    digest: str

    @classmethod
    def of(cls, number: int, row: HistoryRow) -> "Numbered":
        return cls(number, row, row_digest(row))


def incoming(job: HistoryImport, film_id: int, mark: IncomingMark) -> IncomingMark:
    tags = tuple(Tag.spellings(mark.tags).values())
    mark = mark._replace(member_id=job.member_id, film_id=film_id, moment=mark.made_at(), tags=tags)
    return mark.hidden() if job.private else mark


def updated(old: IncomingMark, new: IncomingMark, *, earlier: Sequence[Earlier]) -> IncomingMark:
    if old.wish_again and old.edited and is_only_wished_since(old, earlier):
        old = old._replace(edited=None)
    if not outranks(old, new):
        return combine([old, new])
    # A mark made here gains what it lacks. From one that was imported, the member may have taken things out.
    return combine([only_new_reviews(new, [one.reviews for one in earlier]) if earlier else new, old])


def is_only_wished_since(mark: IncomingMark, earlier: Sequence[Earlier]) -> bool:
    """Wishing to see an imported film again says nothing about its rating, so a later file may still change that."""
    as_imported = mark_digest(mark._replace(wish_again=False, edited=None, announced=None))
    return any(one.after == as_imported for one in earlier)


def merged(job: HistoryImport, old: IncomingMark | None, new: IncomingMark, earlier: Sequence[Earlier]) -> IncomingMark:
    if old is None:
        return new.hidden() if job.member.private_by_default else new
    new = updated(old, new, earlier=earlier)
    return new.hidden() if job.private else new


def fresh_marks(
    job: HistoryImport, old: IncomingMark | None, earlier: Sequence[Earlier], rows: Sequence[tuple[str, IncomingMark]]
) -> list[IncomingMark]:
    """Of one film's rows, each with its digest, those that have something new to say."""
    marks = [mark for _digest, mark in rows]
    if old is None:
        return marks
    if changes_back(old, combine(marks), earlier):
        earlier = [one for one in earlier if one.job_id == earlier[-1].job_id]
    seen = {one.digest for one in earlier if one.was_private or not job.private}
    return [mark for row, mark in rows if row not in seen]


def changes_back(old: IncomingMark, new: IncomingMark, earlier: Sequence[Earlier]) -> bool:
    """A rating imported before counts again, unless it is older than the mark or the member has edited that."""
    if old.edited and not is_only_wished_since(old, earlier):
        return False
    return new.score not in (None, old.score) and strength(new) >= strength(old._replace(edited=None))


def only_new_reviews(mark: IncomingMark, earlier: list[ReviewDigests]) -> IncomingMark:
    """A mark with only the reviews that no import has brought, and their viewings. It loses on every other field."""
    known = {one for digests in earlier for one in digests or ()}
    reviews = () if None in earlier else tuple(one for one in mark.reviews if digest(one.text) not in known)
    viewings = tuple(sorted({review.viewing for review in reviews if review.viewing}))
    bare = IncomingMark(mark.member_id, mark.film_id, WISH, None, None, mark.moment, private=mark.private)
    return bare._replace(reviews=reviews, viewings=viewings)


@transaction.atomic
def store_rows(job: HistoryImport, rows_by_film: dict[int, Sequence[Numbered]], room: Room) -> None:
    marks = Mark.objects.filter(member=job.member_id, film__in=rows_by_film)
    stored = {mark.film_id: mark for mark in bulk.read_marks(marks)}
    imported, removed = earlier_rows(job, stored), bulk.RemovedTexts([job.member_id])
    added, updates, records, refused = [], [], [], list[ImportedRow]()
    for film_id, rows in rows_by_film.items():
        old, earlier = stored.get(film_id), imported[film_id]
        offered, reason = [(one.digest, incoming(job, film_id, one.row.mark)) for one in rows], ""
        change: tuple[str, str | None, str] = (Outcome.UNCHANGED.value, None, "")
        if fresh := fresh_marks(job, old, earlier, offered):
            given = removed.taken_from(combine(fresh))
            new = merged(job, old, given, earlier)
            if refusal := bulk.why_too_large(new, old) or room.why_none_for(new, old):
                refused += (failed(job, one, refusal) for one in rows)
                continue
            if old is None:
                added.append(new)
                change = (Outcome.ADDED.value, None, mark_digest(new))
            elif not is_same(new, old):
                updates.append((old, new))
                change = (Outcome.UPDATED.value, as_json(old), mark_digest(new))
            reason = what_was_not_kept(rows[0].row, given, new)
        for one in rows:
            texts = json.dumps([digest(review.text) for review in one.row.mark.reviews])
            said = (film_key(one.row.film), one.digest, texts, as_json(one.row.mark) if old else None)
            records.append((job.pk, film_id, one.number, *said, *change, reason))
            change, reason = (Outcome.UNCHANGED.value, None, ""), ""  # A film's further rows are already in its first.
    bulk.write_marks(added, updates)
    insert_rows(ImportedRow, RECORDED, records)
    ImportedRow.objects.bulk_create(refused)
    shown = [mark for mark in added if mark.score] + [mark for update in updates for mark in update]
    recount_scores(sorted({mark.film_id for mark in shown if not mark.private}))


def as_json(mark: IncomingMark) -> str:
    return json.dumps(mark, cls=DjangoJSONEncoder)


def failed(job: HistoryImport, one: Numbered, reason: str) -> ImportedRow:
    return left_out(job, Outcome.FAILED, LeftOut(one.row.place, title_of(one.row.film), reason), number=one.number)


def what_was_not_kept(row: HistoryRow, given: IncomingMark, stored: IncomingMark) -> str:
    """What the file says of a film, and its mark does not."""
    values = [f"★{given.score / 2:g}"] if given.score and given.score != stored.score else []
    values += (date.isoformat() for date in sorted(set(given.viewings) - set(stored.viewings)))
    tags = set(map(Tag.key_for, stored.tags))
    values += (f"#{tag}" for tag in given.tags if Tag.key_for(tag) not in tags)
    texts = {review.text for review in stored.reviews}
    values += (f"“{brief(review.text)}”" for review in given.reviews if review.text not in texts)
    if not values:
        return ""
    message = _("%(title)s: your mark here is newer than the file’s, so this was not kept: %(values)s")
    return message % {"title": title_of(row.film), "values": ", ".join(values)}


def values_not_kept(job: HistoryImport) -> list[str]:
    stored = job.rows.filter(film__isnull=False).exclude(reason="")
    return list(stored.order_by("number").values_list("reason", flat=True))


def earlier_rows(job: HistoryImport, film_ids: Iterable[int]) -> defaultdict[int, list[Earlier]]:
    """By film, oldest first."""
    earlier = defaultdict(list)
    columns = ["film", "job", "digest", "reviews", "after", "job__private"]
    for film_id, *values in records_of(job.member_id, film_ids).values_list(*columns):
        earlier[film_id].append(Earlier(*values))
    return earlier


def records_of(member_id: int, film_ids: Iterable[int]) -> QuerySet[ImportedRow]:
    """Of the marks of these films in all of a member's imports, oldest first."""
    return ImportedRow.objects.filter(job__member=member_id, film__in=list(film_ids), imported_list=None).order_by("pk")
