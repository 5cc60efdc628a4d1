"""Marks from files, by the same rules as `services` but thousands at a time."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db import transaction

from moviesite.accounts.models import Member
from moviesite.bulk import insert_rows
from moviesite.ratings.changes import Entry, record
from moviesite.ratings.models import Mark
from moviesite.ratings.scores import recount_scores

# Each batch is one transaction, so that members can go on rating between them.
MARKS_PER_BATCH, MEMBERS_PER_BATCH = 50_000, 5_000
WATCHED, WISH = Mark.Status.WATCHED.value, Mark.Status.WISH.value


class IncomingMark(NamedTuple):
    member_id: int
    film_id: int
    status: str
    score: int | None
    date: datetime.date | None
    moment: int | None
    review: str = ""
    private: bool = False


Batch = dict[tuple[int, int], IncomingMark]


@dataclass
class Outcome:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


def store_marks(marks: Iterable[IncomingMark]) -> Outcome:
    """Add and update marks, which must come grouped by member. Storing the same marks again changes nothing."""
    outcome, film_ids = Outcome(), set[int]()
    try:
        for batch in merged_batches(marks):
            film_ids.update(film_id for _, film_id in batch)
            store_batch(batch, outcome)
    finally:
        recount_scores(sorted(film_ids))
    return outcome


def merged_batches(marks: Iterable[IncomingMark]) -> Iterator[Batch]:
    batch: Batch = {}
    members = 0
    for _, own in groupby(marks, itemgetter(0)):
        for mark in own:
            earlier = batch.setdefault(mark[:2], mark)
            if earlier is not mark:
                batch[mark[:2]] = merge(earlier, mark)
        members += 1
        if len(batch) >= MARKS_PER_BATCH or members == MEMBERS_PER_BATCH:
            yield batch
            batch, members = {}, 0
    if batch:
        yield batch


def merge(first: IncomingMark, second: IncomingMark) -> IncomingMark:
    """Watched beats wish, the later beats the earlier where it is not empty, and private wins."""
    weaker, stronger = sorted((first, second), key=lambda mark: (mark.status == WATCHED, mark.moment or 0))
    return stronger._replace(
        score=stronger.score or weaker.score,
        review=stronger.review or weaker.review,
        private=stronger.private or weaker.private,
    )


@transaction.atomic
def store_batch(batch: Batch, outcome: Outcome) -> None:
    member_ids = {member_id for member_id, _ in batch}
    stored = Mark.objects.filter(member__in=member_ids).values_list("pk", "edited", *IncomingMark._fields)
    for pk, edited, *fields in list(stored):
        old = IncomingMark(*fields)
        if (incoming := batch.pop(old[:2], None)) is None:
            continue
        new = updated(old, edited, incoming)
        if new == old:
            outcome.unchanged += 1
        else:
            Mark(pk=pk, **new._asdict(), edited=edited).save(update_fields=IncomingMark._fields[2:])
            outcome.updated += 1

    hiding = set(Member.objects.filter(pk__in=member_ids, private_by_default=True).values_list("pk", flat=True))
    added = [mark._replace(private=True) if mark.member_id in hiding else mark for mark in batch.values()]
    insert_rows(Mark, IncomingMark._fields, added)
    counts = Counter(mark.member_id for mark in added)
    private = Counter(mark.member_id for mark in added if mark.private)
    record({member_id: Entry(count, count - private[member_id]) for member_id, count in counts.items()})
    outcome.added += len(added)


def updated(old: IncomingMark, edited: int | None, incoming: IncomingMark) -> IncomingMark:
    """What a member did on the site stands against a file that is not newer."""
    if edited is not None and edited >= (incoming.moment or 0):
        return old
    return merge(old, incoming)
