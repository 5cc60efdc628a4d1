"""Films with the ratings that a test asks for."""

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from recommender.engine.data import Marks
from recommender.services.reference import add_reference_set


def rate(film, scores, *, moment=None, private=False):
    names = [f"voter{number}" for number in range(len(scores))]
    Member.objects.bulk_create([Member(username=name) for name in names], ignore_conflicts=True)
    members = Member.objects.in_bulk(names, field_name="username")
    store_marks(
        IncomingMark(members[name].pk, film.pk, WATCHED, score, None, moment, private=private)
        for name, score in zip(names, scores, strict=True)
    )


def rated_film(title, scores=(), *, year=2000, **how):
    film = Film.objects.create(title_en=title, year=year)
    rate(film, scores, **how)
    return film


def add_reference(scores_by_film):
    ratings = [(row, film.pk, score, 0) for film, scores in scores_by_film.items() for row, score in enumerate(scores)]
    marks = Marks.from_columns(*zip(*ratings, strict=True), row_count=max(map(len, scores_by_film.values())))
    return add_reference_set("elsewhere", marks)[0]
