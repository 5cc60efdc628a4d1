"""Bursts: high ratings of one film from many newcomers, which count in no score, chart or training.

A newcomer signed up after the site's founding week, and has no history yet. Everyone else is a regular. Newcomers' high
ratings of a film are held while there are several, and regulars do not bear them out. Their other ratings count.
"""

import datetime
from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.dispatch import Signal
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import BurstRating, Mark

HIGH_SCORE, POOR_SCORE = 8, 5
SMALLEST_BURST = 5
# With this many high ratings that count, a film is past question. That also keeps a click on it quick.
ENOUGH_FANS = 60
# A regular who likes a film backs it, and so does the catalogue's regard. Each backer lets some newcomers count.
FEWEST_BACKERS, RATINGS_PER_BACKER = 2, 5
GOOD_REGARD = 7
NEW_FOR = datetime.timedelta(days=365)
# A few dozen ratings are made in one sitting, so a history takes many days, or as many ratings as an import brings.
DAYS_FOR_A_HISTORY, RATINGS_FOR_A_HISTORY = 10, 200
SECONDS_A_DAY = 86_400
# The founding week starts when this many raters have joined, since an admin may be alone for months.
FOUNDERS = 5
FOUNDING_WEEK = datetime.timedelta(days=7)


# Sent with `film_id`, for the app that holds screenings. It answers with the ids of the hosts.
who_screened = Signal()


class Rating(NamedTuple):
    pk: int
    film_id: int
    member_id: int


def held_ratings() -> QuerySet[Mark]:
    return Mark.objects.filter(pk__in=BurstRating.objects.held())


def films_with_bursts() -> list[tuple[Film, list[Member]]]:
    raters: dict[Film, list[Member]] = {}
    for mark in held_ratings().select_related("film", "member").order_by("film", "member"):
        raters.setdefault(mark.film, []).append(mark.member)
    return list(raters.items())


def forget_deleted_ratings() -> None:
    BurstRating.objects.exclude(Exists(Mark.objects.filter(pk=OuterRef("mark")))).delete()


@Prepared
def last_founder() -> QuerySet[Member, Any]:
    raters = Member.objects.filter(change_counter__public_changes__gt=0).order_by("pk")
    return raters.values_list("origin", "date_joined")[FOUNDERS - 1 : FOUNDERS]


def newcomers_join_after() -> datetime.datetime | None:
    """None while the site is being founded: a new club has nobody to be compared with."""
    if not (found := last_founder.rows()):
        return None
    [(origin, joined)], now = found, timezone.now()
    if origin != Member.Origin.JOINED:  # The operator brought in a community that is older than its accounts.
        return now - NEW_FOR
    return max(joined + FOUNDING_WEEK, now - NEW_FOR) if joined + FOUNDING_WEEK < now else None


def review_bursts(film_ids: Collection[int]) -> None:
    """Hold and release ratings of these films. The caller recounts their scores."""
    if (since := newcomers_join_after()) is None:
        return
    was_held = set(held_of_films.values(film_ids))
    to_hold = ratings_in_bursts(film_ids, since)
    for released in batches(was_held - to_hold):
        BurstRating.objects.filter(mark__in=released).delete()
    if newly_held := to_hold - was_held:
        BurstRating.objects.bulk_create(BurstRating(mark_id=pk) for pk in newly_held)


held_of_films = Prepared(lambda film_ids: held_ratings().filter(film__in=film_ids).values_list("pk"))


def high_ratings(film_ids: Any) -> QuerySet[Mark]:
    return Mark.objects.public().of_active_members().filter(score__gte=HIGH_SCORE, film__in=film_ids)


@Prepared
def fans_and_held(film_ids: Any) -> QuerySet[Mark, Any]:
    held = Count("pk", filter=Q(pk__in=BurstRating.objects.held()))
    return high_ratings(film_ids).values_list("film").annotate(Count("pk"), held=held)


