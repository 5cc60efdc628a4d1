import pytest
from playwright.sync_api import expect

from moviesite.catalog.models import Film
from moviesite.ratings import lists
from tests.browser.widget import button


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


@pytest.fixture
def film_list(mei):
    film_list = lists.create_list(mei, "Rainy nights")
    for title in ("Alpha", "Beta", "Gamma"):
        lists.add_film(film_list, Film.objects.create(title_en=title))
    return film_list


def notes(film_list):
    return dict(film_list.entries.exclude(note="").values_list("film__title_en", "note"))


def entry(page, title):
    return page.locator(".rows .card", has_text=title)


def write_note(page, title, text):
    if not entry(page, title).locator("textarea").is_visible():
        entry(page, title).locator("summary").click()
    entry(page, title).locator("textarea").fill(text)


def hold_posts(page):
    """A slow line: posts wait until the returned function is called."""
    held, is_open = [], []

    def handle(route):
        if route.request.method == "POST" and not is_open:
            held.append(route)
        else:
            route.continue_()

    def let_through():
        is_open.append(True)
        for route in held:
            route.continue_()

    page.route("**/lists/**", handle)
    return let_through


def test_a_typed_note_outlasts_every_other_change(visit, mei, film, film_list):
    page = visit(film_list.get_absolute_url(), mei)
    order, draft = page.locator(".rows .title a"), entry(page, "Alpha").locator("textarea")
    write_note(page, "Alpha", "Half a thought")

    entry(page, "Alpha").get_by_label("Position").fill("3")
    button(entry(page, "Alpha"), "Move").click()
    expect(order).to_have_text(["Beta", "Gamma", "Alpha"])
    write_note(page, "Beta", "Saved")
    button(entry(page, "Beta"), "Save note").click()
    expect(page.locator(".entry-note")).to_have_text("Saved")
    page.get_by_label("Find a film to add").fill("mood")
    page.get_by_role("button", name="Add to list").click()
    expect(order).to_have_count(4)
    entry(page, "Gamma").locator("summary").click()
    button(entry(page, "Gamma"), "Remove from list").click()
    expect(order).to_have_count(3)

    expect(draft).to_have_value("Half a thought")
    button(entry(page, "Alpha"), "Save note").click()
    expect(page.locator(".entry-note")).to_have_count(2)
    assert notes(film_list) == {"Alpha": "Half a thought", "Beta": "Saved"}


def test_typing_goes_on_while_a_reply_arrives(visit, mei, film_list):
    page = visit(film_list.get_absolute_url(), mei)
    let_through = hold_posts(page)
    write_note(page, "Alpha", "One")
    button(entry(page, "Alpha"), "Save note").click()
    write_note(page, "Alpha", "Two")
    let_through()
    expect(page.locator(".entry-note")).to_have_text("One")
    page.keyboard.type(" more")
    button(entry(page, "Alpha"), "Save note").click()
    expect(page.locator(".entry-note")).to_have_text("Two more")


def test_an_older_tab_keeps_both_notes_and_says_so(visit, mei, film_list):
    page = visit(film_list.get_absolute_url(), mei)
    lists.set_note(film_list, Film.objects.get(title_en="Alpha"), "Newer")
    write_note(page, "Alpha", "Older")
    button(entry(page, "Alpha"), "Save note").click()
    expect(page.get_by_text("both versions are kept")).to_be_visible()
    expect(entry(page, "Alpha").locator("textarea")).to_have_value("Newer\n\nOlder")


def test_two_films_added_on_a_slow_line_are_both_stored(visit, mei, film_list):
    empty = lists.create_list(mei, "Empty")
    for title in ("Heist One", "Heist Two"):
        Film.objects.create(title_en=title)
    page = visit(f"{empty.get_absolute_url()}?q=heist", mei)
    let_through = hold_posts(page)
    for add in page.get_by_role("button", name="Add to list").all():
        add.click()
    let_through()
    expect(page.locator(".rows .card")).to_have_count(2)


def test_two_lists_ticked_on_a_slow_line_both_get_the_film(visit, mei, film, film_list):
    lists.create_list(mei, "Hong Kong")
    page = visit(film.get_absolute_url(), mei)
    let_through = hold_posts(page)
    page.get_by_text("Add to a list").click()
    for name in ("Hong Kong", "Rainy nights"):
        button(page, name).click()
    page.get_by_label("Name a new list").fill("Half a na")
    let_through()
    expect(page.locator(".own-lists [aria-pressed=true]")).to_have_count(2)
    page.keyboard.type("me")
    expect(page.get_by_label("Name a new list")).to_have_value("Half a name")


def test_the_film_page_asks_before_a_note_goes_and_offers_undo(visit, check_page, mei, film, film_list):
    lists.add_film(film_list, film, note="The noodles", position=2)
    page = visit(film.get_absolute_url(), mei)
    page.get_by_text("Add to a list").click()
    button(page, "Rainy nights").click()
    expect(page.locator("#lists [role=alert]")).to_contain_text("The noodles")
    check_page(page)
    button(page, "Remove film and note").press("Enter")
    expect(page.get_by_text("with your note")).to_be_visible()
    assert not notes(film_list)
    button(page, "Undo").press("Enter")
    expect(page.get_by_text("Added to")).to_be_visible()
    assert film_list.entries.values_list("film", "note")[1] == (film.pk, "The noodles")
