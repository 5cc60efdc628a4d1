import datetime
import time

import numpy as np
import pytest
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.catalog.models import Film
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from moviesite.ratings.feed import feed_of, marks_of
from moviesite.ratings.services import change_tags, clear_rating, log_viewings, rate_film, set_privacy, wish_for
from moviesite.ratings.writing import add_review, edit_review
from tests.conftest import DAY


@pytest.fixture
def films(mei, omar):
    follow(omar, mei)
    return Film.objects.bulk_create(Film(title_en=f"Film {number}") for number in range(50))


def test_a_sitting_of_fifty_ratings_is_one_entry_that_leads_with_its_review(mei, omar, films):
    for film in films:
        rate_film(mei, film, score=8)
    add_review(mei.marks.get(film=films[3]), "The best of the evening")
    mei.marks.update_unrecorded(announced=1000)

    [entry] = feed_of(omar, 10)

    assert entry.count == 50
    assert [mark.film for mark in marks_of([entry], each=2)[entry]] == [films[3], films[49]]


@pytest.mark.parametrize("days_apart", [0, 1])
def test_an_import_is_one_entry_however_it_is_dated(mei, omar, films, days_apart):
    now = int(time.time())
    rate_film(mei, films[0], score=8)
    store_marks(
        IncomingMark(mei.pk, film.pk, WATCHED, 6, None, now - number * days_apart * DAY)
        for number, film in enumerate(films[1:])
    )
    shown = marks_of(feed_of(omar, 10), each=3)
    assert {(entry.is_import, entry.count, len(marks)) for entry, marks in shown.items()} == {
        (False, 1, 1),
        (True, 49, 3),
    }


@pytest.mark.parametrize("moment", [None, 2**40])
def test_an_import_with_no_believable_date_is_not_news(mei, omar, films, moment):
    store_marks([IncomingMark(mei.pk, films[0].pk, WATCHED, 6, None, moment)])
    assert feed_of(omar, 10) == []


@pytest.mark.parametrize(("zone", "counts"), [("UTC", [1, 2]), ("Asia/Shanghai", [3])])
def test_days_are_the_readers_own_and_the_newest_comes_first(mei, omar, films, zone, counts):
    for film, hour in zip(films, [20, 23, 25], strict=False):
        mei.marks.create(film=film, announced=hour * 3600)
    with timezone.override(zone):
        assert [entry.count for entry in feed_of(omar, 10)] == counts


def test_a_private_mark_is_neither_shown_nor_counted(mei, omar, films):
    public = rate_film(mei, films[0], score=8)
    rate_film(mei, films[1], score=8, private=True)
    [entry] = feed_of(omar, 10)
    assert (entry.count, marks_of([entry], each=5)[entry]) == (1, [public])


@pytest.mark.parametrize(
    "part", [block, lambda mei, omar: Member.objects.filter(pk=mei.pk).update(is_active=False)], ids=["block", "ban"]
)
def test_a_blocking_or_deactivated_member_leaves_the_feed(mei, omar, films, part):
    rate_film(mei, films[0], score=8)
    part(mei, omar)
    assert feed_of(omar, 10) == []


def test_a_short_feed_is_the_start_of_a_long_one(omar, films):
    rng = np.random.default_rng(0)
    for number in range(6):
        friend = Member.objects.create_user(f"friend{number}")
        follow(omar, friend)
        for film in films[:12]:
            moment = int(rng.integers(40, 60)) * DAY // 4
            friend.marks.create(film=film, moment=moment, announced=moment if rng.random() < 0.8 else None)
    whole = feed_of(omar, 100)
    assert sum(entry.count for entry in whole) == 72
    for length in range(1, len(whole)):
        assert feed_of(omar, length) == whole[:length]


@pytest.mark.parametrize(
    ("change", "is_news"),
    [
        (lambda mark: change_tags(mark, add=["rain"]), False),
        (lambda mark: edit_review(mark, mark.reviews.get(), text="A typo fixed"), False),
        (lambda mark: log_viewings(mark.member, mark.film, [datetime.date(2001, 1, 1)]), False),
        (lambda mark: clear_rating(mark.member, mark.film), False),
        (lambda mark: rate_film(mark.member, mark.film, score=8), False),
        (lambda mark: [set_privacy(mark.member, mark.film, private=flag) for flag in (True, False)], False),
        (lambda mark: rate_film(mark.member, mark.film, score=2), True),
        (lambda mark: add_review(mark, "Better the second time"), True),
        (lambda mark: wish_for(mark.member, mark.film), True),
        (lambda mark: log_viewings(mark.member, mark.film, [timezone.localdate()]), True),
    ],
)
def test_only_news_brings_an_old_mark_to_the_top(mei, omar, films, change, is_news):
    add_review(rate_film(mei, films[0], score=8), "A typo fxied")
    long_ago = int(time.time()) - 200 * DAY
    mei.marks.update_unrecorded(announced=long_ago, edited=long_ago)

    change(mei.marks.get())

    [entry] = feed_of(omar, 10)
    assert (entry.latest > long_ago) == is_news
