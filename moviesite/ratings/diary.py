"""Every viewing among some marks. A watched film that has none stands on the day that it was marked.

Dates are calendar days, which no time zone touches.
"""

import datetime
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import CharField, Exists, OuterRef
from django.db.models.functions import Cast, Coalesce

from moviesite.ratings.models import Mark, Viewing
from moviesite.ratings.models.marks import MarkQuerySet

# An ISO date and a mark's id. Text sorts as dates do, and is several times quicker to read by the thousand.
Day = tuple[str, int]


class DiaryEntry(NamedTuple):
    date: datetime.date
    mark: Mark
    is_rewatch: bool
    is_only_marked: bool


class Diary:
    def __init__(self, marks: MarkQuerySet) -> None:
        days = marks.watched().values_list(Cast(Coalesce("viewings__date", "date"), CharField()), "pk")
        self.all_days: list[Day] = [day for day in days if day[0]]

    @property
    def film_count(self) -> int:
        return len({mark_id for _day, mark_id in self.all_days})

    def months(self) -> Counter[datetime.date]:
        """The number of entries, by the first day of their month."""
        counts = Counter([day[: len("2000-01")] for day, _mark_id in self.all_days])
        return Counter({datetime.date.fromisoformat(f"{month}-01"): count for month, count in counts.items()})

    def days(self, year: int | None = None, month: int | None = None) -> list[Day]:
        """Of all time, a year or a month, the latest first. `entries` fills in a page of them."""
        period = "" if not year else f"{year:04}-{month:02}" if month else f"{year:04}"
        return sorted([day for day in self.all_days if day[0].startswith(period)], reverse=True)

    def entries(self, days: Sequence[Day]) -> list[DiaryEntry]:
        has_viewings = Exists(Viewing.objects.filter(mark=OuterRef("pk")))
        marks = (
            Mark.objects.select_related("film")
            .annotate(is_only_marked=~has_viewings)
            .in_bulk({mark_id for _day, mark_id in days})
        )
        first_seen = {pk: day for day, pk in sorted((day for day in self.all_days if day[1] in marks), reverse=True)}
        return [
            DiaryEntry(
                datetime.date.fromisoformat(day),
                marks[mark_id],
                first_seen[mark_id] < day,
                marks[mark_id].is_only_marked,  # type: ignore[attr-defined]  # `in_bulk` forgets annotations
            )
            for day, mark_id in days
            if mark_id in marks
        ]
