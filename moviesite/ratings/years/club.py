"""The whole club's year, from the marks that count in films' scores."""

import time
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db.models import Max, Sum

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, BurstRating, ChangeCounter, Mark
from moviesite.ratings.totals import site_total
from moviesite.ratings.years.reading import Diaries, Integers
from moviesite.ratings.years.review import LIKED, OTHER_FILMS, TOP_FILMS, Tallies, YearReview, top

KEENEST = 5
IMAGINED_RATINGS = 3  # at the year's mean, so that two keen members cannot top the list
WIDE_APART = 4  # half stars
# Counting a year takes about a second for each million marks, so from this many ratings the result is reused.
MANY_RATINGS, REUSED_FOR = 50_000, 3600


class Watcher(NamedTuple):
    member: Member
    films: int


class ClubYear(NamedTuple):
    review: YearReview
    members: int
    keenest: list[Watcher]


class Counted(NamedTuple):
    review: YearReview
    member_ids: Integers
    films_each: Integers


def club_year(year: int, viewer: Member | AnonymousUser) -> ClubYear:
    """As in a film's score, a blocked member is counted, but not named."""
    is_large = site_total().count >= MANY_RATINGS
    review, member_ids, films = recently_counted(year) if is_large else count_year(year)
    keenest = top(KEENEST, ~np.isin(member_ids, list(blocked_around(viewer))), films)
    members = by_id(Member, member_ids[keenest].tolist())
    watchers = [Watcher(members[member_ids[at]], int(films[at])) for at in keenest if member_ids[at] in members]
    return ClubYear(review, len(member_ids), watchers)


def recently_counted(year: int) -> Counted:
    """A new mark can wait. A mark deleted or made private, a member who has gone or an unlisted film cannot."""
    version = (
        time.time() // REUSED_FOR,
        ChangeCounter.objects.aggregate(all=Sum("withdrawals"))["all"],
        Member.objects.filter(is_active=True).aggregate(ids=Sum("pk"))["ids"],
        BurstRating.objects.held().count(),
    )
    counted, last_mark, marks = cached_count(year, version)
    shown = counted.review.film_ids
    if Film.objects.listed().filter(pk__in=shown).count() < len(shown) or marks_up_to(last_mark) < marks:
        cached_count.cache_clear()
    return cached_count(year, version)[0]


def marks_up_to(mark_id: int) -> int:
    return Mark.objects.filter(pk__lte=mark_id).count()


@lru_cache(maxsize=8)
def cached_count(year: int, version: Hashable) -> tuple[Counted, int, int]:
    """With the id of the last mark and the number of marks, by which a deletion is noticed."""
    last_mark = Mark.objects.aggregate(last=Max("pk"))["last"] or 0
    marks = marks_up_to(last_mark)
    return count_year(year), last_mark, marks


def count_year(year: int) -> Counted:
    # Naming every member lets the database find the year within each one's part of the index.
    marks = Mark.objects.counted().filter(member__in=Member.objects.values("pk"))
    diaries = Diaries.read(marks, year, listed_only=True)
    tallies = Tallies(diaries)
    ratings, points = tallies.ratings, tallies.points
    merit = (points + IMAGINED_RATINGS * points.sum() / max(ratings.sum(), 1)) / (ratings + IMAGINED_RATINGS)
    is_loved = (ratings > 1) & (tallies.means >= LIKED)
    variance = (diaries.sum_by_film(diaries.scores**2) - points * tallies.means) / (ratings + IMAGINED_RATINGS)
    is_divisive = (ratings >= RATINGS_FOR_A_SCORE) & (tallies.highest - tallies.lowest >= WIDE_APART)
    shelves = {
        "best": top(TOP_FILMS, is_loved, merit),
        "best_new": top(OTHER_FILMS, is_loved & (diaries.films.years == year), merit),
        "most_watched": top(OTHER_FILMS, tallies.watchers > 1, tallies.watchers, merit),
        "most_divisive": top(OTHER_FILMS, is_divisive, variance),
    }
    return Counted(tallies.review(year, shelves), *np.unique(diaries.members, return_counts=True))
