import datetime
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.ratings.models import Vote
from moviesite.ratings.services import rate_film, set_privacy
from moviesite.ratings.writing import add_review


def reviewed(film, name, text, **fields):
    member = Member.objects.create_user(name)
    return member.marks.create(film=film).reviews.create(member=member, film=film, text=text, **fields)


def reviews_on(client, film, order=""):
    return re.findall(r'class="review">(\w+)', client.get(f"/films/{film.pk}/reviews/", {"order": order}).text)


@pytest.mark.parametrize(("zone", "day"), [("Asia/Shanghai", 2), ("America/Los_Angeles", 1)])
def test_a_mark_is_dated_by_the_members_own_calendar(mei, mei_client, film, monkeypatch, zone, day):
    monkeypatch.setattr(timezone, "now", lambda: datetime.datetime(2024, 3, 1, 20, tzinfo=datetime.UTC))
    mei_client.cookies["time_zone"] = zone
    mei_client.post(f"/films/{film.pk}/mark/", {"score": 8})
    assert mei.marks.get().date == datetime.date(2024, 3, day)


def test_reviews_come_by_votes_by_date_or_from_friends(mei, mei_client, film):
    old, middle = reviewed(film, "a", "Old", moment=1), reviewed(film, "b", "Middle", moment=2)
    reviewed(film, "c", "New", moment=3)
    reviewed(film, "d", "Hidden", moment=4, private=True)
    block(reviewed(film, "e", "Blocked", moment=5).member, mei)
    follow(mei, middle.member)
    mei_client.post(f"/reviews/{old.pk}/vote/", {"useful": "true"})

    assert reviews_on(mei_client, film) == ["Old", "New", "Middle"]
    assert reviews_on(mei_client, film, "newest") == ["New", "Middle", "Old"]
    assert reviews_on(mei_client, film, "friends") == ["Middle"]


def test_a_vote_counts_once_can_be_taken_back_and_is_never_ones_own(mei, mei_client, film):
    theirs, own = reviewed(film, "a", "Theirs"), add_review(rate_film(mei, film, score=8), "Mine")
    for review in (theirs, theirs, own):
        mei_client.post(f"/reviews/{review.pk}/vote/", {"useful": "true"})
    assert Vote.objects.get().review == theirs
    mei_client.post(f"/reviews/{theirs.pk}/vote/", {"useful": "false"})
    assert not Vote.objects.exists()


def test_each_review_of_a_member_has_its_own_votes(mei_client, film):
    first = reviewed(film, "a", "First", moment=1)
    add_review(first.mark, "Second")
    mei_client.post(f"/reviews/{first.pk}/vote/", {"useful": "true"})
    assert (reviews_on(mei_client, film), reviews_on(mei_client, film, "newest")) == (
        ["First", "Second"],
        ["Second", "First"],
    )


def test_a_public_review_shows_nothing_of_a_private_mark(client, film):
    review = reviewed(film, "a", "Public")
    rate_film(review.member, film, score=8)
    set_privacy(review.member, film, private=True)
    review.save()  # as a merge with a private copy leaves it
    for address in (f"/films/{film.pk}/reviews/", "/members/a/reviews/", "/members/a/"):
        assertContains(client.get(address), "Public</p>")
        assertNotContains(client.get(address), 'class="stars s8"')


def test_a_spoiler_is_folded(client, film):
    reviewed(film, "a", "They never meet again", spoiler=True)
    assertContains(client.get(film.get_absolute_url()), "gives away the plot</summary>They never")


def test_the_page_shows_predicted_stars_and_what_matches_gave(club, mei, mei_client):
    for film in club.crime[:4]:
        rate_film(mei, film, score=10)
    page = mei_client.get(club.crime[9].get_absolute_url())
    assertContains(page, "Your predicted stars")
    assert re.search(r'id="matches">.*?/members/(\w+?)\d+/', page.text, re.DOTALL)[1] == "sleuth"
    assert len(re.findall(r"about \d+% match", page.text)) == page.text.count("% match") > 0
    assertNotContains(mei_client.get(club.crime[0].get_absolute_url()), "Your predicted stars")


@pytest.mark.parametrize("part", ["", "reviews/"])
def test_more_reviews_cost_no_more_queries(mei_client, film, part, django_assert_num_queries):
    reviewed(film, "first", "Worth a rewatch")
    mei_client.get(film.get_absolute_url() + part)
    with CaptureQueriesContext(connection) as with_one:
        mei_client.get(film.get_absolute_url() + part)
    for number in range(4):
        reviewed(film, f"other{number}", "Worth a rewatch")
    with django_assert_num_queries(len(with_one)):
        response = mei_client.get(film.get_absolute_url() + part)
    assertContains(response, "Worth a rewatch", count=5)
