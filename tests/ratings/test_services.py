import datetime

import pytest
from django.db import IntegrityError

from moviesite.accounts.services import block
from moviesite.catalog.models import Film, MergedFilm
from moviesite.core.errors import InputError
from moviesite.ratings.models import Mark
from moviesite.ratings.services import clear_rating, rate_film, set_privacy
from moviesite.ratings.undo import undo, undoable
from moviesite.ratings.writing import add_review


def test_rating_again_keeps_the_date_and_privacy(mei, omar, film):
    seen = datetime.date(2019, 5, 1)
    mei.marks.create(film=film, score=6, private=True, date=seen)

    rate_film(mei, film, score=9, private=False)

    mark = film.marks.visible_to(mei).get()
    assert (mark.score, mark.date) == (9, seen)
    assert not film.marks.visible_to(omar).exists()


def test_a_new_mark_takes_the_members_default_privacy(mei, film):
    mei.private_by_default = True
    mei.save()
    assert rate_film(mei, film, score=9).private


def test_the_lock_covers_reviews_both_ways(mei, omar, film):
    add_review(rate_film(mei, film, score=9), "Rain and noodles")
    rate_film(mei, film, score=9, private=True)
    assert not film.reviews.visible_to(omar).exists()
    set_privacy(mei, film, private=False)
    assert film.reviews.visible_to(omar).exists()


def test_a_cleared_film_stays_watched(mei, film):
    rate_film(mei, film, score=9)
    cleared = clear_rating(mei, film)
    assert (cleared.status, cleared.score) == (Mark.Status.WATCHED, None)


def test_undoing_never_reveals_a_mark_hidden_since(mei, film):
    rate_film(mei, film, score=6)
    with undoable(mei, film) as step:
        rate_film(mei, film, score=9)
    set_privacy(mei, film, private=True)
    undo(mei, step.pk)
    assert mei.marks.values_list("score", "private").get() == (6, True)


def test_a_rating_follows_a_film_that_was_merged_meanwhile(mei, film):
    gone = Film(pk=987, title_en="Twin")
    with pytest.raises(InputError, match="Twin has just been deleted"):
        rate_film(mei, gone, score=8)
    MergedFilm.objects.create(pk=987, title="Twin", film=film)
    assert rate_film(mei, gone, score=8).film == film


def test_a_rating_by_an_account_deleted_meanwhile_is_refused_plainly(mei, film):
    type(mei).objects.filter(pk=mei.pk).delete()
    with pytest.raises(InputError, match="account has been deleted"):
        rate_film(mei, film, score=8)


@pytest.mark.parametrize(
    "write",
    [
        lambda mark: Mark.objects.update(private=True),
        lambda mark: mark.film.marks.filter(score=8).update(score=1),
        lambda mark: Mark.objects.bulk_update([mark], ["score"]),
        lambda mark: Mark.objects.bulk_create([mark]),
    ],
)
def test_marks_cannot_be_written_behind_the_change_counters_back(mei, film, write):
    with pytest.raises(TypeError, match="would go stale"):
        write(rate_film(mei, film, score=8))


def test_a_block_hides_marks_both_ways(mei, omar, film):
    rate_film(mei, film, score=9)
    rate_film(omar, film, score=2)
    block(mei, omar)
    assert [film.marks.visible_to(viewer).get().member for viewer in (mei, omar)] == [mei, omar]


def test_the_database_allows_one_mark_for_a_member_and_film(mei, film):
    rate_film(mei, film, score=9)
    with pytest.raises(IntegrityError):
        mei.marks.create(film=film)
