"""What the recommender says of a screening: nominations during its vote, and then each member's predicted stars."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from django.db import OperationalError, transaction
from django.db.models import QuerySet

from moviesite.catalog.models import Film
from moviesite.screenings.attending import coming_ids
from moviesite.screenings.models import Nomination, Screening
from moviesite.screenings.voting import MOST_NOMINATIONS
from recommender.services.audiences import films_for_audience, mean_stars_for_audience, stars_for_audience, version_of
from recommender.services.groups import MAX_PEOPLE, GroupPick

SITE_NOMINATIONS = 6
# Films with votes keep their places, and could leave none for what suits those who joined later.
ALWAYS_NOMINATED = 2
PICKS_RANKED = 30


def refresh_forecast(screening: Screening) -> None:
    """Does nothing while its inputs are the same. Call it outside a transaction, which it would hold up."""
    if screening.cancelled or screening.has_started or not (screening.is_vote_open or screening.film_id):
        return
    member_ids = coming_ids(screening)
    members_films = list(screening.nominations.filter(by_site=False).values_list("film", flat=True))
    inputs = version_of(member_ids), screening.revision, screening.film_id, members_films
    version = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if version == screening.forecast_version:
        return
    if screening.film_id:
        store = partial(store_predictions, screening, stars_for_audience(member_ids, screening.film_id))
    else:
        store = partial(store_nominations, screening, *rank_films(screening, member_ids[:MAX_PEOPLE]))
    with suppress(OperationalError), transaction.atomic():  # A full disk is no reason to refuse a read.
        unchanged = Screening.objects.not_started().filter(pk=screening.pk, revision=screening.revision)
        if coming_ids(screening) == member_ids and unchanged.update(forecast_version=version):
            screening.forecast_version = version
            store()


def rank_films(screening: Screening, member_ids: list[int]) -> tuple[list[GroupPick], dict[int, float]]:
    """The group picks, and the audience's predicted stars for those and for every film on the ballot."""
    picks = films_for_audience(member_ids, eligible_films(screening), limit=PICKS_RANKED)
    film_ids = {*screening.nominations.values_list("film", flat=True), *(pick.film_id for pick in picks)}
    return picks, mean_stars_for_audience(member_ids, sorted(film_ids))


def eligible_films(screening: Screening) -> QuerySet[Film]:
    screened = Screening.objects.going_ahead().exclude(film=None).values("film")
    films = Film.objects.listed().exclude(pk__in=screened)
    return films.in_library() if screening.library_only else films


def store_nominations(screening: Screening, picks: Sequence[GroupPick], stars: dict[int, float]) -> None:
    """The site replaces only its own nominations, and only those that nobody has approved."""
    existing = set(Film.objects.filter(pk__in=[pick.film_id for pick in picks]).values_list("pk", flat=True))
    ranked = [pick.film_id for pick in picks if pick.film_id in existing]
    replaceable = screening.nominations.filter(by_site=True, approvals=None)
    kept = dict(screening.nominations.exclude(pk__in=replaceable.values("pk")).values_list("film", "by_site"))
    free = max(SITE_NOMINATIONS - sum(kept.values()), len(set(ranked[:ALWAYS_NOMINATED]).difference(kept)))
    wanted = [film_id for film_id in ranked if film_id not in kept][: max(min(free, MOST_NOMINATIONS - len(kept)), 0)]
    replaceable.exclude(film__in=wanted).delete()
    Nomination.objects.bulk_create(
        (Nomination(screening=screening, film_id=film_id, by_site=True) for film_id in wanted), ignore_conflicts=True
    )
    figures = {pick.film_id: (rank, pick.may_dislike) for rank, pick in enumerate(picks, 1)}
    nominations = list(screening.nominations.all())
    for nomination in nominations:
        nomination.rank, nomination.may_dislike = figures.get(nomination.film_id, (None, None))
        nomination.predicted_stars = stars.get(nomination.film_id)
    Nomination.objects.bulk_update(nominations, ["rank", "may_dislike", "predicted_stars"])


def store_predictions(screening: Screening, stars: dict[int, float]) -> None:
    attendances = list(screening.attendances.all())
    for attendance in attendances:
        attendance.predicted_score = 2 * stars[attendance.member_id] if attendance.member_id in stars else None
    screening.attendances.bulk_update(attendances, ["predicted_score"])
