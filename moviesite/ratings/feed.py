"""What the people whom a member follows, or the whole club, have marked in public.

A friend takes one entry for each day on which they marked films here, and one for all that they ever imported.
A mark is news when it is made, rated, wished for again, reviewed or just seen. Other edits leave it where it was.
"""

import datetime
import heapq
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from django.utils import timezone

from moviesite.accounts.club import everyone_if_few
from moviesite.accounts.models import Member
from moviesite.accounts.services import followed_ids
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.dates import DAY
from moviesite.ratings.models import Mark, Review

MOST_ENTRIES = 400
# On a large site, the club's feed has only those who made one of this many latest marks.
LATEST_MARKS = 2000


@dataclass(frozen=True)
class Entry:
    member_id: int
    count: int
    latest: int
    earliest: int | None = None  # None for imported marks

    @property
    def is_import(self) -> bool:
        return self.earliest is None

    @property
    def when(self) -> datetime.datetime:
        return datetime.datetime.fromtimestamp(self.latest, datetime.UTC)

    def holds(self, mark: Mark) -> bool:
        if self.earliest is None or mark.announced is None:
            return self.earliest is None and mark.announced is None
        return self.earliest <= mark.announced <= self.latest

    def sample_marks(self, limit: int) -> RawSQL:
        if self.earliest is None:
            return imported_until(limit).subquery(self.member_id, self.latest)
        return made_between(limit).subquery(self.member_id, self.earliest, self.latest)


def is_reviewed() -> Exists:
    return Exists(Review.objects.public().filter(mark=OuterRef("pk")))


@cache
def imported_until(limit: int) -> Prepared[Mark]:
    def newest(member_id: Any, latest: Any) -> QuerySet[Mark, Any]:
        marks = Mark.objects.shown().filter(member=member_id, announced=None, moment__range=(0, latest))
        return marks.order_by("-moment", "-pk").values("pk")[:limit]

    return Prepared(newest)


@cache
def made_between(limit: int) -> Prepared[Mark]:
    def reviews_first(member_id: Any, earliest: Any, latest: Any) -> QuerySet[Mark, Any]:
        marks = Mark.objects.shown().filter(member=member_id, announced__range=(earliest, latest))
        return marks.order_by(is_reviewed().desc(), "-announced", "-pk").values("pk")[:limit]

    return Prepared(reviews_first)


def feed_of(member: Member, length: int) -> list[Entry]:
    """Of the people whom the member follows."""
    return newest_entries(followed_ids(member, member), length)


def club_feed(member: Member, length: int) -> list[Entry]:
    """Of everyone else."""
    if (member_ids := everyone_if_few()) is None:
        member_ids = {pk for (pk,) in latest_markers.rows()}
    return feed_among(member_ids, member, length)


def feed_among(member_ids: set[int], member: Member, length: int) -> list[Entry]:
    return newest_entries(member_ids - {member.pk, *member.blocked_either_way()}, length)


@Prepared
def latest_markers() -> QuerySet[Mark, Any]:
    marks = Mark.objects.public().of_active_members().filter(announced__isnull=False)
    return marks.order_by("-announced").values_list("member")[:LATEST_MARKS]


def newest_entries(member_ids: Iterable[int], length: int) -> list[Entry]:
    """Days are the reader's."""
    # The entries can only come from the most recently active members, so nobody else's marks are read.
    heads = heapq.nlargest(length, last_activity(member_ids))
    since = heads[-1].moment - DAY if heads and len(heads) == length else 0
    on_site = [head.member_id for head in heads if not head.imported]
    offset = int((timezone.localtime().utcoffset() or datetime.timedelta()).total_seconds())
    days = latest_days(length, offset).rows(on_site, since) if on_site else []
    imports = {head.member_id: head.moment for head in heads if head.imported}
    counts = imported_counts.rows(imports) if imports else []
    entries = [
        *(Entry(*row) for row in days),
        *(Entry(member_id, count, imports[member_id]) for member_id, count in counts),
    ]
    return heapq.nlargest(length, entries, key=lambda entry: (entry.latest, entry.member_id, entry.is_import))


@lru_cache
def latest_days(length: int, utc_offset: int) -> Prepared[Mark]:
    def days(member_ids: Any, since: Any) -> QuerySet[Mark, Any]:
        marks = Mark.objects.shown().filter(member__in=member_ids, announced__gte=since)
        return (
            marks.values("member", day=(F("announced") + utc_offset) / DAY)
            .annotate(count=Count("*"), latest=Max("announced"), earliest=Min("announced"))
            .values_list("member", "count", "latest", "earliest")
            .order_by("-latest", "-member")[:length]
        )

    return Prepared(days)


@Prepared
def imported_counts(member_ids: Any) -> QuerySet[Mark, Any]:
    imported = Mark.objects.shown().filter(member__in=member_ids, announced=None)
    return imported.values_list("member").annotate(Count("pk"))


class Head(NamedTuple):
    moment: int
    member_id: int
    imported: bool


@Prepared
def latest_marks(member_ids: Any, now: Any) -> QuerySet[Member, Any]:
    theirs = Mark.objects.shown().filter(member=OuterRef("pk"))
    on_site = theirs.filter(announced__isnull=False).order_by("-announced").values("announced")[:1]
    # A file's date that is still to come would hold the top of the feed until then.
    imported = theirs.filter(announced=None, moment__range=(0, now)).order_by("-moment").values("moment")[:1]
    return Member.objects.filter(pk__in=member_ids).values_list("pk", Subquery(on_site), Subquery(imported))


def last_activity(member_ids: Iterable[int]) -> Iterator[Head]:
    """Each member's latest mark made here, and their latest imported one."""
    now = int(time.time())
    for member_id, *moments in (row for ids in batches(member_ids) for row in latest_marks.rows(ids, now)):
        for moment, is_import in zip(moments, (False, True), strict=True):
            if moment is not None:
                yield Head(moment, member_id, is_import)


def marks_of(entries: Sequence[Entry], *, each: int) -> dict[Entry, list[Mark]]:
    """A few marks for each entry, with their members and films. One whose marks have just gone is left out."""
    if not entries:
        return {}
    wanted = Q(pk__in=[])
    for entry in entries:
        wanted |= Q(pk__in=entry.sample_marks(each))
    by_member = defaultdict(list)
    for mark in Mark.objects.filter(wanted).annotate(is_reviewed=is_reviewed()).select_related("member", "film"):
        by_member[mark.member_id].append(mark)
    found = {entry: sorted(filter(entry.holds, by_member[entry.member_id]), key=interest) for entry in entries}
    return {entry: marks for entry, marks in found.items() if marks}


def interest(mark: Mark) -> tuple[bool, int, int]:
    return not vars(mark)["is_reviewed"], -(mark.announced or mark.moment or 0), -mark.pk
