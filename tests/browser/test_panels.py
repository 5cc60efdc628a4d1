import re

import pytest
from playwright.sync_api import expect

from moviesite.accounts.models import Member
from moviesite.accounts.services import follow
from moviesite.ratings.services import rate_film
from tests.browser.widget import (
    FILMS_PANEL,
    PEOPLE_PANEL,
    button,
    expect_stars,
    first_item,
    item,
    keys_in,
    leave_cards,
    page_loads,
    press,
    star,
    stop_clock,
    stored,
    toast,
)
from tests.conftest import PASSWORD

FILMS_PAGE, TO_RATE = ".live-films_page", ".live-to_rate"
LONG_AFTER = 5000  # milliseconds


@pytest.fixture
def fan(mei, club):
    """mei, who likes crime films and not cartoons."""
    for film, score in zip([*club.crime[:4], *club.cartoons[:2]], (10, 9, 10, 8, 2, 3), strict=True):
        rate_film(mei, film, score=score)
    return mei


def layout(page):
    """Where every card, person and heading is on the page."""
    return page.locator(".card, .person, h2, footer").evaluate_all(
        """(all) => all.map((each) => each.getBoundingClientRect())
            .map((box) => [box.x, box.y + scrollY, box.width, box.height].map(Math.round))"""
    )


def ids(things):
    return {thing.pk for thing in things}


def test_a_newcomer_signs_up_rates_and_sees_both_panels_change(visit, club, check_page):
    page = visit("/accounts/signup/")
    for name, value in (("username", "nadia"), ("password1", PASSWORD), ("password2", PASSWORD)):
        page.locator(f"[name={name}]").fill(value)
    press(page, "Enter")
    page.wait_for_url("**/welcome/")
    loads, before = page_loads(page), layout(page)
    films, people = keys_in(page, ".live-films_aside"), keys_in(page, PEOPLE_PANEL)

    for count in range(1, 5):
        key = keys_in(page, TO_RATE)[0]
        star(item(page, TO_RATE, key), 5 if key in ids(club.cartoons) else 1).click()
        expect(page.locator(".live-progress")).to_contain_text(f"{count} of 10")
        leave_cards(page)
        expect(item(page, TO_RATE, key)).to_have_count(0)

    assert films != keys_in(page, ".live-films_aside")
    assert len(ids(club.cartoons).intersection(keys_in(page, ".live-films_aside"))) >= 8
    assert people != keys_in(page, PEOPLE_PANEL)
    assert keys_in(page, PEOPLE_PANEL)[0] in ids(club.cartoon_fans)
    assert layout(page) == before
    assert not loads
    assert Member.objects.get(username="nadia").marks.count() == 4
    check_page(page)


@pytest.mark.parametrize("phone", [False, True])
def test_a_marked_film_gives_up_its_place_and_nothing_moves(visit, fan, phone):
    page = visit("/", fan, phone=phone)
    loads, before = page_loads(page), layout(page)

    for control in ("[value='9']", "[value=wish]", "[value=hide]"):
        films, card = keys_in(page, FILMS_PANEL), first_item(page, FILMS_PANEL)
        target = card.locator(f".mark {control}")
        target.tap() if phone else target.click()
        if control != "[value=hide]":
            leave_cards(page, phone=phone)
        expect(card).to_have_count(0)
        now = keys_in(page, FILMS_PANEL)
        assert len(set(now)) == 10
        assert all(now[at] == key for at, key in enumerate(films) if key in now)
        assert layout(page) == before

    assert stored(fan)[-2:] == [("watched", 4.5, False), ("wish", None, False)]
    assert fan.hidden_films.count() == 1
    button(toast(page), "Undo").click()
    expect(card).to_be_visible()
    assert not fan.hidden_films.exists()
    assert not loads


def test_a_card_stays_while_the_keyboard_walks_its_stars(visit, fan):
    page = visit("/", fan)
    stop_clock(page)
    card = first_item(page, FILMS_PANEL)
    card.locator(".title a").focus()
    press(page, "Tab")

    for steps, stars in ((3, 2), (4, 4)):
        press(page, "ArrowRight", steps)
        page.clock.run_for(500)
        expect_stars(card.locator(".mark"), stars)
        page.clock.run_for(LONG_AFTER)
        expect(star(card, stars)).to_be_focused()
    press(page, "Tab")
    page.clock.run_for(LONG_AFTER)
    press(page, "Escape")
    expect(star(card, 4)).to_be_focused()
    page.mouse.click(5, 300)
    page.clock.run_for(LONG_AFTER)
    expect(card).to_have_count(0)
    assert stored(fan)[-1] == ("watched", 4, False)


@pytest.mark.parametrize("phone", [False, True])
def test_a_card_stays_under_the_pointer_for_a_second_click(visit, fan, phone):
    page = visit("/", fan, phone=phone)
    stop_clock(page)
    card = first_item(page, FILMS_PANEL)

    for stars in (4, 5):
        star(card, stars).tap() if phone else star(card, stars).click()
        expect_stars(card.locator(".mark"), stars)
        page.clock.run_for(LONG_AFTER)
    card.get_by_label("Private").check()
    expect(toast(page)).to_contain_text("Only you")
    assert stored(fan)[-1] == ("watched", 5, True)

    leave_cards(page, phone=phone)
    page.clock.run_for(LONG_AFTER)
    expect(card).to_have_count(0)


@pytest.mark.parametrize("method", ["pearson", "item"])
def test_a_classic_tab_stays_in_order_after_a_rating(visit, fan, method):
    page = visit(f"/for-you/?method={method}", fan)
    card = first_item(page, FILMS_PAGE)

    star(card, 0.5).click()
    leave_cards(page)
    expect(card).to_have_count(0)

    shown = keys_in(page, FILMS_PAGE), keys_in(page, PEOPLE_PANEL)
    page.reload()
    assert shown == (keys_in(page, FILMS_PAGE), keys_in(page, PEOPLE_PANEL))