@Prepared
def in_question(film_ids: Any, since: Any) -> QuerySet[Mark, Any]:
    """A held rating stays in question however old its account grows, or a ring would only have to wait."""
    is_new_or_held = Q(member__in=joined_after(since)) | Q(pk__in=BurstRating.objects.held())
    return high_ratings(film_ids).filter(is_new_or_held).order_by("pk").values_list("pk", "film", "member")


def ratings_in_bursts(film_ids: Collection[int], since: datetime.datetime) -> set[int]:
    counts = fans_and_held.rows(film_ids)
    fans = {film_id: count for film_id, count, held in counts if SMALLEST_BURST <= count < ENOUGH_FANS + held}
    if not fans:
        return set()

    def in_bursts(some: list[Rating]) -> dict[int, list[Rating]]:
        by_film = defaultdict(list)
        for rating in some:
            by_film[rating.film_id].append(rating)
        return {pk: own for pk, own in by_film.items() if len(own) >= SMALLEST_BURST and 2 * len(own) > fans[pk]}

    found = list(map(Rating._make, in_question.rows(fans, since)))
    found = list(chain.from_iterable(in_bursts(found).values()))  # Histories are slow to count, so narrow it first.
    regulars, to_hold = with_a_history({rating.member_id for rating in found}), set[int]()
    for film_id, burst in in_bursts([rating for rating in found if rating.member_id not in regulars]).items():
        critics = Mark.objects.public().of_active_members().filter(film=film_id, score__lte=POOR_SCORE).count()
        unbacked = burst[backed_ratings(film_id, fans[film_id] - len(burst) - critics) :]
        if unbacked and not was_screened(film_id, since):
            to_hold.update(rating.pk for rating in unbacked)
    return to_hold


def joined_after(since: datetime.datetime) -> QuerySet[Member]:
    return Member.objects.filter(origin=Member.Origin.JOINED, date_joined__gt=since)


def backed_ratings(film_id: int, backers: int) -> int:
    """How many newcomers' ratings count. `backers` is the film's regular fans less its critics."""
    if Film.objects.filter(pk=film_id, regard__gte=GOOD_REGARD).exists():
        backers += FEWEST_BACKERS
    return backers * RATINGS_PER_BACKER if backers >= FEWEST_BACKERS else 0


def was_screened(film_id: int, since: datetime.datetime) -> bool:
    """By a regular, which explains why many people rate it at once."""
    host_ids = [pk for _receiver, ids in who_screened.send(Film, film_id=film_id) for pk in ids or ()]
    hosts = Member.objects.filter(pk__in=host_ids, is_active=True)
    if hosts.exclude(pk__in=joined_after(since)).exists():
        return True
    return bool(with_a_history(set(hosts.values_list("pk", flat=True))))


def with_a_history(member_ids: set[int]) -> set[int]:
    """Those with a history of their own, or an admin's word for it."""
    return {member_id for batch in batches(member_ids) for member_id in histories_among(set(batch))}


def histories_among(member_ids: set[int]) -> set[int]:
    ratings = Mark.objects.public().rated()
    # Unlike a count, this stops reading a long history once it is long enough.
    beyond = ratings.filter(member=OuterRef("pk")).values("film")[RATINGS_FOR_A_HISTORY - 1 :]
    members = Member.objects.filter(pk__in=member_ids).alias(last_needed=Subquery(beyond[:1]))
    is_allowed = Q(pk__in=BurstRating.objects.filter(allowed=True).values("mark__member"))
    found = set(members.filter(Q(last_needed__isnull=False) | is_allowed).values_list("pk", flat=True))
    others = ratings.filter(member__in=member_ids - found).values_list("member")
    days = others.annotate(days=Count(F("moment") / SECONDS_A_DAY, distinct=True))
    return found | {member_id for member_id, count in days if count >= DAYS_FOR_A_HISTORY}
