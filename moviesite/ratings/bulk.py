"""Marks from files, by the same rules as `services` but thousands at a time."""

import datetime
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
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
MARKS_PER_BATCH, MEMBERS_PER_BATCH = 100_000, 5_000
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
PAIR = itemgetter(0, 1)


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
            film_ids.update(map(itemgetter(1), batch))
            store_batch(batch, outcome)
    finally:
        recount_scores(sorted(film_ids))
    return outcome


def merged_batches(marks: Iterable[IncomingMark]) -> Iterator[Batch]:
    batch: Batch = {}
    members = 0
    for _, own in groupby(marks, itemgetter(0)):
        batch.update(one_for_each_film(list(own)))
        members += 1
        if len(batch) >= MARKS_PER_BATCH or members == MEMBERS_PER_BATCH:
            yield batch
            batch, members = {}, 0
    if batch:
        yield batch


def one_for_each_film(marks: list[IncomingMark]) -> Batch:
    distinct = dict(zip(map(PAIR, marks), marks, strict=True))
    if len(distinct) == len(marks):
        return distinct
    # Weakest first, or an old rating could ride on a later, unrated viewing past a newer rating.
    ordered = sorted(marks, key=lambda mark: (mark.film_id, strength(mark)))
    return {pair: reduce(merge, repeats) for pair, repeats in groupby(ordered, PAIR)}


def strength(mark: IncomingMark) -> tuple[bool, float]:
    return mark.status == WATCHED, -math.inf if mark.moment is None else mark.moment


def merge(first: IncomingMark, second: IncomingMark) -> IncomingMark:
    """Watched beats wish, the later beats the earlier where it is not empty, and private wins."""
    weaker, stronger = sorted((first, second), key=strength)
    return stronger._replace(
        score=stronger.score or weaker.score,
        review=stronger.review or weaker.review,
        private=stronger.private or weaker.private,
    )


@transaction.atomic
def store_batch(batch: Batch, outcome: Outcome) -> None:
    member_ids, size = set(map(itemgetter(0), batch)), len(batch)
    updates = take_updates(batch, member_ids)
    hiding = set(Member.objects.filter(pk__in=member_ids, private_by_default=True).values_list("pk", flat=True))
    added = [mark._replace(private=True) if mark.member_id in hiding else mark for mark in batch.values()]
    written = added + [new for _old, new in updates]
    insert_rows(Mark, IncomingMark._fields, written, replacing_by=["member_id", "film_id"])

    changes = Counter(map(itemgetter(0), written))
    unseen = Counter(mark.member_id for mark in written if mark.private)
    withdrawn = Counter(new.member_id for old, new in updates if new.private and not old.private)
    record({pk: Entry(count, count - unseen[pk] + withdrawn[pk], withdrawn[pk]) for pk, count in changes.items()})
    outcome.added += len(added)
    outcome.updated += len(updates)
    outcome.unchanged += size - len(written)


def take_updates(batch: Batch, member_ids: set[int]) -> list[tuple[IncomingMark, IncomingMark]]:
    """Take the marks that the site already has out of the batch, and return those that change, as old and new."""
    updates, now = [], time.time()
    for row in Mark.objects.filter(member__in=member_ids).values_list(*IncomingMark._fields, "edited"):
        stored, edited = row[:-1], row[-1]
        incoming = batch.pop(row[:2], None)
        if incoming is None or incoming == stored:
            continue
        # What a member did on the site stands against a file that is not newer. A date still to come is a slip.
        if edited is None or edited < (incoming.moment or 0) <= now:
            old = IncomingMark(*stored)
            if (new := merge(old, incoming)) != old:
                updates.append((old, new))
    return updates
