"""Site scores, which count members' public ratings and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Avg, Count, Q

from moviesite.bulk import batches, insert_rows
from moviesite.catalog.models import Film, Genre
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, FilmScore, Mark

IMAGINED_VOTES, IMAGINED_SCORE = 10, 6.5
FILMS_FOR_A_COMPARISON = 10


def recount_scores(film_ids: Iterable[int]) -> None:
    for batch in batches(film_ids, 1000):
        ratings = Mark.objects.filter(film__in=batch).public().rated()
        sums = ratings.values_list("film").annotate(count=Count("*"), mean=Avg("score"))
        with transaction.atomic():
            FilmScore.objects.filter(film__in=batch).delete()
            rows = [(film_id, count, mean, standing(count, mean)) for film_id, count, mean in sums]
            insert_rows(FilmScore, ["film_id", "count", "mean", "standing"], rows)


def standing(count: int, mean: float) -> float:
    return (count * mean + IMAGINED_VOTES * IMAGINED_SCORE) / (count + IMAGINED_VOTES)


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


def score_box(film: Film) -> ScoreBox:
    score = FilmScore.objects.filter(film=film).first()
    if score is None or not score.is_shown:
        return ScoreBox(score, [], [])
    votes = dict.fromkeys(range(5, 0, -1), 0)
    for half_stars, count in film.marks.public().rated().values_list("score").annotate(Count("pk")):
        votes[((half_stars or 0) + 1) // 2] += count
    total, longest = max(sum(votes.values()), 1), max(*votes.values(), 1)
    bars = [Bar(stars, 100 * count / total, 100 * count / longest) for stars, count in votes.items()]
    return ScoreBox(score, bars, better_than(film, score))


def better_than(film: Film, score: FilmScore) -> list[tuple[int, Genre]]:
    """The two genres in which the film stands highest."""
    genres = {genre.pk: genre for genre in film.genres.all()}
    scored = Film.genres.through.objects.filter(genre__in=genres, film__site_score__count__gte=RATINGS_FOR_A_SCORE)
    lower = Count("pk", filter=Q(film__site_score__mean__lt=score.mean))
    places = [
        (100 * below // count, genres[genre_id])
        for genre_id, count, below in scored.values_list("genre").annotate(count=Count("pk"), below=lower)
        if count >= FILMS_FOR_A_COMPARISON and below
    ]
    return sorted(places, key=lambda place: -place[0])[:2]
