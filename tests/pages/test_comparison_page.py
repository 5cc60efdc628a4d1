from types import SimpleNamespace

import pytest
from django.http import QueryDict

from moviesite.accounts.services import block
from moviesite.catalog.models import Film, MergedFilm
from moviesite.pages.regions import Regions
from moviesite.ratings.services import rate_film
from recommender.services.dismissals import hide_film

ADDRESS = "/members/omar/compare/"


@pytest.fixture
def favourites(omar):
    films = [Film.objects.create(title_en=f"Favourite {number}") for number in range(23)]
    for film in films:
        rate_film(omar, film, score=10)
    return films


def all_unseen(client):
    pages = [client.get(ADDRESS, {"section": "unseen", "page": number}) for number in (1, 2)]
    return [card.film for page in pages for card in page.context["cards"]]


def test_a_section_leads_to_all_its_films(mei_client, favourites):
    page = mei_client.get(ADDRESS).text
    assert page.count('class="card"') == 6
    assert f'{ADDRESS}?section=unseen">(More' in page
    assert sorted(film.pk for film in all_unseen(mei_client)) == [film.pk for film in favourites]


def test_a_film_that_is_not_for_me_is_not_offered(mei, mei_client, favourites):
    first, *others = all_unseen(mei_client)
    hide_film(mei, first)
    assert all_unseen(mei_client) == others
    assert f'data-key="{first.pk}"' not in mei_client.get(ADDRESS).text


def test_the_regions_of_a_comparison_are_empty_across_a_block(mei, omar, mei_client, favourites):
    def drawn():
        live = [f"in_common?member={omar.pk}", f"compared_films?member={omar.pk}&section=unseen"]
        fields = {"action": "rate", "score": 9, "live": live}
        reply = mei_client.post(f"/films/{favourites[0].pk}/mark/", fields, headers={"HX-Request": "true"})
        return [html.strip() for html in reply.json()["regions"].values()]

    assert all(drawn())
    block(omar, mei)
    assert drawn() == ["", ""]


def test_a_region_of_an_older_page_follows_a_merged_film(mei, film):
    MergedFilm.objects.create(pk=film.pk + 1, film=film)
    assert Regions(SimpleNamespace(user=mei)).film_in(QueryDict(f"film={film.pk + 1}")) == film
