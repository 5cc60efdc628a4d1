"""Marks from files, by the same rules as `services` but thousands at a time."""

import datetime
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.deletion import Collector

from moviesite.accounts.models import Member
from moviesite.bulk import batches, insert_rows
from moviesite.ratings.changes import Entry, record
from moviesite.ratings.models import EarlierViewing, Ledger, Mark, Tag
from moviesite.ratings.scores import recount_scores

# Each batch is one transaction, so that members can go on rating between them.
MARKS_PER_BATCH, MEMBERS_PER_BATCH = 100_000, 5_000
# Large batches are quicker, but each keeps ratings waiting for a second or more.
MARKS_PER_BATCH_AMONG_MEMBERS, SECONDS_OF_QUIET = 10_000, 60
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
    spoiler: bool = False
    tags: tuple[str, ...] = ()
    earlier_viewings: tuple[datetime.date, ...] = ()  # in order

    @property
    def viewings(self) -> tuple[datetime.date, ...]:
        return (*self.earlier_viewings, self.date) if self.date and self.status == WATCHED else self.earlier_viewings


Batch = dict[tuple[int, int], IncomingMark]
Update = tuple[IncomingMark, IncomingMark]  # old and new
PAIR = itemgetter(0, 1)
COLUMNS = IncomingMark._fields[:-2]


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
    pace = paced_sizes()
    members, most_marks = 0, next(pace)
    for _, own in groupby(marks, itemgetter(0)):
        batch.update(one_for_each_film(list(own)))
        members += 1
        if len(batch) >= most_marks or members == MEMBERS_PER_BATCH:
            yield batch
            batch, members, most_marks = {}, 0, next(pace)
    if batch:
        yield batch


def paced_sizes() -> Iterator[int]:
    """How many marks each batch may hold. Members who are rating get the database for as long as the last one took."""
    took = 0.0
    while True:
        is_shared = are_members_rating()
        if is_shared:
            time.sleep(took)
        began = time.monotonic()
        yield min(MARKS_PER_BATCH, MARKS_PER_BATCH_AMONG_MEMBERS) if is_shared else MARKS_PER_BATCH
        took = time.monotonic() - began


def are_members_rating() -> bool:
    return Ledger.objects.filter(last_marked__gt=time.time() - SECONDS_OF_QUIET).exists()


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
    return overlay(*sorted((first, second), key=strength))


def overlay(weaker: IncomingMark, stronger: IncomingMark) -> IncomingMark:
    """The stronger mark, with what it lacks from the weaker, and the tags and viewings of both."""
    review, is_watched = stronger.review or weaker.review, stronger.status == WATCHED
    viewings = sorted({*weaker.viewings, *stronger.viewings})
    date = viewings.pop() if is_watched and viewings else stronger.date
    return stronger._replace(
        score=(stronger.score or weaker.score) if is_watched else None,
        date=date,
        review=review,
        private=stronger.private or weaker.private,
        spoiler=any(mark.spoiler for mark in (weaker, stronger) if mark.review == review),
        tags=tuple(by_key(weaker.tags + stronger.tags).values()),
        earlier_viewings=tuple(viewings),
    )


def by_key(tags: Iterable[str]) -> dict[str, str]:
    """The first spelling of each tag."""
    spellings: dict[str, str] = {}
    for name in tags:
        spellings.setdefault(Tag.key_for(name), name)
    return spellings


def is_newer(mark: IncomingMark, edited: int | None) -> bool:
    """What a member did on the site stands against a file that is not newer. A date still to come is a slip."""
    return edited is None or edited < (mark.moment or 0) <= time.time()


@transaction.atomic
def store_batch(batch: Batch, outcome: Outcome) -> None:
    size, updates = len(batch), []
    for old, edited in read_marks(Mark.objects.filter(member__in=set(map(itemgetter(0), batch)))):
        incoming = batch.pop(PAIR(old), old)
        if incoming != old and is_newer(incoming, edited) and not is_same(new := merge(old, incoming), old):
            updates.append((old, new))
    write_marks(with_default_privacy(list(batch.values())), updates)
    outcome.added += len(batch)
    outcome.updated += len(updates)
    outcome.unchanged += size - len(batch) - len(updates)


