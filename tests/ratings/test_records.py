import datetime

import pytest
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.ratings import records, services
from moviesite.ratings.records import public_tags, reviews_of, tags_of, viewings_of
from moviesite.ratings.services import MarkNotEmptyError
from moviesite.ratings.undo import forget_old_undos, undo, undoable
from moviesite.ratings.writing import add_review, remove_review

DATES = [datetime.date(2001, 3, 4), datetime.date(2019, 12, 31)]


def write_record(member, film, *, tags=("Neon", "neon", "旗袍"), private=None):
    services.rate_film(member, film, score=8, private=private)
    mark = services.log_viewings(member, film, DATES)
    services.change_tags(mark, add=tags)
    add_review(mark, "Rain and noodles", spoiler=True, viewing=DATES[0])
    add_review(mark, "Better the second time")
    return mark


def whole(member):
    mark = member.marks.get()
    reviews = [(one.pk, one.text, one.spoiler, one.viewing, one.votes.count()) for one in reviews_of(mark)]
    return mark.status, mark.wish_again, mark.score, mark.date, viewings_of(mark), reviews, tags_of(mark), mark.private


def test_pressing_wish_or_watched_twice_keeps_everything(mei, film):
    write_record(mei, film)
    before = whole(mei)

    assert services.wish_for(mei, film) in mei.marks.wished().watched()
    services.drop_wish(mei, film)
    with pytest.raises(MarkNotEmptyError, match="your stars, 2 reviews, 2 viewings and 2 tags"):
        services.drop_watched(mei, film)
    services.mark_watched(mei, film)

    assert whole(mei) == before


def test_a_wish_with_a_note_is_not_toggled_away(mei, film):
    add_review(services.wish_for(mei, film), "Omar swears by it")
    with pytest.raises(MarkNotEmptyError):
        services.drop_wish(mei, film)


def test_stars_log_no_viewing_and_fulfil_only_a_first_wish(mei, film):
    services.wish_for(mei, film)
    mark = services.rate_film(mei, film, score=9)
    assert (viewings_of(mark), mark.date, mark.is_wished) == ([], timezone.localdate(), False)

    services.wish_for(mei, film)
    assert services.rate_film(mei, film, score=7).is_wished
    assert not services.log_viewings(mei, film, [timezone.localdate()]).is_wished


def test_a_viewing_from_before_a_wish_leaves_the_wish(mei, film):
    services.wish_for(mei, film)
    mark = services.log_viewings(mei, film, DATES)
    assert (mark.is_watched, mark.is_wished, mark.date) == (True, True, DATES[1])


def test_without_viewings_the_date_is_the_day_of_marking_again(mei, film):
    mark = write_record(mei, film)
    services.remove_viewings(mark, DATES)
    assert (mark.date, [one.viewing for one in reviews_of(mark)]) == (timezone.localdate(), [None, None])


def test_a_review_follows_a_corrected_date(mei, film):
    mark, corrected = write_record(mei, film), datetime.date(2002, 3, 4)
    services.move_viewing(mark, DATES[0], corrected)
    assert (viewings_of(mark), reviews_of(mark)[0].viewing) == ([corrected, DATES[1]], corrected)


@pytest.mark.parametrize(
    "remove",
    [
        lambda mark: services.remove_mark(mark.member, mark.film),
        lambda mark: services.remove_viewings(mark, DATES),
        lambda mark: remove_review(mark, reviews_of(mark)[0]),
    ],
    ids=["mark", "viewings", "review"],
)
def test_undoing_a_removal_brings_all_of_it_back_once(mei, omar, film, remove):
    mark = write_record(mei, film)
    reviews_of(mark)[0].votes.create(member=omar)
    before = whole(mei)
    with undoable(mei, film) as step:
        remove(mark)

    with pytest.raises(InputError):
        undo(omar, step.pk)
    undo(mei, step.pk)
    with pytest.raises(InputError):
        undo(mei, step.pk)

    assert whole(mei) == before


def test_undoing_a_first_rating_does_not_take_a_later_review_along(mei, film):
    with undoable(mei, film) as step:
        mark = services.rate_film(mei, film, score=8)
    add_review(mark, "Written since")
    with pytest.raises(InputError):
        undo(mei, step.pk)


def test_removed_text_is_forgotten_once_it_can_no_longer_be_put_back(mei, film):
    write_record(mei, film)
    with undoable(mei, film):
        services.remove_mark(mei, film)
    forget_old_undos()
    assert mei.undos.update(created=timezone.now() - datetime.timedelta(minutes=61)) == 1
    forget_old_undos()
    assert not mei.undos.exists()


def test_a_rewatch_makes_an_old_mark_recent(mei, film):
    mei.marks.create(film=film, date=DATES[0], moment=983_664_000)
    assert services.log_viewings(mei, film, DATES).moment == 1_577_750_400


def test_a_films_tags_are_the_public_ones(mei, omar, film):
    write_record(mei, film)
    write_record(omar, film, tags=["旗袍", "my secret"], private=True)
    assert public_tags(film, limit=5) == ["Neon", "旗袍"]


def test_a_films_tags_come_from_its_latest_public_marks_by_active_members(film, monkeypatch):
    monkeypatch.setattr(records, "MARKS_READ_FOR_TAGS", 3)
    monkeypatch.setattr(records, "tags_on_latest_marks", Prepared(records.tags_on_latest_marks.build))
    moments = {"undated": None, "old": 1, "new": 2, "newer": 3, "banned": 4, "secret": 5}
    for name, moment in moments.items():
        member = Member.objects.create_user(name, is_active=name != "banned")
        services.change_tags(member.marks.create(film=film, moment=moment, private=name == "secret"), add=[name])
    assert records.public_tags(film, limit=9) == ["new", "newer"]
