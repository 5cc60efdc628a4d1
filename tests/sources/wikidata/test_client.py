import time

import pytest
from django.utils.http import http_date
from filelock import FileLock

from moviesite.catalog.models import Film
from moviesite.sources.wikidata import client
from moviesite.sources.wikidata.enriching import run_slice
from moviesite.sources.wikidata.models import Answer, Enrichment, Lookup
from tests.fake_server import Reply
from tests.sources.wikidata.conftest import CONTACT, add_film, ask
from tests.sources.wikidata.service import query_in

NO_MATCH = '{"results": {"bindings": []}}'
FAILURES = {
    "429": (Reply(status=429), client.TOO_OFTEN),
    "403": (Reply(status=403), client.REFUSED),
    "503": (Reply(NO_MATCH, 503), client.OUT_OF_ORDER),
    "redirect": (Reply(status=302, headers={"Location": "/elsewhere"}), client.OUT_OF_ORDER),
    "empty": (Reply(), client.BROKEN),
    "html": (Reply("<html>"), client.BROKEN),
    "other JSON": (Reply({"results": {"bindings": {}}}), client.BROKEN),
    "odd row": (Reply({"results": {"bindings": [{"item": {"value": 5}}]}}), client.BROKEN),
    "row of nothing": (Reply({"results": {"bindings": [{}]}}), client.BROKEN),
    "trace": (Reply('{"results": {"bindings": [ java.util.concurrent.TimeoutException'), client.BROKEN),
    "cut off": (Reply(NO_MATCH + "  ", cut_at=len(NO_MATCH)), client.BROKEN),
    "hung up": (Reply(hang_up=True), client.BROKEN),
    "silent": (Reply(NO_MATCH, delay=60), client.TOO_SLOW),
    "trickling": (Reply(NO_MATCH * 100, drip=0.05), client.TOO_SLOW),
}


@pytest.fixture(autouse=True)
def _films(db):
    add_film("龙猫", douban="1291560")
    add_film("Totoro", imdb="tt0096283")


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("good_replies", [0, 1, 2])
def test_a_failure_is_never_taken_for_no_match(wikidata, failure, good_replies):
    reply, cause = FAILURES[failure]
    wikidata.script(*[wikidata.answer] * good_replies, reply)

    done = ask(0.3 if cause == client.TOO_SLOW else 30)

    assert (done.error, done.pause, Lookup.objects.count()) == (cause, 60, 0)
    wikidata.script(wikidata.answer)
    assert ask().joined == 1
    assert Enrichment.current().error == ""


def test_only_ids_and_the_contact_are_sent(wikidata, fake_server):
    ask()
    assert len(wikidata.queries) == 3
    assert '"1291560"' in wikidata.queries[0]
    assert '"tt0096283"' in wikidata.queries[0]
    assert not any(title in query for query in wikidata.queries for title in ("Totoro", "龙猫"))
    agent = fake_server.requests[0].headers["User-Agent"]
    assert agent.startswith("moviesite/")
    assert agent.endswith(f" ({CONTACT})")


def test_nothing_is_sent_until_the_wait_that_was_asked_for_is_over(wikidata):
    wikidata.script(Reply(status=429, headers={"Retry-After": 7200}))
    ask()
    assert run_slice(CONTACT, 30).pause == pytest.approx(7200, abs=100)
    assert len(wikidata.queries) == 1


def test_retry_after_may_be_a_date_or_nonsense():
    assert client.wait_for(http_date(time.time() + 5000)) == pytest.approx(5000, abs=100)
    assert [client.wait_for(text) for text in ("", "soon", "0", "9" * 99)] == [60, 60, 1, client.LONGEST_WAIT]


def test_waits_grow_while_the_service_is_down(wikidata):
    wikidata.script(Reply(status=503))
    assert [ask().pause for _ in range(8)] == [60, 120, 240, 480, 960, 1920, 3600, 3600]


def test_a_film_that_always_breaks_the_reply_is_put_off_and_the_others_go_on(wikidata):
    first, second = Film.objects.order_by("pk")
    wikidata.items = {}
    wikidata.script(lambda request: Reply("{") if "1291560" in query_in(request) else wikidata.answer(request))
    for _ in range(3):
        ask()
    answers = dict(Lookup.objects.values_list("outside_id__film", "answer"))
    assert answers == {first.pk: Answer.PUT_OFF, second.pk: Answer.UNKNOWN}


def test_it_gives_way_to_another_process_and_to_an_import(wikidata, settings, mei):
    with FileLock(settings.DATA_DIR / "wikidata.lock"):
        assert ask().pause
    with mei.imports.create().running():
        assert ask().pause
    assert wikidata.queries == []


@pytest.mark.parametrize("status", [403, 404, 503])
def test_the_next_address_takes_over_and_is_remembered(fake_server, settings, status):
    settings.WIKIDATA_URL = f"{fake_server.url}/closed, {settings.WIKIDATA_URL}"
    fake_server.on("/closed", Reply(status=status))
    assert ask().joined == 1
    add_film(imdb="tt0000001")
    assert ask().answers == {Answer.UNKNOWN: 1}
    assert [request.path for request in fake_server.requests].count("/closed") == 1


@pytest.mark.parametrize(("status", "then"), [(429, "/first"), (504, "/sparql")])
def test_a_slow_address_is_left_after_the_wait_but_a_rate_limit_is_not_dodged(fake_server, settings, status, then):
    settings.WIKIDATA_URL = f"{fake_server.url}/first {settings.WIKIDATA_URL}"
    fake_server.on("/first", Reply(status=status))
    assert ask().pause == 60
    ask()
    assert [request.path for request in fake_server.requests[:2]] == ["/first", then]
