"""Every dated viewing among some marks. Dates are calendar days, which no time zone touches."""

import datetime
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import CharField, Count, QuerySet
from django.db.models.functions import Cast, Substr

from moviesite.ratings.models import EarlierViewing, Mark
from moviesite.ratings.models.marks import MarkQuerySet

# Cut from the date's text: on SQLite, TruncMonth calls Python for every row.
MONTH = Substr(Cast("date", CharField()), 1, len("2000-01"))


class Viewing(NamedTuple):
    date: datetime.date
    mark: Mark
    is_rewatch: bool


class Diary:
    def __init__(self, marks: MarkQuerySet) -> None:
        self.latest = marks.watched().filter(date__isnull=False)
        # A film that is wished for again keeps the viewings that it had.
        self.earlier = EarlierViewing.objects.filter(mark__in=marks)

    def months(self) -> Counter[datetime.date]:
        """The number of viewings, by the first day of their month."""
        counts = Counter[datetime.date]()
        for viewings in (self.latest, self.earlier):
            for month, count in viewings.annotate(month=MONTH).values_list("month").annotate(Count("pk")):
                counts[datetime.date.fromisoformat(f"{month}-01")] += count
        return counts

    def days(self, first: datetime.date, last: datetime.date) -> QuerySet[Any, Any]:
        """The date and the mark's id of each viewing, the latest first. `viewings` fills in a page of them."""
        latest = self.latest.filter(date__range=(first, last)).values_list("date", "id")
        earlier = self.earlier.filter(date__range=(first, last)).values_list("date", "mark")
        return latest.union(earlier, all=True).order_by("-date", "-id")


def viewings(days: Iterable[tuple[datetime.date, int]]) -> list[Viewing]:
    days = list(days)
    marks = Mark.objects.select_related("film").prefetch_related("tags", "earlier_viewings")
    by_id = marks.in_bulk({mark_id for _date, mark_id in days})
    return [
        Viewing(date, mark, any(earlier.date < date for earlier in mark.earlier_viewings.all()))
        for date, mark_id in days
        if (mark := by_id.get(mark_id))
    ]
