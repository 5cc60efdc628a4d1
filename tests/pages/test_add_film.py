from datetime import timedelta

import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from moviesite.catalog import adding
from moviesite.catalog.models import Addition, Country, Film, Person
from moviesite.catalog.search import search_films

ADD = "/films/add/"


def test_a_member_adds_a_film_that_is_found_at_once_and_names_nobody(mei_client, client):
    director = Person.objects.create(name_en="Edward Yang", name_zh="杨德昌")
    country = Country.objects.create(name_en="Japan", name_zh="日本")
    facts = {"title_zh": "一一", "title_en": "Yi Yi", "year": 2000, "directors": "楊德昌、A. N. Other"}
    links = {"imdb": "https://www.imdb.com/title/tt0244316/", "douban": "1292434"}

    response = mei_client.post(ADD, facts | links | {"countries": "japan", "genres": ["Drama"]})

    film = Film.objects.get(title_zh="一一", title_en="Yi Yi", year=2000)
    assertRedirects(response, film.get_absolute_url())
    assert set(film.directors.all()) == {director, Person.objects.get(name_en="A. N. Other")}
    assert (film.countries.get(), film.genres.get().name_zh) == (country, "剧情")
    assert [list(search_films(query)) for query in ("一一", "tt0244316", "1292434")] == [[film.pk]] * 3
    assertNotContains(client.get(film.get_absolute_url()), "mei")


def test_a_visitor_is_sent_to_sign_in(client, db):
    assert "/accounts/login/" in client.post(ADD, {"title_en": "Yi Yi"}).url
    assert not Film.objects.exists()


@pytest.mark.parametrize(
    "facts",
    [{"title_zh": "花樣年華", "year": 1960}, {"title_en": "In the Mod for Love"}, {"title_en": "Mood", "year": 2001}],
)
def test_likely_duplicates_are_shown_before_anything_is_created(mei_client, film, facts):
    assertContains(mei_client.post(ADD, facts), f'name="differs_from" value="{film.pk}"')
    assert Film.objects.count() == 1

    for _double_click in range(2):
        mei_client.post(ADD, facts | {"differs_from": film.pk})

    assert Film.objects.count() == 2


def test_a_known_id_leads_to_its_film_and_changes_nothing(mei_client, film):
    film.outside_ids.create(source="imdb", value="tt0118694")

    response = mei_client.post(ADD, {"title_en": "Other", "imdb": "tt0118694", "douban": "1291557", "directors": "X"})

    assertRedirects(response, film.get_absolute_url())
    assert Film.objects.get().title_en == "In the Mood for Love"
    assert (film.outside_ids.count(), Person.objects.count(), Addition.objects.count()) == (1, 0, 0)


@pytest.mark.parametrize(
    ("facts", "error"),
    [
        ({"title_en": " "}, "Give a title"),
        ({"title_en": "a\0b"}, "Null characters"),
        ({"year": 99999}, "2100"),
        ({"imdb": "https://movie.douban.com/subject/1292434/"}, "Give a link like"),
        ({"directors": "a,b,c,d,e,f"}, "at most 5"),
        ({"genres": "Nonsense"}, "valid choice"),
    ],
)
def test_bad_input_names_its_cause(mei_client, facts, error):
    response = mei_client.post(ADD, {"title_en": "Yi Yi"} | facts)

    assert error in str(response.context["form"].errors)
    assert not Film.objects.exists()


def test_the_daily_limit_is_stated_and_is_each_members_own(mei_client, omar_client, monkeypatch):
    monkeypatch.setattr(adding, "FILMS_PER_DAY", 1)
    assertContains(mei_client.get(ADD), "have 1 left")
    mei_client.post(ADD, {"title_en": "First"})

    assertContains(mei_client.post(ADD, {"title_en": "Second"}), "which is the limit")
    assert omar_client.post(ADD, {"title_en": "Third"}).status_code == 302
    Addition.objects.update(moment=timezone.now() - timedelta(hours=25))
    assert mei_client.post(ADD, {"title_en": "Second"}).status_code == 302


@pytest.mark.parametrize(
    ("query", "filled"),
    [
        ("一一 2000", {"title_zh": "一一", "year": 2000}),
        ("Blade Runner 2099", {"title_en": "Blade Runner 2099", "year": None}),
        ("1917", {"title_en": "1917", "year": None}),
        ("https://www.imdb.com/title/tt0244316/", {"imdb": "tt0244316"}),
    ],
)
def test_the_search_fills_in_the_form(mei_client, query, filled):
    assert mei_client.get(ADD, {"q": query}).context["form"].initial == filled
