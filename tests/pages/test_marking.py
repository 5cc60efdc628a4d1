import datetime
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film
from moviesite.merging.films import merge_films
from moviesite.pages.regions import SKIPPED_FILMS, Regions
from moviesite.pages.views import marks as views
from moviesite.pages.waiting_marks import WAITS_FOR
from moviesite.ratings.models import Mark, Review, Undo
from moviesite.ratings.quotas import MARKS
from moviesite.ratings.records import tags_of, viewings_of
from moviesite.ratings.services import change_tags, log_viewings, mark_watched, rate_film, set_privacy, wish_for
from moviesite.ratings.undo import UNDO_LASTS
from moviesite.ratings.writing import add_review
from tests.conftest import PASSWORD, signed_in
from tests.pages.documents import Document

SEEN_ON = datetime.date(2020, 2, 2)
CONTENTS = "your stars, 1 review, 1 viewing and 1 tag"


def click(client, film, **fields):
    """As the script posts."""
    return client.post(reverse("mark", args=[film.pk]), fields, headers={"HX-Request": "true"})


def submit(client, film, referer="", **fields):
    """As the plain form posts."""
    return client.post(reverse("mark", args=[film.pk]), fields, headers={"Referer": referer})


def sign_in(client):
    return client.post(reverse("account_login"), {"login": "mei", "password": PASSWORD}, follow=True)


def stored(member):
    return member.marks.values_list("status", "score", "private").first()


@pytest.fixture
def let_pass(monkeypatch):
    def move_clock(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return move_clock


@pytest.fixture
def full_mark(mei, omar, film):
    rate_film(mei, film, score=4)
    mark = log_viewings(mei, film, [SEEN_ON])
    add_review(mark, "Worth a rewatch", viewing=SEEN_ON).votes.create(member=omar)
    change_tags(mark, add=["rain"])
    return mark


def everything(member):
    mark = member.marks.get()
    reviews = list(mark.reviews.values_list("pk", "text", "viewing", "private", "votes__member"))
    return mark.status, mark.is_wished, mark.score, mark.date, viewings_of(mark), tags_of(mark), reviews


def press(client, page, **wanted):
    """Send the page's first form that can send these fields."""
    forms = Document(page.text, page.request["PATH_INFO"], "").forms
    sendable = ((form.address, fields) for form in forms for fields in form.submissions())
    address, fields = next(pair for pair in sendable if wanted.items() <= pair[1].items())
    return client.post(address, fields, follow=True)


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "rate", "score": 7},
        {"score": 1},
        {"action": "clear"},
        {"action": "wish"},
        {"action": "seen_today"},
        {"action": "remove_viewing", "date": SEEN_ON},
        {"action": "delete_review"},
        {"action": "remove_mark", "contents": CONTENTS},
    ],
)
def test_each_button_changes_the_mark_and_can_be_undone(mei_client, mei, film, full_mark, fields):
    before = everything(mei)

    reply = click(mei_client, film, review_id=full_mark.reviews.get().pk, **fields).json()
    assert not mei.marks.exists() or everything(mei) != before

    assert click(mei_client, film, **reply["undo"]).json()["score"] == 4
    assert everything(mei) == before


@pytest.mark.parametrize("actions", [("wish", "drop_wish"), ("drop_watched", "watched"), ("remove", "remove")])
def test_pressing_a_toggle_twice_keeps_everything_even_from_an_old_page(mei_client, mei, film, full_mark, actions):
    before = everything(mei)

    for action in actions:
        click(mei_client, film, action=action)

    assert everything(mei) == before


def test_a_seen_film_can_be_wished_for_and_stays_seen(mei_client, film, full_mark):
    reply = click(mei_client, film, action="wish").json()

    assert (reply["status"], reply["wished"], reply["score"]) == ("watched", True, 4)


def test_a_mark_that_holds_something_goes_only_by_its_own_act(mei_client, mei, film, full_mark):
    refusal = click(mei_client, film, action="drop_watched").json()
    assert CONTENTS in refusal["message"]
    question = mei_client.get(refusal["offer"]["link"])
    assertContains(question, f"With it will go {CONTENTS}.")

    add_review(full_mark, "Written in another tab")
    assertContains(press(mei_client, question, action="remove_mark"), "it has changed since you were asked")
    removed = press(mei_client, mei_client.get(refusal["offer"]["link"]), action="remove_mark")
    assert stored(mei) is None

    press(mei_client, removed, action="undo")
    assert mei.reviews.count() == 2


