import pytest

from moviesite.accounts.models import Member
from moviesite.catalog.adding import NewFilm, add_film
from moviesite.catalog.models import Film, Genre
from moviesite.ratings.services import rate_film
from tests.imports.contributions.conftest import listed_titles
from tests.pages.documents import Document
from tests.pages.test_every_page import CSRF_TOKEN

MEMBERS = "/admin/accounts/member/"


@pytest.fixture
def added(mei, omar, film, secret, bring):
    bring("Junk,2000,8,,,,,", "Shared,2000,8,,,,,", "Quietly Shared,2000,8,,,,,")
    add_film(mei.pk, NewFilm(title_en="Typed"))
    rate_film(mei, film, score=8)
    rate_film(omar, Film.objects.get(title_en="Shared"), score=8)
    rate_film(omar, Film.objects.get(title_en="Quietly Shared"), score=8, private=True)


def last_form(reply, address):
    return Document(reply.text, address, "").forms[-1].fields


def test_an_admin_removes_all_that_a_member_added_after_confirming(admin_client, mei, omar, film, added, commit):
    asking = admin_client.post(MEMBERS, {"action": "remove_added_films", "_selected_action": mei.pk})
    assert "mei: 3 films" in asking.text
    assert len(listed_titles()) == 5

    with commit():
        admin_client.post(MEMBERS, last_form(asking, MEMBERS))

    assert listed_titles() == [film.title_en, "Shared"]
    assert sorted(Film.objects.unlisted().values_list("title_en", flat=True)) == ["Hushed Up", "Quietly Shared"]
    assert (mei.marks.count(), omar.marks.count()) == (3, 2)


@pytest.mark.parametrize("ticked", [True, False])
@pytest.mark.parametrize("selected", [True, False])
def test_deleting_a_member_offers_to_remove_their_films(admin_client, mei, film, added, commit, ticked, selected):
    address = MEMBERS if selected else f"{MEMBERS}{mei.pk}/delete/"
    action = {"action": "delete_selected", "_selected_action": mei.pk}
    fields = last_form(admin_client.post(address, action) if selected else admin_client.get(address), address)
    if not ticked:
        del fields["remove_films"]

    with commit():
        admin_client.post(address, fields)

    assert not Member.objects.filter(pk=mei.pk).exists()
    assert listed_titles() == [film.title_en, "Shared", *([] if ticked else ["Typed"])]


def test_deleting_a_film_says_what_goes_and_offers_a_merge(admin_client, mei, film):
    def asked():
        action = {"action": "delete_selected", "_selected_action": film.pk}
        replies = (
            admin_client.get(f"/admin/catalog/film/{film.pk}/delete/"),
            admin_client.post("/admin/catalog/film/", action),
        )
        return [CSRF_TOKEN.sub("", reply.text) for reply in replies]

    pages, merge = asked(), f"/admin/catalog/mergedfilm/add/?first={film.pk}"
    rate_film(mei, film, score=8, private=True)

    assert asked() == pages
    assert all("reviews and list entries" in page and f'"{merge}"' in page for page in pages)
    choosing = admin_client.get(merge).text
    assert f'<option value="{film.pk}" selected>' in choosing
    assert "required." not in choosing


def test_an_older_tab_of_the_film_form_changes_only_what_was_changed_in_it(admin_client, film):
    address = f"/admin/catalog/film/{film.pk}/change/"
    older = last_form(admin_client.get(address), address) | {"year": 2001, "aliases-0-name": "", "new_poster": ""}
    older = {name: value for name, value in older.items() if "__prefix__" not in name and "outside_ids-0" not in name}
    Film.objects.update(title_en="Renamed")
    film.genres.add(Genre.objects.create(name_en="Drama"))

    assert admin_client.post(address, older).status_code == 302

    film.refresh_from_db()
    assert (film.title_en, film.year, film.genres.count()) == ("Renamed", 2001, 1)
