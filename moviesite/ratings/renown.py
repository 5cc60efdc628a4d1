"""How well known and how well liked each film is. Reference ratings dominate until members have rated it.

The catalogue's fame and regard stand in for reference ratings. They order lists, and are never a score.
"""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from moviesite.catalog.models import Film
from moviesite.db.bulk import batches, delete_rows, insert_rows
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, GenreScore, Renown
from moviesite.ratings.models.derived import REFERENCE_RATINGS_FOR_A_SCORE

IMAGINED_VOTES = 10
# However large the reference sets, their most rated film counts for this many members' ratings.
REFERENCE_WEIGHT = 20
# Each step down in fame divides a film's audience by this.
FAME_STEP = 3
TOP_FAME, TOP_REGARD = 5, 10
# Regard spreads wider than mean ratings do, so it is pulled toward that of a fair film.
FAIR_REGARD, REGARD_SPREAD = 6.5, 0.7
SITE = ["site_score__count", "site_score__mean", "site_score__bayesian_mean"]
REFERENCE = ["reference_score__count", "reference_score__bayesian_mean", "reference_score__reach"]


def bayesian_mean(count: float, mean: float, prior: float, votes: float = IMAGINED_VOTES) -> float:
    return (count * mean + votes * prior) / (count + votes)


@Prepared
def evidence(film_ids: Any) -> QuerySet[Film, Any]:
    known = (Q(**{f"{field}__isnull": False}) for field in ("site_score", "reference_score", "fame", "regard"))
    films = Film.objects.filter(Q(*known, _connector=Q.OR), pk__in=film_ids)
    return films.values_list("pk", *SITE, *REFERENCE, "fame", "regard")


@Prepared
def shown_means_by_genre(film_ids: Any) -> QuerySet[Any, Any]:
    links = Film.genres.through.objects.filter(film__in=film_ids, film__site_score__count__gte=RATINGS_FOR_A_SCORE)
    return links.values_list("film", "genre", "film__site_score__mean")


def update_renown(film_ids: Iterable[int]) -> None:
    """Follow a change in these films' site scores, reference scores, fame, regard or genres."""
    for batch in batches(film_ids, 1000):
        with transaction.atomic(savepoint=False):
            rows = [(pk, *renown(*(value or 0 for value in values))) for pk, *values in evidence.rows(batch)]
            if len(rows) < len(batch):
                Renown.objects.filter(film__in=set(batch) - {row[0] for row in rows}).delete()
            insert_rows(Renown, ["film_id", "popularity", "merit"], rows, replacing_by=["film_id"])
            delete_rows(GenreScore, "film_id", batch)
            insert_rows(GenreScore, ["film_id", "genre_id", "mean"], shown_means_by_genre.rows(batch))


def renown(
    count: float,
    mean: float,
    damped_mean: float,
    reference_count: float,
    reference_mean: float,
    reach: float,
    fame: float,
    regard: float,
) -> tuple[float, float | None]:
    """Popularity and merit. Ratings that are too few for a score leave merit alone, so one vote moves no film up."""
    popularity = count + REFERENCE_WEIGHT * max(reach, assumed_reach(fame, regard))
    has_score = count >= RATINGS_FOR_A_SCORE
    if reference_count >= REFERENCE_RATINGS_FOR_A_SCORE:
        prior = reference_mean
    elif regard:
        prior = FAIR_REGARD + REGARD_SPREAD * (regard - FAIR_REGARD)
    else:
        return popularity, damped_mean if has_score else None
    return popularity, bayesian_mean(count, mean, prior) if has_score else prior


def assumed_reach(fame: float, regard: float) -> float:
    """Among films of one fame, the better regarded come first."""
    return float(FAME_STEP ** (fame - TOP_FAME)) * (regard or FAIR_REGARD) / TOP_REGARD if fame else 0