@pytest.mark.parametrize("fields", [{"score": 8}, {"action": "watched"}])
def test_marking_invents_no_viewing_but_offers_todays(mei_client, mei, film, fields):
    offer = click(mei_client, film, **fields).json()["offer"]
    assert viewings_of(mei.marks.get()) == []

    click(mei_client, film, **offer["fields"])

    assert viewings_of(mei.marks.get()) == [timezone.localdate()]
    assert click(mei_client, film, score=2).json()["offer"] is None


def test_today_is_offered_on_any_page_without_javascript(mei_client, mei, film):
    page = mei_client.get(submit(mei_client, film, "http://testserver/settings/", score=8).url)

    press(mei_client, page, action="seen_today")

    assert viewings_of(mei.marks.get()) == [timezone.localdate()]


def test_nobody_else_can_delete_or_reveal_a_review(omar_client, omar, mei, film, full_mark):
    set_privacy(mei, film, private=True)
    rate_film(omar, film, score=2)

    for action in ("delete_review", "unlock_review"):
        assert click(omar_client, film, action=action, review_id=mei.reviews.get().pk).status_code == 400

    assert mei.reviews.get().private


@pytest.mark.parametrize(
    ("private", "label", "action"), [(True, "Public review", "lock_review"), (False, "Private review", "unlock_review")]
)
def test_a_review_whose_privacy_differs_is_labelled_and_can_follow(mei_client, mei, film, private, label, action):
    add_review(rate_film(mei, film, score=8, private=private), "From the other copy")
    Review.objects.update(private=not private)
    page = mei_client.get(film.get_absolute_url())
    assertContains(page, label)

    assertNotContains(press(mei_client, page, action=action), label)
    assert mei.reviews.get().private == private


@pytest.mark.parametrize("happening", ["merge", "film deleted", "account deleted"])
def test_a_click_that_waits_for_another_writer_lands_well(transactional_db, mei, film, monkeypatch, happening):
    kept, client = Film.objects.create(title_en="The copy that stays"), signed_in(mei)
    looked_up, locked, perform = threading.Event(), threading.Event(), views.perform

    def perform_behind_the_writer(*arguments):
        looked_up.set()
        assert locked.wait(30)
        return perform(*arguments)

    def rate():
        try:
            return click(client, film, score=8)
        finally:
            connection.close()

    monkeypatch.setattr(views, "perform", perform_behind_the_writer)
    with ThreadPoolExecutor(1) as thread:
        reply = thread.submit(rate)
        assert looked_up.wait(30)
        with transaction.atomic():
            assert Film.objects.count() == 2  # Writers take turns, and this is ours.
            locked.set()
            {"merge": lambda: merge_films(kept, film), "film deleted": film.delete, "account deleted": mei.delete}[
                happening
            ]()

    if happening == "merge":
        assert reply.result().json()["score"] == 8
        assert Mark.objects.get().film == kept
    else:
        assert reply.result().status_code == 400
        assert "been deleted" in reply.result().json()["message"]


def test_undoing_a_first_rating_leaves_no_mark(mei_client, mei, film):
    undo = click(mei_client, film, score=8).json()["undo"]

    assert click(mei_client, film, **undo).json()["status"] == ""
    assert stored(mei) is None


def test_not_for_me_hides_a_film_until_undone(mei_client, mei, film):
    undo = click(mei_client, film, action="hide").json()["undo"]
    assert mei.hidden_films.get().film == film

    click(mei_client, film, **undo)
    assert not mei.hidden_films.exists()


def test_an_unseen_film_is_skipped_without_a_mark(mei_client, mei, film):
    click(mei_client, film, action="skip")

    assert mei_client.session[SKIPPED_FILMS] == [film.pk]
    assert stored(mei) is None


