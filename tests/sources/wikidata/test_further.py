import pytest
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.adding import FILMS_PER_DAY
from moviesite.catalog.models import Addition, Film
from moviesite.sources.wikidata import further
from moviesite.sources.wikidata.models import Enrichment
from tests.fake_server import Reply
from tests.sources.wikidata.conftest import CONTACT, TOTORO
from tests.sources.wikidata.service import BOOK

LOOK, ADD = "/search/further/?q=my neigh", "/search/further/add/?q=my neigh"


@pytest.fixture(autouse=True)
def _on(wikidata):
    Enrichment.change(is_on=True, contact=CONTACT)
    wikidata.items["Q2"] = {"title": {"en": "My Neighbours, a Novel"}, "classes": [BOOK]}


def test_nothing_is_sent_without_a_members_click(client, mei_client, fake_server):
    assertContains(mei_client.get("/search/?q=my neigh"), "Look further")
    assertContains(mei_client.get(LOOK), "sends your search")
    assertNotContains(client.get("/search/?q=my neigh"), "Look further")
    assert client.post(LOOK).status_code == 302
    assert fake_server.requests == []


@pytest.mark.parametrize("barred", [True, False])
def test_it_is_not_offered_while_wikidata_is_off(mei_client, fake_server, settings, barred):
    Enrichment.change(is_on=barred)
    settings.WIKIDATA_URL *= not barred
    assertNotContains(mei_client.get("/search/?q=my neigh"), "Look further")
    assertContains(mei_client.post(LOOK), "does not ask Wikidata")
    assert fake_server.requests == []


def test_the_chosen_film_is_added_whole_and_once(mei_client):
    found = mei_client.post(LOOK)
    assertContains(found, "1988 / Japan / Hayao Miyazaki")
    assertNotContains(found, "Novel")
    assert not Film.objects.exists()

    first, second = (mei_client.post(ADD, {"item": "Q1"}) for _ in range(2))

    film = Film.objects.get()
    assert first.url == second.url == film.get_absolute_url()
    assert (film.title_zh, film.directors.get().name_zh, film.outside_ids.count()) == ("龙猫", "宫崎骏", 4)
    assert Addition.objects.get().film == film
    assertContains(mei_client.post(LOOK), "Already here")


def test_a_whole_title_is_found_without_the_action_api_and_its_year_goes_first(mei, wikidata, settings):
    settings.WIKIDATA_URL = settings.WIKIDATA_URL.split()[0]
    wikidata.items["Q3"] = {"title": TOTORO["title"], "date": ["2020"], "imdb": ["tt0000002"]}
    assert list(further.look_further(mei.pk, "龍貓 (2020)")) == ["Q3", "Q1"]


@pytest.mark.parametrize("item", ["Q2", "Q404", "", "Q1 }", "\0"])
def test_only_a_film_can_be_added(mei_client, item):
    assertContains(mei_client.post(ADD, {"item": item}, follow=True), "no such film")
    assert not Film.objects.exists()


def test_the_members_limits_hold(mei, mei_client, fake_server):
    Addition.objects.bulk_create(Addition(member=mei) for _ in range(FILMS_PER_DAY))
    assertContains(mei_client.post(ADD, {"item": "Q1"}, follow=True), "which is the limit")
    assert not Film.objects.exists()
    for _ in range(further.PER_MEMBER - 1):
        mei_client.post(LOOK)
    sent = len(fake_server.requests)
    assertContains(mei_client.post(LOOK), "a lot to ask")
    assert len(fake_server.requests) == sent


@pytest.mark.parametrize("reply", [Reply(delay=60), Reply(status=503), Reply({"error": {"code": "internal"}})])
def test_a_failure_gets_a_plain_message(mei_client, fake_server, monkeypatch, reply):
    monkeypatch.setattr(further, "SECONDS", 0.5)
    fake_server.on("/w/api.php", reply)
    assertContains(mei_client.post(LOOK), "cannot be reached just now")


def test_a_wait_that_wikidata_asks_for_binds_members_and_the_worker(mei_client, wikidata):
    wikidata.script(Reply(status=429, headers={"Retry-After": 900}))
    for _ in range(2):
        assertContains(mei_client.post(LOOK), "cannot be reached just now")
    assert (len(wikidata.queries), Enrichment.current().seconds_to_wait) == (1, pytest.approx(900, abs=100))
