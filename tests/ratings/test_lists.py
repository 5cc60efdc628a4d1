import random

import pytest

from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.ratings import lists


@pytest.fixture
def films(db):
    return Film.objects.bulk_create(Film(title_en=letter) for letter in "ABCDEFG")


def titles(film_list):
    return [entry.film.title for entry in film_list.entries.select_related("film")]


def test_a_new_list_follows_the_default_privacy_unless_told(mei):
    assert not lists.create_list(mei, "Open").private
    mei.private_by_default = True
    assert lists.create_list(mei, "Shy").private
    assert not lists.create_list(mei, "Bold", private=False).private


def test_any_run_of_changes_keeps_the_order_that_a_plain_list_would(mei, films):
    rng, film_list, expected = random.Random(0), lists.create_list(mei, "Shuffled"), []
    for step in range(150):
        if step == 75:
            gone = films.pop(films.index(film_list.entries.first().film))
            expected.remove(gone.title)
            gone.delete()
        film, position = rng.choice(films), rng.randint(-1, 9)
        if film.title not in expected:
            lists.add_film(film_list, film, position=position)
        elif rng.random() < 0.3:
            assert lists.remove_film(film_list, film)["position"] == expected.index(film.title) + 1
            expected.remove(film.title)
            continue
        else:
            lists.move_film(film_list, film, position)
            expected.remove(film.title)
        expected.insert(max(position, 1) - 1, film.title)
        assert titles(film_list) == expected


def test_adding_a_film_twice_keeps_its_place_and_note(mei, films):
    film_list = lists.create_list(mei, "Twice")
    lists.add_film(film_list, films[0], note="First")
    lists.add_film(film_list, films[1])
    lists.add_film(film_list, films[0])
    assert list(film_list.entries.values_list("film__title_en", "note")) == [("A", "First"), ("B", "")]


def test_the_limits_are_named_when_they_are_reached(mei, films, monkeypatch):
    monkeypatch.setattr(lists, "MAX_LISTS", 1)
    monkeypatch.setattr(lists, "MAX_FILMS", 1)
    film_list = lists.create_list(mei, "Only", film=films[0])
    with pytest.raises(InputError, match="up to 1 lists"):
        lists.create_list(mei, "Another")
    with pytest.raises(InputError, match="up to 1 films"):
        lists.add_film(film_list, films[1])


@pytest.mark.parametrize(("name", "cause"), [(" ", "required"), ("x" * 201, "at most 200"), ("a\0b", "Null")])
def test_a_name_that_cannot_be_kept_is_refused_with_its_cause(mei, name, cause):
    with pytest.raises(InputError, match=f"Name: .*{cause}"):
        lists.create_list(mei, name)


def test_a_note_has_a_limit_and_needs_its_film_in_the_list(mei, films):
    film_list = lists.create_list(mei, "Notes", film=films[0])
    with pytest.raises(InputError, match="at most 10000"):
        lists.set_note(film_list, films[0], "x" * 10_001)
    with pytest.raises(InputError, match="B is not in this list"):
        lists.set_note(film_list, films[1], "Hello")


def test_the_admin_sees_public_lists_only(mei, film, admin_client):
    shown, hidden = lists.create_list(mei, "Shown"), lists.create_list(mei, "Hidden", private=True, film=film)
    lists.add_film(shown, film, note="Buy now")

    page = admin_client.get("/admin/ratings/filmlist/?q=mei").text

    assert "Shown" in page
    assert "Hidden" not in page
    assert "Buy now" in admin_client.get(f"/admin/ratings/filmlist/{shown.pk}/change/").text
    assert admin_client.get(f"/admin/ratings/filmlist/{hidden.pk}/change/").status_code == 302