@pytest.mark.parametrize(
    "fields",
    [
        *({"score": score} for score in ("", 0, 11, -1, 3.5, "NaN", "five", "9" * 5000)),
        {"action": "explode", "score": 4},
        {"action": "undo"},
        {"action": "undo", "undo_id": "9" * 30},
        {"action": "delete_review"},
        {"action": "remove_viewing", "date": "soon"},
    ],
)
def test_bad_input_is_refused_with_a_reason(mei_client, mei, film, fields):
    rate_film(mei, film, score=6, private=True)

    response = click(mei_client, film, **fields)

    assert response.status_code == 400
    assert response.json()["message"]
    assert stored(mei) == ("watched", 6, True)


def test_a_plain_form_with_no_stars_says_what_is_missing(mei_client, film):
    response = submit(mei_client, film, action="rate")

    assertContains(mei_client.get(response.url), "Choose from half a star to five stars.")


def test_only_a_post_with_a_token_about_a_real_film_is_heard(mei_client, mei, film):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(mei)

    assert mei_client.get(reverse("mark", args=[film.pk]), {"score": 8}).status_code == 405
    assert click(strict, film, score=8).status_code == 403
    assert click(mei_client, Film(pk=film.pk + 1), score=8).status_code == 404
    assert stored(mei) is None


def test_an_undo_belongs_to_one_member(mei_client, omar_client, film):
    undo = click(mei_client, film, score=8).json()["undo"]
    click(omar_client, film, score=8)

    assert click(omar_client, film, **undo).status_code == 400
    assert Mark.objects.count() == 2


def test_an_undo_expires(mei_client, mei, film):
    undo = click(mei_client, film, score=8).json()["undo"]
    Undo.objects.update(created=timezone.now() - UNDO_LASTS)

    assert click(mei_client, film, **undo).json() == {"message": "That can no longer be undone."}
    assert stored(mei) == ("watched", 8, False)


def test_an_old_page_cannot_undo_a_review_written_since(mei_client, mei, film):
    undo = click(mei_client, film, score=8).json()["undo"]
    add_review(mei.marks.get(), "Worth a rewatch")

    assert click(mei_client, film, **undo).status_code == 400
    assert mei.reviews.get().text == "Worth a rewatch"


@pytest.mark.parametrize("action", ["rate", "clear", "wish", "watched", "seen_today", "undo"])
def test_a_stale_page_never_makes_a_private_mark_public(mei_client, mei, film, action):
    rate_film(mei, film, score=4)
    undo_id = click(mei_client, film, score=6).json()["undo"]["undo_id"]
    set_privacy(mei, film, private=True)

    reply = click(mei_client, film, action=action, score=8, private="false", undo_id=undo_id).json()

    assert reply["private"] is True
    assert mei.marks.get().private


@pytest.mark.parametrize("action", ["rate", "clear", "drop_wish"])
def test_a_click_under_a_lit_lock_leaves_the_mark_private(mei_client, mei, film, action):
    rate_film(mei, film, score=4)

    assert click(mei_client, film, action=action, score=8, private="true").json()["private"] is True
    assert mei.marks.get().private


def test_the_lock_works_both_ways_before_and_after_there_is_a_mark(mei_client, mei, film):
    assert click(mei_client, film, action="lock").json()["private"] is True
    assert stored(mei) is None
    click(mei_client, film, score=4)  # from a tab that was open before
    assert stored(mei) == ("watched", 4, True)

    for action, private in (("unlock", False), ("lock", True)):
        click(mei_client, film, action=action, private="true")
        assert stored(mei) == ("watched", 4, private)


def test_the_lock_stays_lit_when_its_mark_goes(mei_client, mei, film):
    wish_for(mei, film, private=True)

    for action in ("drop_wish", "watched"):
        assert click(mei_client, film, action=action).json()["private"] is True


@pytest.mark.parametrize(
    ("default", "sent", "private"),
    [(False, [], False), (True, [], True), (False, ["true"], True), (True, ["false"], False)],
)
def test_a_new_mark_takes_the_default_privacy_unless_told(mei_client, mei, film, default, sent, private):
    mei.private_by_default = default
    mei.save()

    click(mei_client, film, score=8, private=sent)

    assert stored(mei) == ("watched", 8, private)


