import datetime
import io
import json
import logging

import pytest
from django.urls import reverse
from django.utils import timezone

from moviesite.accounts.models import AccessPolicy, Member
from moviesite.chat import delivery
from moviesite.chat.announcing import add_channel, queue_due_digests, queue_test
from moviesite.chat.models import Channel, Message
from moviesite.chat.sending import send_due_messages
from moviesite.core.errors import InputError
from moviesite.ratings.models import Review
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review
from moviesite.screenings import planning, voting
from moviesite.screenings.clock import run_clock
from moviesite.screenings.wording import time_of
from tests.conftest import signed_in
from tests.fake_server import Handler, Reply
from tests.screenings.conftest import DAY, propose

SECRET = "s3cretT0ken"
DISCORD = f"https://discord.com/api/webhooks/123456/{SECRET}"
# An address, and the attribute in which Apprise keeps the service's host, with its value on the fake server.
SERVICES = {
    "discord": (DISCORD, "notify_url", "/hook"),
    "slack": (f"https://hooks.slack.com/services/T1A/B2B/{SECRET}", "webhook_url", "/hook"),
    "telegram": (f"tgram://123456789:{SECRET}/-100123", "notify_url", "/bot"),
    "feishu": (f"https://open.feishu.cn/open-apis/bot/v2/hook/{SECRET}", "notify_url", "/{token}"),
    "lark": (f"https://open.larksuite.com/open-apis/bot/v2/hook/{SECRET}", "notify_url", "/hook/"),
    "dingtalk": (f"https://oapi.dingtalk.com/robot/send?access_token={SECRET}", "notify_url", "/{token}"),
    "wecom": (f"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={SECRET}", "notify_url", "/{key}"),
    "matrix": ("matrix://" + SECRET + "@{host}/!room:localhost", None, None),
}
PINGS = '@everyone <!channel> <@&12> @room <at user_id="all"> [a](http://b) ||c|| &lt;!here&gt;'


@pytest.fixture
def connect(db, fake_server, monkeypatch, settings):
    settings.PUBLIC_URL = "https://club.example"
    monkeypatch.setattr(Handler, "do_PUT", Handler.do_GET, raising=False)
    accepted = {"ok": True, "code": 0, "errcode": 0, "room_id": "!room:localhost", "user_id": "@bot:localhost"}
    fake_server.on("*", lambda request: Reply("ok" if "T1A" in request.path else accepted))

    def connect(service="discord", language="en"):
        address, attribute, path = SERVICES[service]
        channel = add_channel(address.format(host=fake_server.url.removeprefix("http://")), language)
        if attribute:
            monkeypatch.setattr(type(delivery.plugin_for(channel.address)), attribute, fake_server.url + path)
        return channel

    return connect


def sent(server):
    return [json.dumps(json.loads(one.body), ensure_ascii=False) for one in server.requests if one.body]


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_gets_the_news_without_pings_or_the_place(connect, fake_server, mei, film, service):
    connect(service)
    screening = propose(mei, name=PINGS, film=film, link="https://meet.example/room")
    assert not fake_server.requests

    send_due_messages()

    assert Message.objects.values_list("state", "error").get() == ("sent", "")
    payload = sent(fake_server)[-1]
    assert "＠everyone" in payload
    assert f"https://club.example{screening.get_absolute_url()}" in payload
    for unwanted in ("@", "<!", "<at", "](", "||", "http://b", "&lt;", "Elm", "meet.example", "allow_mentions"):
        assert unwanted not in payload


def announced(server):
    """The lines of each announcement since the last call."""
    send_due_messages()
    texts = [json.loads(payload)["content"] for payload in sent(server)]
    server.requests.clear()
    return [text.splitlines() for text in texts]


def test_a_change_is_announced_once_with_the_new_time_and_without_the_place(connect, fake_server, mei, film):
    screening = propose(mei, film=film)
    connect()
    planning.change(mei, screening, description="Bring snacks")
    assert announced(fake_server) == []

    planning.change(mei, screening, starts=screening.starts + DAY)
    moved = planning.change(mei, screening, place="3 Oak Lane")

    link = f"https://club.example{screening.get_absolute_url()}"
    assert time_of(moved) != time_of(screening)
    assert announced(fake_server) == [[f"The plan has changed for {film}", time_of(moved), link]]


