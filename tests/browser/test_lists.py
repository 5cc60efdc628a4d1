from playwright.sync_api import expect

from moviesite.catalog.models import Film
from moviesite.ratings import lists


def test_a_list_is_filled_and_reordered_by_keyboard_without_a_reload(visit, check_page, mei, film):
    film_list = lists.create_list(mei, "Rainy nights")
    for title in ("Alpha", "Beta"):
        lists.add_film(film_list, Film.objects.create(title_en=title))
    page = visit(film_list.get_absolute_url(), mei)
    loads = []
    page.on("load", loads.append)
    order = page.locator(".rows .title a")

    page.get_by_label("Find a film to add").fill("mood")
    page.get_by_role("button", name="Add to list").press("Enter")
    expect(order).to_have_text(["Alpha", "Beta", film.title])
    expect(page.get_by_role("button", name="In the list")).to_be_focused()

    page.get_by_label(f"Move {film.title} up").focus()
    for place in (2, 1):
        expect(page.locator(".htmx-settling")).to_have_count(0)
        page.keyboard.press("Enter")
        expect(page.get_by_label(f"Move {film.title} up from number {place}")).to_be_focused()
    expect(order).to_have_text([film.title, "Alpha", "Beta"])
    assert not loads
    check_page(page)


def test_the_film_page_starts_a_list_and_takes_the_film_out_in_place(visit, check_page, mei, film):
    page = visit(film.get_absolute_url(), mei)
    page.get_by_text("Add to a list").click()
    page.get_by_label("Name a new list").fill("Hong Kong")
    page.get_by_role("button", name="Create list").click()

    page.get_by_role("button", name="Hong Kong", pressed=True).click()

    expect(page.get_by_role("button", name="Hong Kong", pressed=False)).to_be_focused()
    assert not mei.lists.get().entries.exists()
    check_page(page)