def test_the_reply_draws_the_regions_asked_for(mei_client, film):
    box = f"score_box?film={film.pk}"

    regions = click(mei_client, film, score=8, live=[box, "progress", "../base"]).json()["regions"]

    assert "1 rating" in regions[box]
    assert "1 of 10" in regions["progress"]
    assert regions["../base"] == ""


def test_a_broken_panel_does_not_make_a_saved_mark_look_lost(mei_client, film, monkeypatch, caplog):
    monkeypatch.setattr(Regions, "people", lambda *_: 1 / 0)

    reply = click(mei_client, film, score=8, live=["people_panel", "progress"]).json()

    assert (reply["score"], list(reply["regions"])) == (8, ["progress"])
    assert "ZeroDivisionError" in caplog.text


def test_a_plain_form_returns_to_its_page(mei_client, film):
    page = "http://testserver/films/?order=best"

    assert submit(mei_client, film, page, score=8).url == page


@pytest.mark.parametrize("elsewhere", ["https://example.com/", "//example.com/", "javascript:alert(1)"])
def test_a_plain_form_never_leads_off_the_site(client, mei_client, film, elsewhere):
    assert submit(mei_client, film, elsewhere, score=8).url == film.get_absolute_url()
    assert submit(mei_client, film, score=8, next=elsewhere).url == film.get_absolute_url()
    assert submit(client, film, elsewhere, score=8).url == f"{reverse('account_login')}?next={film.get_absolute_url()}"


@pytest.mark.parametrize(
    ("fields", "mark"),
    [
        ({"score": 7}, ("watched", 7, True)),
        ({"action": "wish"}, ("wish", None, True)),
        ({"action": "watched"}, ("watched", None, True)),
    ],
)
def test_a_visitors_click_is_saved_once_they_sign_in(client, mei, film, fields, mark):
    mei.private_by_default = True
    mei.save()
    assert click(client, film, **fields).status_code == 401
    assert stored(mei) is None

    sign_in(client)

    assert stored(mei) == mark


def test_a_waiting_rating_fulfils_a_wish(client, mei, film):
    wish_for(mei, film, private=True)
    submit(client, film, score=7)

    assertContains(sign_in(client), "You gave In the Mood for Love 3.5 stars.")
    assert stored(mei) == ("watched", 7, True)


@pytest.mark.parametrize(("fields", "words"), [({"score": 2}, "is unchanged"), ({"action": "wish"}, "to see again")])
def test_a_waiting_click_takes_nothing_away_and_says_so(client, mei, film, fields, words):
    mark_watched(mei, film, score=9)
    submit(client, film, **fields)

    assertContains(sign_in(client), words)
    assert stored(mei) == ("watched", 9, False)


def test_a_visitor_cannot_leave_a_removal_waiting(client, mei, film):
    wish_for(mei, film)
    submit(client, film, action="remove_mark")

    sign_in(client)

    assert stored(mei) == ("wish", None, False)


def test_a_click_does_not_wait_for_whoever_signs_in_much_later(client, mei, film, let_pass):
    submit(client, film, score=7)
    let_pass(WAITS_FOR + 1)

    assertContains(sign_in(client), "Sign out")
    assert stored(mei) is None


def test_signing_in_works_when_the_waiting_film_is_gone(client, mei, film):
    submit(client, film, score=7)
    film.delete()

    assertContains(sign_in(client), "Sign out")


def test_signing_in_works_when_there_is_no_room_for_the_waiting_click(client, mei, film, monkeypatch):
    monkeypatch.setattr(MARKS, "most", 0)
    submit(client, film, score=7)

    assertContains(sign_in(client), "You can mark up to 0 films.")
    assert stored(mei) is None


def test_pressing_watched_twice_on_a_wish_leaves_the_wish_as_it_was(mei, mei_client, film):
    mei.marks.create(film=film, status="wish", marked_on="2020-02-02", date="2020-02-02", moment=5)
    for action in ("watched", "drop_watched"):
        mei_client.post(f"/films/{film.pk}/mark/", {"action": action})
    mark = mei.marks.get()
    assert (mark.status, mark.date.year, mark.moment) == ("wish", 2020, 5)
