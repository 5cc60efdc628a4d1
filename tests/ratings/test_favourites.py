import pytest
from django.contrib.auth.models import AnonymousUser
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.services import block
from moviesite.catalog.models import Film
from moviesite.exports.records import everything
from moviesite.merging.films import merge_films
from moviesite.ratings.favourites import favourites_of, set_favourites
from moviesite.ratings.services import rate_film


@pytest.fixture
def films(db):
    return [Film.objects.create(title_en=f"Picture {letter}") for letter in "ABCDE"]


def letters(member, viewer):
    return "".join(film.title[-1] for film in favourites_of(member, viewer))


def test_four_are_chosen_ordered_and_removed_and_a_second_click_changes_nothing(mei, mei_client, films):
    def press(action, film):
        return mei_client.post("/settings/favourites/", {"action": action, "film": film.pk}, follow=True)

    for film in [*films[:4], films[0]]:
        assertNotContains(press("add", film), "Remove one first")
    assertContains(press("add", films[4]), "Remove one first")
    for _click in range(2):
        press("first", films[2])
        press("remove", films[1])
    press("first", films[1])

    assert letters(mei, mei) == "CAD"
    assert [film["title"] for film in everything(mei)["favourites"]] == ["Picture C", "Picture A", "Picture D"]


def test_others_see_neither_an_unlisted_film_nor_one_marked_in_private(mei, omar, omar_client, films):
    set_favourites(mei, films[:3])
    rate_film(mei, films[0], score=10, private=True)
    Film.objects.filter(pk=films[1].pk).update(listed=False, added_by=mei)

    assert [letters(mei, viewer) for viewer in (mei, omar, AnonymousUser())] == ["ABC", "C", "C"]
    for address in ("/members/mei/", "/members/?q=mei"):
        assert [film.title in omar_client.get(address).text for film in films[:3]] == [False, False, True]
    block(mei, omar)
    assert letters(mei, omar) == ""


def test_a_film_that_another_member_has_withdrawn_is_no_longer_shown_to_its_fan(mei, mei_client, omar, films):
    set_favourites(mei, films[:1])
    Film.objects.filter(pk=films[0].pk).update(listed=False, added_by=omar)
    assert letters(mei, mei) == ""
    assert mei_client.post("/settings/favourites/", {"action": "add", "film": films[0].pk}).status_code == 404


def test_a_merge_keeps_the_earlier_place_and_a_deletion_frees_one(mei, omar, films):
    set_favourites(mei, [films[1], films[2], films[0]])
    set_favourites(omar, [films[3], films[1]])
    merge_films(films[0], films[1])
    films[3].delete()
    assert (letters(mei, mei), letters(omar, omar)) == ("AC", "A")
