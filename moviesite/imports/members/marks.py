"""A member's rows become marks, each recorded with what it replaced."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction

from moviesite.db.bulk import insert_rows
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.members.records import digest, film_key, mark_digest, row_digest
from moviesite.imports.models import HistoryImport, ImportedRow, Outcome
from moviesite.ratings import bulk
from moviesite.ratings.incoming import WISH, IncomingMark, combine, is_same, outranks
from moviesite.ratings.models import Mark, Tag
from moviesite.ratings.scores import recount_scores

RECORDED = ["job_id", "film_id", "number", "key", "digest", "reviews", "outcome", "before", "after"]
ReviewDigests = list[str] | None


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


def updated(old: IncomingMark, new: IncomingMark, *, earlier: list[ReviewDigests]) -> IncomingMark:
    """`earlier` has an entry for each row of this film that was imported before."""
    if not outranks(old, new):
        return combine([old, new])
    # A mark made here gains what it lacks. From one that was imported, the member may have taken things out.
    return combine([only_new_reviews(new, earlier) if earlier else new, old])


def only_new_reviews(mark: IncomingMark, earlier: list[ReviewDigests]) -> IncomingMark:
    """A mark with only the reviews that no import has brought, and their viewings. It loses on every other field."""
    known = {one for digests in earlier for one in digests or ()}
    reviews = () if None in earlier else tuple(one for one in mark.reviews if digest(one.text) not in known)
    viewings = tuple(sorted({review.viewing for review in reviews if review.viewing}))
    bare = IncomingMark(mark.member_id, mark.film_id, WISH, None, None, mark.moment, private=mark.private)
    return bare._replace(reviews=reviews, viewings=viewings)


@transaction.atomic
def store_rows(job: HistoryImport, rows_by_film: dict[int, Sequence[Numbered]]) -> None:
    marks = Mark.objects.filter(member=job.member_id, film__in=rows_by_film)
    stored = {mark.film_id: mark for mark in bulk.read_marks(marks)}
    seen, imported = seen_before(job, list(stored))
    removed = bulk.RemovedTexts([job.member_id])
    added, updates, records = [], [], []
    for film_id, rows in rows_by_film.items():
        if not (fresh := [one for one in rows if one.digest not in seen.get(film_id, ())]):
            continue
        new = removed.taken_from(combine([incoming(job, film_id, one.row.mark) for one in fresh]))
        change: tuple[str, str | None, str] = (Outcome.UNCHANGED.value, None, "")
        if (old := stored.get(film_id)) is None:
            added.append(new.hidden() if job.member.private_by_default else new)
            change = (Outcome.ADDED.value, None, mark_digest(added[-1]))
        else:
            new = updated(old, new, earlier=imported.get(film_id, []))
            if not is_same(new := new.hidden() if job.private else new, old):
                updates.append((old, new))
                change = (Outcome.UPDATED.value, json.dumps(old, cls=DjangoJSONEncoder), mark_digest(new))
        for one in fresh:
            texts = json.dumps([digest(review.text) for review in one.row.mark.reviews])
            records.append((job.pk, film_id, one.number, film_key(one.row.film), one.digest, texts, *change))
            change = (Outcome.UNCHANGED.value, None, "")  # A film's further rows are already in its first.
    bulk.write_marks(added, updates)
    insert_rows(ImportedRow, RECORDED, records)
    shown = [mark for mark in added if mark.score] + [mark for update in updates for mark in update]
    recount_scores(sorted({mark.film_id for mark in shown if not mark.private}))


def seen_before(job: HistoryImport, film_ids: list[int]) -> tuple[dict[int, set[str]], dict[int, list[ReviewDigests]]]:
    """The rows that have nothing new to say of each of these films, and the reviews of every row that named it."""
    earlier = ImportedRow.objects.filter(job__member=job.member_id, film__in=film_ids, imported_list=None)
    seen, imported = defaultdict(set), defaultdict(list)
    for film_id, row, reviews, was_private in earlier.values_list("film", "digest", "reviews", "job__private"):
        imported[film_id].append(reviews)
        if was_private or not job.private:
            seen[film_id].add(row)
    return seen, imported
