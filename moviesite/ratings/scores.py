"""Site scores, which count active members' public ratings and nothing else."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum, Value
from django.db.models.signals import m2m_changed, post_save, pre_delete
from django.dispatch import receiver

from moviesite.catalog.facts import in_given_order
from moviesite.catalog.genres import NOT_OFFERED
from moviesite.catalog.models import Film, Genre
from moviesite.db.bulk import batches, insert_rows
from moviesite.db.locking import require_locks, row, try_site_lock
from moviesite.db.prepared import Prepared, by_id, count_of
from moviesite.ratings.bursts import forget_deleted_ratings, held_ratings, review_bursts
from moviesite.ratings.dates import WEEK
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, FilmScore, GenreScore, Mark, SiteTotal
from moviesite.ratings.models.marks import MarkQuerySet
from moviesite.ratings.renown import IMAGINED_VOTES, bayesian_mean, update_renown
from moviesite.ratings.totals import add_to_total, replace_total, site_total

FILMS_FOR_A_COMPARISON = 10
# How far the site's mean may move before every film's Bayesian mean is worked out again.
PRIOR_TOLERANCE = 0.05


def recount_scores(film_ids: Iterable[int]) -> None:
    total = None
    for batch in batches(film_ids, 1000):
        total = recount_batch(batch)
    if total:
        follow_site_mean(total)


def follow_site_mean(total: SiteTotal) -> None:
    """A rating does not wait for the site's lock. If others are writing, it leaves this to the next one."""
    if abs(total.points - total.prior * total.count) >= PRIOR_TOLERANCE * total.count and try_site_lock():
        update_renown(renew_prior())


def recount_if_behind() -> None:
    """A large import recounts at its end, so one that was killed leaves marks that no score counts."""
    marks = Mark.objects.counted().rated()
    # Without a lock, so a rating made meanwhile may have its film recounted for nothing.
    actual = set(marks.values_list("film").annotate(Count("score"), Sum("score")))
    stored = {
        (pk, count, round(count * mean)) for pk, count, mean in FilmScore.objects.values_list("film", "count", "mean")
    }
    recount_scores(sorted({film_id for film_id, _count, _points in actual ^ stored}))
    if stored:
        follow_site_mean(site_total())


def recount_held_films() -> None:
    """Releases the ratings of accounts that have since gained a history."""
    forget_deleted_ratings()
    recount_scores(set(held_ratings().values_list("film", flat=True)))


def sum_up(scores: Iterable[tuple[Any, ...]]) -> tuple[int, int]:
    """Ratings and their points, from films' counts and means."""
    pairs = list(scores)
    return sum(count for count, _ in pairs), sum(round(count * mean) for count, mean in pairs)


@Prepared
def stored_scores(film_ids: Any) -> QuerySet[FilmScore, Any]:
    return FilmScore.objects.filter(film__in=film_ids).values_list("count", "mean")


@Prepared
def rating_sums(film_ids: Any) -> QuerySet[Mark, Any]:
    ratings = Mark.objects.filter(film__in=film_ids).counted().rated()
    return ratings.values_list("film").annotate(count=Count("*"), points=Sum("score"))


@Prepared
def ratings_since(film_ids: Any, start: Any) -> QuerySet[Mark, Any]:
    ratings = Mark.objects.filter(film__in=film_ids, moment__gte=start).counted().rated()
    return ratings.values_list("film").annotate(Count("score"))


@transaction.atomic(savepoint=False)
def recount_batch(film_ids: list[int]) -> SiteTotal:
    require_locks(row(Film, pk) for pk in film_ids)
    total = site_total()
    review_bursts(film_ids)
    old_count, old_points = sum_up(stored_scores.rows(film_ids))
    sums, recent = rating_sums.rows(film_ids), dict(ratings_since.rows(film_ids, int(time.time()) - WEEK))
    rows = [
        (pk, count, points / count, bayesian_mean(count, points / count, total.prior), recent.get(pk, 0))
        for pk, count, points in sums
    ]
    if len(rows) < len(film_ids):
        FilmScore.objects.filter(film__in=set(film_ids) - {pk for pk, *_ in rows}).delete()
    insert_rows(FilmScore, ["film_id", "count", "mean", "bayesian_mean", "recent"], rows, replacing_by=["film_id"])
    more_count = sum(count for _, count, _ in sums) - old_count
    more_points = sum(points for _, _, points in sums) - old_points
    add_to_total(more_count, more_points)
    update_renown(film_ids)
    return SiteTotal(count=total.count + more_count, points=total.points + more_points, prior=total.prior)


