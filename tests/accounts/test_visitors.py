import datetime
import secrets

from django.contrib.sessions.backends import db as django_sessions
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from moviesite.accounts import sessions
from moviesite.db.sql import run
from moviesite.operations import tasks
from moviesite.ratings.models import Mark
from tests.accounts.test_signing_in import NEW_PASSWORD


def rate(client, film, **fields):
    return client.post(f"/films/{film.pk}/mark/", {"score": 8} | fields)


def hours_left():
    return round((Session.objects.get().expire_date - timezone.now()) / datetime.timedelta(hours=1))


def test_a_visitors_click_takes_little_room_for_an_hour(client, film):
    rate(client, film, token=secrets.token_hex(500_000))
    assert all(len(data) < 300 for data in Session.objects.values_list("session_data", flat=True))
    rate(client, film)
    assert hours_left() == 1


def test_a_visitor_who_rates_and_signs_up_gets_the_first_visit_and_a_members_session(client, film):
    rate(client, film, private="true")

    response = client.post("/accounts/signup/", {"username": "lin", "next": film.get_absolute_url()} | NEW_PASSWORD)

    assert (response.url, hours_left()) == ("/welcome/", 14 * 24)
    assert Mark.objects.values_list("score", "private").get() == (8, True)


def test_the_oldest_visitors_sessions_make_room_and_members_keep_theirs(mei_client, film, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_VISITOR_SESSIONS", 3)
    visitors = [Client() for _ in range(6)]
    for visitor in visitors:
        rate(visitor, film)
    kept = {client.cookies["sessionid"].value for client in [mei_client, *visitors[-3:]]}
    assert set(Session.objects.values_list("pk", flat=True)) == kept


def test_djangos_own_sessions_can_still_be_read():
    assert sessions.SessionStore().decode(django_sessions.SessionStore().encode({"a": 1})) == {"a": 1}


def test_unread_messages_do_not_pile_up(client, film):
    for _ in range(sessions.MAX_MESSAGES + 5):
        rate(client, film, score=99)
    assert len(client.get("/accounts/login/").context["messages"]) == sessions.MAX_MESSAGES


def test_the_addresses_of_one_ipv6_network_share_a_limit(client, film, settings):
    settings.WRITES_PER_MINUTE = 1
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"]
    refused = [rate(Client(REMOTE_ADDR=address), film).status_code == 429 for address in addresses]
    assert refused == [False, True, False, False, False]


def test_housekeeping_clears_expired_cache_rows(db):
    cache.set("over", 1, -5)
    cache.set("running", 1, 60)
    tasks.clear_expired.call_local()
    assert run("SELECT cache_key FROM cache") == [(cache.make_key("running"),)]
