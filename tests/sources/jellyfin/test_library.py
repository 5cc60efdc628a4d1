import logging

import pytest

from moviesite.catalog.models import Film, Holding
from moviesite.merging.films import merge_films
from moviesite.sources.jellyfin import client, control, library, tasks
from moviesite.sources.jellyfin.models import Item, Problem, Server
from tests.fake_server import FakeServer, Reply
from tests.sources.jellyfin.service import BASE, FILMS, KEY

ITEMS, SETUP = f"{BASE}/Items", "/admin/setup/jellyfin/"


def held():
    return sorted(map(str, Film.objects.in_library()))


def outcomes():
    return dict(Item.objects.values_list("title", "outcome"))


def test_films_are_found_by_id_or_by_name_and_else_added_or_reported(jellyfin, sync, film):
    Film.objects.create(title_en="Heat", year=1995).outside_ids.create(source="imdb", value="tt0113277")
    for title, year in [("Emma", 1996), ("Emma", 1996), ("Up", 2009), ("Her", 2013)]:
        Film.objects.create(title_en=title, year=year)
    jellyfin.add("盗火线", 1995, Imdb="tt0113277")
    jellyfin.add("Heat 4K", 1995, IMDB="tt0113277", Tmdb="949")
    jellyfin.add("花样年华", 2000, Tmdb="843", TmdbCollection="7", DoubanID="1291557")
    jellyfin.add("Anora", 2024, Imdb="tt28607951", Tmdb=None)
    jellyfin.add("Up", 2009)
    jellyfin.add("Her")
    jellyfin.add("Emma", 1996, Imdb="tt0116191")
    jellyfin.add("Our\0 wedding", 99999, Imdb="none")
    jellyfin.add(None)

    assert sync().problem == sync().problem == ""

    assert held() == ["Anora (2024)", "Heat (1995)", "In the Mood for Love (2000)", "Up (2009)"]
    assert set(film.outside_ids.values_list("source", "value")) == {("tmdb", "843"), ("douban", "1291557")}
    assert Film.objects.count() == 7
    assert {"Emma (1996)": "ambiguous", "Our wedding": "unknown", "Her": "unknown"}.items() <= outcomes().items()


def test_a_doubtful_match_stays_in_the_report(jellyfin, sync, film, admin_client):
    jellyfin.add("In the Mood for Love", 2001, Imdb="tt0118694")
    sync()
    first = outcomes()
    sync()
    assert outcomes() == first
    assert set(first.values()) <= {"likely", "apart"}
    assert "In the Mood for Love (2000)" in admin_client.get(SETUP).text


def test_a_namesake_two_years_away_is_reported(jellyfin, sync, film):
    jellyfin.add("In the Mood for Love", 2002, Imdb="tt0118694")
    sync()
    assert Item.objects.values_list("outcome", "resembles").get() == ("apart", "In the Mood for Love (2000)")


def test_a_sync_follows_removals_and_merges_and_brings_back_no_deleted_film(jellyfin, sync, film):
    keys = [jellyfin.add(title, 2001, Tmdb=str(number)) for number, title in enumerate(["Sold", "Twin", "Junk"], 1)]
    sync()
    del jellyfin.items[keys[0]]
    merge_films(film, Film.objects.get(title_en="Twin"))
    Film.objects.get(title_en="Junk").delete()
    sync()
    sync()
    assert list(Film.objects.in_library()) == [film]
    assert sorted(Film.objects.values_list("title_en", flat=True)) == [film.title_en, "Sold"]
    assert outcomes()["Junk (2001)"] == "deleted"


