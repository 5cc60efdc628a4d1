"""Marks with all that they hold, for tests to make and to read."""

from django.db import transaction

from moviesite.ratings import bulk
from moviesite.ratings.incoming import WATCHED, IncomingMark
from moviesite.ratings.records import reviews_of


@transaction.atomic
def add_mark(member, film, *, review="", spoiler=False, **fields):
    mark = IncomingMark(member.pk, film.pk, WATCHED, None, None, None)._replace(**fields)
    bulk.write_marks([mark.reviewed(review, spoiler=spoiler)], [])
    return member.marks.get(film=film)


def add_review(member, film, text, **fields):
    return add_mark(member, film, review=text, **fields).reviews.get()


def texts_of(mark):
    return [review.text for review in reviews_of(mark)]


def latest_text(mark):
    """Of a stored mark, or of one that a reader made."""
    texts = [review.text for review in mark.reviews] if isinstance(mark, IncomingMark) else texts_of(mark)
    return "".join(texts[-1:])
