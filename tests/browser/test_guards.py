"""The checks that every browser test leans on do fail."""

import pytest


def test_a_page_that_scrolls_sideways_is_caught(visit, check_page):
    page = visit("/", phone=True)
    check_page(page)
    page.evaluate("document.querySelector('main').style.minWidth = '500px'")
    with pytest.raises(AssertionError):
        check_page(page)


def test_a_button_without_a_name_is_caught(visit, check_page):
    page = visit("/")
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        check_page(page)
