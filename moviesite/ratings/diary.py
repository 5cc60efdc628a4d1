"""Every dated viewing among some marks. Dates are calendar days, which no time zone touches."""

import datetime
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import CharField
from django.db.models.functions import Cast

from moviesite.ratings.models import Mark
from moviesite.ratings.models.marks import MarkQuerySet

# An ISO date and a mark's id. Text sorts as dates do, and is several times quicker to read by the thousand.
Day = tuple[str, int]


class Viewing(NamedTuple):
    date: datetime.date
    mark: Mark
    is_rewatch: bool


def days_in(marks: MarkQuerySet, field: str) -> list[Day]:
    return list(marks.filter(**{f"{field}__isnull": False}).values_list(Cast(field, CharField()), "pk"))


class Diary:
    def __init__(self, marks: MarkQuerySet) -> None:
        self.latest = days_in(marks.watched(), "date")
        # A film that is wished for again keeps the viewings that it had.
        self.earlier = days_in(marks, "earlier_viewings__date")

    def months(self) -> Counter[datetime.date]:
        """The number of viewings, by the first day of their month."""
        counts = Counter([day[: len("2000-01")] for day, _mark_id in self.latest + self.earlier])
        return Counter({datetime.date.fromisoformat(f"{month}-01"): count for month, count in counts.items()})

    def days(self, year: int | None = None, month: int | None = None) -> list[Day]:
        """Of all time, a year or a month, the latest first. `viewings` fills in a page of them."""
        period = "" if not year else f"{year:04}-{month:02}" if month else f"{year:04}"
        return sorted([day for day in self.latest + self.earlier if day[0].startswith(period)], reverse=True)

    def viewings(self, days: Sequence[Day]) -> list[Viewing]:
        marks = Mark.objects.select_related("film").in_bulk({mark_id for _day, mark_id in days})
        first_seen = {mark_id: day for day, mark_id in sorted(self.earlier, reverse=True)}
        return [
            Viewing(datetime.date.fromisoformat(day), marks[mark_id], first_seen.get(mark_id, day) < day)
            for day, mark_id in days
            if mark_id in marks
        ]
