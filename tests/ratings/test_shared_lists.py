import json
import threading

import pytest
from django.db import connection
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.deletion import delete_own_account
from moviesite.accounts.models import Member
from moviesite.accounts.services import block
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.exports.records import everything
from moviesite.merging.films import merge_films
from moviesite.ratings import deleted_lists, lists, shared_lists
from moviesite.ratings.models import FilmList
from tests.conftest import signed_in


@pytest.fixture
def heat(db):
    return Film.objects.create(title_en="Heat", year=1995)


@pytest.fixture
def lin(db):
    return Member.objects.create_user("lin")


@pytest.fixture
def season(mei, omar, film, heat):
    """Mei's list, with a film from her and then one from its editor Omar."""
    film_list = lists.create_list(mei, "Spring season", description="Mei's plan")
    shared_lists.add_editor(film_list, "@OMAR")
    lists.add_film(film_list, film, note="Mei says so")
    lists.add_film(film_list, heat, note="Omar says so", by=omar)
    return film_list


def held(film_list):
    return list(film_list.entries.values_list("film__year", "added_by__username", "note"))


BOTH = [(2000, "mei", "Mei says so"), (1995, "omar", "Omar says so")]


def test_only_editors_add_until_it_is_open_to_every_member(season, lin, mei_client):
    url, other = season.get_absolute_url(), Film.objects.create(title_en="Ran", year=1985)
    adding = {"action": "add", "film": other.pk}
    assert signed_in(lin).post(url, adding).status_code == 404
    assert signed_in(lin).post(f"{url}editors/", {"action": "open"}).status_code == 404

    mei_client.post(f"{url}editors/", {"action": "open"})
    assertContains(signed_in(lin).post(url, adding, follow=True), "Added by", count=3)
    assert held(season) == [*BOTH, (1985, "lin", "")]


def test_an_editor_moves_any_film_and_changes_only_their_own(season, omar_client, film, heat):
    url = season.get_absolute_url()
    omar_client.post(url, {"action": "note", "film": film.pk, "note": "No", "shown": "Mei says so"})
    omar_client.post(url, {"action": "remove", "film": film.pk})
    omar_client.post(f"/films/{film.pk}/lists/", {"discard": season.pk})
    omar_client.post(url, {"action": "move", "film": film.pk, "position": 2})
    assert held(season) == BOTH[::-1]
    assert {omar_client.post(f"{url}{page}/", {"name": "x"}).status_code for page in ("edit", "delete")} == {404}

    omar_client.post(f"/films/{heat.pk}/lists/", {"discard": season.pk})
    assert held(season) == BOTH[:1]


def test_the_owner_cannot_reword_a_note_and_undoes_removing_it_under_its_authors_name(season, mei_client, heat):
    url = season.get_absolute_url()
    with pytest.raises(InputError, match="theirs"):
        lists.set_note(season, heat, "Forged", shown="Omar says so")
    [notice] = mei_client.post(url, {"action": "remove", "film": heat.pk}, follow=True).context["messages"]
    undo = json.loads(notice.extra_tags)["undo"]
    mei_client.post(url, undo | {"copy": "x" + undo["copy"]})
    assert held(season) == BOTH[:1]

    for _twice in range(2):
        mei_client.post(url, undo)
        assert held(season) == BOTH


