"""Every viewing among some marks. Dates are calendar days, which no time zone touches."""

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


class DiaryEntry(NamedTuple):
    date: datetime.date
    mark: Mark
    is_rewatch: bool


class Diary:
    def __init__(self, marks: MarkQuerySet) -> None:
        viewed = marks.filter(viewings__isnull=False)
        self.all_days: list[Day] = list(viewed.values_list(Cast("viewings__date", CharField()), "pk"))

    @property
    def film_count(self) -> int:
        return len({mark_id for _day, mark_id in self.all_days})

    def months(self) -> Counter[datetime.date]:
        """The number of viewings, by the first day of their month."""
        counts = Counter([day[: len("2000-01")] for day, _mark_id in self.all_days])
        return Counter({datetime.date.fromisoformat(f"{month}-01"): count for month, count in counts.items()})

    def days(self, year: int | None = None, month: int | None = None) -> list[Day]:
        """Of all time, a year or a month, the latest first. `entries` fills in a page of them."""
        period = "" if not year else f"{year:04}-{month:02}" if month else f"{year:04}"
        return sorted([day for day in self.all_days if day[0].startswith(period)], reverse=True)

    def entries(self, days: Sequence[Day]) -> list[DiaryEntry]:
        marks = Mark.objects.select_related("film").in_bulk({mark_id for _day, mark_id in days})
        first_seen = {pk: day for day, pk in sorted((day for day in self.all_days if day[1] in marks), reverse=True)}
        return [
            DiaryEntry(datetime.date.fromisoformat(day), marks[mark_id], first_seen[mark_id] < day)
            for day, mark_id in days
            if mark_id in marks
        ]
