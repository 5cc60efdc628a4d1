"""The member's record on a film's page, and the form beside the widget."""

import datetime

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from moviesite.ratings.records import viewings_of
from moviesite.ratings.services import log_viewings, rate_film, wish_for
from moviesite.ratings.writing import add_review
from tests.browser.widget import SlowServer, button, expect_stars, press, star, stored, toast

SEEN_ON = datetime.date(2020, 2, 2)


@pytest.fixture
def mark(mei, film):
    rate_film(mei, film, score=8)
    mark = log_viewings(mei, film, [SEEN_ON])
    add_review(mark, "The noodles", viewing=SEEN_ON)
    return mark


def open_form(page, link="Add a review, dates or tags"):
    with page.expect_response("**/edit/*"):
        page.get_by_role("link", name=link, exact=True).click()
    text = page.get_by_role("textbox", name="Short review")
    expect(text).to_be_focused()
    return text


def save(page):
    button(page.locator(".record"), "Save").click()
    expect(page.locator(".notice")).to_contain_text("is saved")
    page.wait_for_load_state()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_review_written_after_a_click_on_the_lock_is_private(visit, mei, film, scripts):
    page = visit(film.get_absolute_url(), mei, java_script_enabled=scripts)
    widget = page.locator(".my-mark .mark")
    (widget.get_by_label("Private") if scripts else button(widget, "Private")).click()
    expect(page.get_by_text("Only you will see")).to_be_visible()

    page.get_by_role("link", name="Add a review").click()
    expect(page.locator(".record [name=private]")).to_be_checked()
    page.get_by_role("textbox", name="Short review").fill("Mine")
    save(page)

    assert mei.reviews.get().private


def test_the_form_and_the_widget_share_one_lock(visit, mei, film):
    page = visit(film.get_absolute_url(), mei)
    open_form(page)
    widget, box = page.locator(".my-mark .mark"), page.locator(".record [name=private]")

    box.check()
    expect(widget.get_by_label("Private")).to_be_checked()
    star(widget, 3).click()
    expect_stars(widget, 3)
    assert stored(mei) == [("watched", 3, True)]

    widget.get_by_label("Private").uncheck()
    expect(toast(page)).to_contain_text("is public")
    expect(box).not_to_be_checked()


def test_stars_clicked_beside_an_open_form_are_saved_with_it(visit, mei, film):
    wish_for(mei, film)
    page = visit(film.get_absolute_url(), mei)
    open_form(page).fill("At last")
    page.get_by_label("Date of another viewing").fill(SEEN_ON.isoformat())
    page.get_by_label("The review is about").select_option("added")
    server = SlowServer(page)

    star(page.locator(".my-mark .mark"), 4).click()
    button(page.locator(".record"), "Save").click()
    server.answer()

    expect(page.locator(".own-review")).to_contain_text("About the viewing on 2020-02-02")
    assert (stored(mei), viewings_of(mei.marks.get())) == ([("watched", 4, False)], [SEEN_ON])


def test_a_draft_outlasts_other_forms_and_reloads_but_not_signing_out(visit, mei, film, mark):
    page = visit(film.get_absolute_url(), mei)
    text = open_form(page, "Write another review")
    text.fill("Half a thought")

    expect(open_form(page, "Edit")).to_have_value("The noodles")
    page.reload()
    expect(open_form(page, "Write another review")).to_have_value("Half a thought")
    save(page)
    expect(page.locator(".own-review")).to_have_count(2)
    expect(open_form(page, "Write another review")).to_have_value("")

    text.fill("A secret")
    button(page, "Sign out").click()
    expect(page.get_by_role("link", name="Sign in").first).to_be_visible()
    page.wait_for_load_state()
    assert "A secret" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@pytest.mark.parametrize("phone", [False, True])
def test_a_review_and_a_viewing_are_removed_by_their_own_acts_and_come_back(visit, mei, film, mark, phone, check_page):
    page = visit(film.get_absolute_url(), mei, phone=phone)

    page.get_by_text("Delete…").click()
    check_page(page)
    button(page, "Delete review").click()
    expect(page.get_by_text("The noodles")).to_have_count(0)
    press(page, "Control+z")
    expect(page.get_by_text("The noodles")).to_have_count(2)

    page.get_by_text("Remove…").click()
    button(page, "Remove viewing").click()
    expect(page.locator(".own-viewing")).to_have_count(0)
    button(toast(page), "Undo").click()
    expect(page.locator(".own-viewing")).to_have_count(1)
    assert mei.reviews.get().viewing == SEEN_ON


def test_switching_watched_off_offers_a_removal_that_one_key_undoes(visit, mei, film, mark, expect_error, check_page):
    expect_error("status of 400")
    page = visit(film.get_absolute_url(), mei)
    widget = page.locator(".my-mark .mark")

    button(widget, "Watched").click()
    expect(toast(page)).to_contain_text("your stars, 1 review and 1 viewing")
    check_page(page)
    button(toast(page), "Remove mark…").click()
    button(page, "Remove mark").click()
    expect_stars(widget, None)
    expect(page.locator(".notice")).to_be_focused()
    check_page(page)
    press(page, "Tab")
    expect(button(page.locator(".notice"), "Undo")).to_be_focused()
    press(page, "Control+z")

    expect_stars(widget, 4)
    assert mei.reviews.get().text == "The noodles"


def test_today_is_one_click_after_the_stars(visit, mei, film):
    page = visit(film.get_absolute_url(), mei, timezone_id="UTC")

    star(page.locator(".my-mark .mark"), 4).click()
    button(toast(page), "I saw it today").click()

    expect(page.locator(".own-viewing")).to_have_count(1)
    assert viewings_of(mei.marks.get()) == [timezone.now().date()]