def test_editors_at_once_lose_nothing(transactional_db, season, mei, omar):
    films = [Film.objects.create(title_en=f"Film {number}") for number in range(12)]

    def add_all(member, own):
        film_list = FilmList.objects.get()
        for one in own:
            lists.add_film(film_list, one, note=member.username, position=1, by=member)
        connection.close()

    threads = [threading.Thread(target=add_all, args=one) for one in ((mei, films[:8]), (omar, films[4:]))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert list(season.entries.values_list("position", flat=True)) == list(range(1, 15))
    assert all(adder == note for _year, adder, note in held(season)[:12])


def test_an_editor_leaves_and_their_films_stay(season, omar, omar_client):
    assertContains(omar_client.get("/members/omar/lists/"), "Spring season")
    omar_client.post(f"{season.get_absolute_url()}leave/")
    assert (shared_lists.may_edit(season, omar), held(season)) == (False, BOTH)


def test_a_block_hides_a_name_and_a_note_and_one_with_the_owner_ends_editing(season, mei, omar, lin, film):
    block(lin, omar)
    page = signed_in(lin).get(season.get_absolute_url())
    assertContains(page, "Heat")
    assert "omar" not in page.text.lower()

    assertContains(signed_in(omar).get(film.get_absolute_url()), f'id="list-{season.pk}"')
    block(mei, omar)
    assertNotContains(signed_in(omar).get(film.get_absolute_url()), "Spring season")
    assert not shared_lists.may_edit(season, omar)
    with pytest.raises(InputError, match="no member called"):
        shared_lists.add_editor(season, "omar")
    [record] = everything(omar)["shared_lists"]
    assert (record["name"], record["films"][0]["note"]) == (None, "Omar says so")


def test_a_private_list_is_its_owners_alone(season, heat, mei_client):
    reply = mei_client.post(f"{season.get_absolute_url()}edit/", {"name": "Spring season", "private": "on"})
    assertContains(reply, "cannot be made private")
    shared_lists.set_pinned(FilmList.objects.all(), pinned=True)
    lists.change_list(season, everyone_edits=True)
    lists.remove_film(season, heat)

    lists.change_list(season, private=True)
    shared_lists.set_pinned(FilmList.objects.all(), pinned=True)
    assert list(FilmList.objects.values_list("everyone_edits", "pinned", "editors")) == [(False, None, None)]
    with pytest.raises(InputError, match="private"):
        shared_lists.add_editor(season, "omar")
    with pytest.raises(InputError, match="private"):
        lists.change_list(season, everyone_edits=True)


def test_deleting_says_whose_films_go_and_undo_brings_all_back(season, mei, omar, mei_client):
    assertContains(mei_client.get(f"{season.get_absolute_url()}delete/"), "Another member added 1 of its films")
    shared_lists.set_pinned(FilmList.objects.all(), pinned=True)
    copy = deleted_lists.delete_list(FilmList.objects.get())

    back = deleted_lists.restore_list(mei, copy)
    assert (held(back), shared_lists.editors_of(back, mei)) == (BOTH, [omar])
    assert shared_lists.pinned_lists(mei, 5) == [back]
    back.delete()
    delete_own_account(omar)
    assert held(deleted_lists.restore_list(mei, copy)) == [BOTH[0], (1995, None, "")]


def test_a_deleted_editor_leaves_the_film_and_takes_the_note(season, omar):
    delete_own_account(omar)
    assert held(season) == [BOTH[0], (1995, None, "")]


def test_a_deleted_owners_list_passes_on_only_if_others_added_to_it(season, mei, omar):
    lists.create_list(mei, "Hers alone")
    delete_own_account(mei)
    assert list(FilmList.objects.values_list("member", "description", "editors")) == [(omar.pk, "", None)]
    assert held(season) == [(2000, None, ""), BOTH[1]]


def test_each_export_holds_its_members_own_notes(season, mei, omar):
    assert [one["note"] for one in next(everything(mei)["lists"])["films"]] == ["Mei says so", ""]
    [record] = everything(omar)["shared_lists"]
    assert (record["owner"], [one["note"] for one in record["films"]]) == ("mei", ["Omar says so"])


def test_a_merge_keeps_a_note_under_its_authors_name(season, film, heat):
    lists.set_note(season, film, "", shown="Mei says so")
    merge_films(film, heat)
    assert held(season) == [(2000, "omar", "Omar says so")]


def test_an_unlisted_film_takes_its_adders_allowance_or_stays_out(season, omar, monkeypatch):
    first, second = (
        Film.objects.create(title_en=title, origin=Film.Origin.IMPORT, listed=False, added_by=omar) for title in "AB"
    )
    monkeypatch.setattr("moviesite.catalog.models.FILMS_PER_MEMBER", 1)
    lists.add_film(season, first, by=omar)
    assert Film.objects.listed().get(pk=first.pk).added_by == omar
    with pytest.raises(InputError, match="Only you can see"):
        lists.add_film(season, second, by=omar)
    assert season.entries.count() == 3


def test_an_admins_pin_puts_a_list_first_and_on_the_home_page(season, omar, film, client, mei_client, admin_client):
    later, url = lists.create_list(omar, "Later", film=film), f"{season.get_absolute_url()}pin/"
    assert mei_client.post(url, {"action": "pin"}).status_code == 403
    assertNotContains(client.get("/"), "Spring season")

    admin_client.post(url, {"action": "pin"})
    assert [one.film_list for one in client.get("/lists/").context["summaries"]] == [season, later]
    assertContains(mei_client.get("/"), "Spring season")
    admin_client.post("/admin/ratings/filmlist/", {"action": "unpin", "_selected_action": season.pk})
    assert [one.film_list for one in client.get("/lists/").context["summaries"]] == [later, season]
