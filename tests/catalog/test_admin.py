from pytest_django.asserts import assertContains

from moviesite.catalog.models import Film, NameKey
from moviesite.catalog.search import search_films

INLINES = {
    f"{name}-{count}_FORMS": value
    for name in ("aliases", "outside_ids")
    for count, value in (("TOTAL", 1), ("INITIAL", 0))
}


def test_an_admin_adds_a_film_with_another_name_and_an_imdb_link(admin_client):
    link = {"outside_ids-0-source": "imdb", "outside_ids-0-value": "https://www.imdb.com/title/tt0244316/?ref_=x"}
    admin_client.post(
        "/admin/catalog/film/add/", {"title_zh": "一一", "aliases-0-name": "A One and a Two"} | link | INLINES
    )

    film = Film.objects.get()
    assert film.outside_ids.get().value == "tt0244316"
    assert list(search_films("a one and a two")) == [film.pk]


def test_a_film_needs_a_title(admin_client):
    assertContains(admin_client.post("/admin/catalog/film/add/", {"year": 2000} | INLINES), "Give a title")


def test_deleting_a_film_takes_its_names_along(admin_client, film):
    film.aliases.create(name="Flowery Years")
    admin_client.post(f"/admin/catalog/film/{film.pk}/delete/", {"post": "yes"})
    assert not NameKey.objects.exists()
