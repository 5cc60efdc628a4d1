"""The charts, which count members' public ratings and nothing else."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Avg, Count, Exists, FloatField, OuterRef, QuerySet
from django.db.models.functions import Cast

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.dates import WEEK
from moviesite.ratings.explore import kind_asked_for
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, FilmScore, Mark
from moviesite.ratings.renown import bayesian_mean
from moviesite.ratings.totals import site_total

TOP_FILMS = 250
WEEKLY_FILMS, WEEKLY_CONTENDERS = 10, 20
FIRST_COUNTED = 25
RATINGS_FOR_A_WEEK = 2
# A week has few ratings, so with as many prior votes as the Top 250 has, the most seen film would always win.
IMAGINED_WEEKLY_VOTES = 3
THREE_STARS = 6


def top_films(*, series: bool = False) -> list[int]:
    return best_of_kind.values(kind_asked_for(series))


@Prepared
def best_of_kind(kind: Any) -> QuerySet[FilmScore, Any]:
    # With `filter(count__gte=...)`, SQLite would use the index on counts and sort every film.
    scored = FilmScore.objects.exclude(count__lt=RATINGS_FOR_A_SCORE).order_by("-bayesian_mean", "-count", "film")
    of_kind = Film.objects.filter(pk=OuterRef("film"), kind=kind)
    return scored.filter(Exists(of_kind)).values_list("film")[:TOP_FILMS]


class WeeklyPlace(NamedTuple):
    film_id: int
    ratings: int
    mean: float

    @property
    def has_score(self) -> bool:
        return self.ratings >= RATINGS_FOR_A_SCORE


@Prepared
def most_rated_between(start: Any, end: Any, least_recent: Any, least_mean: Any) -> QuerySet[Mark, Any]:
    is_film = Exists(Film.objects.filter(pk=OuterRef("film"), kind=Film.Kind.FILM))
    films = FilmScore.objects.filter(is_film, recent__gte=least_recent).values("film")
    recent = Mark.objects.counted().rated().filter(film__in=films, moment__range=(start, end))
    sums = recent.values_list("film").annotate(count=Count("*"), mean=Cast(Avg("score"), FloatField()))
    liked = sums.filter(count__gte=RATINGS_FOR_A_WEEK, mean__gte=least_mean)
    # In a busy week, only the most rated films compete: among hundreds, some always have two perfect votes.
    return liked.order_by("-count", "-mean", "film")[:WEEKLY_CONTENDERS]


@Prepared
def first_threshold() -> QuerySet[FilmScore, Any]:
    return FilmScore.objects.order_by("-recent").values_list("recent")[FIRST_COUNTED : FIRST_COUNTED + 1]


def weekly_contenders(least_mean: float) -> list[WeeklyPlace]:
    """Counts only films whose `recent` bound reaches a threshold, and lowers it until no other film could qualify."""
    now, least = int(time.time()), max([RATINGS_FOR_A_WEEK, *first_threshold.values()])
    while True:
        found = list(map(WeeklyPlace._make, most_rated_between.rows(now - WEEK, now, least, least_mean)))
        needed = found[-1].ratings if len(found) == WEEKLY_CONTENDERS else RATINGS_FOR_A_WEEK
        if needed >= least:
            return found
        least = max(needed, least // 2)


def weekly_chart() -> list[WeeklyPlace]:
    """The best liked of the last seven days. An imported rating is as old as its file says, and undated is old."""
    prior = site_total().prior
    contenders = weekly_contenders(min(prior, THREE_STARS))
    return sorted(
        contenders, key=lambda place: (-bayesian_mean(place.ratings, place.mean, prior, IMAGINED_WEEKLY_VOTES), place)
    )[:WEEKLY_FILMS]


@dataclass(frozen=True)
class Progress:
    seen: set[int]
    total: int


@Prepared
def watched_among(member_id: Any, film_ids: Any) -> QuerySet[Mark, Any]:
    return Mark.objects.filter(member=member_id, film__in=film_ids).watched().values_list("film")


def progress(member: Member, film_ids: Collection[int]) -> Progress:
    """Show it only to the member, since it counts their private marks."""
    seen = {film_id for batch in batches(film_ids) for film_id in watched_among.values(member.pk, batch)}
    return Progress(seen, len(film_ids))
