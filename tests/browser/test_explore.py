import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("phone", [False, True])
def test_filters_apply_in_place_and_carry_over_to_another_order(club, visit, check_page, phone):
    page = visit("/films/", club.crime_fans[0], phone=phone)
    page.evaluate("window.sameDocument = true")
    page.locator("#genre").focus()
    page.locator("#genre").select_option(label="Crime")
    expect(page).to_have_url(re.compile(r"genre=\d"))
    expect(page.locator("#genre")).to_be_focused()
    page.get_by_label("Hide what I have seen").check()
    expect(page.locator(".card")).to_have_count(8)
    assert page.evaluate("window.sameDocument")
    check_page(page)

    page.get_by_role("link", name="Newest").click()
    expect(page).to_have_url(re.compile("order=newest"))
    expect(page.locator(".card", has_text="Heist")).to_have_count(8)
