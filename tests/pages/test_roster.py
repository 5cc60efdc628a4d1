import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.ratings import feed
from moviesite.ratings.favourites import set_favourites
from moviesite.ratings.services import rate_film, wish_for
from tests.api.conftest import Script
from tests.conftest import signed_in


@pytest.fixture
def crowd(mei, film):
    """Each wishes for the film, and mei may learn that only of `open` and `again`."""
    names = ["open", "again", "secretive", "blocked", "blocker", "gone"]
    members = {name: Member.objects.create_user(name) for name in names}
    rate_film(members["again"], film, score=8)
    for name, member in members.items():
        wish_for(member, film, private=name == "secretive")
    block(mei, members["blocked"])
    block(members["blocker"], mei)
    Member.objects.filter(username="gone").update(is_active=False)
    return members


def test_the_roster_has_everyone_with_their_match_and_favourites(club):
    reader, alike, unlike, aloof = club.crime_fans[0], club.crime_fans[1], *club.cartoon_fans[:2]
    set_favourites(unlike, club.cartoons[:2])
    aloof.opted_out = True
    aloof.save()

    pages = [signed_in(reader).get("/members/", {"page": number}) for number in (1, 2)]
    listed = {one["username"]: one for one in Script(reader).items("members", limit=100)}

    assert [member.username for page in pages for member in page.context["page"]] == list(listed)
    assert len(listed) == 24
    assert listed[alike.username]["match_percent"] > listed[unlike.username]["match_percent"]
    assert listed[aloof.username]["match_percent"] is listed[reader.username]["match_percent"] is None
    assert [film["id"] for film in listed[unlike.username]["favourites"]] == [film.pk for film in club.cartoons[:2]]
    assertContains(pages[0], f"{listed[unlike.username]['match_percent']}% match")
    assertContains(pages[0], club.cartoons[1].get_absolute_url())


def test_a_film_says_who_wants_to_see_it(mei, mei_client, film, crowd):
    page = mei_client.get(film.get_absolute_url())
    assert page.context["wishers"] == [crowd["again"], crowd["open"]]
    assertContains(page, "4 people want to see it")
    assert list(mei_client.get(f"/films/{film.pk}/wishers/").context["page"]) == page.context["wishers"]
    assert [one["username"] for one in Script(mei).items(f"films/{film.pk}/wishers")] == ["again", "open"]


@pytest.mark.parametrize("is_large", [False, True])
def test_the_clubs_activity_needs_no_follows_and_is_at_home_on_a_small_site(
    mei, mei_client, film, crowd, monkeypatch, is_large
):
    def doers(address):
        return {activity.member.username for activity in mei_client.get(address).context["activities"]}

    if is_large:
        monkeypatch.setattr("moviesite.accounts.club.first_active_members.rows", lambda: [(n,) for n in range(101)])
    rate_film(mei, film, score=5)
    follow(mei, crowd["open"])

    assert (doers("/feed/club/"), doers("/feed/")) == ({"open", "again"}, {"open"})
    assert doers("/") == ({"open"} if is_large else {"open", "again"})
    assert {one["member"]["username"] for one in Script(mei).items("activity")} == {"open", "again"}
    assert [one["marks"][0]["status"] for one in Script(mei).items("activity", of="friends")] == ["wish"]


def test_an_empty_club_says_what_will_appear(mei, mei_client, film):
    assert feed.club_feed(mei, 5) == []
    assertContains(mei_client.get("/feed/club/"), "What the other members watch")
    assertNotContains(mei_client.get(film.get_absolute_url()), 'id="wishers"')


@pytest.mark.parametrize("path", ["/members/", "/feed/club/", "/films/{}/", "/films/{}/wishers/", "/api/v1/members"])
def test_more_members_cost_no_more_queries(mei_client, film, django_assert_num_queries, path):
    def add_member(name):
        wish_for(member := Member.objects.create_user(name), film)
        set_favourites(member, [film])

    add_member("extra0")
    mei_client.get(address := path.format(film.pk))
    with CaptureQueriesContext(connection) as with_one:
        mei_client.get(address)
    for number in range(1, 5):
        add_member(f"extra{number}")
    with django_assert_num_queries(len(with_one)):
        assertContains(mei_client.get(address), "extra4")