def is_same(first: IncomingMark, second: IncomingMark) -> bool:
    """Tags that differ only in order or case are no change."""
    tags = [set(map(Tag.key_for, mark.tags)) for mark in (first, second)]
    return tags[0] == tags[1] and first._replace(tags=second.tags) == second


def with_default_privacy(marks: list[IncomingMark]) -> list[IncomingMark]:
    hiding = private_by_default(set(map(itemgetter(0), marks)))
    return [mark._replace(private=True) if mark.member_id in hiding else mark for mark in marks]


def private_by_default(member_ids: Iterable[int]) -> set[int]:
    return set(Member.objects.filter(pk__in=member_ids, private_by_default=True).values_list("pk", flat=True))


def read_marks(marks: QuerySet[Mark]) -> Iterator[tuple[IncomingMark, int | None]]:
    """Each mark whole, and when it was last changed on the site."""
    tags, viewings = defaultdict(list), defaultdict(list)
    for mark_id, name in Tag.objects.filter(mark__in=marks).order_by("pk").values_list("mark", "name"):
        tags[mark_id].append(name)
    for mark_id, date in EarlierViewing.objects.filter(mark__in=marks).order_by("date").values_list("mark", "date"):
        viewings[mark_id].append(date)
    for mark_id, edited, *columns in marks.values_list("pk", "edited", *COLUMNS):
        yield IncomingMark._make((*columns, tuple(tags.get(mark_id, ())), tuple(viewings.get(mark_id, ())))), edited


def write_marks(added: Sequence[IncomingMark], updates: Sequence[Update]) -> None:
    """Call it in a transaction, and recount the films' scores afterwards."""
    changed, columns_of = [new for _old, new in updates], itemgetter(slice(len(COLUMNS)))
    insert_rows(Mark, COLUMNS, map(columns_of, added))
    insert_rows(Mark, COLUMNS, map(columns_of, changed), replacing_by=["member_id", "film_id"])
    detailed = [mark for mark in added if mark.tags or mark.earlier_viewings]
    write_details(detailed + [new for old, new in updates if old[len(COLUMNS) :] != new[len(COLUMNS) :]])

    written = [*added, *changed]
    changes = Counter(map(itemgetter(0), written))
    unseen = Counter(mark.member_id for mark in written if mark.private)
    withdrawn = Counter(new.member_id for old, new in updates if new.private and not old.private)
    record({pk: Entry(count, count - unseen[pk] + withdrawn[pk], withdrawn[pk]) for pk, count in changes.items()})


def write_details(marks: Sequence[IncomingMark]) -> None:
    ids = {pair: pk for batch in batches(marks) for pair, pk in ids_around(batch)}
    for batch in batches(ids[PAIR(mark)] for mark in marks):
        Tag.objects.filter(mark__in=batch).delete()
        EarlierViewing.objects.filter(mark__in=batch).delete()
    tags = ((ids[PAIR(mark)], *tag) for mark in marks for tag in by_key(mark.tags).items())
    insert_rows(Tag, ["mark_id", "key", "name"], tags)
    viewings = ((ids[PAIR(mark)], date) for mark in marks for date in mark.earlier_viewings)
    insert_rows(EarlierViewing, ["mark_id", "date"], viewings)


def ids_around(marks: Sequence[IncomingMark]) -> Iterator[tuple[tuple[int, int], int]]:
    """Those of these marks, and perhaps of others of their members."""
    member_ids, film_ids = {mark.member_id for mark in marks}, {mark.film_id for mark in marks}
    stored = Mark.objects.filter(member__in=member_ids)
    # The database would try every member with every film.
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
