import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from io import BytesIO

import pytest
from django.contrib.auth.models import AnonymousUser
from django.test import RequestFactory

from moviesite.accounts.tokens import make_token
from moviesite.operations import gateway
from moviesite.ratings.years.review import year_to_review
from moviesite.web import turns
from tests.conftest import PASSWORD

EXPORT = "/settings/export/?format=json"


def turn_of(member=None, address="127.0.0.9"):
    request = RequestFactory().get("/", REMOTE_ADDR=address)
    request.user = member or AnonymousUser()
    return turns.turn(request)


@pytest.fixture(autouse=True)
def _no_shared_locks(monkeypatch):
    monkeypatch.setattr(turns, "ASKER_LOCKS", 2**32)


def test_a_member_has_one_turn_at_a_time_and_leaves_the_other_free(mei, mei_client, omar_client):
    with turn_of(mei):
        refused = mei_client.get(EXPORT)
        assert (refused.status_code, refused["Retry-After"]) == (429, "5")
        assert omar_client.get(EXPORT).status_code == mei_client.get("/").status_code == 200
    assert mei_client.get(EXPORT).status_code == 200


def test_nothing_slow_starts_while_every_place_is_taken(mei, mei_client, client):
    token = {"Authorization": f"Bearer {make_token(mei, 'script')}"}
    with ExitStack() as held:
        for place in range(turns.PLACES):
            held.enter_context(turn_of(address=f"127.0.1.{place}"))
        assert client.get(f"/year/{year_to_review()}/").status_code == 429
        assert client.get(f"/api/v1/years/{year_to_review()}", headers=token).json()["error"]["code"] == "rate_limited"
        assert mei_client.post("/settings/delete/", {"password": PASSWORD}).status_code == 429
    mei.refresh_from_db()


def test_a_page_takes_turns_for_as_long_as_it_is_slow(mei, mei_client, monkeypatch):
    for slow_from, status in ((-1, 429), (1000, 200)):
        monkeypatch.setattr(turns, "SLOW_SECONDS", slow_from)
        assert mei_client.get("/members/mei/").status_code == 200
        with turn_of(mei):
            assert mei_client.get("/members/mei/").status_code == status


def test_an_export_that_was_slow_does_not_wait_for_itself(mei_client, monkeypatch):
    monkeypatch.setattr(turns, "SLOW_SECONDS", -1)
    monkeypatch.setattr(turns, "slow_requests", {})
    assert [mei_client.get(EXPORT).status_code for _ in range(2)] == [200, 200]


def test_turns_that_overlap_leave_the_switch_interval_as_it_was(mei, omar):
    usual, first, second = sys.getswitchinterval(), ExitStack(), ExitStack()
    first.enter_context(turn_of(mei))
    second.enter_context(turn_of(omar))
    first.close()
    assert sys.getswitchinterval() < usual
    second.close()
    assert sys.getswitchinterval() == pytest.approx(usual, abs=2e-6)


def test_a_retry_is_not_counted_as_another_write(mei_client, settings):
    settings.WRITES_PER_MINUTE = 1
    tries = [{}, {turns.ATTEMPT: turns.Attempt(is_retry=True)}, {}]
    assert [mei_client.post("/language/", **extra).status_code for extra in tries] == [302, 302, 429]


@pytest.mark.parametrize(("patience", "status", "tries"), [(600, 200, 3), (0, 429, 1)])
def test_the_server_tries_again_with_the_same_body_until_its_patience_ends(monkeypatch, patience, status, tries):
    monkeypatch.setattr(gateway, "LONGEST_WAIT", patience)
    seen = []

    def site(environ, start_response):
        seen.append((environ["wsgi.input"].read(), environ[turns.ATTEMPT].is_retry))
        must_wait = environ[turns.ATTEMPT].must_wait = len(seen) <= 2
        start_response("429" if must_wait else "200", [])
        return []

    answer = gateway.Gateway(site, 1).answer_in_turn({"wsgi.input": BytesIO(b"picture"), "REQUEST_METHOD": "POST"})
    with ThreadPoolExecutor(1) as thread:  # Playwright may have left an event loop running in this one.
        assert thread.submit(asyncio.run, answer).result().status == status
    assert seen == [(b"picture", False), (b"picture", True), (b"picture", True)][:tries]
