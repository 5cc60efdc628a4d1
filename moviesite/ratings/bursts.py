"""Bursts: high ratings of one film from many new accounts, which count in no score, chart or training.

A newcomer signed up lately, after the site's founding week, and has little history. Newcomers' high ratings of a film
are held while there are several, and more than everyone else has given it. Their other ratings count as usual.
"""

import datetime
from collections import Counter
from collections.abc import Collection

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.bulk import batches
from moviesite.ratings.models import BurstRating, Mark

HIGH_SCORE = 8
SMALLEST_BURST = 5
NEW_FOR = datetime.timedelta(days=30)
RATINGS_FOR_A_HISTORY = 50
# The founding week starts when this many raters have joined, since an admin may be alone for months.
FOUNDERS = 5
FOUNDING_WEEK = datetime.timedelta(days=7)


def held_ratings() -> QuerySet[Mark]:
    return Mark.objects.filter(pk__in=BurstRating.objects.held())


def films_with_bursts() -> list[tuple[Film, list[Member]]]:
    raters: dict[Film, list[Member]] = {}
    for mark in held_ratings().select_related("film", "member").order_by("film", "member"):
        raters.setdefault(mark.film, []).append(mark.member)
    return list(raters.items())


def forget_deleted_ratings() -> None:
    BurstRating.objects.exclude(Exists(Mark.objects.filter(pk=OuterRef("mark")))).delete()


def newcomers_join_after() -> datetime.datetime | None:
    """None while the site is being founded: a new club has nobody to be compared with."""
    raters = Member.objects.filter(change_counter__public_changes__gt=0).order_by("pk")
    last_founder = raters.values_list("origin", "date_joined")[FOUNDERS - 1 :].first()
    if last_founder is None:
        return None
    (origin, joined), now = last_founder, timezone.now()
    if origin != Member.Origin.JOINED:  # The operator brought in a community that is older than its accounts.
        return now - NEW_FOR
    return max(joined + FOUNDING_WEEK, now - NEW_FOR) if joined + FOUNDING_WEEK < now else None


def review_bursts(film_ids: Collection[int]) -> None:
    """Hold and release ratings of these films. The caller recounts their scores."""
    if (since := newcomers_join_after()) is None:
        return
    was_held = set(held_ratings().filter(film__in=film_ids).values_list("pk", flat=True))
    to_hold = ratings_in_bursts(film_ids, since)
    for released in batches(was_held - to_hold):
        BurstRating.objects.filter(mark__in=released).delete()
    BurstRating.objects.bulk_create(BurstRating(mark_id=pk) for pk in to_hold - was_held)


def ratings_in_bursts(film_ids: Collection[int], since: datetime.datetime) -> set[int]:
    high = Mark.objects.filter(film__in=film_ids, score__gte=HIGH_SCORE).public().of_active_members()
    signed_up = Member.objects.filter(origin=Member.Origin.JOINED, date_joined__gt=since)
    # A held rating stays in question however old its account grows, or a ring would only have to wait.
    in_question = high.filter(Q(member__in=signed_up) | Q(pk__in=BurstRating.objects.held()))
    allowed = BurstRating.objects.filter(allowed=True).values("mark")
    ratings = list(in_question.exclude(pk__in=allowed).values_list("pk", "film", "member"))
    if len(ratings) < SMALLEST_BURST:
        return set()
    everyones = dict(high.values_list("film").annotate(Count("pk")))

    def in_bursts(some: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
        counts = Counter(film for _, film, _ in some)
        films = {film for film, count in counts.items() if count >= SMALLEST_BURST and count > everyones[film] - count}
        return [rating for rating in some if rating[1] in films]

    ratings = in_bursts(ratings)  # Histories are slow to count, and this usually leaves none.
    known = with_a_history({member for _, _, member in ratings})
    return {pk for pk, _, _ in in_bursts([rating for rating in ratings if rating[2] not in known])}


def with_a_history(member_ids: set[int]) -> set[int]:
    counts = Mark.objects.public().rated().values_list("member").annotate(count=Count("*"))
    enough = counts.filter(count__gte=RATINGS_FOR_A_HISTORY)
    return {member for batch in batches(member_ids) for member, _ in enough.filter(member__in=batch)}
