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


def test_ratings_count_once_as_many_others_agree(regulars, film):
    rate(join("new", 5), [film], 10)
    rate(join("old", 4, days_ago=50), [film], 8)
    assert FilmScore.objects.get(film=film).count == 7
    rate(join("last", 1, days_ago=50), [film], 8)
    assert FilmScore.objects.get(film=film).count == 13


def test_waiting_releases_nothing_but_a_history_does(ring, films, film, monkeypatch):
    Member.objects.filter(username__startswith="ring").update(date_joined=timezone.now() - 2 * bursts.NEW_FOR)
    monkeypatch.setattr(bursts, "RATINGS_FOR_A_HISTORY", 3)
    rate(ring[:1], films[:2], 6)
    rate(ring[1:2], films[:1], 6)
    recount_held_films()
    assert {mark.member for mark in held_ratings()} == set(ring[1:])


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
