import datetime
from collections import Counter
from datetime import date

import numpy as np
import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.catalog.models import Film, Genre, Person
from moviesite.ratings.bulk import WATCHED, WISH, IncomingMark, store_marks
from moviesite.ratings.services import set_privacy
from moviesite.ratings.years import club
from moviesite.ratings.years.club import club_year
from moviesite.ratings.years.member import member_year
from tests.api.conftest import Script

VISITOR, MAY = AnonymousUser(), date(2024, 5, 1)


@pytest.fixture
def films(db):
    return [Film.objects.create(title_en=f"Picture {letter}", year=2024, minutes=90) for letter in "ABCDEF"]


def rate(member, films, scores, **details):
    """As a Douban file has them: with a day, and no viewing."""
    member = member if isinstance(member, Member) else Member.objects.create_user(member)
    pairs = zip(films, scores, strict=False)
    store_marks(IncomingMark(member.pk, film.pk, WATCHED, score, MAY, 0, **details) for film, score in pairs)
    return member


def letters(review, shelf):
    return "".join(pick.film.title[-1] for pick in review.shelves[shelf])


@pytest.mark.parametrize("seed", range(3))
def test_the_counts_agree_with_a_plain_loop(mei, omar, seed):
    rng, genres = np.random.default_rng(seed), [Genre.objects.create(name_en=name) for name in "XYZ"]
    films = [
        Film.objects.create(
            title_en=str(n), minutes=n * 10 or None, kind="film" if n % 7 != 6 else "series", listed=n % 9 != 8
        )
        for n in range(30)
    ]
    for film in films:
        film.genres.add(genres[film.pk % 3])
    days = [date(2023, 12, 31), date(2024, 1, 1), MAY, date(2024, 12, 31), date(2025, 1, 1)]
    marks = []
    for member in (mei, omar):
        for film in films:
            seen = rng.random() < 0.8
            viewings = tuple(day for day in days if seen and rng.random() < 0.2)
            score, marked = (int(rng.integers(11)) if seen else 0) or None, days[rng.integers(5)]
            details = {"private": bool(rng.random() < 0.3), "viewings": viewings}
            marks.append(
                (film, IncomingMark(member.pk, film.pk, WATCHED if seen else WISH, score, marked, 0, **details))
            )
    store_marks(mark for _film, mark in marks)
    public = [(film, mark) for film, mark in marks if film.listed and not mark.private]

    for review, pairs in (
        (member_year(mei, 2024, mei).review, [pair for pair in marks if pair[1].member_id == mei.pk]),
        (member_year(mei, 2024, omar).review, [pair for pair in public if pair[1].member_id == mei.pk]),
        (club_year(2024, mei).review, public),
    ):
        entries = [
            (film, mark, day)
            for film, mark in pairs
            for day in mark.viewings or [mark.marked_on]
            if day.year == 2024 and mark.status == WATCHED and film.kind == "film"
        ]
        once = {(film, mark) for film, mark, _day in entries}
        assert review.films == len({film for film, _mark in once}) > 0
        assert review.months == [sum(day.month == month for *_, day in entries) for month in range(1, 13)]
        assert review.minutes == sum(film.minutes or 0 for film, *_ in entries)
        assert review.only_marked == sum(not mark.viewings for _film, mark, _day in entries)
        assert review.mean_stars == pytest.approx(np.mean([mark.score for _, mark in once if mark.score]) / 2)
        assert dict(review.labels["genres"]) == Counter(genres[film.pk % 3] for film, _mark in once)


def test_the_club_has_its_most_loved_and_most_divisive(mei, omar, films):
    rate(mei, films, [9, 10, 6, 10, 8])
    rate(omar, films, [9, 2, 6])
    rate("lin", films, [9, 10, 4])
    rate("gone", films, [1, 1, 1, 1])
    Member.objects.filter(username="gone").update(is_active=False)
    block(omar, mei)

    review, members, keenest = club_year(2024, omar)

    assert (letters(review, "best"), letters(review, "most_divisive"), members) == ("AB", "B", 3)
    assert review.shelves["most_divisive"][0][1:] == (3, 3, pytest.approx(22 / 6), 1, 5)
    assert [watcher.member.username for watcher in keenest] == ["omar", "lin"]
    assert club_year(2024, VISITOR).keenest[0] == (mei, 5)


def test_a_large_sites_year_is_reused_until_something_is_withdrawn(mei, omar, films, monkeypatch):
    def entries():
        return club_year(2024, VISITOR).review.entries

    monkeypatch.setattr(club, "MANY_RATINGS", 1)
    monkeypatch.setattr(club, "REUSED_FOR", 10**12)
    club.cached_count.cache_clear()
    rate(mei, films, [8, 8, 8])
    rate(omar, films, [8, 8])
    assert entries() == 5
    rate(mei, films[3:], [8, 8])
    assert entries() == 5
    set_privacy(mei, films[2], private=True)
    assert entries() == 6
    Film.objects.filter(pk=films[0].pk).update(listed=False)
    assert entries() == 4
    omar.delete()
    assert entries() == 3
    mei.marks.get(film=films[1]).delete()
    assert entries() == 2


