import datetime
import time
from itertools import permutations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from moviesite.catalog.models import Film
from moviesite.ratings import bulk
from moviesite.ratings.bulk import WATCHED, WISH, IncomingMark, Outcome, store_marks
from moviesite.ratings.changes import marks_changed
from moviesite.ratings.dates import DAY, moment_of
from moviesite.ratings.models import ChangeCounter, FilmScore, Mark, Review
from moviesite.ratings.records import tags_of, viewings_of
from moviesite.ratings.services import rate_film
from tests.imports.marks import texts_of


def incoming(member, film, score=None, year=None, review="", spoiler=False, **fields):
    date = year and datetime.date(year, 1, 2)
    mark = IncomingMark(member.pk, film.pk, WATCHED, score, date, date and moment_of(date))._replace(**fields)
    return mark.viewed().reviewed(review, spoiler=spoiler)


def change_counter(member):
    return ChangeCounter.objects.values_list("changes", "public_changes", "withdrawals", "last_marked").get(
        member=member
    )


def test_repeats_in_any_order_keep_the_latest_of_everything_and_stay_private(mei, film):
    repeats = [
        incoming(mei, film, 6, 2020, review="First time", private=True),
        incoming(mei, film, 8, 2021),
        incoming(mei, film, None, 2022),
        incoming(mei, film, None, 2023, status=WISH),
    ]
    for order in permutations(repeats):
        Mark.objects.all().delete()

        assert store_marks(order) == Outcome(added=1)
        assert store_marks(order) == Outcome(unchanged=1)
        stored = Mark.objects.values_list("status", "score", "date__year", "reviews__text", "private").get()
        assert stored == (WATCHED, 8, 2022, "First time", True)


@pytest.mark.parametrize(("year", "score"), [(None, 6), (2019, 6), (2020, 9), (2021, 9)])
def test_a_file_replaces_an_imported_rating_unless_it_is_older(mei, film, year, score):
    store_marks([incoming(mei, film, 6, 2020)])

    store_marks([incoming(mei, film, 9, year)])

    assert mei.marks.get().score == score


@pytest.mark.parametrize("year", [None, 2020, 2099])
def test_a_newer_mark_made_on_the_site_is_never_overwritten(mei, film, year):
    rate_film(mei, film, score=3)

    assert store_marks([incoming(mei, film, 9, year, review="From a file")]) == Outcome(unchanged=1)
    assert mei.marks.values_list("score", "reviews").get() == (3, None)


def test_a_file_newer_than_a_mark_made_on_the_site_updates_it(mei, film):
    now = int(time.time())
    mark = rate_film(mei, film, score=3)
    mei.marks.update_unrecorded(moment=now - 9 * DAY, edited=now - 9 * DAY)

    assert store_marks([incoming(mei, film, 9, moment=now - DAY)]) == Outcome(updated=1)
    assert mei.marks.values_list("pk", "score").get() == (mark.pk, 9)


def test_new_marks_take_the_members_default_privacy_and_stay_out_of_the_score(mei, omar, film):
    mei.private_by_default = True
    mei.save()

    store_marks([incoming(mei, film, 2), incoming(omar, film, 8)])

    assert (mei.marks.get().private, omar.marks.get().private) == (True, False)
    assert (change_counter(mei), change_counter(omar)) == ((1, 0, 0, 0), (1, 1, 0, 0))
    assert FilmScore.objects.values_list("count", "mean").get() == (1, 8)


def test_updates_reach_the_change_counters_and_the_score(mei, omar, film):
    store_marks([incoming(mei, film, 2), incoming(omar, film, 8)])
    changed = [incoming(mei, film, 2, private=True), incoming(omar, film, 10)]

    assert store_marks(changed) == Outcome(updated=2)
    assert store_marks(changed) == Outcome(unchanged=2)

    assert (change_counter(mei), change_counter(omar)) == ((2, 2, 1, 0), (2, 2, 0, 0))
    assert FilmScore.objects.values_list("count", "mean").get() == (1, 10)


def test_a_private_mark_is_left_as_it_is(mei, film):
    store_marks([incoming(mei, film, 2, private=True)])

    store_marks([incoming(mei, film, 9)])

    assert mei.marks.values_list("score", "private").get() == (2, True)
    assert change_counter(mei) == (1, 0, 0, 0)


def test_updating_more_marks_costs_no_more_queries(mei, django_assert_num_queries):
    films = Film.objects.bulk_create(Film(title_en=f"Part {number}") for number in range(250))
    store_marks(incoming(mei, film, 2) for film in films)
    with CaptureQueriesContext(connection) as with_fewer:
        store_marks(incoming(mei, film, 4) for film in films[:101])

    with django_assert_num_queries(len(with_fewer)):
        store_marks(incoming(mei, film, 6) for film in films)

    assert mei.marks.filter(score=6).count() == 250


def test_a_score_counts_marks_from_every_batch(mei, omar, film, monkeypatch):
    monkeypatch.setattr(bulk, "MARKS_PER_BATCH", 1)

    assert store_marks([incoming(mei, film, 2), incoming(omar, film, 9)]) == Outcome(added=2)
    assert FilmScore.objects.values_list("count", "mean").get() == (2, 5.5)


def test_every_viewing_and_tag_is_kept_within_a_file_and_between_files(mei, film):
    first = [incoming(mei, film, 6, 2020, tags=("Rain",)), incoming(mei, film, None, 2022, tags=("rain", "stairs"))]
    second = [incoming(mei, film, 2, 2010, tags=("old",))]

    assert [store_marks(first), store_marks(second)] == [Outcome(added=1), Outcome(updated=1)]
    assert store_marks(first) == store_marks(second) == Outcome(unchanged=1)

    mark = mei.marks.get()
    assert (mark.score, [date.year for date in viewings_of(mark)]) == (6, [2010, 2020, 2022])
    assert sorted(tags_of(mark)) == ["Rain", "old", "stairs"]


def test_every_review_is_kept_once_with_its_own_flag_and_viewing(mei, film):
    store_marks([incoming(mei, film, 6, 2020, review="He whispers it", spoiler=True), incoming(mei, film, 8, 2021)])
    first = Review.objects.get()

    store_marks([incoming(mei, film, 8, 2022, review="Lovely"), incoming(mei, film, 8, 2023, review="He whispers it")])

    assert texts_of(mei.marks.get()) == ["He whispers it", "Lovely"]
    assert Review.objects.values_list("spoiler", "viewing__year").get(pk=first.pk) == (True, 2020)


def test_a_mark_that_turns_private_takes_its_reviews_along_and_says_so(mei, film):
    store_marks([incoming(mei, film, 6, 2020, review="Stairs")])
    heard = []

    def listen(film_ids, **kwargs):
        heard.extend(film_ids)

    marks_changed.connect(listen)
    store_marks([incoming(mei, film, private=True)])
    marks_changed.disconnect(listen)

    assert (Review.objects.get().private, heard) == (True, [film.pk])
