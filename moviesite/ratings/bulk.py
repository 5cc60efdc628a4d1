"""Marks from files, by the same rules as `services` but thousands at a time."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.deletion import Collector
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.db.bulk import batches, insert_rows
from moviesite.db.statistics import refresh_statistics
from moviesite.ratings.changes import Entry, marks_changed, record
from moviesite.ratings.incoming import (
    WATCHED,
    WISH,
    IncomingMark,
    IncomingReview,
    combine,
    is_same,
    oldest_first,
    outranks,
)
from moviesite.ratings.models import ChangeCounter, Mark, Report, Review, Tag, Viewing
from moviesite.ratings.records import MAX_VIEWINGS
from moviesite.ratings.scores import recount_scores
from moviesite.ratings.writing import MAX_REVIEWS

__all__ = ["WATCHED", "WISH", "IncomingMark", "IncomingReview"]

# Each batch is one transaction, so that members can go on rating between them.
MARKS_PER_BATCH, MEMBERS_PER_BATCH = 100_000, 5_000
# Large batches are quicker, but each keeps ratings waiting for a second or more.
MARKS_PER_BATCH_AMONG_MEMBERS, SECONDS_OF_QUIET = 10_000, 60
PAUSE_PER_SECOND_OF_WORK, LONGEST_PAUSE = 4, 5

Batch = dict[tuple[int, int], IncomingMark]
Update = tuple[IncomingMark, IncomingMark]  # old and new
Refusals = dict[tuple[int, int], str]  # why, by member and film
PAIR = itemgetter(0, 1)
COLUMNS = IncomingMark._fields[: IncomingMark._fields.index("viewings")]
DETAILS = itemgetter(slice(len(COLUMNS), None))
REVIEW_COLUMNS = IncomingReview._fields[:-1]


@dataclass
class Outcome:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


def store_marks(marks: Iterable[IncomingMark], refused: Refusals | None = None) -> Outcome:
    """Add and update marks, which must come grouped by member. Storing the same marks again changes nothing.

    This is for an operator's files, so a mark that is private is left as it is. One that would pass a limit is
    put in `refused`.
    """
    outcome, film_ids = Outcome(), set[int]()
    try:
        for batch in merged_batches(marks):
            film_ids.update(map(itemgetter(1), batch))
            refusals = store_batch(batch, outcome)
            refresh_statistics("ratings")
            if refused is not None:
                refused.update(refusals)
    finally:
        recount_scores(sorted(film_ids))
    return outcome


def merged_batches(marks: Iterable[IncomingMark]) -> Iterator[Batch]:
    batch: Batch = {}
    pace = paced_sizes()
    members, most_marks = 0, next(pace)
    for _member_id, own in groupby(marks, itemgetter(0)):
        batch.update(one_for_each_film(list(own)))
        members += 1
        if len(batch) >= most_marks or members == MEMBERS_PER_BATCH:
            yield batch
            batch, members, most_marks = {}, 0, next(pace)
    if batch:
        yield batch


def paced_sizes() -> Iterator[int]:
    """Yields batch sizes. While members are rating, batches are small, and most of the time is theirs."""
    took = 0.0
    while True:
        is_shared = are_members_rating()
        if is_shared:
            time.sleep(min(PAUSE_PER_SECOND_OF_WORK * took, LONGEST_PAUSE))
        began = time.monotonic()
        yield min(MARKS_PER_BATCH, MARKS_PER_BATCH_AMONG_MEMBERS) if is_shared else MARKS_PER_BATCH
        took = time.monotonic() - began


def are_members_rating() -> bool:
    return ChangeCounter.objects.filter(last_marked__gt=time.time() - SECONDS_OF_QUIET).exists()


def one_for_each_film(marks: list[IncomingMark]) -> Batch:
    distinct = dict(zip(map(PAIR, marks), marks, strict=True))
    if len(distinct) == len(marks):
        return distinct
    return {pair: combine(list(repeats)) for pair, repeats in groupby(sorted(marks, key=PAIR), PAIR)}


@transaction.atomic
def store_batch(batch: Batch, outcome: Outcome) -> Refusals:
    member_ids = set(map(itemgetter(0), batch))
    size, updates, removed = len(batch), [], RemovedTexts(member_ids)
    refused: Refusals = {}
    for old in read_marks(Mark.objects.filter(member__in=member_ids)):
        incoming = batch.pop(PAIR(old), old)
        if incoming == old or old.private or outranks(old, incoming):
            continue
        if why := why_too_large(new := combine([old, removed.taken_from(incoming)]), old):
            refused[PAIR(old)] = why
        elif not is_same(new, old):
            updates.append((old, new))
    for pair, mark in list(batch.items()):
        if (mark.viewings or mark.reviews) and (why := why_too_large(mark)):
            refused[pair] = why
            del batch[pair]
    hiding = private_by_default(member_ids)
    added = (mark.hidden() if mark.private or mark.member_id in hiding else mark for mark in batch.values())
    write_marks(list(map(removed.taken_from, added)), updates)
    outcome.added += len(batch)
    outcome.updated += len(updates)
    outcome.unchanged += size - len(batch) - len(updates) - len(refused)
    return refused


def why_too_large(new: IncomingMark, old: IncomingMark | None = None) -> str:
    """Empty for a mark within the limits. One that a merge has taken past them may change, but not grow."""
    if len(new.viewings) > max(MAX_VIEWINGS, len(old.viewings) if old else 0):
        message = _("This film would have %(count)d viewings, and the limit is %(limit)d.")
        return message % {"count": len(new.viewings), "limit": MAX_VIEWINGS}
    if len(new.reviews) > max(MAX_REVIEWS, len(old.reviews) if old else 0):
        message = _("This film would have %(count)d reviews, and the limit is %(limit)d.")
        return message % {"count": len(new.reviews), "limit": MAX_REVIEWS}
    return ""


class RemovedTexts:
    """What admins have removed of these members' reviews, which no file and no undoing brings back."""

    def __init__(self, member_ids: Iterable[int]) -> None:
        self.texts = set(Report.objects.removed_reviews().filter(member__in=member_ids).values_list("member", "text"))

    def taken_from(self, mark: IncomingMark, *, sparing: Sequence[IncomingReview] = ()) -> IncomingMark:
        if not (mark.reviews and self.texts):
            return mark
        spared = {review.text for review in sparing}
        allowed = (one for one in mark.reviews if one.text in spared or (mark.member_id, one.text) not in self.texts)
        return mark._replace(reviews=tuple(allowed))