def test_a_member_has_top_films_a_director_and_quarrels_with_the_club(mei, films):
    twice, once = (Person.objects.create(name_en=name) for name in ("Twice", "Once"))
    twice.directed.add(*films[:2])
    once.directed.add(films[2])
    rate(mei, films, [8, 10, 2, None])
    for name in ("lin", "wen"):
        rate(name, films, [8, 4, 8])

    review = member_year(mei, 2024, VISITOR).review

    assert [letters(review, shelf) for shelf in ("best", "liked_more", "liked_less")] == ["BA", "B", "C"]
    assert review.labels["directors"] == [(twice, 2)]


def test_the_closest_match_is_someone_whom_both_may_see(mei, omar, films, monkeypatch):
    scores = [10, 8, 6, 4, 2]
    rate(mei, films, scores)
    rate("secretive", films, scores, private=True)
    block(rate("blocker", films, scores), mei)
    Member.objects.filter(pk=rate("aloof", films, scores).pk).update(opted_out=True)
    close, fair = rate("close", films, [10, 8, 6, 4, 3]), rate("fair", films, [9, 7, 5, 5, 3])
    block(omar, close)

    assert member_year(mei, 2024, mei).kindred == (close, 5, 0.1)
    assert member_year(mei, 2024, omar).kindred == (fair, 5, 0.5)
    monkeypatch.setattr("moviesite.ratings.years.member.everyone_if_few", lambda: None)
    assert member_year(mei, 2024, mei).kindred is None
    follow(mei, fair)
    assert member_year(mei, 2024, mei).kindred.member == fair


def test_only_its_member_sees_private_marks_in_a_year(mei, omar, mei_client, omar_client, films):
    rate(mei, films[:1], [10], private=True)
    rate(mei, films[1:], [10])
    address = "/members/mei/year/2024/"

    assertContains(mei_client.get(address), "Picture A")
    for page in (omar_client.get(address), mei_client.get(address, {"public": 1}), mei_client.get("/year/2024/")):
        assertNotContains(page, "Picture A")
    assert [Script(who).read("members/mei/years/2024")["films"] for who in (mei, omar, None)] == [2, 1, 1]
    assert Script(mei).read("years/2024")["keenest"][0]["films"] == 1
    block(mei, omar)
    assert (
        omar_client.get(address).status_code == Script(omar).get(f"/api/v1{address[:13]}years/2024").status_code == 404
    )


def test_a_year_that_is_empty_says_so_and_one_to_come_is_not_found(mei_client):
    for address in ("/year/{}/", "/members/mei/year/{}/"):
        assertContains(mei_client.get(address.format(2001)), "No films were watched or marked in 2001")
        assert mei_client.get(address.format(timezone.localdate().year + 1)).status_code == 404


@pytest.mark.parametrize(("today", "year"), [("2025-01-03", 2024), ("2024-12-20", 2024), ("2025-02-01", None)])
def test_home_leads_to_the_review_around_the_new_year(mei, mei_client, films, monkeypatch, today, year):
    monkeypatch.setattr(timezone, "localdate", lambda *_: datetime.date.fromisoformat(today))
    mei.date_joined = datetime.datetime(2025, 1, 2, 12, tzinfo=datetime.UTC)
    mei.save()
    assertNotContains(mei_client.get("/"), "year-banner")

    mei.date_joined -= datetime.timedelta(days=60)
    mei.save()
    assert ('href="/members/mei/year/2024/"' in mei_client.get("/").text) == bool(year)
    assertContains(mei_client.get("/members/mei/"), 'href="/members/mei/year/2024/"')


@pytest.mark.parametrize("address", ["/year/2024/", "/members/mei/year/2024/"])
def test_more_films_and_members_cost_no_more_queries(mei, client, films, address, django_assert_num_queries):
    rate(mei, films[:3], [8, 8, 8])
    rate("lin", films[:3], [8, 8, 8])
    with CaptureQueriesContext(connection) as with_few:
        client.get(address)
    rate(mei, films[3:], [9, 9, 9])
    for name in ("wen", "ana"):
        rate(name, films, [9] * 6)
    with django_assert_num_queries(len(with_few)):
        assertContains(client.get(address), "Picture F")


def test_the_diary_shows_a_film_with_no_viewing_as_marked_on_its_day(mei, mei_client, films):
    rate(mei, films[:1], [8])
    rate(mei, films[1:], [8], viewings=(date(2024, 6, 2),))
    page = mei_client.get("/members/mei/diary/")

    entries = [card.viewing for *_, cards in page.context["months"] for card in cards]
    assert [(entry.date, entry.is_only_marked) for entry in entries] == [(date(2024, 6, 2), False), (MAY, True)]
    assertContains(page, "marked on this day", count=1)
    assertNotContains(page, "viewing=2024-05-01")
