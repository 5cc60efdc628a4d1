import datetime
import email
import re
import smtplib
from urllib.parse import urlsplit

import pytest
from allauth.account.models import EmailAddress
from django.core.mail.backends.locmem import EmailBackend
from django.test import Client
from django.urls import reverse
from django.utils import timezone, translation
from pytest_django.asserts import assertContains

from moviesite.accounts.models import AccessPolicy, Member
from moviesite.accounts.services import block
from moviesite.conversation.club_news import club_news
from moviesite.conversation.digest import send_due_digests
from moviesite.conversation.models import Preferences
from moviesite.conversation.preferences import change_preferences, next_digest_time
from moviesite.core.errors import InputError
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review
from tests.tabs import Tab

SITE = "https://films.a-rather-long-name-for-a-campus.example.org"


@pytest.fixture(autouse=True)
def _with_email(settings):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, SITE


def confirm_address(member):
    member.email = f"{member.username}@example.org"
    member.save()
    EmailAddress.objects.create(user=member, email=member.email, verified=True, primary=True)


def subscribe(member):
    confirm_address(member)
    change_preferences(member, digest=True)
    friday_comes()


def friday_comes():
    Preferences.objects.update(digest_due=timezone.now())


def an_hour_passes():
    soon = Preferences.objects.filter(digest_due__lte=timezone.now() + datetime.timedelta(hours=1))
    soon.exclude(digest_due=next_digest_time()).update(digest_due=timezone.now())


def test_it_is_opt_in_and_needs_a_confirmed_address(omar, omar_client, screening, mailoutbox, settings):
    with pytest.raises(InputError, match="Confirm"):
        change_preferences(omar, digest=True)
    confirm_address(omar)
    change_preferences(omar, vote=False)
    friday_comes()
    send_due_digests()

    Tab(omar_client, reverse("notification_settings")).save(digest="on")
    send_due_digests()

    assert mailoutbox == []
    assert Preferences.objects.values_list("digest", "digest_due").get() == (True, next_digest_time())
    assert next_digest_time().weekday() == 4
    assert datetime.timedelta(0) < next_digest_time() - timezone.now() <= datetime.timedelta(days=7)


@pytest.mark.parametrize("change", [{"is_active": False}, {"email": "unconfirmed@example.org"}])
def test_none_goes_to_a_deactivated_member_or_a_changed_address(omar, screening, mailoutbox, change):
    subscribe(omar)
    Member.objects.filter(pk=omar.pk).update(**change)
    send_due_digests()
    assert mailoutbox == []


def test_each_week_has_one_digest_with_other_films(club, mailoutbox):
    member = club.crime_fans[0]
    subscribe(member)
    for _week in range(2):
        send_due_digests()
        send_due_digests()
        friday_comes()

    first, second = (set(map(int, re.findall(rf"{SITE}/films/(\d+)/", one.body))) for one in mailoutbox)
    assert len(first) == len(second) == 5
    assert not first & second
    assert not member.marks.filter(film__in=first | second).exists()


def test_it_is_in_the_members_language(mei, omar, screening, mailoutbox):
    with translation.override("zh-hans"):
        subscribe(omar)
        mei.language = "en"
        subscribe(mei)
    send_due_digests()
    assert {one.to[0]: "花样年华" in one.body for one in mailoutbox} == {omar.email: True, mei.email: False}


def test_the_clubs_news_is_public_things_only(mei, omar, ming, film, review, screening):
    add_review(rate_film(omar, film, score=9), "He dies", spoiler=True)
    add_review(rate_film(ming, film, score=9, private=True), "Hushed")

    coming, liked, reviews = (section.items for section in club_news())

    assert [item.path for item in coming] == [screening.get_absolute_url()]
    assert "Room 101" not in repr(coming)
    assert [item.detail for item in liked] == ["2 ratings this week"]
    assert {item.detail for item in reviews} == {"Stairs, and rain", "This review gives away the plot"}


def test_a_block_holds_in_the_digest(mei, omar, ming, review, screening, mailoutbox):
    block(mei, omar)
    subscribe(omar)
    subscribe(ming)
    send_due_digests()
    for text in ("Stairs", "/screenings/"):
        assert [one.to for one in mailoutbox if text in one.body] == [[ming.email]]


def test_one_click_unsubscribes_signed_out_on_a_members_only_site(omar, screening, mailoutbox):
    AccessPolicy(pk=1, visitors_may_read=False).save()
    subscribe(omar)
    send_due_digests()
    headers = email.message_from_bytes(mailoutbox[0].message().as_bytes(linesep="\r\n"))
    assert headers["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    url = urlsplit(re.fullmatch(rf"\s*<({SITE}/\S+)>", headers["List-Unsubscribe"])[1])
    path, client = f"{url.path}?{url.query}", Client(enforce_csrf_checks=True)

    assertContains(client.get(path), "Stop the weekly e-mail?")
    assert client.post(path[:-1], {"List-Unsubscribe": "One-Click"}).status_code == 404
    assert Preferences.of(omar).digest
    for _ in range(2):
        assertContains(client.post(path, {"List-Unsubscribe": "One-Click"}), "You are unsubscribed")

    friday_comes()
    send_due_digests()
    assert len(mailoutbox) == 1


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    ("step", "error", "is_tried_again"),
    [
        ("open", ConnectionRefusedError(), True),
        ("send_messages", smtplib.SMTPRecipientsRefused({"omar": (450, b"Greylisted")}), True),
        ("send_messages", smtplib.SMTPDataError(554, b"No"), False),
        ("send_messages", smtplib.SMTPServerDisconnected(), True),
    ],
)
def test_it_is_tried_again_unless_it_was_refused_for_good(omar, screening, mailoutbox, step, error, is_tried_again):
    subscribe(omar)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(EmailBackend, step, failing(error))
        send_due_digests()
    an_hour_passes()
    send_due_digests()
    assert len(mailoutbox) == is_tried_again


def test_a_worker_that_dies_while_sending_loses_no_digest(mei, omar, screening, mailoutbox):
    subscribe(mei)
    subscribe(omar)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(EmailBackend, "send_messages", failing(SystemExit))
        with pytest.raises(SystemExit):
            send_due_digests()
    for _hour in range(2):
        an_hour_passes()
        send_due_digests()

    assert sorted(one.to for one in mailoutbox) == [[mei.email], [omar.email]]
