"""A newcomer's first evening, by clicks and taps alone."""

import re

import pytest
from playwright.sync_api import expect

from moviesite.accounts.models import Member
from moviesite.accounts.services import follow
from tests.browser.widget import FILMS_PANEL, button, expect_stars, first_item, item, keys_in, star
from tests.conftest import PASSWORD

TO_RATE = ".live-to_rate"
REVIEW = "The noodles, the rain, and that cello."


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_from_joining_to_picking_a_film_with_a_new_friend(visit, check_page, club, film, phone):
    # Without motion, because a card that is fading in has too little contrast.
    page = visit("/", phone=phone, reduced_motion="reduce")
    crime = {one.pk for one in club.crime}

    def press(control):
        control.tap() if phone else control.click()

    def go(name, within=page):
        press(within.get_by_role("link", name=name).first)

    def arrive(heading):
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
        page.wait_for_load_state()

    # Join.
    go("Sign up")
    page.get_by_label("Username").fill("小美")
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    press(button(page, "Sign up"))

    # Rate what the first visit offers.
    arrive("Which of these have you seen?")
    newcomer = Member.objects.get(username="小美")
    for count in range(1, 7):
        key = keys_in(page, TO_RATE)[count]
        press(star(item(page, TO_RATE, key), 5 if key in crime else 1.5))
        expect(page.get_by_text(f"{count} of 10 films rated")).to_be_visible()
    check_page(page)
    go("See my suggestions")
    expect(page.locator(f"{FILMS_PANEL} .card").first).to_contain_text("Heist")
    check_page(page)

    # Search in pinyin.
    page.get_by_label("Search films").press_sequentially("huayang")
    suggestion = page.get_by_role("option", name=film.title)
    expect(suggestion).to_be_visible()
    press(suggestion)
    arrive(film.title)

    # Rate and review.
    widget = page.locator(".my-mark .mark")
    press(star(widget, 4.5))
    expect_stars(widget, 4.5)
    go("Add a review, dates or tags")
    page.get_by_role("textbox", name="Short review").fill(REVIEW)
    page.get_by_label("Tags, with commas").fill("香港，rain")
    check_page(page)
    press(button(page, "Save"))
    expect(page.locator(".reviews")).to_contain_text(REVIEW)
    mark = newcomer.marks.get(film=film)
    assert (mark.score, {tag.name for tag in mark.tags.all()}) == (9, {"香港", "rain"})

    # Make a list.
    press(page.get_by_text("Add to a list"))
    page.get_by_label("Name a new list").fill("Rainy nights")
    press(button(page, "Create list"))
    go("Rainy nights")
    arrive("Rainy nights")
    page.get_by_label("Find a film to add").fill("aa heist")
    press(page.get_by_role("button", name=re.compile("Add to list.*AA Heist")))
    expect(page.locator(".rows .title a")).to_have_text([film.title, "AA Heist"])
    check_page(page)

    # Compare with the best match, and follow them.
    go(re.compile("^People$"))
    arrive("People you may like")
    best = first_item(page, ".people")
    match = Member.objects.get(pk=best.get_attribute("data-key"))
    assert match in club.crime_fans
    go("in common", best)
    arrive(f"You and {match}")
    expect(page.get_by_role("img", name="Your stars against theirs")).to_be_visible()
    press(button(page, "Follow"))
    expect(button(page, "Unfollow")).to_be_visible()
    check_page(page)

    # They follow back, and the two pick a film.
    follow(match, newcomer)
    go("Watch together")
    arrive("Watch together")
    press(page.get_by_label(match.username))
    pick = page.locator("#results .card").first
    expect(pick.locator(".reason")).to_contain_text("None of you has seen it")
    picked = int(pick.get_attribute("data-key"))
    assert picked in crime
    assert not any(member.marks.filter(film=picked).exists() for member in (newcomer, match))
    press(button(pick, "Wish"))
    expect(pick.locator(".mark")).to_have_attribute("data-status", "wish")
    check_page(page)
    assert newcomer.marks.get(film=picked).status == "wish"