def private_by_default(member_ids: Iterable[int]) -> set[int]:
    return set(Member.objects.filter(pk__in=member_ids, private_by_default=True).values_list("pk", flat=True))


def read_marks(marks: QuerySet[Mark]) -> Iterator[IncomingMark]:
    tags, viewings, reviews = defaultdict(list), defaultdict(list), defaultdict(list)
    for mark_id, name in Tag.objects.filter(mark__in=marks).order_by("pk").values_list("mark", "name"):
        tags[mark_id].append(name)
    for mark_id, date in Viewing.objects.filter(mark__in=marks).order_by("date").values_list("mark", "date"):
        viewings[mark_id].append(date)
    for mark_id, *columns in Review.objects.filter(mark__in=marks).values_list("mark", *IncomingReview._fields):
        reviews[mark_id].append(IncomingReview._make(columns))
    for pk, *columns in marks.values_list("pk", *COLUMNS):
        written = oldest_first(reviews[pk]) if pk in reviews else ()
        yield IncomingMark._make((*columns, tuple(viewings.get(pk, ())), written, tuple(tags.get(pk, ()))))


def write_marks(added: Sequence[IncomingMark], updates: Sequence[Update]) -> None:
    """Exactly as they are given. Call it in a transaction, and recount the films' scores afterwards."""
    changed = [new for _old, new in updates]
    insert_rows(Mark, [*COLUMNS, "date"], map(columns_of, added))
    insert_rows(Mark, [*COLUMNS, "date"], map(columns_of, changed), replacing_by=["member_id", "film_id"])
    detailed = [(IncomingMark(*mark[:6]), mark) for mark in added if mark.viewings or mark.reviews or mark.tags]
    write_details(detailed + [(old, new) for old, new in updates if DETAILS(old) != DETAILS(new)])

    written = [*added, *changed]
    changes = Counter(map(itemgetter(0), written))
    unseen = Counter(mark.member_id for mark in written if mark.private)
    withdrawn = Counter(new.member_id for old, new in updates if new.private and not old.private)
    record({pk: Entry(count, count - unseen[pk] + withdrawn[pk], withdrawn[pk]) for pk, count in changes.items()})
    if film_ids := {*map(itemgetter(1), added), *(new.film_id for old, new in updates if new.private != old.private)}:
        marks_changed.send(Mark, film_ids=film_ids)