def test_every_copy_of_a_widget_follows_and_a_tick_outlives_a_redraw(visit, fan, club):
    page = visit("/", fan)
    stop_clock(page)
    shelved = keys_in(page, ".shelf")
    key = next(key for key in keys_in(page, FILMS_PANEL) if key in shelved)
    in_panel, on_shelf = item(page, FILMS_PANEL, key).locator(".mark"), item(page, ".shelf", key).first.locator(".mark")
    other = item(page, FILMS_PANEL, next(other for other in reversed(keys_in(page, FILMS_PANEL)) if other != key))

    in_panel.get_by_label("Private").check()
    button(other, "Not for me").click()
    expect(other).to_have_count(0)
    expect(in_panel.get_by_label("Private")).to_be_checked()
    star(on_shelf, 3).click()
    expect_stars(on_shelf, 3)
    assert stored(fan)[-1] == ("watched", 3, True)
    expect(in_panel).to_have_count(0)

    button(toast(page), "Undo").click()
    expect_stars(on_shelf, None)
    star(in_panel, 5).click()
    expect_stars(in_panel, 5)
    expect_stars(on_shelf, 5)


def test_following_and_dismissing_refill_the_people_panel(visit, fan):
    page = visit("/", fan)
    loads, before = page_loads(page), layout(page)
    key = keys_in(page, PEOPLE_PANEL)[0]

    button(item(page, PEOPLE_PANEL, key), "Follow").press("Enter")
    expect(item(page, PEOPLE_PANEL, key)).to_have_count(0)
    person = first_item(page, PEOPLE_PANEL)
    expect(button(person, "Follow")).to_be_focused()
    person.get_by_role("button", name="Do not suggest").click()
    expect(person).to_have_count(0)

    assert [row.other_id for row in fan.follows.all()] == [key]
    assert layout(page) == before
    assert not loads

    page.context.clear_cookies(name="sessionid")
    button(first_item(page, PEOPLE_PANEL), "Follow").click()
    expect(toast(page)).to_contain_text("you are signed out")
    assert layout(page) == before


def test_filters_apply_in_place_and_outlast_marks_and_tabs(visit, fan, club, check_page):
    page = visit("/for-you/", fan)
    loads = page_loads(page)

    page.get_by_label("Genre").select_option(label="Animation")
    expect(page.locator(FILMS_PAGE)).to_have_attribute("data-live", re.compile("genre="))
    expect(button(page, "Save")).to_have_count(0)
    wished = first_item(page, FILMS_PAGE)
    button(wished, "Wish").click()
    leave_cards(page)
    expect(wished).to_have_count(0)
    assert len(ids(club.cartoons).intersection(keys_in(page, FILMS_PAGE))) == 10

    page.get_by_label("From my wish list").check()
    expect(page.locator(f"{FILMS_PAGE} .card")).to_have_count(1)
    expect(wished).to_be_visible()
    page.get_by_label("From my wish list").uncheck()
    page.get_by_label("Decade").select_option("1990")
    expect(page.locator(FILMS_PAGE)).to_contain_text("fits these filters")
    page.get_by_label("Genre").select_option("")
    page.get_by_label("From popular to obscure").press("End")
    expect(page.locator(FILMS_PAGE)).to_have_attribute("data-live", re.compile(r"\?decade=1990&obscurity=1"))
    assert not loads

    page.get_by_text("Compare with textbook methods").click()
    for tab in ("Pearson", "Cosine", "Item-based"):
        with page.expect_navigation():
            page.locator(".tabs").get_by_role("link", name=tab).click()
        expect(page.locator(".tabs [aria-current=page]")).to_have_text(tab)
        expect(page.get_by_label("Decade")).to_have_value("1990")
        assert set() < set(keys_in(page, FILMS_PAGE)) <= ids(club.crime)

    first, second = (item(page, FILMS_PAGE, key) for key in keys_in(page, FILMS_PAGE)[:2])
    second.locator("summary").click()
    button(first, "Not for me").click()
    expect(first).to_have_count(0)
    expect(second.locator(".working table")).to_be_visible()
    expect(page.locator(".working[open]")).to_have_count(2)
    check_page(page)


def test_the_first_visit_skips_unseen_films_and_finds_favourites(visit, mei, club, check_page):
    page = visit("/welcome/", mei, phone=True)
    unseen = first_item(page, TO_RATE)

    button(unseen, "Haven't seen").tap()
    expect(unseen).to_have_count(0)
    assert len(keys_in(page, TO_RATE)) == 10

    page.get_by_label("Or look for a favourite").fill("CC Heist")
    found = item(page, "#found", club.crime[2].pk).locator(".mark")
    star(found, 2.5).tap()
    expect_stars(found, 2.5)
    expect(page.locator(".live-progress")).to_contain_text("1 of 10")
    assert stored(mei) == [("watched", 2.5, False)]
    check_page(page)


def test_watching_together_suggests_films_that_neither_has_seen(visit, fan, club, check_page):
    friend = club.crime_fans[0]
    follow(fan, friend)
    follow(friend, fan)
    page = visit("/", fan, language="zh-CN")
    with page.expect_navigation():
        page.get_by_role("link", name="一起看").click()
    loads = page_loads(page)

    page.get_by_label(friend.username).check()

    expect(page.locator("#results .reason").first).to_contain_text("大家都没看过")
    seen = {mark.film_id for member in (fan, friend) for mark in member.marks.all()}
    assert keys_in(page, "#results")[0] in ids(club.crime)
    assert seen.isdisjoint(keys_in(page, "#results"))
    assert not loads
    check_page(page)
