import re
import time

import pytest
from django.test import Client

from moviesite.accounts.services import follow
from moviesite.catalog.models import Film
from moviesite.ratings import lists
from moviesite.ratings.services import rate_film, set_privacy
from recommender.services.trained import current_model
from recommender.services.training import precompute
from tests.api.conftest import Script
from tests.conftest import signed_in
from tests.pages.sample_site import SampleSite
from tests.pages.test_every_page import CSRF_TOKEN, Walker, assert_none, faults_of_a_page, site_map

SEARCHES = [
    f"/{page}?q={query}"
    for page in ("search/", "search/suggestions/", "welcome/", "api/v1/search")
    for query in ("hush", "tt7654321")
]
LISTS = [
    "/films/?order=newest",
    "/films/?decade=1930",
    "/api/v1/films?decade=1930",
    "/api/v1/genres",
    "/api/v1/countries",
]


@pytest.fixture
def site(club, mei):
    site = SampleSite(club)
    site.add_secrets()
    site.mei = mei
    follow(site.friend, mei)
    follow(mei, site.friend)
    rate_film(mei, site.film, score=8)
    return site


def addresses_of(film):
    person, genre = film.directors.get().pk, film.genres.get().pk
    own = [f"/films/{film.pk}/{page}" for page in ("", "edit/", "reviews/", "lists/")] + [f"/api/v1/films/{film.pk}"]
    return [*own, f"/person/{person}/", f"/films/?person={person}", f"/films/?genre={genre}", *SEARCHES, *LISTS]


def walk(site, film, *more):
    theirs = [
        f"/members/mei/{page}" for page in ("", "watched/", "diary/", "reviews/", "lists/", "charts/", "compare/")
    ]
    everywhere = [one for one in [*site_map(site), *addresses_of(film), *theirs, *more] if "export" not in one]
    in_admin = [*site_map(site, admin=True), f"/admin/catalog/film/{film.pk}/change/", "/admin/catalog/film/?q=hush"]
    in_admin.remove("/admin/accounts/invitation/add/")  # it differs each time
    visits = [(Walker(site, who), everywhere) for who in ("visitor", "friend")] + [(Walker(site, "admin"), in_admin)]
    return lambda: [walker.get(address) for walker, addresses in visits for address in addresses]


def names_it(page):
    return re.findall("Hushed (?:Up|Name)", page.body)


def test_others_see_the_same_site_with_and_without_a_private_film(site, secret, commit, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    precompute(workers=1)
    assert secret.pk not in current_model().film_ids
    pages = walk(site, secret)

    def seen(page):
        return page.status_code, page.get("Location"), CSRF_TOKEN.sub("", page.body)

    with_it = pages()
    with commit():
        secret.marks.get().delete()
    assert not Film.objects.filter(pk=secret.pk).exists()

    assert [one.address for one, other in zip(with_it, pages(), strict=True) if seen(one) != seen(other)] == []
    assert_none(faults_of_a_page, with_it)
    assert_none(names_it, with_it)


def test_public_marks_and_lists_do_not_show_a_film_past_the_allowance(site, secret, mei, monkeypatch):
    monkeypatch.setattr("moviesite.catalog.models.FILMS_PER_MEMBER", 0)
    set_privacy(mei, secret, private=False)
    mark = rate_film(mei, secret, score=10)
    mark.reviews.create(member=mei, film=secret, text="Hushed Up is good", moment=int(time.time()))
    film_list = lists.create_list(mei, "Public", private=False, film=secret)
    methods = [f"/for-you/?method={method}" for method in ("pearson", "cosine", "item")]

    pages = walk(site, secret, film_list.get_absolute_url(), *methods)()

    assert_none(faults_of_a_page, pages)
    assert_none(names_it, pages)
    assert "Hushed Up" in signed_in(mei).get(film_list.get_absolute_url()).text


def test_its_owner_finds_it(mei, mei_client, secret):
    person = secret.directors.get()
    for address in (secret.get_absolute_url(), person.get_absolute_url(), *SEARCHES[:6], *LISTS[:2]):
        assert "Hushed Up" in mei_client.get(address).text, address
    assert Script(mei).items("search", q="Hushed Name")[0]["id"] == secret.pk


def test_search_follows_a_film_as_it_is_listed_and_unlisted(mei, secret):
    def found():
        return [word in Client().get("/search/?q=hush").text for word in ("Hushed Up", "Hushed Name")]

    assert found() == [False, False]
    set_privacy(mei, secret, private=False)
    assert found() == [True, True]
    set_privacy(mei, secret, private=True)
    assert found() == [False, False]


def test_a_model_that_knew_it_no_longer_suggests_it(club, mei, secret, run):
    set_privacy(mei, secret, private=False)
    precompute(workers=1)

    def suggested():
        return run("recommend", club.crime_fans[0].username, "--limit", 100, "--format", "csv").out

    assert "Hushed Up" in suggested()
    set_privacy(mei, secret, private=True)
    assert "Hushed Up" not in suggested()


def test_others_cannot_mark_or_list_it_by_its_id(omar, omar_client, secret):
    film_list = lists.create_list(omar, "Theirs")
    replies = [
        omar_client.post(f"/films/{secret.pk}/mark/", {"score": 8}),
        omar_client.post(film_list.get_absolute_url(), {"action": "add", "film": secret.pk}),
        Script(omar).save(secret, stars=4),
    ]

    assert [reply.status_code for reply in replies] == [404] * 3
    assert Film.objects.unlisted().get() == secret


def test_no_live_region_shows_it_to_others(site, secret):
    live = [f"{name}?film={secret.pk}" for name in ("record", "score_box", "prediction")]
    reply = signed_in(site.friend).post(
        f"/films/{site.film.pk}/mark/",
        {"score": 8, "live": live},
        headers={"Accept": "application/json", "HX-Request": "true"},
    )

    assert reply.status_code == 200
    assert f"/films/{secret.pk}/" not in reply.text


def test_the_form_for_a_new_film_gives_no_hint_of_it(omar_client, secret):
    assert "Hushed" not in omar_client.get("/films/add/").text

    reply = omar_client.post("/films/add/", {"title_en": "Hushed Up", "year": 1990})

    assert reply.status_code == 302
    assert Film.objects.listed().get().year == 1990