def columns_of(mark: IncomingMark) -> tuple[object, ...]:
    return (*mark[: len(COLUMNS)], mark.date)


def write_details(updates: Sequence[Update]) -> None:
    marks = [new for _old, new in updates]
    ids = {pair: pk for batch in batches(marks) for pair, pk in ids_around(batch)}
    for batch in batches(ids[PAIR(old)] for old, _new in updates if old.tags or old.viewings):
        Tag.objects.filter(mark__in=batch).delete()
        Viewing.objects.filter(mark__in=batch).delete()
    tags = ((ids[PAIR(mark)], *tag) for mark in marks for tag in Tag.spellings(mark.tags).items())
    insert_rows(Tag, ["mark_id", "key", "name"], tags)
    insert_rows(Viewing, ["mark_id", "date"], ((ids[PAIR(mark)], date) for mark in marks for date in mark.viewings))
    write_reviews(updates, ids)


def write_reviews(updates: Sequence[Update], mark_ids: dict[tuple[int, int], int]) -> None:
    """A review that is there keeps its row, and so its votes and reports."""
    added, changed, gone = [], [], list[int]()
    for old, new in updates:
        stored = {review.id: review for review in old.reviews}
        for review in new.reviews:
            row = (mark_ids[PAIR(new)], *PAIR(new), *review[:-1])
            if review.id not in stored:
                added.append(row)
            elif stored.pop(review.id) != review:
                changed.append((*row, review.id))
        gone += filter(None, stored)
    for batch in batches(gone):
        Review.objects.filter(pk__in=batch).delete()
    columns = ["mark_id", "member_id", "film_id", *REVIEW_COLUMNS]
    insert_rows(Review, columns, added)
    insert_rows(Review, [*columns, "id"], changed, replacing_by=["id"])


def ids_around(marks: Sequence[IncomingMark]) -> Iterator[tuple[tuple[int, int], int]]:
    """Mark ids by (member, film) for these marks, and perhaps for the same members' other marks."""
    member_ids, film_ids = {mark.member_id for mark in marks}, {mark.film_id for mark in marks}
    stored = Mark.objects.filter(member__in=member_ids)
    # With many of both, the database would look up every combination of member and film.
    if min(len(member_ids), len(film_ids)) == 1:
        stored = stored.filter(film__in=film_ids)
    return (((member_id, film_id), pk) for member_id, film_id, pk in stored.values_list("member", "film", "pk"))


def delete_marks(marks: QuerySet[Mark]) -> None:
    """Call it in a transaction, and recount the films' scores afterwards."""
    gone = list(marks)
    # With no origin, `changes` does not record and recount for each mark in turn.
    collector = Collector(marks.db)
    collector.collect(gone)
    collector.delete()
    public = Counter(mark.member_id for mark in gone if not mark.private)
    record({pk: Entry(count, public[pk]) for pk, count in Counter(mark.member_id for mark in gone).items()})
    if gone:
        marks_changed.send(Mark, film_ids={mark.film_id for mark in gone})
