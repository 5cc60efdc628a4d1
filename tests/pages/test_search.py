import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film, Person
from moviesite.catalog.search import query
from moviesite.pages.views.search import found_films
from moviesite.ratings.models.derived import Renown
from moviesite.ratings.services import rate_film

PAGES = ["/search/", "/search/suggestions/"]


def test_the_better_known_of_two_namesakes_goes_first_unless_its_ratings_are_private(mei, omar):
    first, second = (Film.objects.create(title_en="Emma", year=1996) for _ in range(2))
    omar.private_by_default = True
    omar.save()
    rate_film(omar, second, score=8)
    assert found_films(AnonymousUser(), "emma") == [first.pk, second.pk]

    rate_film(mei, second, score=8)

    assert found_films(AnonymousUser(), "emma") == [second.pk, first.pk]


def test_a_famous_film_survives_too_many_matches_but_never_overtakes_the_very_name(db, monkeypatch):
    monkeypatch.setattr(query, "MAX_RESULTS", 2)
    *_, famous, exact = (Film.objects.create(title_en=f"Star {end}") for end in ("Dust", "Fall", "Map", "Wars", ""))
    Renown.objects.create(film=famous, popularity=100_000)

    assert found_films(AnonymousUser(), "star") == [exact.pk, famous.pk]


@pytest.mark.parametrize("address", PAGES)
def test_a_name_leads_to_the_person_and_their_films(client, film, address):
    director = film.directors.create(name_en="Wong Kar-wai", name_zh="王家卫")
    actor = film.cast.create(name_en="Maggie Cheung", name_zh="张曼玉")

    for name, person in {"王家衛": director, "wjw": director, "kar wai wong": director, "magie cheung": actor}.items():
        response = client.get(address, {"q": name})
        assertContains(response, person.get_absolute_url())
        assertContains(response, film.get_absolute_url())


@pytest.mark.parametrize("address", PAGES)
def test_no_result_offers_to_add_the_film(client, film, address):
    assertContains(client.get(address, {"q": "Yi Yi & co\0"}), "/films/add/?q=Yi%20Yi%20%26%20co")


@pytest.mark.parametrize("address", PAGES)
def test_markup_in_names_and_queries_is_text(client, db, address):
    Film.objects.create(title_en="<i>Tag</i>").cast.create(name_en="<i>Tag</i>")

    response = client.get(address, {"q": "<i>Tag</i>"})

    assertContains(response, "&lt;i&gt;Tag")
    assertNotContains(response, "<i>Tag")


@pytest.mark.parametrize("address", PAGES)
def test_more_results_cost_no_more_queries(mei_client, address):
    def queries_with(count):
        for number in range(count):
            Film.objects.create(title_en=f"Rain {number}").cast.add(Person.objects.create(name_en=f"Rain {number}"))
        mei_client.get(address, {"q": "rain"})
        with CaptureQueriesContext(connection) as queries:
            assertContains(mei_client.get(address, {"q": "rain"}), f"Rain {count - 1}")
        return len(queries)

    assert queries_with(1) == queries_with(5)
