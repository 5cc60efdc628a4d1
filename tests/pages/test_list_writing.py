"""What a member wrote in a list outlasts toggles, older tabs, repeated requests and Undo."""

import datetime
import json
import secrets

import pytest

from moviesite.catalog.models import Film, MergedFilm
from moviesite.ratings import lists
from moviesite.ratings.models import FilmList, Report
from tests.pages.documents import Document


@pytest.fixture
def film_list(mei, film):
    film_list = lists.create_list(mei, "Rainy nights", description="For autumn")
    lists.add_film(film_list, film, note="The noodles")
    for title in ("Alpha", "Beta"):
        lists.add_film(film_list, Film.objects.create(title_en=title))
    return film_list


@pytest.fixture
def address(film_list):
    return film_list.get_absolute_url()


def contents():
    return [
        (one.pk, one.name, one.description, one.private, one.created, list(one.entries.values_list("film", "note")))
        for one in FilmList.objects.all()
    ]


def undo_in(page):
    [undo] = [json.loads(message.extra_tags) for message in page.context["messages"] if message.extra_tags]
    return undo["url"], undo["undo"]


def open_tab(client, address, field):
    """The hidden fields of the form with that field."""
    [form] = [form for form in Document(client.get(address).text, address, "").forms if field in form.fields]
    return {name: value for name, value in form.fields.items() if name.startswith("initial-") or "_FORMS" in name}


def test_toggling_a_list_twice_keeps_each_films_note_and_place(film_list, mei_client):
    before = contents()
    for entry in list(film_list.entries.all()):
        for action in ("remove", "remove", "add"):
            mei_client.post(f"/films/{entry.film_id}/lists/", {action: film_list.pk})
        assert contents() == before


def test_a_film_with_a_note_goes_by_an_act_of_its_own_which_can_be_undone(film_list, mei_client, film):
    before, section = contents(), f"/films/{film.pk}/lists/"
    assert "<q>The noodles</q>" in mei_client.post(section, {"remove": film_list.pk}).text
    page = mei_client.post(section, {"discard": film_list.pk}, follow=True)
    assert film_list.entries.count() == 2
    mei_client.post(*undo_in(page))
    assert contents() == before


def test_a_removed_note_can_be_brought_back(film_list, address, mei_client, film):
    page = mei_client.post(address, {"action": "note", "film": film.pk, "shown": "The noodles"}, follow=True)
    assert film_list.entries.get(film=film).note == ""
    mei_client.post(*undo_in(page))
    assert film_list.entries.get(film=film).note == "The noodles"


def test_undo_brings_the_note_to_a_film_that_was_added_again(film_list, address, mei_client, film):
    page = mei_client.post(address, {"action": "remove", "film": film.pk}, follow=True)
    lists.add_film(film_list, film)
    mei_client.post(*undo_in(page))
    assert film_list.entries.get(film=film).note == "The noodles"


@pytest.mark.parametrize(
    ("shown", "typed", "kept", "is_told"),
    [
        ("The noodles", "The rain", "The rain", False),
        ("", "The rain", "The noodles\n\nThe rain", True),
        ("Older", "", "The noodles", True),
        ("Older", "The noodles", "The noodles", False),
    ],
)
def test_an_older_tab_does_not_overwrite_a_note(film_list, address, mei_client, film, shown, typed, kept, is_told):
    page = mei_client.post(address, {"action": "note", "film": film.pk, "shown": shown, "note": typed}, follow=True)
    assert film_list.entries.get(film=film).note == kept
    assert ("another tab" in page.text) == is_told


def test_an_older_tab_of_edit_list_changes_only_what_was_changed_in_it(film_list, address, mei_client):
    tab = open_tab(mei_client, f"{address}edit/", "name")
    lists.change_list(film_list, private=True, description="For winter")
    mei_client.post(f"{address}edit/", tab | {"name": "Wet nights", "description": "For autumn"})
    assert contents()[0][1:4] == ("Wet nights", "For winter", True)

    page = mei_client.post(f"{address}edit/", tab | {"name": "Rainy nights", "description": "Tea"}, follow=True)
    assert contents()[0][1:4] == ("Wet nights", "For winter\n\nTea", True)
    assert "both versions are kept" in page.text


def test_an_older_tab_of_the_admin_leaves_newer_writing(film_list, admin_client, film):
    address = f"/admin/ratings/filmlist/{film_list.pk}/change/"
    tab = open_tab(admin_client, address, "name")
    lists.change_list(film_list, description="For winter")
    lists.set_note(film_list, film, "The rain", shown="The noodles")
    note = {"entries-0-id": film_list.entries.get(film=film).pk, "entries-0-note": "The noodles"}
    admin_client.post(address, tab | note | {"name": "Polite", "description": "For autumn"})
    assert contents()[0][1:3] == ("Polite", "For winter")
    assert film_list.entries.get(film=film).note == "The rain"


def test_a_deleted_list_comes_back_whole_and_once_and_only_for_its_owner(film_list, address, mei_client, omar_client):
    lists.change_list(film_list, private=True)
    before, question = contents(), mei_client.get(f"{address}delete/").text
    assert "its 3 films" in question
    assert "your 1 note" in question
    undo = undo_in(mei_client.post(f"{address}delete/", follow=True))
    assert "can no longer be brought back" in omar_client.post(*undo, follow=True).text
    assert contents() == []
    assert [mei_client.post(*undo).url for _ in range(2)] == [address, address]
    assert contents() == before


def test_a_list_comes_back_with_its_films_as_they_are_now(film_list, address, mei_client, film):
    undo = undo_in(mei_client.post(f"{address}delete/", follow=True))
    alpha = Film.objects.get(title_en="Alpha")
    MergedFilm.objects.create(pk=film.pk, film=alpha)
    Film.objects.exclude(pk=alpha.pk).delete()
    mei_client.post(*undo)
    assert contents()[0][-1] == [(alpha.pk, "The noodles")]


def test_a_list_too_large_for_undo_says_so_first(film_list, address, mei_client, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 3000
    assert "You can undo" in mei_client.get(f"{address}delete/").text
    film_list.entries.update(note=secrets.token_hex(4000))
    assert "goes for good" in mei_client.get(f"{address}delete/").text


def test_deleting_a_list_erases_no_report(film_list, address, mei, omar, mei_client):
    Report.objects.create(reporter=omar, member=mei, film_list=film_list, reason="spam")
    mei_client.post(f"{address}delete/")
    assert Report.objects.waiting().count() == 1


@pytest.mark.parametrize("form", ["/lists/new/", "/films/{}/lists/"])
def test_a_form_that_arrives_twice_makes_one_list(mei, mei_client, film, form):
    for _ in range(2):
        mei_client.post(form.format(film.pk), {"name": "Twice"})
    assert mei.lists.count() == 1

    mei.lists.update(created=mei.lists.get().created - datetime.timedelta(minutes=1))
    mei_client.post(form.format(film.pk), {"name": "Twice"})
    assert mei.lists.count() == 2
