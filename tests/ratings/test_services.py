import datetime

import pytest
from django.db import IntegrityError

from moviesite.accounts.services import block
from moviesite.ratings.models import Mark
from moviesite.ratings.services import clear_rating, mark_film, rate_film, restore_mark, set_privacy, state_of


def test_rating_again_keeps_the_review_date_and_privacy(mei, omar, film):
    seen = datetime.date(2019, 5, 1)
    mei.marks.create(film=film, score=6, private=True, review="Rain and noodles", date=seen)

    rate_film(mei, film, score=9, private=False)

    mark = film.marks.visible_to(mei).get()
    assert (mark.score, mark.review, mark.date) == (9, "Rain and noodles", seen)
    assert not film.marks.visible_to(omar).exists()


def test_a_new_mark_takes_the_members_default_privacy(mei, film):
    mei.private_by_default = True
    assert rate_film(mei, film, score=9).private


def test_a_wish_carries_no_rating_and_a_cleared_film_stays_watched(mei, film):
    rate_film(mei, film, score=9)
    assert mark_film(mei, film, Mark.Status.WISH).score is None
    assert rate_film(mei, film, score=4).status == Mark.Status.WATCHED
    cleared = clear_rating(mei, film)
    assert (cleared.status, cleared.score) == (Mark.Status.WATCHED, None)


def test_undoing_never_reveals_a_mark_hidden_since(mei, film):
    public = state_of(rate_film(mei, film, score=6))
    rate_film(mei, film, score=9)
    set_privacy(mei, film, private=True)
    restored = restore_mark(mei, film, public)
    assert (restored.score, restored.private) == (6, True)


def test_a_block_hides_marks_both_ways(mei, omar, film):
    rate_film(mei, film, score=9)
    rate_film(omar, film, score=2)
    block(mei, omar)
    assert [film.marks.visible_to(viewer).get().member for viewer in (mei, omar)] == [mei, omar]


def test_the_database_allows_one_mark_for_a_member_and_film(mei, film):
    rate_film(mei, film, score=9)
    with pytest.raises(IntegrityError):
        mei.marks.create(film=film)
