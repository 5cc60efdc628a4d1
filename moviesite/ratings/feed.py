"""What the people whom a member follows have marked in public.

A friend takes one entry for each day on which they marked films here, and one for all that they ever imported.
"""

import datetime
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Case, Count, F, Max, Min, Q, When
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.ratings.dates import DAY
from moviesite.ratings.models.marks import HAS_REVIEW, Mark, MarkQuerySet

FEED_LENGTH = 300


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
        if self.earliest is None or mark.edited is None:
            return self.earliest is None and mark.edited is None
        return self.earliest <= mark.edited <= self.latest

    def telling_marks(self) -> MarkQuerySet:
        """Of a day's marks, those with a review come first."""
        marks = Mark.objects.public().filter(member=self.member_id)
        if self.is_import:
            return marks.filter(edited=None, moment__range=(0, self.latest)).order_by("-moment", "-pk")
        of_the_day = marks.filter(edited__range=(self.earliest, self.latest))
        return of_the_day.order_by(Case(When(HAS_REVIEW, then=0), default=1), "-edited", "-pk")


def feed_of(member: Member, length: int = FEED_LENGTH) -> list[Entry]:
    """Newest first. Days are the reader's."""
    followed = Member.objects.visible_to(member).filter(follows_received__member=member)
    marks = Mark.objects.public().filter(member__in=followed)
    offset = int((timezone.localtime().utcoffset() or datetime.timedelta()).total_seconds())
    days = (
        marks.filter(edited__isnull=False)
        .values("member", day=(F("edited") + offset) / DAY)
        .annotate(count=Count("*"), latest=Max("edited"), earliest=Min("edited"))
        .values_list("member", "count", "latest", "earliest")
    )
    # A file's date that is still to come would hold the top of the feed until then.
    imports = (
        marks.filter(edited=None)
        .values_list("member")
        .annotate(count=Count("*"), latest=Max("moment", filter=Q(moment__range=(0, int(time.time())))))
        .filter(latest__isnull=False)
    )
    entries = [Entry(*row) for rows in (days, imports) for row in rows.order_by("-latest", "-member")[:length]]
    return sorted(entries, key=lambda entry: (entry.latest, entry.member_id), reverse=True)[:length]


def marks_of(entries: Sequence[Entry], *, each: int) -> dict[Entry, list[Mark]]:
    """A few marks for each entry, with their members and films. One whose marks have just gone is left out."""
    wanted = Q(pk__in=[])
    for entry in entries:
        wanted |= Q(pk__in=entry.telling_marks().values("pk")[:each])
    by_member = defaultdict(list)
    for mark in Mark.objects.filter(wanted).select_related("member", "film"):
        by_member[mark.member_id].append(mark)
    found = {entry: sorted(filter(entry.holds, by_member[entry.member_id]), key=interest) for entry in entries}
    return {entry: marks for entry, marks in found.items() if marks}


def interest(mark: Mark) -> tuple[bool, int, int]:
    return not mark.review, -(mark.edited or mark.moment or 0), -mark.pk