@pytest.fixture
def five_films(jellyfin, sync, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    for number, title in enumerate(["Alien", "Brazil", "Casino", "Dune", "Elf"], 1):
        jellyfin.add(title, 2000, Tmdb=str(number))
    sync()
    assert len(held()) == 5


@pytest.mark.parametrize(
    ("second_page", "problem"),
    [
        (Reply(status=401), Problem.REFUSED),
        (Reply(status=503), Problem.DOWN),
        (Reply("<html>"), Problem.BROKEN),
        (Reply({}), Problem.BROKEN),
        (Reply({"Items": [{"Id": "../x"}], "TotalRecordCount": 5}), Problem.BROKEN),
        (Reply({"Items": [], "TotalRecordCount": 5}, cut_at=9), Problem.BROKEN),
        (Reply({"Items": [], "TotalRecordCount": 5}), Problem.INCOMPLETE),
        (Reply({"Items": [], "TotalRecordCount": 2}), Problem.INCOMPLETE),
        (Reply({"Items": [{"Id": "a"}], "TotalRecordCount": 5}), Problem.INCOMPLETE),  # the same page for ever
        (Reply({"Items": [], "TotalRecordCount": 10**6}), Problem.OVERSIZED),
    ],
)
def test_a_sync_that_fails_midway_keeps_the_library(five_films, jellyfin, sync, second_page, problem):
    jellyfin.server.on(ITEMS, jellyfin.answer, second_page)
    assert sync().problem == problem
    assert len(held()) == 5


def test_an_empty_or_slow_answer_keeps_the_library(five_films, jellyfin, sync, monkeypatch):
    jellyfin.items.clear()
    assert sync().problem == Problem.EMPTY
    monkeypatch.setattr(client, "SECONDS_FOR_A_REPLY", 0.05)
    jellyfin.server.on("*", Reply(delay=5))
    assert sync().problem == Problem.SLOW
    assert len(held()) == 5


def test_a_sync_that_ends_after_disconnecting_stores_nothing(five_films):
    server = Server.objects.get()
    control.disconnect()
    library.sync_library(server)
    assert not any(model.objects.exists() for model in (Holding, Server, Item))


def test_of_several_libraries_only_the_chosen_are_read(jellyfin, sync, admin_client):
    jellyfin.libraries["b2" * 16] = "Mine", "movies"
    jellyfin.add("Alien", 1979, Tmdb="348")
    jellyfin.add("Brazil", 1985, Tmdb="68", library="b2" * 16)
    assert (sync().problem, Film.objects.count()) == (Problem.UNCHOSEN, 0)
    assert "at least one" in admin_client.post(SETUP, {"action": "choose"}).text

    admin_client.post(SETUP, {"action": "choose", "library": FILMS})
    tasks.sync_if_due()

    assert held() == ["Alien (1979)"]


def test_the_key_is_not_shown_logged_or_sent_elsewhere(jellyfin, admin_client, caplog):
    caplog.set_level(logging.DEBUG)
    form = {"action": "connect", "url": f"{jellyfin.url}/web/#/home.html", "key": KEY}
    assert admin_client.post(SETUP, form).status_code == 302
    assert not jellyfin.server.requests
    with FakeServer() as elsewhere:
        jellyfin.server.on(ITEMS, Reply(status=302, headers={"Location": elsewhere.url}))
        tasks.sync_if_due()
        moved = admin_client.post(SETUP, form | {"url": elsewhere.url, "key": ""})
        assert not elsewhere.requests
    assert "Give the key for this address" in moved.text
    assert Server.objects.values_list("url", "problem").get() == (jellyfin.url, Problem.REDIRECTED)
    pages = [admin_client.get("/admin/setup/"), admin_client.post(SETUP, form | {"url": "nas"})]
    assert all("redirects elsewhere" in page.text and KEY not in page.text for page in pages)
    assert KEY not in caplog.text


@pytest.mark.parametrize(
    "url", ["nas:8096", "ftp://nas", "http://a:b@nas", "http://nas:x", "http://[", "http://n?a", "/"]
)
def test_a_bad_address_is_refused(admin_client, url):
    assert "Give an address" in admin_client.post(SETUP, {"action": "connect", "url": url, "key": KEY}).text
    assert not Server.objects.exists()
