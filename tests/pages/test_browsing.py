import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Person
from moviesite.ratings.services import rate_film
from tests.ratings.crowd import add_reference, rated_film

pytestmark = pytest.mark.django_db
PAGES = ["/", "/films/", "/films/?order=newest", "/films/?order=best", "/top250/", "/weekly/", "/person/{}/"]


@pytest.fixture
def wong(db):
    return Person.objects.create(name_en="Wong Kar-wai", name_zh="王家卫")


def shown(response):
    return [card.film for card in response.context["cards"]]


@pytest.mark.parametrize("address", [*PAGES, "/films/?order=gems"])
def test_an_empty_site_says_so(client, mei_client, wong, address):
    for browser in (client, mei_client):
        response = browser.get(address.format(wong.pk))
        assertContains(response, "<h1", count=1)
        assertContains(response, 'class="empty"')


@pytest.mark.parametrize("address", PAGES)
def test_more_films_cost_no_more_queries(client, wong, address, django_assert_num_queries):
    def add_film(number):
        film = rated_film(f"Picture {number}", [8, 8, 8], moment=int(time.time()))
        film.directors.add(wong)
        add_reference({film: [7] * 6})

    add_film(0)
    client.get("/")
    with CaptureQueriesContext(connection) as with_one:
        client.get(address.format(wong.pk))
    expected = len(with_one)
    for number in range(1, 5):
        add_film(number)
    with django_assert_num_queries(expected):
        assertContains(client.get(address.format(wong.pk)), "Picture 4")


def test_explore_pages_run_on_from_rated_films_to_unrated_ones(client):
    films = [rated_film(f"Picture {number}", [8] * (number % 2)) for number in range(45)]
    pages = [client.get("/films/", {"page": number}) for number in (1, 2, 3)]
    assert sorted(film.pk for page in pages for film in shown(page)) == [film.pk for film in films]
    assert [b'rel="next"' in page.content for page in pages] == [True, True, False]


@pytest.mark.parametrize("value", ["x\0", "-1", "9" * 30, "1e9", ""])
def test_filters_that_make_no_sense_are_not_applied(client, film, value):
    query = dict.fromkeys(["genre", "country", "decade", "person", "order", "page", "unseen"], value)
    assert shown(client.get("/films/", query | {"tag": "\0"})) == [film]


def test_a_young_site_labels_its_reference_scores(client, film):
    add_reference({film: [9] * 6})
    for address in ("/", "/films/", "/films/?order=best", "/top250/"):
        response = client.get(address)
        assertContains(response, "Reference score 9.0")
        assertContains(response, "public data sets")


def test_a_site_score_replaces_the_reference_score(client):
    add_reference({rated_film("Ours", [4, 4, 4]): [9] * 6})
    response = client.get("/films/")
    assertContains(response, "<b>4.0</b>")
    assertNotContains(response, "Reference score")


def test_too_few_ratings_show_no_score(client):
    rated_film("Lone", [10])
    response = client.get("/films/")
    assertContains(response, "Too few ratings")
    assertNotContains(response, "10.0")


def test_the_reference_note_is_empty_without_reference_ratings(client, film):
    assertNotContains(client.get(film.get_absolute_url()), "Reference score")
    add_reference({film: [8, 9] * 3})
    assertContains(client.get(film.get_absolute_url()), "Reference score 8.5, from 6 ratings")


def test_the_top_250_counts_my_private_marks_for_me_and_keeps_its_ranks(mei, mei_client, omar_client):
    first, second = rated_film("First", [10] * 3), rated_film("Second", [8] * 3)
    rate_film(mei, first, score=1, private=True)
    assertContains(omar_client.get("/top250/"), "You have seen 0 of 2")
    response = mei_client.get("/top250/?unseen=1")
    assertContains(response, "You have seen 1 of 2")
    assert [(card.rank, card.film) for card in response.context["cards"]] == [(2, second)]


def test_a_persons_page_has_each_film_once_and_how_many_i_have_seen(mei, mei_client, wong, film):
    cameo, tony = rated_film("Cameo", [9] * 3, year=1990), Person.objects.create(name_en="Tony Leung")
    wong.directed.add(film)
    wong.acted_in.add(film, cameo)
    tony.acted_in.add(film, cameo)
    rate_film(mei, film, score=9)
    address = reverse("person", args=[wong.pk])

    response = mei_client.get(address)
    assert (shown(response), response.context["partners"]) == ([film, cameo], [(tony, 2)])
    assertContains(response, "You have seen 1 of 2")
    assert shown(mei_client.get(address, {"order": "best"})) == [cameo, film]
    assert shown(mei_client.get(address, {"role": "directors"})) == [film]
    assert mei_client.get(f"/person/{10**30}/").status_code == 404
