import json
import time

import pytest
from django.test import Client
from django.urls import reverse
from pytest_django.asserts import assertContains

from moviesite.catalog.models import Film
from moviesite.pages.mark_actions import UNDO_LASTS
from moviesite.pages.regions import SKIPPED_FILMS, Regions
from moviesite.pages.waiting_marks import WAITS_FOR
from moviesite.ratings.models import Mark
from moviesite.ratings.services import change_mark, mark_film, rate_film, set_privacy
from tests.conftest import PASSWORD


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


@pytest.mark.parametrize(
    ("fields", "status", "score"),
    [
        ({"action": "rate", "score": 7}, "watched", 7),
        ({"score": 1}, "watched", 1),
        ({"action": "clear", "score": 4}, "watched", None),
        ({"action": "wish", "score": 4}, "wish", None),
        ({"action": "watched"}, "watched", 4),
        ({"action": "remove"}, "", None),
    ],
)
def test_each_button_changes_the_mark_and_can_be_undone(mei_client, mei, film, fields, status, score):
    rate_film(mei, film, score=4)
    change_mark(mei, film, review="Worth a rewatch", date="2020-02-02", moment=1_580_000_000)
    kept = mei.marks.values("status", "score", "review", "date", "moment")
    before = kept.get()

    reply = click(mei_client, film, **fields).json()
    assert (reply["status"], reply["score"]) == (status, score)
    assert stored(mei) == ((status, score, False) if status else None)

    assert click(mei_client, film, **reply["undo"]).json()["score"] == 4
    assert kept.get() == before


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
        {"action": "undo", "token": "made:up"},
        {"action": "privacy"},
        {"action": "privacy", "private": "perhaps"},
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


def test_an_undo_token_fits_one_member_and_one_film(mei_client, omar_client, film):
    other_film = Film.objects.create(title_en="2046")
    undo = click(mei_client, film, score=8).json()["undo"]
    click(omar_client, film, score=8)
    click(mei_client, other_film, score=8)

    assert click(omar_client, film, **undo).status_code == 400
    assert click(mei_client, other_film, **undo).status_code == 400
    assert Mark.objects.count() == 3


def test_an_undo_token_expires(mei_client, mei, film, let_pass):
    undo = click(mei_client, film, score=8).json()["undo"]
    let_pass(UNDO_LASTS + 1)

    assert click(mei_client, film, **undo).json() == {"message": "That can no longer be undone."}
    assert stored(mei) == ("watched", 8, False)


def test_an_old_page_cannot_undo_a_review_written_since(mei_client, mei, film):
    undo = click(mei_client, film, score=8).json()["undo"]
    change_mark(mei, film, review="Worth a rewatch")

    assert click(mei_client, film, **undo).status_code == 400
    assert mei.marks.get().review == "Worth a rewatch"


@pytest.mark.parametrize("action", ["rate", "clear", "wish", "watched", "undo"])
def test_a_stale_page_never_makes_a_private_mark_public(mei_client, mei, film, action):
    rate_film(mei, film, score=4)
    token = click(mei_client, film, score=6).json()["undo"]["token"]
    set_privacy(mei, film, private=True)

    reply = click(mei_client, film, action=action, score=8, private="false", token=token).json()

    assert reply["private"] is True
    assert mei.marks.get().private


def test_privacy_changes_both_ways_but_needs_a_mark(mei_client, mei, film):
    assert click(mei_client, film, action="privacy", private="true").status_code == 400
    rate_film(mei, film, score=4)

    for private in (True, False):
        click(mei_client, film, action="privacy", private=json.dumps(private))
        assert stored(mei) == ("watched", 4, private)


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
    mark_film(mei, film, Mark.Status.WISH, private=True)
    submit(client, film, score=7)

    assertContains(sign_in(client), "You gave In the Mood for Love 3.5 stars.")
    assert stored(mei) == ("watched", 7, True)


@pytest.mark.parametrize(("score", "fields"), [(9, {"score": 2}), (9, {"action": "wish"}), (None, {"action": "wish"})])
def test_a_waiting_click_takes_nothing_away_and_says_so(client, mei, film, score, fields):
    mark_film(mei, film, Mark.Status.WATCHED, score=score)
    submit(client, film, **fields)

    assertContains(sign_in(client), "your mark is unchanged")
    assert stored(mei) == ("watched", score, False)


def test_a_visitor_cannot_leave_a_removal_waiting(client, mei, film):
    mark_film(mei, film, Mark.Status.WISH)
    submit(client, film, action="remove")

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
