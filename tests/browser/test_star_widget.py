import pytest
from django.db.models.signals import post_save
from playwright.sync_api import expect

from moviesite.ratings.models import Mark
from moviesite.ratings.services import rate_film
from tests.browser.widget import SlowServer, button, expect_stars, page_loads, press, star, stop_clock, stored, toast
from tests.conftest import PASSWORD


@pytest.fixture
def open_film(visit, film):
    def open_page(member=None, **options):
        page = visit(film.get_absolute_url(), member, **options)
        return page, page.locator(".my-mark .mark")

    return open_page


@pytest.fixture
def saved_privacy():
    """Whether a mark was private, each time that one was written."""
    history = []

    def note(instance, **_):
        history.append(instance.private)

    post_save.connect(note, Mark)
    yield history
    post_save.disconnect(note, Mark)


def lit_halves(widget):
    colours = widget.locator("[name=score]").evaluate_all(
        "(halves) => halves.map((half) => getComputedStyle(half).backgroundColor)"
    )
    return colours.count(colours[0])


def sign_in(page):
    page.locator("[name=login]").fill("mei")
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[name=password]").press("Enter")


def test_the_pointer_previews_half_stars_and_a_click_rates(open_film, mei, check_page):
    page, widget = open_film(mei)
    loads, verdict = page_loads(page), widget.locator(".verdict")

    widget.get_by_role("radio", name="3.5 stars").hover()
    expect(verdict).to_have_text("3.5 Good")
    assert lit_halves(widget) == 7
    page.mouse.move(0, 0)
    expect(verdict).to_be_empty()

    star(widget, 4.5).click()
    expect_stars(widget, 4.5)
    expect(button(widget, "Watched")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".live-score_box")).to_contain_text("1 rating")
    star(widget, 1).hover()
    expect(verdict).to_have_text("1 Awful")
    assert lit_halves(widget) == 2
    page.mouse.move(0, 0)
    expect(verdict).to_have_text("4.5 Great")
    assert lit_halves(widget) == 9
    assert stored(mei) == [("watched", 4.5, False)]
    assert not loads
    check_page(page)


def test_a_finger_hits_half_stars_on_a_chinese_phone(open_film, mei, check_page):
    page, widget = open_film(mei, phone=True, language="zh-CN")
    box = star(widget, 3.5).bounding_box()
    assert min(box["width"], box["height"]) >= 24

    page.touchscreen.tap(box["x"] + 3, box["y"] + 3)

    expect_stars(widget, 3.5)
    expect(widget.locator(".verdict")).to_have_text("3.5 推荐")
    expect(toast(page)).to_contain_text("花样年华")
    assert lit_halves(widget) == 7
    assert star(widget, 3.5).bounding_box() == box
    check_page(page)


def test_arrow_keys_save_only_the_stars_they_rest_on_and_delete_clears(open_film, mei, saved_privacy):
    page, widget = open_film(mei)
    stop_clock(page)
    star(widget, 0.5).focus()

    press(page, "ArrowRight", 7)
    page.clock.run_for(500)
    expect_stars(widget, 4)
    assert len(saved_privacy) == 1

    press(page, "ArrowLeft")
    press(page, "Enter")
    expect_stars(widget, 3.5)
    press(page, "Delete")
    expect_stars(widget, None)
    expect(star(widget, 3.5)).to_be_focused()
    assert stored(mei) == [("watched", None, False)]


def test_clearing_and_undoing_keep_the_focus(open_film, mei, film):
    rate_film(mei, film, score=8)
    page, widget = open_film(mei)

    button(widget, "Clear rating").press("Enter")
    expect_stars(widget, None)
    expect(star(widget, 0.5)).to_be_focused()
    expect(page.locator(".live-score_box")).to_contain_text("Nobody has rated it yet")

    button(toast(page), "Undo").press("Enter")
    expect_stars(widget, 4)
    expect(widget.locator(":focus")).to_have_count(1)
    assert stored(mei) == [("watched", 4, False)]


def test_wish_and_watched_are_toggles_and_a_mark_can_be_hidden(open_film, mei):
    page, widget = open_film(mei)

    button(widget, "Wish").click()
    expect(widget).to_have_attribute("data-status", "wish")
    widget.get_by_label("Private").check()
    expect(toast(page)).to_contain_text("Only you")
    assert stored(mei) == [("wish", None, True)]

    button(widget, "Watched").dblclick()
    widget.get_by_label("Private").uncheck()
    expect(toast(page)).to_contain_text("is public")
    expect(button(widget, "Wish")).to_have_attribute("aria-pressed", "false")
    assert stored(mei) == [("watched", None, False)]

    button(widget, "Watched").click()
    expect(widget).to_have_attribute("data-status", "wish")
    button(widget, "Wish").click()
    expect(widget).to_have_attribute("data-status", "")
    assert stored(mei) == []


def test_private_ticked_first_is_never_public_even_after_a_failed_save(open_film, mei, saved_privacy, expect_error):
    expect_error("ERR_INTERNET_DISCONNECTED")
    page, widget = open_film(mei)
    page.context.set_offline(True)
    widget.get_by_label("Private").check()
    star(widget, 2).click()
    expect(toast(page)).to_contain_text("cannot be reached")
    expect_stars(widget, None)

    page.context.set_offline(False)
    star(widget, 2).click()

    expect_stars(widget, 2)
    assert saved_privacy == [True]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_member_who_is_private_by_default_can_rate_in_public(open_film, mei, scripts):
    mei.private_by_default = True
    mei.save()
    page, widget = open_film(mei, java_script_enabled=scripts)

    expect(widget.get_by_label("Private")).to_be_checked()
    (widget.get_by_label("Private") if scripts else button(widget, "Private")).click()
    expect(page.get_by_text("will be public")).to_be_visible()
    star(widget, 3).click()
    star(widget, 3).press("Enter")

    expect_stars(widget, 3)
    assert stored(mei) == [("watched", 3, False)]