@pytest.mark.parametrize("has_nomination", [True, False])
def test_a_votes_result_is_announced_once(connect, fake_server, mei, film, has_nomination):
    screening = propose(mei)
    connect()
    if has_nomination:
        voting.approve(mei, screening, film)

    for _ in range(2):
        voting.close_vote(mei, screening)
        send_due_messages()

    [(title, detail, _link)] = announced(fake_server)
    assert title == f"The vote has closed: {film if has_nomination else 'Film night'}"
    assert ("No film was nominated" in detail) != has_nomination


def test_the_day_before_the_result_comes_and_then_one_reminder(connect, fake_server, mei, film, monkeypatch):
    screening = propose(mei)
    voting.approve(mei, screening, film)
    connect()
    run_clock()
    assert announced(fake_server) == []

    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: screening.starts - DAY)
        run_clock()
        run_clock()

    assert [lines[0] for lines in announced(fake_server)] == [f"The vote has closed: {film}", f"Coming up: {film}"]


@pytest.mark.parametrize(
    "address",
    [
        "dbus://",
        "syslog://",
        "file:///notes",
        "json://localhost/",
        "discord://",
        f"discord://1/{SECRET}?template=notes.json",
        f"discord://1/{SECRET}?thread=1;ping=everyone",
        f"discord://1/{SECRET} syslog://",
        f"tgram://123456789:{SECRET}",
    ],
)
def test_other_addresses_are_refused_without_being_repeated(db, address):
    with pytest.raises(InputError) as refusal:
        add_channel(address, "en")
    assert SECRET not in str(refusal.value)


def test_a_failure_is_tried_four_times_and_holds_back_later_news(connect, fake_server, mei, film):
    connect()
    fake_server.on("*", Reply(status=500))
    planning.cancel(mei, propose(mei, film=film))

    for _ in range(3):
        Message.objects.update(due=timezone.now())
        send_due_messages()
        send_due_messages()
    assert len(fake_server.requests) == 3
    fake_server.on("*", Reply(status=500), Reply())
    Message.objects.update(due=timezone.now())
    send_due_messages()

    first, second = Message.objects.order_by("pk")
    assert (first.state, first.attempts, second.state) == ("failed", 4, "sent")
    assert "Cancelled" in sent(fake_server)[-1]


def test_old_news_is_not_sent(connect, fake_server, mei, film):
    connect()
    propose(mei, film=film)
    Message.objects.update(created=timezone.now() - datetime.timedelta(days=1))
    send_due_messages()
    assert (Message.objects.get().state, fake_server.requests) == ("failed", [])


def test_the_digest_goes_once_in_the_chats_language(connect, fake_server, mei, film):
    propose(mei, film=film)
    connect(language="zh-hans")
    Channel.objects.update(digest_due=timezone.now())
    queue_due_digests()
    queue_due_digests()
    send_due_messages()
    (payload,) = sent(fake_server)
    assert "本周" in payload
    assert "/screenings/" in payload


@pytest.mark.parametrize("is_open", [True, False])
def test_the_digest_quotes_reviews_only_if_visitors_may_read_them(connect, mei, film, is_open):
    AccessPolicy(pk=1, visitors_may_read=is_open).save()
    add_review(rate_film(mei, film, score=9), "Stairs, and rain")
    connect()
    Channel.objects.update(digest_due=timezone.now())
    queue_due_digests()
    text = Message.objects.get().text
    assert Review.objects.get().get_absolute_url() in text
    assert ("Stairs" in text) == is_open


def test_only_an_admin_sees_a_tests_failure_and_no_secret(connect, fake_server, mei_client, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    # pytest also listens to loggers that do not reach the site's log.
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log := io.StringIO())])
    connect()
    fake_server.on("*", Reply(status=401))
    admin, fields = signed_in(Member.objects.create_superuser("root")), {"address": DISCORD, "language": "en"}
    assert mei_client.post(reverse("chat_setup"), fields | {"action": "add"}).status_code == 403

    admin.post(reverse("chat_setup"), fields | {"action": "add"})

    page = admin.get(reverse("setup")).text
    assert "error=401" in page
    assert SECRET not in page + log.getvalue()
    removal = {"action": "remove", "channel": Channel.objects.get().pk}
    for _ in range(2):
        assert admin.post(reverse("chat_setup"), removal).status_code == 302
    assert not Channel.objects.exists()


@pytest.mark.parametrize("service", SERVICES)
def test_a_broken_connection_is_recorded_without_the_secret(connect, fake_server, service):
    queue_test(connect(service))
    fake_server.on("*", Reply(hang_up=True))
    send_due_messages()
    message = Message.objects.get()
    assert message.state == "failed"
    assert message.error
    assert SECRET not in message.error
