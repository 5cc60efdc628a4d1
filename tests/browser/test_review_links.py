"""The links that lead to writing or removing a review."""

import datetime

import pytest
from playwright.sync_api import expect

from moviesite.ratings.services import log_viewings
from moviesite.ratings.writing import add_review
from tests.browser.widget import button

FIRST, SECOND = datetime.date(2020, 2, 2), datetime.date(2023, 5, 1)


@pytest.fixture(autouse=True)
def _seen_twice_and_reviewed_once(site, mei, film):
    add_review(log_viewings(mei, film, [FIRST, SECOND]), "The noodles", viewing=FIRST)


@pytest.mark.parametrize(
    ("path", "link", "viewing"),
    [
        ("/members/mei/diary/", "Edit:", SECOND),
        ("/films/{}/reviews/", "Write a review", None),
        ("/films/{}/reviews/?order=friends", "Write one", None),
    ],
)
def test_writing_anew_does_not_replace_an_earlier_review(visit, mei, film, path, link, viewing):
    page = visit(path.format(film.pk), mei)

    page.get_by_role("link", name=link).first.click()
    page.get_by_role("textbox", name="Short review").fill("The broth")
    button(page.locator(".record"), "Save").click()

    expect(page.locator(".notice")).to_contain_text("is saved")
    assert dict(mei.reviews.values_list("text", "viewing")) == {"The noodles": FIRST, "The broth": viewing}


@pytest.mark.parametrize("phone", [False, True])
def test_a_question_opens_below_its_link_which_stays_in_place(visit, mei, film, phone):
    page = visit(film.get_absolute_url(), mei, phone=phone)
    link = page.get_by_text("Delete…")
    link.scroll_into_view_if_needed()
    place = link.bounding_box()

    link.click()

    assert button(page, "Delete review").bounding_box()["y"] >= place["y"] + place["height"]
    assert link.bounding_box() == place
