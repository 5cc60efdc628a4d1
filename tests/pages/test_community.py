import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.catalog.models import Film
from moviesite.ratings.models import Report
from moviesite.ratings.services import rate_film, set_privacy
from moviesite.ratings.writing import add_review
from recommender.services.dismissals import dismiss, hide_film


def listed(client, path, **query):
    return [member.username for member in client.get(path, query).context["page"]]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("LIN", ["lin", "linda", "colin"]),
        ("@ｌｉｎｄａ", ["linda"]),
        ("美", ["小美"]),
        ("éLODIE", ["colin"]),
        ("é(", []),
        ("%", []),
        ("lind\0a", ["linda"]),
    ],
)
def test_members_are_found_by_any_part_of_either_name(client, db, query, found):
    for username, display_name in [("colin", "Élodie"), ("linda", ""), ("lin", ""), ("小美", "")]:
        Member.objects.create_user(username, display_name=display_name)
    assert listed(client, "/members/", q=query) == found


def test_blocked_and_deactivated_members_are_in_no_list(mei, omar, omar_client):
    others = [Member.objects.create_user(f"fan{number}") for number in range(4)]
    for other in others:
        follow(other, mei)
        follow(mei, other)
    block(omar, others[0])
    block(others[1], omar)
    Member.objects.filter(username="fan2").update(is_active=False)

    for path in ("/members/", "/members/mei/follows/", "/members/mei/followers/"):
        assert listed(omar_client, path, q="fan") == ["fan3"]
    for name in ("fan0", "fan1", "fan2", "%00"):
        assert omar_client.get(f"/members/{name}/follows/").status_code == 404


def test_follows_and_followers_are_told_apart(client, mei, omar):
    follow(mei, omar)
    assert (listed(client, "/members/mei/follows/"), listed(client, "/members/mei/followers/")) == (["omar"], [])


def test_following_in_place_turns_the_button_round(mei, omar_client):
    button = omar_client.post("/members/mei/relation/", {"action": "follow"}, headers={"HX-Request": "true"})
    assertContains(button, 'value="unfollow"')
    assertContains(omar_client.get("/members/", {"q": "mei"}), 'value="unfollow"')


def test_a_blocked_member_is_not_told_that_they_follow(mei, omar, omar_client):
    block(mei, omar)
    assertContains(omar_client.post("/members/mei/relation/", {"action": "follow"}, follow=True), "cannot follow")
    assert not omar.follows.exists()


@pytest.mark.parametrize("path", ["/", "/feed/"])
def test_a_friends_review_is_shown_as_text_while_it_is_public(mei, omar, omar_client, film, path):
    follow(omar, mei)
    add_review(rate_film(mei, film, score=9), "<i>Slow</i>")
    assertContains(omar_client.get(path), "&lt;i&gt;Slow")
    set_privacy(mei, film, private=True)
    assertNotContains(omar_client.get(path), "Slow")


def test_the_feed_goes_back_page_by_page(mei, omar, omar_client):
    follow(omar, mei)
    for day in range(20):
        mei.marks.create(film=Film.objects.create(title_en=f"Film {day}"), announced=day * 86_400)
    pages = [omar_client.get("/feed/", {"page": number}).context["page"] for number in ("junk", 2, 3)]
    assert [(len(page), page.has_next()) for page in pages] == [(8, True), (8, True), (4, False)]


def test_settings_are_saved_and_answered_in_the_new_language(mei, mei_client):
    chosen = {"display_name": "小美", "bio": "Rain", "language": "zh-hans", "time_zone": "Asia/Shanghai"}
    chosen |= {"private_by_default": True, "opted_out": True}
    assertContains(mei_client.post("/settings/", chosen, follow=True), '<html lang="zh-hans">')
    assert Member.objects.values(*chosen).get() == chosen


@pytest.mark.parametrize(
    "path",
    [
        "/feed/",
        "/members/?q=extra",
        "/members/admin/follows/",
        "/members/admin/followers/",
        "/settings/blocked/",
        "/settings/dismissed/",
        "/settings/hidden/",
        "/admin/ratings/report/",
    ],
)
def test_more_rows_cost_no_more_queries(admin_user, admin_client, django_assert_num_queries, path):
    def add_row(name):
        friend, film = Member.objects.create_user(name), Film.objects.create(title_en=name)
        follow(admin_user, friend)
        follow(friend, admin_user)
        dismiss(admin_user, friend)
        hide_film(admin_user, film)
        block(admin_user, Member.objects.create_user(f"{name}-twin"))
        Report.objects.create(
            reporter=admin_user, member=friend, review=add_review(rate_film(friend, film, score=5), "Fine")
        )

    add_row("extra0")
    with CaptureQueriesContext(connection) as with_one_row:
        admin_client.get(path)
    for number in range(1, 5):
        add_row(f"extra{number}")
    with django_assert_num_queries(len(with_one_row)):
        assertContains(admin_client.get(path), "extra4")
