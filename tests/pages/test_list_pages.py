import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from moviesite.accounts.services import block
from moviesite.catalog.models import Film
from moviesite.ratings import lists
from moviesite.ratings.services import rate_film, wish_for


@pytest.fixture
def film_list(mei, film):
    return lists.create_list(mei, "Rainy nights", film=film)


@pytest.fixture
def address(film_list):
    return film_list.get_absolute_url()


def fill(film_list, count):
    films = Film.objects.bulk_create(Film(title_en=f"Film {number}") for number in range(count))
    for film in films:
        lists.add_film(film_list, film, note="<blink>")
    return films


def test_a_member_makes_renames_and_deletes_a_list(mei, mei_client):
    address = mei_client.post("/lists/new/", {"name": "Draft", "private": "on"}).url
    assert mei_client.get(f"{address}edit/").context["form"]["private"].value()

    mei_client.post(f"{address}edit/", {"name": "Final", "description": "For autumn"})
    assert list(mei.lists.values_list("name", "description", "private")) == [("Final", "For autumn", False)]

    assert "Delete “Final”?" in mei_client.get(f"{address}delete/").text
    mei_client.post(f"{address}delete/")
    assert not mei.lists.exists()


def test_new_list_forms_start_from_the_default_privacy(mei, mei_client, film):
    mei.private_by_default = True
    mei.save()
    assert mei_client.get("/lists/new/").context["form"]["private"].value()
    assert 'name="private" checked' in mei_client.get(film.get_absolute_url()).text


def test_a_film_is_found_and_added_on_the_page_of_the_list(mei, mei_client, film):
    film_list = lists.create_list(mei, "Empty")
    search = f"{film_list.get_absolute_url()}?q=mood"
    assert "Add to list" in mei_client.get(search).text
    assert "In the list" in mei_client.post(search, {"action": "add", "film": film.pk}, follow=True).text
    assert film_list.entries.get().film == film


def test_the_page_follows_a_film_that_is_moved(film_list, address, mei_client, film):
    fill(film_list, 22)
    response = mei_client.post(address, {"action": "move", "film": film.pk, "position": 21}, follow=True)
    first = response.context["cards"][0]
    assert (response.context["page"].number, first.rank, first.film) == (2, 21, film)


def test_undoing_a_removal_brings_back_the_place_and_the_note(film_list, address, mei_client, film):
    fill(film_list, 2)
    mei_client.post(address, {"action": "note", "film": film.pk, "note": "The noodles"})
    response = mei_client.post(address, {"action": "remove", "film": film.pk}, follow=True)
    assert film_list.entries.count() == 2

    [message] = response.context["messages"]
    undo = json.loads(message.extra_tags)
    mei_client.post(undo["url"], undo["undo"])
    assert film_list.entries.values_list("film", "note")[0] == (film.pk, "The noodles")


def test_progress_counts_what_the_viewer_has_watched(film_list, address, omar, omar_client, film):
    wished, _other = fill(film_list, 2)
    rate_film(omar, film, score=8, private=True)
    wish_for(omar, wished)
    response = omar_client.get(f"{address}?unseen=1")
    assert "You have seen 1 of 3" in response.text
    assert [card.rank for card in response.context["cards"]] == [2, 3]


def test_the_film_page_adds_removes_and_starts_a_list(mei, film_list, mei_client, film):
    section = f"/films/{film.pk}/lists/"
    mei_client.post(section, {"remove": film_list.pk})
    assert not film_list.entries.exists()
    assert "Added to “Rainy nights”" in mei_client.post(section, {"add": film_list.pk}, HTTP_HX_REQUEST="true").text
    mei_client.post(section, {"name": "Hong Kong", "private": "on"})
    assert set(mei.lists.values_list("name", "private", "entries__film")) == {
        ("Rainy nights", False, film.pk),
        ("Hong Kong", True, film.pk),
    }


@pytest.mark.parametrize("hidden_by", ["privacy", "block", "deactivation"])
def test_a_hidden_list_is_nowhere_for_another_member(mei, omar, film_list, address, omar_client, film, hidden_by):
    pages = [address, "/lists/", "/lists/?q=rainy", film.get_absolute_url(), f"/films/{film.pk}/lists/"]
    assert all("Rainy nights" in omar_client.get(page).text for page in pages)
    if hidden_by == "privacy":
        lists.change_list(film_list, private=True)
    elif hidden_by == "block":
        block(mei, omar)
    else:
        mei.is_active = False
        mei.save()
    assert not any("Rainy nights" in omar_client.get(page).text for page in pages)
    assert omar_client.get(address).status_code == 404


def test_nobody_else_changes_a_list(film_list, address, omar_client, film):
    fields = {"action": "remove", "film": film.pk, "name": "Mine now", "remove": film_list.pk}
    pages = [address, f"{address}edit/", f"{address}delete/", f"/films/{film.pk}/lists/"]
    assert [omar_client.post(page, fields).status_code for page in pages] == [404, 404, 404, 400]
    assert all("/accounts/login/" in Client().post(page, fields).url for page in pages)
    assert film_list.entries.get().film_list.name == "Rainy nights"


@pytest.mark.parametrize(
    ("fields", "status"),
    [({"action": "burn"}, 400), ({"action": "move"}, 400), ({"action": "add", "film": 10**30}, 404)],
)
def test_a_change_that_makes_no_sense_is_refused(address, mei_client, film, fields, status):
    assert mei_client.post(address, {"film": film.pk} | fields).status_code == status


def test_a_longer_list_costs_no_more_queries_and_shows_notes_as_text(film_list, address, mei_client):
    with CaptureQueriesContext(connection) as with_one:
        mei_client.get(address)
    queries = len(with_one)
    fill(film_list, 9)
    with CaptureQueriesContext(connection) as with_ten:
        page = mei_client.get(address).text
    assert len(with_ten) == queries
    assert page.count('<p class="entry-note">&lt;blink&gt;') == 9
