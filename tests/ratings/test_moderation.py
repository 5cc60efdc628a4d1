import datetime

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block
from moviesite.ratings.models import FilmList, Mark, Report
from moviesite.ratings.moderation import REPORTS_A_DAY
from tests.conftest import signed_in

QUEUE = "/admin/ratings/report/"


@pytest.fixture
def review(mei, film):
    return mei.marks.create(film=film, score=8, review="<b>They part</b>")


@pytest.fixture
def film_list(mei):
    return mei.lists.create(name="Cheap watches")


def report(client, query="", username="mei", reason="spam"):
    return client.post(f"/members/{username}/report/?{query}", {"reason": reason})


def act(client, action, *reports):
    return client.post(QUEUE, {"action": action, "_selected_action": [one.pk for one in reports]}, follow=True)


def test_reports_wait_in_the_queue_once_each_and_are_counted(omar_client, admin_client, review, film_list):
    for query in 2 * ["", f"mark={review.pk}", f"list={film_list.pk}"]:
        assertContains(omar_client.get(f"/members/mei/report/?{query}"), "up to 10 in 24 hours")
        report(omar_client, query)
    assertContains(admin_client.get("/admin/"), "3 reports waiting")
    assertContains(admin_client.get(QUEUE), "&lt;b&gt;They part")
    assertContains(admin_client.get(QUEUE), "Cheap watches")


def test_what_is_made_private_leaves_the_queue_and_cannot_be_reported(omar_client, admin_client, review, film_list):
    queries = [f"mark={review.pk}", f"list={film_list.pk}"]
    for query in queries:
        report(omar_client, query)
    Mark.objects.update(private=True)
    FilmList.objects.update(private=True)

    for text in ("They part", "Cheap watches", "waiting</strong>"):
        assertNotContains(admin_client.get(QUEUE), text)
    assert [admin_client.get(f"{QUEUE}{one.pk}/change/").status_code for one in Report.objects.all()] == [302, 302]
    assert [report(omar_client, query).status_code for query in queries] == [404, 404]


@pytest.mark.parametrize("query", ["mark=x", "mark=", f"list={10**30}", "mark=%00"])
def test_an_odd_id_is_not_found(omar_client, review, query):
    assert report(omar_client, query).status_code == 404


def test_a_member_cannot_report_themselves_but_can_report_whoever_blocked_them(mei, omar, mei_client, omar_client):
    block(mei, omar)
    report(mei_client)
    report(omar_client)
    assert Report.objects.get().reporter == omar


def test_the_limit_is_stated_and_lifts_after_a_day(omar_client, mei):
    for number in range(REPORTS_A_DAY):
        report(omar_client, username=Member.objects.create_user(f"spam{number}").username)
    assertContains(report(omar_client), "You have sent 10 reports in 24 hours")
    Report.objects.update(created=timezone.now() - datetime.timedelta(hours=25))
    report(omar_client)
    assert mei.reports_received.count() == 1


def test_dismissing_changes_nothing_else(omar_client, admin_client, review):
    report(omar_client, f"mark={review.pk}")
    assertNotContains(act(admin_client, "dismiss", Report.objects.get()), "They part")
    assertContains(admin_client.get(QUEUE, {"queue": "settled"}), "They part")


def test_removing_a_review_keeps_its_rating_and_settles_every_report_of_it(omar, omar_client, admin_client, review):
    review.votes.create(member=omar)
    for client in (omar_client, admin_client):
        report(client, f"mark={review.pk}")
    act(admin_client, "remove_content", Report.objects.first())
    review.refresh_from_db()
    assert (review.review, review.score, review.votes.count(), Report.objects.waiting().count()) == ("", 8, 0, 0)


def test_removing_a_list_keeps_the_record(omar_client, admin_client, film_list):
    report(omar_client, f"list={film_list.pk}")
    act(admin_client, "remove_content", Report.objects.get())
    assert (FilmList.objects.count(), Report.objects.get().state) == (0, "removed")


def test_flagging_a_spoiler_leaves_other_complaints_waiting(omar_client, admin_client, review):
    report(omar_client, f"mark={review.pk}", reason="spoiler")
    report(admin_client, f"mark={review.pk}", reason="abuse")
    act(admin_client, "flag_spoilers", Report.objects.get(reason="spoiler"))
    assert (Mark.objects.get().spoiler, Report.objects.waiting().get().reason) == (True, "abuse")


def test_a_deactivated_member_is_signed_out(omar_client, admin_client, mei_client):
    report(omar_client)
    act(admin_client, "deactivate_members", Report.objects.get())
    assert (mei_client.get("/settings/").status_code, Report.objects.get().state) == (302, "deactivated")


def test_an_admin_is_not_deactivated_from_a_report(omar_client, admin_client):
    report(omar_client, username="admin")
    assertContains(act(admin_client, "deactivate_members", Report.objects.get()), "Nothing was changed")


def test_staff_who_may_only_look_cannot_act(omar_client, mei):
    report(omar_client)
    staff = Member.objects.create_user("staff", is_staff=True)
    staff.user_permissions.add(Permission.objects.get(codename="view_report"))
    act(signed_in(staff), "dismiss", Report.objects.get())
    assert Report.objects.waiting().exists()
