import datetime

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import ValidationError
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block
from moviesite.core.errors import InputError
from moviesite.ratings.charts import weekly_chart
from moviesite.ratings.deleted_lists import delete_list, restore_list
from moviesite.ratings.models import FilmList, FilmScore, Mark, Report, Review
from moviesite.ratings.moderation import REPORTS_A_DAY
from moviesite.ratings.scores import recount_if_behind, watched_and_wished
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from moviesite.ratings.undo import undo, undoable
from moviesite.ratings.writing import add_review, edit_review
from tests.conftest import signed_in

QUEUE = "/admin/ratings/report/"


@pytest.fixture
def review(mei, film):
    return add_review(rate_film(mei, film, score=8), "<b>They part</b>")


@pytest.fixture
def film_list(mei):
    return mei.lists.create(name="Cheap watches")


def report(client, query="", username="mei", reason="spam"):
    return client.post(f"/members/{username}/report/?{query}", {"reason": reason})


def act(client, action, *reports):
    return client.post(QUEUE, {"action": action, "_selected_action": [one.pk for one in reports]}, follow=True)


def test_reports_wait_in_the_queue_once_each_and_are_counted(omar_client, admin_client, review, film_list):
    for query in 2 * ["", f"review={review.pk}", f"list={film_list.pk}"]:
        assertContains(omar_client.get(f"/members/mei/report/?{query}"), "up to 10 in 24 hours")
        report(omar_client, query)
    assertContains(admin_client.get("/admin/"), "3 reports waiting")
    assertContains(admin_client.get(QUEUE), "&lt;b&gt;They part")
    assertContains(admin_client.get(QUEUE), "Cheap watches")


def test_what_is_made_private_leaves_the_queue_and_cannot_be_reported(omar_client, admin_client, review, film_list):
    queries = [f"review={review.pk}", f"list={film_list.pk}"]
    for query in queries:
        report(omar_client, query)
    set_privacy(review.member, review.film, private=True)
    FilmList.objects.update(private=True)

    for text in ("They part", "Cheap watches", "waiting</strong>"):
        assertNotContains(admin_client.get(QUEUE), text)
    assert [admin_client.get(f"{QUEUE}{one.pk}/change/").status_code for one in Report.objects.all()] == [302, 302]
    assert [report(omar_client, query).status_code for query in queries] == [404, 404]


@pytest.mark.parametrize("query", ["review=x", "review=", f"list={10**30}", "review=%00"])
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
    report(omar_client, f"review={review.pk}")
    assertNotContains(act(admin_client, "dismiss", Report.objects.get()), "They part")
    assertContains(admin_client.get(QUEUE, {"queue": "settled"}), "They part")


def test_removing_a_review_keeps_its_rating_and_settles_every_report_of_it(omar, omar_client, admin_client, review):
    review.votes.create(member=omar)
    for client in (omar_client, admin_client):
        report(client, f"review={review.pk}")
    act(admin_client, "remove_content", Report.objects.first())
    assert (Review.objects.count(), Mark.objects.get().score, Report.objects.waiting().count()) == (0, 8, 0)


def test_removing_a_list_keeps_the_record(omar_client, admin_client, film_list):
    report(omar_client, f"list={film_list.pk}")
    act(admin_client, "remove_content", Report.objects.get())
    assert (FilmList.objects.count(), Report.objects.get().state) == (0, "removed")


def test_flagging_a_spoiler_leaves_other_complaints_waiting(omar_client, admin_client, review):
    report(omar_client, f"review={review.pk}", reason="spoiler")
    report(admin_client, f"review={review.pk}", reason="abuse")
    act(admin_client, "flag_spoilers", Report.objects.get(reason="spoiler"))
    assert (Review.objects.get().spoiler, Report.objects.waiting().get().reason) == (True, "abuse")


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


def remove_undoably(review):
    with undoable(review.member, review.film) as step:
        remove_mark(review.member, review.film)
    return step


def test_removing_a_mark_and_undoing_it_erases_no_report(omar_client, admin_client, mei, review):
    report(omar_client, f"review={review.pk}")

    step = remove_undoably(review)
    assertContains(admin_client.get(QUEUE), "They part")
    undo(mei, step.pk)

    assert Report.objects.waiting().get().review == mei.reviews.get()


def test_a_report_keeps_the_text_that_was_reported(omar_client, admin_client, review, film_list):
    for query in (f"review={review.pk}", f"list={film_list.pk}"):
        report(omar_client, query)
    edit_review(review.mark, review, text="Nothing to see")
    film_list.delete()

    for text in ("They part", "Nothing to see", "Cheap watches"):
        assertContains(admin_client.get(QUEUE), text)


def test_a_removed_review_comes_back_neither_by_undo_nor_by_saving_it_again(omar_client, admin_client, mei, review):
    report(omar_client, f"review={review.pk}")
    step = remove_undoably(review)
    act(admin_client, "remove_content", Report.objects.get())

    undo(mei, step.pk)
    with pytest.raises(ValidationError, match="An admin has removed"):
        add_review(mei.marks.get(), review.text)

    assert (mei.marks.get().score, mei.reviews.count()) == (8, 0)


@pytest.mark.parametrize("author_blocks", [True, False])
def test_a_block_stops_neither_a_report_nor_its_reading(
    mei, omar, omar_client, admin_user, admin_client, review, film_list, author_blocks
):
    for other in (omar, admin_user):
        block(*((mei, other) if author_blocks else (other, mei)))
    assertContains(omar_client.get("/members/mei/"), "/members/mei/report/", status_code=403)

    for query in (f"review={review.pk}", f"list={film_list.pk}"):
        form = omar_client.get(f"/members/mei/report/?{query}")
        assertNotContains(form, "They part")
        assertNotContains(form, "Cheap watches")
        report(omar_client, query)

    links = {
        f"/admin/ratings/review/{review.pk}/change/": "They",
        f"/admin/ratings/filmlist/{film_list.pk}/change/": "Cheap",
    }
    for link, text in links.items():
        assertContains(admin_client.get(QUEUE), link)
        assertContains(admin_client.get(link), text)


def test_a_deactivated_member_counts_in_no_score_until_they_are_back(omar, omar_client, admin_client, mei, review):
    film = review.film
    rate_film(omar, film, score=10)
    report(omar_client)

    act(admin_client, "deactivate_members", Report.objects.get())
    assert (FilmScore.objects.get().mean, watched_and_wished(film), weekly_chart()) == (10, {"watched": 1}, [])
    recount_if_behind()
    assert FilmScore.objects.get().mean == 10

    mei.save()
    assert FilmScore.objects.get().mean == 9


def test_a_list_that_is_deleted_and_put_back_can_still_be_removed_for_good(omar_client, admin_client, mei, film_list):
    report(omar_client, f"list={film_list.pk}")
    restore_list(mei, copy := delete_list(film_list))

    act(admin_client, "remove_content", Report.objects.get())

    with pytest.raises(InputError):
        restore_list(mei, copy)
    assert not mei.lists.exists()