@transaction.atomic(savepoint=False)
def renew_prior() -> list[int]:
    """Recompute every Bayesian mean with the site's current mean, and return the films with a shown score."""
    count, points = sum_up(FilmScore.objects.values_list("count", "mean"))
    prior = points / count if count else site_total().prior
    replace_total(count, points, prior)
    damped_points = F("count") * F("mean") + IMAGINED_VOTES * prior
    FilmScore.objects.update(bayesian_mean=damped_points / (F("count") + IMAGINED_VOTES))
    return list(FilmScore.objects.filter(count__gte=RATINGS_FOR_A_SCORE).values_list("film", flat=True))


@receiver(pre_delete, sender=Film)
def take_from_total(instance: Film, **kwargs: Any) -> None:
    count, points = sum_up(stored_scores.rows([instance.pk]))
    if count:
        add_to_total(-count, -points)


@receiver(post_save, sender=Film)
def follow_fame(instance: Film, created: bool, **kwargs: Any) -> None:
    if instance.fame or instance.regard or not created:
        update_renown([instance.pk])


@receiver(m2m_changed, sender=Film.genres.through)
def follow_genres(instance: Film | Genre, action: str, pk_set: set[int] | None, **kwargs: Any) -> None:
    if action.startswith("post_"):
        update_renown([instance.pk] if isinstance(instance, Film) else pk_set or ())


@dataclass(frozen=True)
class Bar:
    stars: int
    percent: float
    length: float  # of 100, which is the longest bar


@dataclass(frozen=True)
class ScoreBox:
    score: FilmScore | None
    bars: list[Bar]
    better_than: list[tuple[int, Genre]]  # percent of the genre's films


def public_by_index(film_id: Any) -> MarkQuerySet:
    """Public marks as `private = 0`. With Django's `NOT private`, SQLite cannot use the index's later columns."""
    return Mark.objects.filter(film=film_id, private=Value(False)).of_active_members()


@Prepared
def votes_by_score(film_id: Any) -> QuerySet[Mark, Any]:
    return public_by_index(film_id).not_held().rated().values_list("score").annotate(Count("pk"))


@Prepared
def places_in_genres(genre_ids: Any, mean: Any) -> QuerySet[GenreScore, Any]:
    scored = GenreScore.objects.filter(genre__in=genre_ids).values_list("genre")
    return scored.annotate(count=Count("*"), below=Count("pk", filter=Q(mean__lt=mean))).order_by("genre")


@Prepared
def unrated_by_status(film_id: Any) -> QuerySet[Mark, Any]:
    return public_by_index(film_id).filter(score=None).values_list("status").annotate(Count("pk"))


rewatch_wishes = Prepared(lambda film_id: count_of(Mark.objects.filter(film=film_id, wish_again=True).counted()))


def watched_and_wished(film: Film) -> Counter[str]:
    """Public marks by status. Most are ratings, which the film's score has counted."""
    rated, _points = sum_up(stored_scores.rows([film.pk]))
    [wished_again] = rewatch_wishes.values(film.pk)
    others = {Mark.Status.WATCHED.value: rated, Mark.Status.WISH.value: wished_again}
    return Counter(dict(unrated_by_status.rows(film.pk))) + Counter(others)


def score_box(film: Film) -> ScoreBox:
    score = by_id(FilmScore, [film.pk]).get(film.pk)
    if score is None or not score.is_shown:
        return ScoreBox(score, [], [])
    votes = dict.fromkeys(range(5, 0, -1), 0)
    for half_stars, count in votes_by_score.rows(film.pk):
        votes[(half_stars + 1) // 2] += count
    total, longest = max(sum(votes.values()), 1), max(*votes.values(), 1)
    bars = [Bar(stars, 100 * count / total, 100 * count / longest) for stars, count in votes.items()]
    return ScoreBox(score, bars, better_than(film, score))


def better_than(film: Film, score: FilmScore) -> list[tuple[int, Genre]]:
    """The two genres in which the film stands highest."""
    genres = {genre.pk: genre for genre in in_given_order(film, "genres") if genre.name_en not in NOT_OFFERED}
    places = [
        (100 * below // count, genres[genre_id])
        for genre_id, count, below in places_in_genres.rows(genres, score.mean)
        if count >= FILMS_FOR_A_COMPARISON and 100 * below >= count
    ]
    return sorted(places, key=lambda place: -place[0])[:2]
