"""How well known and how well liked each film is. Reference ratings dominate until members have rated it."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from moviesite.catalog.models import Film
from moviesite.db.bulk import batches, insert_rows
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, GenreScore, Renown
from moviesite.ratings.models.derived import REFERENCE_RATINGS_FOR_A_SCORE

IMAGINED_VOTES = 10
# However large the reference sets, their most rated film counts for this many members' ratings.
REFERENCE_WEIGHT = 20
SITE = ["site_score__count", "site_score__mean", "site_score__bayesian_mean"]
REFERENCE = ["reference_score__count", "reference_score__bayesian_mean", "reference_score__reach"]


def bayesian_mean(count: float, mean: float, prior: float, votes: float = IMAGINED_VOTES) -> float:
    return (count * mean + votes * prior) / (count + votes)


@Prepared
def both_scores(film_ids: Any) -> QuerySet[Film, Any]:
    rated = Film.objects.filter(Q(site_score__isnull=False) | Q(reference_score__isnull=False), pk__in=film_ids)
    return rated.values_list("pk", *SITE, *REFERENCE)


@Prepared
def shown_means_by_genre(film_ids: Any) -> QuerySet[Any, Any]:
    links = Film.genres.through.objects.filter(film__in=film_ids, film__site_score__count__gte=RATINGS_FOR_A_SCORE)
    return links.values_list("film", "genre", "film__site_score__mean")


def update_renown(film_ids: Iterable[int]) -> None:
    """Follow a change in these films' site scores, reference scores or genres."""
    for batch in batches(film_ids, 1000):
        with transaction.atomic(savepoint=False):
            rows = [(pk, *renown(*(value or 0 for value in values))) for pk, *values in both_scores.rows(batch)]
            if len(rows) < len(batch):
                Renown.objects.filter(film__in=set(batch) - {row[0] for row in rows}).delete()
            insert_rows(Renown, ["film_id", "popularity", "merit"], rows, replacing_by=["film_id"])
            GenreScore.objects.filter(film__in=batch).delete()
            insert_rows(GenreScore, ["film_id", "genre_id", "mean"], shown_means_by_genre.rows(batch))


def renown(
    count: float, mean: float, damped_mean: float, reference_count: float, reference_mean: float, reach: float
) -> tuple[float, float | None]:
    """Popularity and merit. Ratings that are too few for a score leave merit alone, so one vote moves no film up."""
    popularity, has_score = count + REFERENCE_WEIGHT * reach, count >= RATINGS_FOR_A_SCORE
    if reference_count < REFERENCE_RATINGS_FOR_A_SCORE:
        return popularity, damped_mean if has_score else None
    return popularity, bayesian_mean(count, mean, reference_mean) if has_score else reference_mean
