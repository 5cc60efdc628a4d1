import pytest
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film
from moviesite.sources.wikidata import tasks
from moviesite.sources.wikidata.models import Enrichment
from recommender.models import ReferenceSet
from tests.fake_server import Reply
from tests.sources.wikidata.conftest import CONTACT, add_film, ask, end_wait

PAGE, PROMPT = "/admin/wikidata/enrichment/", "Wikidata can help"


pytestmark = pytest.mark.usefixtures("later_slices")


def test_the_admin_is_prompted_only_when_it_would_help(admin_client):
    add_film("龙猫", douban="1291560")
    assertNotContains(admin_client.get("/admin/"), PROMPT)
    ReferenceSet.objects.create(name="ml", digest="0", raters=1, ratings=1)
    assertContains(admin_client.get("/admin/"), "1 film is known only to Douban")
    add_film("Totoro", imdb="tt0096283")
    assertContains(admin_client.get("/admin/"), "1 film has no Chinese title")
    ask()
    assertNotContains(admin_client.get("/admin/"), PROMPT)


def test_one_click_turns_it_on_and_new_films_are_then_picked_up(
    admin_client, wikidata, later_slices, django_capture_on_commit_callbacks
):
    add_film("Totoro", imdb="tt0096283")
    tasks.enrich_if_on()
    assert wikidata.queries == []
    offered = admin_client.get(PAGE).context["contact"]

    with django_capture_on_commit_callbacks(execute=True):
        admin_client.post(PAGE, {"on": "1", "contact": offered})
    assert (Film.objects.get().title_zh, len(later_slices)) == ("龙猫", 1)

    add_film("Up", imdb="tt1049413")
    end_wait()
    tasks.enrich_if_on()
    assertContains(admin_client.get(PAGE), "Not on Wikidata")
    assertContains(admin_client.get("/admin/wikidata/lookup/?answer__exact=unknown"), "tt1049413")


def test_once_turned_off_it_neither_asks_nor_prompts(admin_client, wikidata):
    add_film("Totoro", imdb="tt0096283")
    Enrichment.change(is_on=True, contact=CONTACT)
    admin_client.post(PAGE)
    tasks.enrich_if_on()
    assert wikidata.queries == []
    assertNotContains(admin_client.get("/admin/"), PROMPT)


def test_a_failure_is_shown_and_the_worker_moves_on(admin_client, wikidata, later_slices):
    add_film("Totoro", imdb="tt0096283")
    Enrichment.change(is_on=True, contact=CONTACT)
    end_wait()
    wikidata.script(Reply(status=429))
    tasks.enrich_if_on()
    assertContains(admin_client.get(PAGE), "asked this site to wait")
    assert later_slices == []


def test_it_stays_off_without_a_contact_or_the_permission(admin_client, mei, mei_client):
    assertContains(admin_client.post(PAGE, {"on": "1", "contact": "me"}, follow=True), "requires a contact")
    mei.is_staff = True
    mei.save()
    assert mei_client.post(PAGE, {"on": "1", "contact": CONTACT}).status_code == 403
    assert not Enrichment.current().is_on


def test_the_demo_never_asks(admin_client, wikidata, settings):
    settings.WIKIDATA_URL = ""
    add_film("Totoro", imdb="tt0096283")
    assertNotContains(admin_client.get("/admin/"), PROMPT)
    Enrichment.change(is_on=True, contact=CONTACT)
    end_wait()
    tasks.enrich_if_on()
    assertContains(admin_client.get(PAGE), "never asks Wikidata")
    assert wikidata.queries == []
