"""Simulated rings and clubs."""

import datetime
import time

import pytest
from django.urls import reverse
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings import bursts
from moviesite.ratings.bursts import held_ratings
from moviesite.ratings.charts import top_films, weekly_chart
from moviesite.ratings.models import BurstRating, FilmScore, Mark
from moviesite.ratings.moderation import allow_burst
from moviesite.ratings.scores import recount_held_films, score_box
from moviesite.ratings.services import rate_film
from recommender.services.training import read_site
from tests.conftest import signed_in

pytestmark = pytest.mark.django_db


def join(name, count, days_ago=0, **fields):
    joined = timezone.now() - datetime.timedelta(days=days_ago)
    return [Member.objects.create(username=f"{name}{n}", date_joined=joined, **fields) for n in range(count)]


def rate(members, films, score):
    for member in members:
        for film in films:
            Mark.objects.create(member=member, film=film, score=score, moment=int(time.time()))


def first_tens():
    return top_films()[:10], [place.film_id for place in weekly_chart()]


def marks_in_training(film):
    site = read_site(None)
    return int((site.film_ids[site.training.marks.films] == film.pk).sum())


@pytest.fixture
def films(db):
    return [Film.objects.create(title_en=f"Good {n}") for n in range(10)]


@pytest.fixture
def regulars(films, film):
    members = join("regular", 6, days_ago=100)
    rate(members, films, 8)
    rate(members[:3], [film], 3)
    return members


@pytest.fixture
def ring(regulars, film):
    members = join("ring", 20)
    for member in members:
        rate_film(member, film, score=10)
    return members


def test_a_ring_moves_no_chart_score_or_training_even_with_ordinary_ratings(ring, films, film):
    assert not any(film.pk in chart for chart in first_tens())
    rate(ring, films[:3], 7)

    assert not any(film.pk in chart for chart in first_tens())
    box = score_box(film)
    assert (box.score.count, box.score.mean, box.bars[0].percent) == (3, 3, 0)
    assert (marks_in_training(film), marks_in_training(films[0])) == (3, 26)


def test_a_new_club_that_joins_in_one_week_and_loves_one_film_counts(films, film):
    rate(join("admin", 1, days_ago=200), films, 7)
    rate(join("first", 6, days_ago=15), films, 7)
    rate(join("rest", 14, days_ago=9), [film], 10)

    assert [chart[0] for chart in first_tens()] == [film.pk, film.pk]
    assert marks_in_training(film) == 14


def test_imported_members_are_never_held_and_are_protected_from_the_first_day(film, films):
    rate(join("imported", 8, origin=Member.Origin.IMPORTED), films[:1], 10)
    rate(join("ring", 5), [film], 10)
    assert [mark.film for mark in held_ratings()] == [film] * 5


def counted(film):
    return FilmScore.objects.get(film=film).count


def test_ratings_count_once_as_many_regulars_agree(regulars, film):
    rate(join("new", 5), [film], 10)
    rate(join("old", 4, days_ago=100), [film], 8)
    assert counted(film) == 7
    rate(join("last", 1, days_ago=100), [film], 8)
    assert counted(film) == 13


def test_a_film_with_enough_fans_is_never_in_question(regulars, film, monkeypatch):
    monkeypatch.setattr(bursts, "ENOUGH_FANS", 8)
    rate(regulars[3:], [film], 8)
    rate(join("new", 8), [film], 10)
    assert counted(film) == 14


@pytest.mark.parametrize("days_ago", [[40] * 6, [85, 70, 55, 40, 25, 0]], ids=["waits", "staggered"])
def test_a_ring_gains_nothing_by_when_it_joins(regulars, film, days_ago):
    for number, days in enumerate(days_ago):
        rate(join(f"ring{number}-", 1, days_ago=days), [film], 10)
    assert counted(film) == 3


def test_waiting_releases_nothing_but_a_history_does(ring, films, film, monkeypatch):
    Member.objects.filter(username__startswith="ring").update(date_joined=timezone.now() - 2 * bursts.NEW_FOR)
    monkeypatch.setattr(bursts, "RATINGS_FOR_A_HISTORY", 6)
    monkeypatch.setattr(bursts, "DAYS_FOR_A_HISTORY", 3)
    rate(ring[:1], films[:5], 6)
    rate(ring[2:3], films[:4], 6)
    for days_ago in (5, 9):
        moment = int(time.time()) - days_ago * 86_400
        Mark.objects.create(member=ring[1], film=films[days_ago], score=6, moment=moment)
        Mark.objects.create(member=ring[3], film=films[days_ago], score=6, moment=moment, private=True)
    recount_held_films()
    assert {mark.member for mark in held_ratings()} == set(ring[2:])


@pytest.mark.parametrize(
    ("fans", "critics", "regard", "backed"),
    [(2, 0, None, 10), (3, 0, None, 12), (1, 0, None, 0), (2, 1, None, 0), (0, 0, 8, 10), (0, 0, 5, 0), (0, 1, 8, 0)],
)
def test_freshers_count_as_far_as_regulars_or_the_catalogue_back_the_film(regulars, fans, critics, regard, backed):
    film = Film.objects.create(title_en="Shown", regard=regard)
    rate(regulars[:fans], [film], 8)
    rate(regulars[fans : fans + critics], [film], 4)
    rate(join("fresher", 12), [film], 9)
    assert held_ratings().count() == 12 - backed


@pytest.mark.parametrize(
    ("host", "days_ago", "cancelled", "held"),
    [("regular0", 1, False, 0), ("fresher0", 1, False, 10), ("regular0", -1, False, 10), ("regular0", 1, True, 10)],
)
def test_freshers_count_after_a_regulars_screening(regulars, film, host, days_ago, cancelled, held):
    freshers, starts = join("fresher", 10), timezone.now() - datetime.timedelta(days=days_ago)
    film.screenings.create(host=Member.objects.get(username=host), starts=starts, cancelled=cancelled, zone="UTC")
    rate(freshers, [film], 9)
    assert counted(film) == marks_in_training(film) == 13 - held


def test_people_whom_the_admin_has_counted_once_are_not_held_again(ring, film):
    earlier, later = (Film.objects.create(title_en=title) for title in ("Earlier", "Later"))
    rate(ring[:6], [earlier], 10)
    assert held_ratings().count() == 26

    allow_burst(film.pk)
    rate(ring[:6], [later], 10)

    assert counted(earlier) == counted(later) == 6


def test_nothing_is_kept_of_deleted_accounts(ring):
    Member.objects.filter(username__startswith="ring").delete()
    recount_held_films()
    assert not BurstRating.objects.exists()


def test_the_admin_is_told_and_can_count_the_ratings(ring, film):
    client = signed_in(Member.objects.create(username="admin", is_staff=True, is_superuser=True))
    assert ">ring19</a>" in client.get(reverse("setup")).text
    assert client.post(reverse("setup"), {"action": "count", "film": "x"}).status_code == 400
    assert signed_in(ring[0]).post(reverse("setup"), {"action": "count", "film": film.pk}).status_code == 403

    for _ in range(2):
        page = client.post(reverse("setup"), {"action": "count", "film": film.pk}, follow=True)
    assert "Bursts of ratings" not in page.text
    assert FilmScore.objects.get(film=film).count == marks_in_training(film) == 23
