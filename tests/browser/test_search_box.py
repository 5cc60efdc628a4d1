import pytest
from playwright.sync_api import expect


def test_suggestions_are_chosen_with_the_keyboard(visit, film, check_page):
    page = visit("/search/")
    box = page.get_by_role("combobox")

    box.press_sequentially("hynh")
    expect(page.get_by_role("option").first).to_contain_text("In the Mood for Love")
    box.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    box.press("ArrowDown")
    expect(page.get_by_role("listbox")).to_be_visible()
    box.press("ArrowDown")
    check_page(page)
    box.press("Enter")

    page.wait_for_url(f"**{film.get_absolute_url()}")


def test_on_a_phone_a_missing_film_is_added_from_the_suggestions(visit, mei, check_page):
    page = visit("/search/", mei, phone=True)

    page.get_by_role("combobox").fill("Yi Yi 2000")
    page.get_by_role("option").tap()
    expect(page.get_by_label("English title")).to_have_value("Yi Yi")
    check_page(page)
    page.get_by_role("button", name="Add the film").tap()

    expect(page.get_by_role("heading", level=1)).to_contain_text("Yi Yi")


@pytest.mark.parametrize("scripts", [True, False])
def test_enter_opens_the_results_with_or_without_scripts(visit, film, scripts):
    page = visit("/search/", java_script_enabled=scripts)

    page.get_by_label("Search films").fill("huayang")
    page.keyboard.press("Enter")

    expect(page.locator(".card")).to_contain_text("In the Mood for Love")
