import re

import pytest

from moviesite.accounts.tokens import make_token
from tests.conftest import signed_in

PLAY = "https://media.example/web/"


@pytest.fixture
def viewer(club, mei):
    return signed_in(mei)


def hold(films):
    for film in films:
        film.holdings.create(key=str(film.pk), play_url=PLAY)
    return {film.pk for film in films}


def test_the_filter_appears_with_a_library_and_keeps_to_it(club, viewer):
    pages = ["/films/?", "/for-you/?", "/for-you/?method=item&", "/together/?with=sleuth1&"]
    assert not any("In our library" in viewer.get(page).text for page in pages)
    held = hold(club.cartoons[:6])
    viewer.post(f"/films/{club.cartoons[9].pk}/mark/", {"score": 9})
    for page in pages:
        assert "In our library" in viewer.get(page).text
        shown = set(map(int, re.findall(r'class="card" data-key="(\d+)"', viewer.get(f"{page}in_library=on").text)))
        assert set() < shown <= held, page


def test_the_api_filters_by_the_library(club, mei, client):
    held = hold(club.cartoons[:6])
    token = {"Authorization": f"Bearer {make_token(mei, name='script', read_only=True)}"}
    for route in ["films?", "suggestions/films?", "suggestions/group?member=sleuth1&"]:
        items = client.get(f"/api/v1/{route}in_library=true", headers=token).json()["items"]
        assert set() < {item.get("film", item)["id"] for item in items} <= held, route
    assert client.get(f"/api/v1/films/{min(held)}", headers=token).json()["play_url"] == PLAY


def test_a_visitor_learns_nothing_of_the_library(film, client, mei_client):
    hold([film])
    assert PLAY in mei_client.get(film.get_absolute_url()).text
    assert PLAY not in client.get(film.get_absolute_url()).text
    assert "In our library" not in client.get("/films/").text
    assert client.get(f"/api/v1/films/{film.pk}").json()["play_url"] is None
    assert client.get("/api/v1/films?in_library=true").json()["items"] == []
