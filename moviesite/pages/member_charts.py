"""A member's history as bars, each of which leads to the films that it counts."""

import datetime
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from moviesite.pages.stars import stars_text
from moviesite.ratings.history import History
from moviesite.ratings.models import SCORES, Mark


class Bar(NamedTuple):
    label: str
    films: int
    query: str
    mean_stars: float | None = None
    tick: str = ""  # a label short enough to stand under a column


class Chart(NamedTuple):
    bars: list[Bar]
    most: int


def chart_of(bars: Iterable[Bar]) -> Chart | None:
    bars = list(bars)
    most = max((bar.films for bar in bars), default=0)
    return Chart(bars, most) if most else None


def ratings_chart(history: History) -> Chart | None:
    return chart_of(
        Bar(stars_text(score), history.scores[score], f"score={score}", tick=f"{score / 2:g}") for score in SCORES
    )


def genres_chart(history: History) -> Chart | None:
    genres = history.genres(Mark.Status.WATCHED).items()
    return chart_of(Bar(str(genre), tally.films, f"genre={genre.pk}", tally.mean_stars) for genre, tally in genres)


def decades_chart(history: History) -> Chart | None:
    return chart_of(
        Bar(_("%(decade)ss") % {"decade": decade}, tally.films, f"decade={decade}", tally.mean_stars)
        for decade, tally in reversed(history.decades(Mark.Status.WATCHED).items())
    )


def years_chart(months: Counter[datetime.date]) -> Chart | None:
    years = Counter[int]()
    for month, entries in months.items():
        years[month.year] += entries
    return chart_of(Bar(str(year), years[year], f"year={year}") for year in sorted(years, reverse=True))


def months_chart(months: Counter[datetime.date], year: int) -> Chart | None:
    return months_of_year([months[datetime.date(year, month, 1)] for month in range(1, 13)], year)


def months_of_year(counts: Sequence[int], year: int) -> Chart | None:
    return chart_of(
        Bar(f"{year}-{month:02}", count, f"year={year}&month={month}", tick=str(month))
        for month, count in enumerate(counts, 1)
    )
