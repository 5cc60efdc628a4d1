import re
import time

import pytest
from django.test import Client
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import password_reset_path
from moviesite.accounts.sign_in_lock import MAX_FAILURES
from tests.accounts.test_signing_in import NEW_PASSWORD, signs_in, use_reset_link
from tests.conftest import PASSWORD
from tests.tabs import Tab


@pytest.fixture(autouse=True)
def _mail_server(settings):
    settings.SENDS_EMAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"


@pytest.fixture
def link_sent_to(mailoutbox):
    def ask(email):
        mailoutbox.clear()
        assertContains(Client().post("/accounts/password/reset/", {"email": email}, follow=True), "If that address")
        return link_in(mailoutbox[0]) if mailoutbox else None

    return ask


@pytest.fixture
def confirmed(mei):
    Member.objects.update(email="old@example.com")
    mei.emailaddress_set.create(email="old@example.com", verified=True, primary=True)


def link_in(mail):
    return re.search(r"http://\S+/accounts/\S+", mail.body)[0]


def test_only_its_member_can_confirm_an_address_and_until_then_it_gets_no_link(client, db, mailoutbox, link_sent_to):
    client.post("/accounts/signup/", {"username": "lin", "email": "Typo@example.com"} | NEW_PASSWORD)
    confirmation = link_in(mailoutbox[0])
    assertContains(Client().post(confirmation, follow=True), "Sign in to confirm")
    assert not link_sent_to("typo@example.com")

    client.post(confirmation)

    assert link_sent_to("TYPO@example.com")


def test_an_address_waiting_to_replace_the_current_one_gets_no_link(confirmed, mei_client, link_sent_to):
    mei_client.post("/accounts/email/", {"action_add": "", "email": "new@example.com"})
    assert not link_sent_to("new@example.com")
    assert link_sent_to("old@example.com")


@pytest.mark.parametrize("new", ["New@example.com", ""])
def test_an_address_that_an_admin_replaced_is_of_no_more_use(confirmed, mei, admin_client, link_sent_to, new):
    earlier = link_sent_to("old@example.com")

    Tab(admin_client, f"/admin/accounts/member/{mei.pk}/change/").save(email=new)

    assert not link_sent_to("old@example.com")
    assert not link_sent_to("new@example.com")
    assertContains(Client().get(earlier), "has already been used")
    assert list(mei.emailaddress_set.values_list("email", flat=True)) == ([new.lower()] if new else [])


def test_a_member_confirms_the_address_that_an_admin_gave(mei, mei_client, admin_client, mailoutbox, link_sent_to):
    Tab(admin_client, f"/admin/accounts/member/{mei.pk}/change/").save(email="new@example.com")
    mei_client.post("/accounts/email/", {"action_send": "", "email": "new@example.com"})
    mei_client.post(link_in(mailoutbox[0]))
    assert link_sent_to("new@example.com")


def test_an_old_address_left_by_an_earlier_release_gets_no_link(confirmed, link_sent_to):
    Member.objects.update(email="new@example.com")
    assert not link_sent_to("old@example.com")


def lock_out(username):
    for _ in range(MAX_FAILURES):
        signs_in(username, "a guess")


@pytest.mark.parametrize("username", ["mei", "nobody"])
def test_a_lock_says_how_long_it_still_lasts(client, mei, monkeypatch, username):
    lock_out(username.upper())
    fields, start = {"login": username, "password": PASSWORD}, time.time()
    assertContains(client.post("/accounts/login/", fields), "Try again in 5 minutes")
    monkeypatch.setattr(time, "time", lambda: start + 250)
    assertContains(client.post("/accounts/login/", fields), "Try again in 1 minute,")
    monkeypatch.setattr(time, "time", lambda: start + 301)
    assert signs_in(username, PASSWORD) == (username == "mei")


def test_a_reset_lifts_the_lock(mei):
    lock_out("mei")
    use_reset_link(password_reset_path(mei))
    assert signs_in("mei", NEW_PASSWORD["password1"])


def test_right_passwords_lock_nobody_out(mei):
    assert all(signs_in("mei", PASSWORD) for _ in range(2 * MAX_FAILURES))