def test_quick_clicks_end_on_the_last_one_when_replies_are_slow(open_film, mei):
    page, widget = open_film(mei)
    server = SlowServer(page)

    for stars in (1, 5, 2, 3.5):
        star(widget, stars).click()
    assert server.waiting == 1
    server.answer()
    expect(widget).to_have_attribute("data-score", "2")
    expect(star(widget, 3.5)).to_be_checked()
    server.answer()
    expect_stars(widget, 3.5)

    button(widget, "Clear rating").click()
    star(widget, 3.5).click()
    server.answer()
    expect(widget).to_have_attribute("data-score", "")
    server.answer()
    expect_stars(widget, 3.5)
    assert stored(mei) == [("watched", 3.5, False)]


def test_a_server_error_says_so_and_shows_the_stored_stars(open_film, mei, film, expect_error):
    expect_error("status of 500")
    rate_film(mei, film, score=8)
    page, widget = open_film(mei)
    page.route("**/mark/", lambda route: route.fulfill(status=500, body="<h1>Server error</h1>"))

    button(widget, "Wish").click()

    expect(toast(page)).to_contain_text("something went wrong")
    expect_stars(widget, 4)
    expect(button(widget, "Wish")).to_have_attribute("aria-pressed", "false")


def test_a_member_over_the_rate_limit_is_told_to_wait(open_film, mei, settings, expect_error):
    expect_error("status of 429")
    page, widget = open_film(mei)
    settings.WRITES_PER_MINUTE = 0

    star(widget, 5).click()

    expect(toast(page)).to_contain_text("Too many requests")
    expect_stars(widget, None)


def test_a_member_who_was_signed_out_is_told_and_loses_nothing(open_film, mei, expect_error):
    expect_error("status of 401")
    page, widget = open_film(mei)
    page.context.clear_cookies(name="sessionid")

    star(widget, 5).click()
    expect(toast(page)).to_contain_text("you are signed out")
    expect_stars(widget, None)

    toast(page).get_by_role("link", name="Sign in").click()
    sign_in(page)
    expect_stars(widget, 5)


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_a_visitor_signs_in_and_comes_back_to_their_rating(open_film, mei, film, by_keyboard):
    page, widget = open_film()
    if by_keyboard:
        stop_clock(page)
        star(widget, 0.5).focus()
        press(page, "ArrowRight", 7)
        press(page, "Enter")
    else:
        star(widget, 4).click()

    sign_in(page)

    expect_stars(widget, 4)
    assert page.url.endswith(film.get_absolute_url())
    assert stored(mei) == [("watched", 4, False)]


def test_a_visitor_whose_arrow_keys_rest_is_offered_the_way_in(open_film, expect_error):
    expect_error("status of 401")
    page, widget = open_film()

    star(widget, 0.5).press("ArrowRight")

    expect(toast(page).get_by_role("link", name="Sign in")).to_be_visible()
    expect_stars(widget, None)


def test_without_javascript_the_widget_is_a_form_with_undo(open_film, mei):
    page, widget = open_film(mei, java_script_enabled=False)

    star(widget, 3).check()
    button(widget, "Save").click()
    expect_stars(widget, 3)
    star(widget, 3).press("ArrowRight")
    press(page, "Enter")
    expect_stars(widget, 3.5)
    button(page.locator(".notice"), "Undo").click()
    expect_stars(widget, 3)

    expect(widget.get_by_label("Private")).to_be_hidden()
    button(widget, "Private").click()
    expect(page.locator(".notice")).to_contain_text("Only you")
    button(widget, "Clear rating").click()
    expect_stars(widget, None)
    assert stored(mei) == [("watched", None, True)]


def test_down_scrolls_the_page_after_a_click_on_a_star(open_film, mei):
    page, widget = open_film(mei, viewport={"width": 1200, "height": 500})
    star(widget, 5).click()
    expect_stars(widget, 5)
    top = page.evaluate("scrollY")

    press(page, "ArrowDown")

    page.wait_for_function("(top) => scrollY > top", arg=top)
    expect_stars(widget, 5)


def test_keys_never_wrap_and_up_raises(open_film, mei, film):
    rate_film(mei, film, score=8)
    page, widget = open_film(mei)
    star(widget, 4).focus()

    for key, stars in (("ArrowUp", 5), ("ArrowDown", 0.5), ("ArrowRight", 5), ("ArrowLeft", 0.5)):
        press(page, key, 12)
        expect_stars(widget, stars)


def test_undo_lasts_and_is_one_key_or_one_tab_away(open_film, mei, film):
    rate_film(mei, film, score=8)
    page, widget = open_film(mei)
    stop_clock(page)

    star(widget, 1).click()
    expect(toast(page).get_by_text("Ctrl+Z")).to_be_visible()
    page.clock.run_for(600_000)
    page.get_by_label("Search films").press("Control+z")
    expect(button(toast(page), "Undo")).to_be_visible()
    button(widget, "Wish").press("Control+z")
    expect_stars(widget, 4)

    button(widget, "Wish").press("Enter")
    expect(button(toast(page), "Undo")).to_be_visible()
    press(page, "Tab")
    expect(button(toast(page), "Undo")).to_be_focused()
    press(page, "Tab")
    expect(button(widget, "Watched")).to_be_focused()
    press(page, "Escape")
    expect(button(toast(page), "Undo")).to_be_hidden()
